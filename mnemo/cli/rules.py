from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mnemo.changes.executor import Change
from mnemo.changes.plan import unified_diff
from mnemo.cli.common import dry_run_option, example, subcommand
from mnemo.cli.guards import lint_command, shown_path, unguard_command
from mnemo.cli.output import complain, count, plain, plain_line, print_json, say, styled
from mnemo.cli.rule_lists import list_command, match_command
from mnemo.cli.split import split_command
from mnemo.errors import MnemoError
from mnemo.hosts import codex
from mnemo.hosts.claude.loading import tokens
from mnemo.hosts.codex import agents_section
from mnemo.masking.secrets import mask, masked
from mnemo.projects import Project, find_project

if TYPE_CHECKING:
    from mnemo.health.checks.start_up import Cost

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}


@click.group("rules", epilog=example("mnemo rules list", "mnemo rules match src/billing/sign.py"))
def command() -> None:
    """See, check and share the rules that your agent loads."""


for each in (list_command, match_command, split_command, lint_command, unguard_command):
    command.add_command(each)


@subcommand("check", "mnemo rules check", group=command)
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
def check(strict: bool, as_json: bool) -> int:
    """Find rules that silently load everywhere, or nowhere, and what every session costs.

    Also finds mentions of files that are not there, copies for different agents that differ, faults in Cursor's and
    Copilot's rule files, and an AGENTS.md past the size that Codex reads. Exits 1 on errors.
    """
    from mnemo.health.checks import instructions, start_up
    from mnemo.health.findings import SEVERITIES

    project = find_project()
    findings, costs = instructions.check_project(project), start_up.costs(project)
    errors, warnings = (sum(finding.severity == severity for finding in findings) for severity in SEVERITIES[:2])
    if as_json:
        print_json(
            {
                "findings": masked([finding.to_json() for finding in findings])[0],
                "always_on_bytes": sum(cost.size for cost in costs if cost.level == "project"),
                "always_on": [cost.to_json() for cost in costs],
            }
        )
    else:
        _print_costs(costs, project)
        for finding in findings:
            place = shown_path(Path(finding.path or ""), project) + (f":{finding.line}" if finding.line else "")
            say(styled(f"{finding.severity:<7}", fg=_COLOURS[finding.severity]), styled(place, bold=True))
            say(" " * 7, plain(mask(f"{finding.message}; {finding.fix}")[0]))
        fixable = sum(finding.repair is not None for finding in findings)
        summary = f"{count(errors, 'error')}, {count(warnings, 'warning')}." if errors or warnings else "No faults."
        say(summary, f"`mnemo health --fix` mends {fixable:,}." if fixable else "")
    return int(bool(errors or (strict and warnings)))


def _print_costs(costs: Sequence["Cost"], project: Project) -> None:
    if costs:
        say(f"Claude Code loads about {count(tokens(sum(cost.size for cost in costs)), 'token')} at start-up:")
        for cost in costs:
            importer = f"(imported by {shown_path(cost.imported_by, project)})" if cost.imported_by else ""
            say(f"{tokens(cost.size):>7,}", plain(shown_path(cost.path, project)), styled(importer, dim=True))
        say()


@subcommand("sync", "mnemo rules sync", "mnemo rules sync --check", group=command)
@click.option("--check", "only_check", is_flag=True, help="Change nothing, and exit 1 if the section is out of step.")
@dry_run_option
def sync(only_check: bool, dry_run: bool, as_json: bool) -> int:
    """Copy this project's rules into AGENTS.md, for Codex.

    They go in a marked section, which saving a rule then refreshes. Your user-level rules are never copied.
    """
    project = find_project()
    if not project.in_git and not (project.worktree / ".claude" / "rules").is_dir():
        raise MnemoError(f"{project.worktree} is not in a project; run this in a repository")
    change = Change("rules sync", "Rules for Codex", project.identity, dry_run=dry_run or only_check)
    synced = change.apply(lambda plan: agents_section.plan_sync(plan, project.worktree))
    for warning in agents_section.warnings(synced):
        complain(plain_line(warning))
    status = "unchanged" if not synced.changed else "stale" if only_check else "planned" if dry_run else "written"
    if as_json:
        print_json({"status": status, "path": str(synced.path), "rules": len(synced.rules), "bytes": synced.size})
    else:
        if dry_run and synced.changed:
            say(plain(unified_diff(change.steps)))
        verbs = {"unchanged": "is in step with", "stale": "is out of step with", "planned": "would have"}
        size = f"{synced.size:,} of the {codex.AGENTS_LIMIT:,} bytes that Codex reads"
        remedy = "; run `mnemo rules sync`." if status == "stale" else f" ({size})."
        say(synced.path.name, verbs.get(status, "now has"), count(len(synced.rules), "rule file") + remedy)
    return int(status == "stale")
