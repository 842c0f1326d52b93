import click

from mnemo.cli.common import dry_run_option, open_workspace, subcommand
from mnemo.cli.output import complain, count, plain, print_json, say, styled
from mnemo.curate.resolve import NOT_SURE, Settled, describe_conflict, is_sure, keep_both, likelier, settle
from mnemo.errors import MnemoError
from mnemo.search.recall import Searcher
from mnemo.search.refs import find_note
from mnemo.search.standing import Conflict, open_conflicts
from mnemo.workspace import Ask, Question


@subcommand("resolve", "mnemo resolve", "mnemo resolve --auto")
@click.option("--auto", is_flag=True, help="Where a pair surely disagrees, let the newer and more confident win.")
@click.option("--keep", metavar="REF", help="This note wins its conflicts.")
@click.option("--both", metavar="REF", help="This note and those it conflicts with are all true.")
@dry_run_option
def command(auto: bool, keep: str | None, both: str | None, dry_run: bool, as_json: bool) -> int:
    """Settle memories that disagree, one by one.

    The loser stays, marked as superseded. Without a terminal or an option it lists them, and exits 3 if there are any.
    """
    if auto + bool(keep) + bool(both) > 1:
        raise click.UsageError("give one of --auto, --keep and --both")
    workspace = open_workspace(prompts=not as_json)
    searcher = workspace.searcher()
    named = find_note(searcher, keep or both or "") if keep or both else None
    conflicts = [
        each for each in open_conflicts(searcher.index) if not named or named.path in (each.new.path, each.old.path)
    ]
    if named and not conflicts:
        raise MnemoError(f"{named.path} has no open conflict; `mnemo resolve` lists those that do")
    settled: list[Settled] = []
    unsure: list[Conflict] = []
    for conflict in conflicts:
        if any(each.loser in (conflict.new.path, conflict.old.path) for each in settled):
            continue
        answer = _ask(workspace.ask, searcher, conflict) if workspace.ask and not (named or auto) else "skip"
        if both or answer == "both":
            settled.append(keep_both(workspace, conflict, dry_run=dry_run))
        elif auto and not is_sure(searcher.index, conflict):
            unsure.append(conflict)
        elif auto:
            settled.append(settle(workspace, conflict, *likelier(searcher.index, conflict), dry_run=dry_run))
        elif winner := named or {"old": conflict.old, "new": conflict.new}.get(answer):
            settled.append(settle(workspace, conflict, winner, "chosen", dry_run=dry_run))
    left = [describe_conflict(searcher, each) for each in open_conflicts(searcher.index)]
    retired = {each.loser for each in settled}
    passed_over = [
        {"new": new.path, "old": old.path, "reason": NOT_SURE}
        for new, old in unsure
        if retired.isdisjoint((new.path, old.path))
    ]
    if as_json:
        print_json({"settled": [each._asdict() for each in settled], "conflicts": left, "left": passed_over})
    else:
        verb = "would supersede" if dry_run else "supersedes"
        for each in (each for each in settled if not each.held):
            say(plain(f"{each.winner} {verb} {each.loser} ({each.reason})" if each.winner else "Both are kept."))
        if dry_run:
            left = [pair for pair in left if retired.isdisjoint(side["path"] for side in pair.values())]
        for pair in left if not workspace.ask else ():
            for side in pair.values():
                say(styled(side["path"], bold=True), plain(f"({side['date']})\n  {side['text']}"))
            say()
        for passed in passed_over:
            say(plain(f"Left {passed['new']} and {passed['old']}: {passed['reason']}."))
        options = "--keep REF or --both REF" if auto else "--keep REF, --both REF or --auto"
        advice = f"; settle with {options}" if left and (auto or not workspace.ask) else ""
        say(f"{count(len(left), 'conflict')} open{advice}.")
    for each in (each for each in settled if each.held):
        complain(f"superseding {each.loser} is held ({each.held}); mend that, then run `mnemo retry`")
    if any(each.held for each in settled):
        return 1
    return 3 if left and not (workspace.ask or auto or named) else 0


def _ask(ask: Ask, searcher: Searcher, conflict: Conflict) -> str:
    sides = describe_conflict(searcher, conflict)
    shown = tuple((f"{name}, {side['date']}, {side['path']}", side["text"]) for name, side in reversed(sides.items()))
    return ask(Question("Which is right?", ("skip", "old", "new", "both"), shown))
