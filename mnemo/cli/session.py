from typing import Any

import click

from mnemo.cascade.save import Saver
from mnemo.cli.common import (
    TextCommand,
    dry_run_option,
    example,
    json_option,
    open_workspace,
    text_argument,
    vault_option,
)
from mnemo.cli.receipt import print_receipt
from mnemo.cli.save_options import save_option


@click.command(
    "session",
    cls=TextCommand,
    params=[
        click.Option(["--focus"], help="What the session was about."),
        click.Option(["--done"], multiple=True, help="Something that was done. Repeatable."),
        click.Option(["--decision", "decisions"], multiple=True, help="Something that was decided. Repeatable."),
        click.Option(["--open", "open_items"], multiple=True, help="Something still to do. Repeatable."),
        save_option("title", "The note's title; its date and focus by default."),
        save_option("tags"),
        save_option("date", "When it took place; today by default."),
        save_option("project"),
        save_option("moc"),
    ],
    epilog=example('mnemo session --focus "Invoice export" --done "Streamed the CSV" --open "Add a test"'),
)
@click.argument("words", metavar="[TEXT | -]", nargs=-1)
@dry_run_option
@vault_option
@json_option
def command(
    words: tuple[str, ...],
    focus: str | None,
    done: tuple[str, ...],
    decisions: tuple[str, ...],
    open_items: tuple[str, ...],
    vault: str | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Write a Session note, and point the handoff note at it.

    The same as `mnemo save --kind session`. Its open items greet the next conversation.
    """
    details = {"focus": focus, "done": done, "decisions": decisions, "open": open_items}
    text = text_argument(words) if words or not any(details.values()) else ""
    return print_receipt(
        Saver(open_workspace(vault)).save(text, {**options, "kind": "session", "details": details}), as_json
    )
