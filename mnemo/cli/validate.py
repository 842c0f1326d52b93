import click

from mnemo import aging
from mnemo.cli.common import example, json_option, open_workspace, vault_option
from mnemo.cli.weight import print_weight
from mnemo.curate.validate import validate
from mnemo.search.refs import find_note


@click.command(
    "validate", epilog=example('mnemo validate "The staging database is reset every Sunday night" --by human')
)
@click.argument("ref")
@click.option(
    "--by",
    type=click.Choice(list(aging.VALIDATION_GAIN), case_sensitive=False),
    default="human",
    show_default=True,
    help="What vouches for it.",
)
@click.option("--failed", is_flag=True, help="The check went against it.")
@click.option("--who", help="Who checked; your account's name by default.")
@click.option("--reason", help="What was checked, for the note's history.")
@vault_option
@json_option
def command(
    ref: str, by: str, failed: bool, who: str | None, reason: str | None, vault: str | None, as_json: bool
) -> None:
    """Record that a memory was checked, which raises its weight."""
    workspace = open_workspace(vault)
    entry = find_note(workspace.searcher(), ref)
    print_weight(validate(workspace, entry, by, failed=failed, who=who, note=reason), as_json, explain=False)
