import click

from mnemo.cli.common import dry_run_option, open_workspace, subcommand
from mnemo.cli.output import complain, count, plain, print_json, say, styled
from mnemo.curate.consolidate import Merger, find_groups
from mnemo.text.titles import one_line
from mnemo.workspace import Question


@subcommand("consolidate", "mnemo consolidate")
@click.option("--yes", "-y", is_flag=True, help="Merge every sure group without asking.")
@click.option("--deep", is_flag=True, help="Also propose groups by meaning, for you to read.")
@dry_run_option
def command(yes: bool, deep: bool, dry_run: bool, as_json: bool) -> None:
    """Propose groups of duplicates, and merge those that you approve.

    One new note stands for each group, with its validations summed. The originals stay, as its parents.
    """
    workspace = open_workspace(prompts=not as_json)
    index, merger = workspace.index(), Merger(workspace)
    groups, receipts = find_groups(index, deep=deep, warn=complain), []
    ask = None if yes else workspace.ask
    for group in groups:
        shown = tuple((note.path, index.text(note)) for note in group.notes)
        if not as_json and not ask:
            for path, text in shown:
                say(styled(path, bold=True), plain(f"\n  {one_line(text, 160)}"))
            say()
        if (yes and group.is_sure) or (ask and ask(Question("Merge these?", ("no", "yes"), shown)) == "yes"):
            receipts.append(merger.merge(group, dry_run=dry_run))
    if as_json:
        print_json({"groups": [group.to_json() for group in groups], "merged": [each.to_json() for each in receipts]})
    else:
        done = "to merge" if dry_run else "merged"
        advice = "; --yes merges them" if groups and not yes and not ask else ""
        if not ask and (unsure := sum(not group.is_sure for group in groups)):
            advice = f"; --yes leaves the {unsure:,} found by meaning, which `mnemo consolidate --deep` asks about"
        say(f"{count(len(groups), 'group')} of duplicates, {len(receipts)} {done}{advice}.")
