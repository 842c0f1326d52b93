"""`mnemo save` and `mnemo session`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from mnemo.cascade.options import OPTIONS, TYPES, check_options
from mnemo.cli.common import (
    TextCommand,
    dry_run_option,
    json_lines,
    open_workspace,
    subcommand,
    text_argument,
)
from mnemo.cli.output import print_json
from mnemo.cli.receipt import EXIT_CODES, print_receipt
from mnemo.errors import MnemoError
from mnemo.memory import Receipt

if TYPE_CHECKING:
    from mnemo.cascade.save import Saver


def save_option(name: str, help: str = "") -> click.Option:
    """Make the flag for a save option. `help` replaces the words that `mnemo save` has for it."""
    option, is_list = OPTIONS[name], TYPES[name] == Sequence[str]
    flag = option.flag or f"--{name.rstrip('_').replace('_', '-')}"
    settings: dict[str, Any] = {"help": (help or option.help) + " Repeatable." * is_list, "metavar": option.metavar}
    if TYPES[name] is bool:
        settings |= {"is_flag": True, "default": None if "/" in flag else False}
    elif not callable(option.check) and name != "memory_type":  # which is refused in the same words as in a batch
        settings["type"] = click.Choice(list(option.check), case_sensitive=False)
    return click.Option([flag, name], multiple=is_list, **settings)


@subcommand(
    "save",
    'mnemo save "We chose Postgres over DynamoDB for the audit log because we query its JSON."',
    "mnemo save --kind rule --paths 'src/billing/**' \"Amounts are integer cents, never floats.\"",
    cls=TextCommand,
    params=[save_option(name) for name, option in OPTIONS.items() if option.help],
)
@click.argument("words", metavar="[TEXT | -]", nargs=-1)
@click.option("--verbose", is_flag=True, help="Also list the backends that were skipped as a matter of course.")
@click.option("--batch", metavar="FILE|-", help="Save each line of a JSON Lines file; prints a JSON receipt for each.")
@dry_run_option
def command(words: tuple[str, ...], batch: str | None, as_json: bool, verbose: bool, **options: Any) -> int:
    """Route a text and keep it where it will be seen."""
    if batch and words:
        raise click.UsageError("give a text or --batch, not both")
    saver = _saver(prompts=not batch, scan_early=words not in ((), ("-",)))
    if batch:
        return _save_batch(saver, batch, dict(check_options(options)))
    return print_receipt(saver.save(text_argument(words), options), as_json, verbose=verbose)


def _saver(*, prompts: bool = True, scan_early: bool) -> "Saver":
    """The pipeline is imported only now, so that the vault can be scanned meanwhile."""
    workspace = open_workspace(prompts=prompts, scan_early=scan_early)
    from mnemo.cascade.save import Saver

    return Saver(workspace)


def _save_batch(saver: "Saver", name: str, flags: dict[str, Any]) -> int:
    from mnemo.masking.secrets import mask

    statuses = set()
    for line in json_lines(name):
        try:
            if isinstance(line, MnemoError):
                raise line
            text = line.pop("text", None)
            options = {**flags, **check_options(line)}
            receipt = saver.save(text, {**options, "dry_run": flags["dry_run"] or options["dry_run"]})
        except MnemoError as error:
            receipt = Receipt(status="error", error=mask(str(error))[0])
        for each in receipt.items or [receipt]:
            print_json(each.to_json())
            statuses.add(each.status)
    return max((EXIT_CODES.get(status, 0) for status in statuses), default=0)


@subcommand(
    "session",
    'mnemo session --focus "Invoice export" --done "Streamed the CSV" --open "Add a test"',
    cls=TextCommand,
    params=[
        click.Option(["--focus"], help="What the session was about."),
        click.Option(["--done"], multiple=True, help="Something that was done. Repeatable."),
        click.Option(["--decision", "decisions"], multiple=True, help="Something that was decided. Repeatable."),
        click.Option(["--open"], multiple=True, help="Something still to do. Repeatable."),
        save_option("title", "The note's title; its date and focus by default."),
        save_option("tags"),
        save_option("date", "When it took place; today by default."),
        save_option("project"),
        save_option("moc"),
    ],
)
@click.argument("words", metavar="[TEXT | -]", nargs=-1)
@dry_run_option
def session(words: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Write a Session note, and point the handoff note at it.

    The same as `mnemo save --kind session`. Its open items greet the next conversation.
    """
    details = {part: options.pop(part) for part in ("focus", "done", "decisions", "open")}
    text = text_argument(words) if words or not any(details.values()) else ""
    receipt = _saver(scan_early=True).save(text, {**options, "kind": "session", "details": details})
    return print_receipt(receipt, as_json)
