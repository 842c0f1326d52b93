from typing import Any

import click

from mnemo.cascade.options import OPTIONS, check_options
from mnemo.cascade.save import Saver
from mnemo.cli.common import (
    TextCommand,
    dry_run_option,
    example,
    json_lines,
    json_option,
    open_workspace,
    text_argument,
    vault_option,
)
from mnemo.cli.output import print_json
from mnemo.cli.receipt import EXIT_CODES, print_receipt
from mnemo.cli.save_options import save_option
from mnemo.errors import MnemoError
from mnemo.masking.secrets import mask
from mnemo.memory import Receipt


@click.command(
    "save",
    cls=TextCommand,
    params=[save_option(name) for name, option in OPTIONS.items() if option.help],
    epilog=example(
        'mnemo save "We chose Postgres over DynamoDB for the audit log because we query its JSON."',
        "mnemo save --kind rule --paths 'src/billing/**' \"Amounts are integer cents, never floats.\"",
    ),
)
@click.argument("words", metavar="[TEXT | -]", nargs=-1)
@click.option("--verbose", is_flag=True, help="Also list the backends that were skipped as a matter of course.")
@click.option("--batch", metavar="FILE|-", help="Save each line of a JSON Lines file; prints a JSON receipt for each.")
@dry_run_option
@vault_option
@json_option
def command(
    words: tuple[str, ...], batch: str | None, vault: str | None, as_json: bool, verbose: bool, **options: Any
) -> int:
    """Route a text and keep it where it will be seen."""
    if batch and words:
        raise click.UsageError("give a text or --batch, not both")
    saver = Saver(open_workspace(vault, prompts=not batch))
    if batch:
        return _save_batch(saver, batch, dict(check_options(options)))
    return print_receipt(saver.save(text_argument(words), options), as_json, verbose=verbose)


def _save_batch(saver: Saver, name: str, flags: dict[str, Any]) -> int:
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
