from typing import Any

import click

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
from mnemo.curate.contradict import contradict


@click.command(
    "contradict",
    cls=TextCommand,
    epilog=example(
        'mnemo contradict "The staging database is reset every Sunday night" "Staging is reset on Mondays."'
    ),
)
@click.argument("ref")
@click.argument("words", metavar="TEXT | -", nargs=-1)
@click.option("--title", help="The new claim in a few words.")
@click.option("--source", help="Where the correction came from.")
@click.option("--date", metavar="DATE", help="When it was learned; today by default.")
@click.option("--confidence", metavar="0..1", help="How likely it is to be true.")
@click.option("--paths", metavar="GLOB", multiple=True, help="For a rule: a new scope. Repeatable.")
@dry_run_option
@vault_option
@json_option
def command(ref: str, words: tuple[str, ...], vault: str | None, as_json: bool, **options: Any) -> int:
    """Replace a wrong memory or rule, in every home.

    The old note stays, marked as superseded and linked to the new one.
    """
    return print_receipt(contradict(open_workspace(vault), ref, text_argument(words), options), as_json)
