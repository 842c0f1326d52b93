import shlex

import click

from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import complain, plain, print_json, say, short_path, styled
from mnemo.curate.forget import forget
from mnemo.curate.forget.finding import find
from mnemo.errors import ChoiceNeededError
from mnemo.workspace import Question


@subcommand("forget", 'mnemo forget "The staging database is reset every Sunday night" --yes')
@click.argument("ref")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def command(ref: str, yes: bool, as_json: bool) -> int:
    """Erase a memory from every home, for good.

    For privacy: it cannot be undone. For a memory that is merely wrong, use `mnemo contradict`.
    """
    workspace = open_workspace()
    target = find(workspace, ref)
    if not yes:
        if not workspace.ask:
            raise ChoiceNeededError(f"forgetting “{target.title}” cannot be undone; add --yes to go ahead")
        shown = ((target.entry.path if target.entry else target.title, target.text),)
        if workspace.ask(Question("Erase it everywhere, for good?", ("no", "yes"), shown)) == "no":
            print_json({"status": "kept", "id": target.id}) if as_json else say("Kept.")
            return 0
    result = forget(workspace, target)
    places = {"removed": result.removed, "out_of_reach": result.out_of_reach}
    if as_json:
        print_json({"status": "forgotten" if result.is_complete else "partial", "id": target.id, **places})
    else:
        for heading, listed in zip(("Removed from:", "Out of reach:"), places.values(), strict=True):
            say(styled(heading, bold=True))
            for place in listed:
                say(" ", plain(short_path(place)))
    if not result.is_complete:
        complain(
            f"some of it could not be reached; mend that, then run `mnemo forget {shlex.quote(target.id or ref)}` again"
        )
    return int(not result.is_complete)
