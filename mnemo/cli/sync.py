import shlex
from typing import TYPE_CHECKING

import click

from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import complain, count, plain, print_json, say, styled
from mnemo.errors import ChoiceNeededError

if TYPE_CHECKING:
    from mnemo.sync.run import Report


@subcommand("sync", "mnemo sync")
@click.option(
    "--keep",
    type=click.Choice(["mine", "theirs", "both"], case_sensitive=False),
    help="Settle conflicts: this machine's lines, the other's, or theirs with your note as a copy beside it.",
)
def command(keep: str | None, as_json: bool) -> int:
    """Commit, pull and push a vault that is kept in git.

    Lines that two machines added to a MOC or the handoff note merge by themselves. It never force-pushes.
    """
    from mnemo.cascade.following import all_projects, follow_all
    from mnemo.sync.run import sync

    workspace = open_workspace()
    report = sync(workspace, keep)
    copies = follow_all(workspace, all_projects(workspace.project))
    for warning in copies.warnings:
        complain(warning)
    if copies.followed:
        complain(
            f"{count(len(set(copies.followed)), 'file')} outside the vault followed the notes; see `mnemo log --all`"
        )
    for path in report.not_pushed:
        complain(f"not pushed: {path} is a git repository of its own; commit and push its files there")
    if as_json:
        print_json(report.to_json())
    if report.conflicts:
        complain(_conflict_message(report))
        return ChoiceNeededError.exit_code
    if not as_json:
        _print(report)
    if not report.upstream:
        complain("the vault has no remote, so nothing was pushed; add one with `git remote add origin URL`")
    return 0


def _print(report: "Report") -> None:
    counts = {"committed": report.committed, "pulled": report.pulled, "pushed": report.pushed}
    done = ", ".join(f"{verb} {count(number, 'file')}" for verb, number in counts.items() if number)
    headline = f"Synced with {report.upstream}:" if report.upstream else "Kept locally:"
    say(styled(headline, bold=True), done or "nothing new")
    if report.pushed and report.pushed_to != report.upstream:
        say(plain(f"  pushed to {report.pushed_to}"))
    for old, new in report.renamed.items():
        say(plain(f"  {old} came from the other machine; yours is now {new}"))


def _conflict_message(report: "Report") -> str:
    paths = report.conflicts
    named = ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if len(paths) > 5 else "")
    theirs = shlex.quote(f"{(report.theirs or '')[:10]}:./{paths[0]}")
    outside = any(path.startswith("../") for path in paths)
    remedy = "merge with `git pull`" if outside else "run `mnemo sync --keep mine`, `--keep theirs` or `--keep both`"
    return (
        f"conflict: two machines changed {named} in different ways. Your version is untouched, "
        f"and `git show {theirs}` in the vault prints the other; {remedy}"
    )
