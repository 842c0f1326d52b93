import click

from mnemo.cascade.undo import undo
from mnemo.cli.common import dry_run_option, example, json_option, open_workspace, vault_option
from mnemo.cli.output import complain, plain, print_json, say, short_path, styled


@click.command("undo", epilog=example("mnemo undo"))
@click.argument("ref", metavar="[ID]", required=False)
@dry_run_option
@vault_option
@json_option
def command(ref: str | None, dry_run: bool, vault: str | None, as_json: bool) -> int:
    """Take back a change; by default, all that this project's last command did.

    New notes move to the vault's .trash folder. Whatever was written since is spared.
    """
    undone = undo(open_workspace(vault), ref, dry_run=dry_run)
    if as_json:
        print_json(undone.to_json())
    else:
        say(styled(f"{'Would undo' if dry_run else 'Undid'} {undone.action}:", bold=True), plain(undone.summary))
        for step in undone.steps:
            say(f"  {step.result:<9}", plain(short_path(step.path)), plain(f"({step.reason})" if step.reason else ""))
    if not undone.complete:
        complain(f"some of it could not be reached; run `mnemo undo {undone.id[-8:]}` again to finish")
    return 0 if undone.complete else 1
