"""`mnemo log` and `mnemo undo`."""

import click

from mnemo.cascade import outbox
from mnemo.cascade import undo as undoing
from mnemo.cli.common import dry_run_option, open_workspace, subcommand
from mnemo.cli.output import complain, plain, plain_line, print_json, say, short_path, styled

_SHOWN_STEPS = 40  # an import may have thousands


@subcommand("log", "mnemo log --limit 5")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="How many to list.")
@click.option("--all", "everywhere", is_flag=True, help="List the changes of every project.")
def command(limit: int, everywhere: bool, as_json: bool) -> None:
    """List this project's changes, newest first."""
    entries = [each for each in undoing.all_changes() if not each.is_idle]
    entries = (entries if everywhere else undoing.in_project(open_workspace(), entries))[::-1][:limit]
    held = outbox.change_ids()
    changes = [
        {
            "id": entry.id,
            "at": entry.at,
            "action": entry.action,
            "summary": entry.summary,
            "memory": entry.subject or None,
            "status": "undone" if entry.undone else "held" if entry.id in held else "done",
            "paths": list(dict.fromkeys(step["path"] for step in entry.steps if "path" in step)),
        }
        for entry in entries
    ]
    if as_json:
        print_json({"changes": changes})
        return
    for entry, change in zip(entries, changes, strict=True):
        status = styled(f"({change['status']})", fg="yellow") if change["status"] != "done" else ""
        when = entry.at[:16].replace("T", " ")
        say(styled(f"{entry.id[-8:]}  {when} ", dim=True), f"{entry.action:<11}", plain_line(entry.summary), status)
    if not entries:
        say("No changes yet." if everywhere else "No changes in this project; `mnemo log --all` lists the others.")


@subcommand("undo", "mnemo undo")
@click.argument("ref", metavar="[ID]", required=False)
@dry_run_option
def undo(ref: str | None, dry_run: bool, as_json: bool) -> int:
    """Take back a change; by default, all that this project's last command did.

    New notes move to the vault's .trash folder. Whatever was written since is spared.
    """
    undone = undoing.undo(open_workspace(), ref, dry_run=dry_run)
    if as_json:
        print_json(undone.to_json())
    else:
        say(styled(f"{'Would undo' if dry_run else 'Undid'} {undone.action}:", bold=True), plain(undone.summary))
        shown = [step for at, step in enumerate(undone.steps) if at < _SHOWN_STEPS or step.result in ("kept", "failed")]
        for step in shown:
            say(f"  {step.result:<9}", plain(short_path(step.path)), plain(f"({step.reason})" if step.reason else ""))
        if more := len(undone.steps) - len(shown):
            say(f"  and {more:,} more")
    if not undone.complete:
        complain(f"some of it could not be reached; run `mnemo undo {undone.id[-8:]}` again to finish")
    return 0 if undone.complete else 1
