from typing import Any

import click

from mnemo.cli.common import (
    TextCommand,
    dry_run_option,
    open_workspace,
    subcommand,
    text_argument,
)
from mnemo.cli.receipt import print_receipt
from mnemo.cli.save import save_option
from mnemo.curate.contradict import contradict


@subcommand(
    "contradict",
    'mnemo contradict "The staging database is reset every Sunday night" "Staging is reset on Mondays."',
    cls=TextCommand,
    params=[
        save_option("title", "The new claim in a few words."),
        save_option("source", "Where the correction came from."),
        save_option("date"),
        save_option("confidence"),
        save_option("paths", "For a rule: a new scope."),
        save_option("forbid", "For a rule: text to forbid, in place of its guards."),
        save_option("forbid_command", "For a rule: a command to forbid, in place of its guards."),
    ],
)
@click.argument("ref")
@click.argument("words", metavar="TEXT | -", nargs=-1)
@dry_run_option
def command(ref: str, words: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Replace a wrong memory or rule, in every home.

    The old note stays, marked as superseded and linked to the new one.
    """
    return print_receipt(contradict(open_workspace(), ref, text_argument(words), options), as_json)
