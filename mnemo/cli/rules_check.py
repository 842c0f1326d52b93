"""`mnemo rules check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.guards import shown_path
from mnemo.cli.output import complain, count, plain, plain_line, print_json, say, styled
from mnemo.hosts.claude.loading import tokens
from mnemo.masking.secrets import mask, masked
from mnemo.projects import Project, find_project

if TYPE_CHECKING:
    from mnemo.health.checks.start_up import Cost
    from mnemo.health.findings import Finding
    from mnemo.health.fixing import Fixes

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}


@subcommand("check", "mnemo rules check", "mnemo rules check --fix --dry-run")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option("--fix", is_flag=True, help="Make the safe repairs; `mnemo undo` takes them back.")
@click.option("--dry-run", is_flag=True, help="With --fix, show the diff and change nothing.")
def check_command(strict: bool, fix: bool, dry_run: bool, as_json: bool) -> int:
    """Find rules that silently load everywhere, or nowhere, and what every session costs.

    Also finds mentions of files that are not there, copies for different agents that differ, faults in Cursor's and
    Copilot's rule files, and an AGENTS.md past the size that Codex reads. Exits 1 on errors.
    """
    from mnemo.health.checks import instructions, start_up
    from mnemo.health.findings import SEVERITIES

    if dry_run and not fix:
        raise click.UsageError("--dry-run works only with --fix")
    project = find_project()
    findings = instructions.check_project(project)
    fixes = _repaired(findings, project, dry_run=dry_run, quietly=as_json) if fix else None
    if fixes and fixes.change_id:
        findings = instructions.check_project(project)
    costs = start_up.costs(project)
    errors, warnings = (sum(finding.severity == severity for finding in findings) for severity in SEVERITIES[:2])
    if as_json:
        print_json(
            {
                "findings": masked([finding.to_json() for finding in findings])[0],
                "always_on_bytes": sum(cost.size for cost in costs if cost.level == "project"),
                "always_on": [cost.to_json() for cost in costs],
                **(masked(fixes.to_json())[0] if fixes else {}),
            }
        )
    elif not dry_run:
        _print_costs(costs, project)
        for finding in findings:
            place = shown_path(Path(finding.path or ""), project) + (f":{finding.line}" if finding.line else "")
            say(styled(f"{finding.severity:<7}", fg=_COLOURS[finding.severity]), styled(place, bold=True))
            say(" " * 7, plain(mask(f"{finding.message}; {finding.fix}")[0]))
        fixable = sum(finding.repair is not None for finding in findings)
        summary = f"{count(errors, 'error')}, {count(warnings, 'warning')}." if errors or warnings else "No faults."
        say(summary, f"`mnemo rules check --fix` mends {fixable:,}." if fixable else "")
    return int(bool(errors or (strict and warnings)))


def _repaired(findings: list["Finding"], project: Project, *, dry_run: bool, quietly: bool) -> "Fixes":
    from mnemo.cli.findings import print_fixes
    from mnemo.health.fixing import fix_instructions

    fixes = fix_instructions(open_workspace(prompts=False), findings, dry_run=dry_run)
    if not quietly:
        shown = [each._replace(message=mask(each.message)[0]) for each in fixes.made]
        print_fixes(project.worktree, fixes._replace(made=shown), dry_run, everything=True)
    for finding, reason in fixes.failed:
        complain(plain_line(f"could not repair {finding.path}: {reason}"))
    return fixes


def _print_costs(costs: Sequence["Cost"], project: Project) -> None:
    if costs:
        say(f"Claude Code loads about {count(tokens(sum(cost.size for cost in costs)), 'token')} at start-up:")
        for cost in costs:
            importer = f"(imported by {shown_path(cost.imported_by, project)})" if cost.imported_by else ""
            say(f"{tokens(cost.size):>7,}", plain(shown_path(cost.path, project)), styled(importer, dim=True))
        say()
