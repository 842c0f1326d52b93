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


@click.command(
    "session",
    cls=TextCommand,
    epilog=example('mnemo session --focus "Invoice export" --done "Streamed the CSV" --open "Add a test"'),
)
@click.argument("words", metavar="[TEXT | -]", nargs=-1)
@click.option("--focus", help="What the session was about.")
@click.option("--done", multiple=True, help="Something that was done. Repeatable.")
@click.option("--decision", "decisions", multiple=True, help="Something that was decided. Repeatable.")
@click.option("--open", "open_items", multiple=True, help="Something still to do. Repeatable.")
@click.option("--title", help="The note's title; its date and focus by default.")
@click.option("--tag", "tags", multiple=True, help="Use these tags, not ones from the text. Repeatable.")
@click.option("--date", metavar="DATE", help="When it took place; today by default.")
@click.option("--project", metavar="NAME", help="File it under this project.")
@click.option("--moc", metavar="NAME", help="The map of content that lists it.")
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
