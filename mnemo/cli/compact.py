from typing import Any

import click

from mnemo.cli.common import dry_run_option, open_workspace, subcommand
from mnemo.cli.output import complain, count, plain, print_json, say, short_path, styled
from mnemo.compaction.result import Compacted
from mnemo.curate.compact import AGED_DAYS, compact
from mnemo.hosts.registry import RUNTIMES

_HEADLINES = {"written": "Compacted", "planned": "Would compact", "unchanged": "Nothing to compact in"}
_RELATIONS = {"conflict": "contradiction", "duplicate": "possible repeat"}
_ACTIONS_SHOWN = 30


@subcommand("compact", "mnemo compact --dry-run", "mnemo compact --older-than 90")
@click.option("--only", type=click.Choice(["memory_dir", "agent_store"]), help="Leave the other place alone.")
@click.option(
    "--older-than",
    type=click.IntRange(0, 36500),
    default=AGED_DAYS,
    metavar="DAYS",
    help="Archive rows from this age on (default 180).",
)
@click.option("--global", "user_level", is_flag=True, help="Take the user's memory folder, not this project's.")
@click.option("--runtime", type=click.Choice(RUNTIMES), default="claude", help="Whose memory folder.")
@dry_run_option
def command(dry_run: bool, as_json: bool, **options: Any) -> int:
    """Make room in the memory folder's and the agent store's index.

    Prose moves to topic files, aged rows are archived, repeats merge and old daily logs roll into months.
    Nothing is written unless every fact can still be reached, and `mnemo undo` takes it all back.
    """
    change_id, results = compact(open_workspace(), dry_run=dry_run, **options)
    if as_json:
        print_json({"id": change_id, "dry_run": dry_run, "backends": [result.to_json() for result in results]})
    elif not results:
        say("Nothing to compact: the memory folder and the agent store are both turned off.")
    for result in results:
        if result.status == "failed":
            complain(f"{result.name}: {result.reason}")
        elif not as_json:
            _print(result)
    if change_id and not as_json:
        say(styled(f"`mnemo undo {change_id[-8:]}` takes this back.", dim=True))
    return int(any(result.status == "failed" for result in results))


def _print(result: Compacted) -> None:
    say(styled(_HEADLINES[result.status], bold=True), plain(short_path(result.path)))
    actions = list(result.actions)
    for action in actions[:_ACTIONS_SHOWN]:
        say(f"  {action.step:<9}", plain(action.path), styled(action.detail and f"({action.detail})", dim=True))
    if len(actions) > _ACTIONS_SHOWN:
        say(f"  and {len(actions) - _ACTIONS_SHOWN:,} more")
    if result.status != "unchanged":
        before, after = result.index_bytes
        checked = count(result.verified, "line")
        say(f"  The index goes from {before:,} to {after:,} bytes; {checked} checked, none lost.")
    for pair in result.pairs:
        say(styled(f"  {_RELATIONS[pair.relation]}:", fg="yellow"))
        for path, text in zip(pair.paths, pair.texts, strict=True):
            say(plain(f"    {path}: {text}"))
    if result.diff:
        say(plain(result.diff))
