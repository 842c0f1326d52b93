import click

from mnemo.cli.common import dry_run_option, open_workspace, subcommand
from mnemo.cli.output import count, plain, print_json, say, styled
from mnemo.curate.consolidate import Merger, find_groups
from mnemo.text.titles import one_line
from mnemo.workspace import Question


@subcommand("consolidate", "mnemo consolidate")
@click.option("--yes", "-y", is_flag=True, help="Merge every group without asking.")
@click.option("--deep", is_flag=True, help="Also compare by meaning.")
@dry_run_option
def command(yes: bool, deep: bool, dry_run: bool, as_json: bool) -> None:
    """Propose groups of duplicates, and merge those that you approve.

    One new note stands for each group, with its validations summed. The originals stay, as its parents.
    """
    workspace = open_workspace(prompts=not as_json)
    index, merger = workspace.index(), Merger(workspace)
    groups, receipts = find_groups(index, deep=deep), []
    for group in groups:
        shown = tuple((note.path, index.text(note)) for note in group.notes)
        asks = workspace.ask and not yes
        if not as_json and not asks:
            for path, text in shown:
                say(styled(path, bold=True), plain(f"\n  {one_line(text, 160)}"))
            say()
        if yes or (workspace.ask and workspace.ask(Question("Merge these?", ("no", "yes"), shown)) == "yes"):
            receipts.append(merger.merge(group, dry_run=dry_run))
    if as_json:
        print_json({"groups": [group.to_json() for group in groups], "merged": [each.to_json() for each in receipts]})
    else:
        done = "to merge" if dry_run else "merged"
        advice = "; --yes merges them" if groups and not yes and not workspace.ask else ""
        say(f"{count(len(groups), 'group')} of duplicates, {len(receipts)} {done}{advice}.")
