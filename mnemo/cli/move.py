"""`mnemo move`."""

import click

from mnemo.cli.common import TextCommand, dry_run_option, open_workspace, subcommand


@subcommand(
    "move",
    'mnemo move "The staging database is reset every Sunday night" --kind gotcha',
    "mnemo move \"The staging database is reset every Sunday night\" --paths 'db/**'",
    cls=TextCommand,
)
@click.argument("ref")
@click.option("--kind", metavar="KIND", help="What it is to be: rule, or a note's kind, such as fact or gotcha.")
@click.option("--paths", metavar="GLOB", multiple=True, help="Make it a rule for these files. Repeatable.")
@click.option("--always", is_flag=True, help="Make it a rule that loads in every session.")
@click.option("--team/--no-team", default=None, help="Also keep the note in the repository, or take it out of there.")
@click.option("--verbose", is_flag=True, help="Also list the backends that had nothing to do.")
@dry_run_option
def command(
    ref: str,
    kind: str | None,
    paths: tuple[str, ...],
    always: bool,
    verbose: bool,
    dry_run: bool,
    as_json: bool,
    **shared: bool | None,
) -> int:
    """Refile a memory as another kind, or a rule under another scope.

    It keeps its id, and every backend follows. REF is an id, a title, a rule's text, a note's path, or FILE:LINE.
    """
    from mnemo.cli.receipt import print_receipt
    from mnemo.curate.move import move

    receipt = move(open_workspace(), ref, kind=kind, paths=paths, always=always, shared=shared, dry_run=dry_run)
    return print_receipt(receipt, as_json, verbose=verbose)
