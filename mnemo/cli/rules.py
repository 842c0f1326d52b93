import os
from pathlib import Path
from typing import Any

import click

from mnemo import git
from mnemo.changes.executor import Change
from mnemo.changes.plan import unified_diff
from mnemo.cli.common import dry_run_option, example, subcommand
from mnemo.cli.guards import lint_command, shown_path, unguard_command
from mnemo.cli.output import complain, count, plain, plain_line, print_json, say, styled
from mnemo.errors import MnemoError
from mnemo.guards import comments
from mnemo.guards.counts import Counts
from mnemo.hosts import codex
from mnemo.hosts.claude import rules
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.codex import agents_section
from mnemo.masking.secrets import mask, masked
from mnemo.projects import Project, find_project
from mnemo.text.titles import one_line

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}


@click.group("rules", epilog=example("mnemo rules list", "mnemo rules match src/billing/sign.py"))
def command() -> None:
    """See, check and share the rules that your agent loads."""


command.add_command(lint_command)
command.add_command(unguard_command)


@subcommand("list", "mnemo rules list", group=command)
def list_rules(as_json: bool) -> None:
    """List your own rules and this project's, with their scopes and guards.

    It shows how often each file has loaded, and each guard has fired, on this machine.
    """
    project = find_project()
    files = git.list_files(project.worktree) if project.in_git else []
    found = [*rules.user_rules(), *rules.all_rules(project.worktree, files)]
    if as_json:
        print_json({"rules": _described(found, project)})
        return
    _print_rules(found, project)
    tokens = sum(rules.start_up_tokens(rule) for rule in found if rule.base in (None, project.worktree))
    if not found:
        say("No rules yet; save one with `mnemo save --kind rule TEXT`.")
    else:
        say(f"{count(len(found), 'rule file')}; about {count(tokens, 'token')} load in every session.")
    if any(rule.faults for rule in found):
        complain("some of these do not load as they seem to; run `mnemo rules check`")
    elif any(fault for rule in found for fault in comments.faults(rule)):
        complain("some guards are not in force; run `mnemo rules check`")


@subcommand("match", "mnemo rules match src/billing/sign.py", group=command)
@click.argument("path")
def match(path: str, as_json: bool) -> None:
    """Show the rules that Claude Code has loaded once it reads a file.

    The file need not exist yet. Rules that are always on are included.
    """
    project = find_project()
    target = _file_named(path, project)
    found = rules.loaded_for(project, str(target))
    if not target.is_relative_to(project.worktree):
        complain(f"{target} is outside {project.worktree}, so only rules that are always on load")
    if as_json:
        print_json({"rules": _described(found, project)})
    elif found:
        _print_rules(found, project)
    else:
        say(f"No rule loads for {plain(shown_path(target, project))}.")


@subcommand("check", "mnemo rules check", group=command)
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
def check(strict: bool, as_json: bool) -> int:
    """Find rules that silently load everywhere, or nowhere.

    Also checks AGENTS.md against the size that Codex reads. Exits 1 on errors.
    """
    from mnemo.health.checks import agents_md
    from mnemo.health.checks.rules import check_projects
    from mnemo.health.findings import SEVERITIES

    project = find_project()
    findings = [*check_projects([project]), *agents_md.check_projects([project])]
    findings.sort(key=lambda finding: (SEVERITIES.index(finding.severity), -finding.rank))
    errors, warnings = (sum(finding.severity == severity for finding in findings) for severity in SEVERITIES[:2])
    if as_json:
        print_json({"findings": masked([finding.to_json() for finding in findings])[0]})
    else:
        for finding in findings:
            place = shown_path(Path(finding.path or ""), project) + (f":{finding.line}" if finding.line else "")
            say(styled(f"{finding.severity:<7}", fg=_COLOURS[finding.severity]), styled(place, bold=True))
            say(" " * 7, plain(mask(f"{finding.message}; {finding.fix}")[0]))
        fixable = sum(finding.repair is not None for finding in findings)
        summary = f"{count(errors, 'error')}, {count(warnings, 'warning')}." if errors or warnings else "No faults."
        say(summary, f"`mnemo health --fix` mends {fixable:,}." if fixable else "")
    return int(bool(errors or (strict and warnings)))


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


def _file_named(path: str, project: Project) -> Path:
    """From the working folder, or else from the top if only there it exists."""
    given = os.path.expanduser(path)
    here, from_top = (Path(os.path.normpath(start / given)) for start in (project.cwd, project.worktree))
    target = from_top if os.path.lexists(from_top) and not os.path.lexists(here) else here
    if os.path.isdir(target):
        raise MnemoError(f"{target} is a folder, and rules load for files; name a file in it")
    return target if target.is_relative_to(project.worktree) else Path(os.path.realpath(target))


def _described(found: list[RuleFile], project: Project) -> list[dict[str, Any]]:
    counts = Counts(project)
    return [_describe(rule, counts) for rule in found]


def _describe(rule: RuleFile, counts: Counts) -> dict[str, Any]:
    return {
        "path": str(rule.path),
        "paths": list(rule.paths),
        "level": "project" if rule.base else "user",
        "loads": rule.loads,
        "text": mask(rule.body)[0],
        "faults": [fault.message for fault in (*rule.faults, *comments.faults(rule))],
        "loaded": counts.loads(rule.path),
        "guards": [
            {
                "option": guard.option,
                "text": mask(guard.text)[0],
                "rule": mask(item.text)[0],
                "fired": counts.firings(rule.path, str(guard)),
            }
            for item in rule.items
            for guard in comments.guards_of(item)
        ],
    }


def _print_rules(found: list[RuleFile], project: Project) -> None:
    counts = Counts(project)
    for rule in found:
        is_nested = rule.base not in (None, project.worktree)
        scope = ", ".join(rule.paths) or ("for all of its folder" if is_nested else "always on")
        label = styled(scope, fg="cyan") if rule.loads else styled("not loaded", fg="red")
        loads = counts.loads(rule.path)
        loaded = styled(f"(loaded {count(loads, 'time')})", dim=True) if loads else ""
        say(styled(shown_path(rule.path, project), bold=True), f" {label}", loaded)
        for item in rule.items:
            only_for = f"(only {', '.join(item.only_for)}) " if item.only_for else ""
            say("  -", plain(only_for + one_line(mask(item.text)[0], 110)))
            for guard in comments.guards_of(item):
                fired = count(counts.firings(rule.path, str(guard)), "time")
                say("   ", styled(mask(str(guard))[0], fg="yellow"), styled(f"(fired {fired})", dim=True))
