import click

from mnemo.cascade import outbox
from mnemo.cascade.undo import all_changes, in_project
from mnemo.cli.common import example, json_option, open_workspace, vault_option
from mnemo.cli.output import plain_line, print_json, say, styled


@click.command("log", epilog=example("mnemo log --limit 5"))
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="How many to list.")
@click.option("--all", "everywhere", is_flag=True, help="List the changes of every project.")
@vault_option
@json_option
def command(limit: int, everywhere: bool, vault: str | None, as_json: bool) -> None:
    """List this project's changes, newest first."""
    entries = [each for each in all_changes() if not each.is_idle]
    entries = (entries if everywhere else in_project(open_workspace(vault), entries))[::-1][:limit]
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
