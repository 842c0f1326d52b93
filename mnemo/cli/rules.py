from collections.abc import Sequence
from typing import Any

import click

from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan, unified_diff
from mnemo.cli.common import dry_run_option, example, subcommand
from mnemo.cli.guards import lint_command, shown_path, unguard_command
from mnemo.cli.output import complain, count, plain, plain_line, print_json, say
from mnemo.cli.rule_lists import list_command, match_command
from mnemo.cli.rules_check import check_command
from mnemo.cli.split import split_command
from mnemo.errors import MnemoError, describe
from mnemo.hosts import syncing
from mnemo.hosts.base import Synced
from mnemo.hosts.registry import NEED_COPY, REGISTERED, host
from mnemo.projects import Project, find_project

_DEFAULT = "codex"  # the host for a bare `rules sync`


@click.group("rules", epilog=example("mnemo rules list", "mnemo rules match src/billing/sign.py"))
def command() -> None:
    """See, check and share the rules that your agent loads."""


for each in (list_command, match_command, check_command, split_command, lint_command, unguard_command):
    command.add_command(each)


@subcommand(
    "sync", "mnemo rules sync", "mnemo rules sync --to cursor --to gemini", "mnemo rules sync --check", group=command
)
@click.option("--to", "wanted", metavar="HOST", multiple=True, help=f"One of {', '.join(NEED_COPY)}. Repeatable.")
@click.option("--check", "only_check", is_flag=True, help="Change nothing, and exit 1 if a copy is out of step.")
@dry_run_option
def sync(wanted: tuple[str, ...], only_check: bool, dry_run: bool, as_json: bool) -> int:
    """Copy this project's rules for agents that do not read .claude/rules.

    Codex, the default, gets a marked section of AGENTS.md; Gemini CLI one of GEMINI.md; Cursor, scoped .mdc files.
    Saving a rule then refreshes every copy. Your user-level rules are never copied.
    """
    project = find_project()
    top = project.worktree
    if not project.in_git and not (top / ".claude" / "rules").is_dir():
        raise MnemoError(f"{top} is not in a project; run this in a repository")
    asked, existing = _host_names(wanted), syncing.synced_hosts(Plan(), top)
    # A check of named hosts concerns only those; a sync keeps every copy in step, as one may depend on another.
    names = (asked or existing or [_DEFAULT]) if only_check else [*(asked or [_DEFAULT]), *existing]
    titles = " and ".join(dict.fromkeys(host(name).TITLE for name in names))
    change = Change("rules sync", f"Rules for {titles}", project.identity, dry_run=dry_run or only_check)
    tried, warnings = change.apply(lambda plan: syncing.plan_sync(plan, top, names))
    done = {name: each for name, each in tried.items() if isinstance(each, Synced)}
    refusals = [each for each in tried.values() if isinstance(each, MnemoError)]
    if not done:
        raise refusals[0]
    names, warnings = [name for name in names if name in done], [*warnings, *map(describe, refusals)]
    for warning in warnings:
        complain(plain_line(warning))
    changed = "stale" if only_check else "planned" if dry_run else "written"
    results = {name: _result(done[name], changed) for name in names}
    status = "partial" if refusals else changed if any(each.changed for each in done.values()) else "unchanged"
    if as_json:
        hosts = [{"name": name, **result} for name, result in results.items()]
        print_json({**results[names[0]], "status": status, "hosts": hosts, "warnings": warnings})
    else:
        if dry_run and change.steps:
            say(plain(unified_diff(change.steps)))
        for name in results:
            _print_synced(name, done[name], results[name]["status"], project)
    return max([int(status == "stale"), *(each.exit_code for each in refusals)])


def _host_names(given: Sequence[str]) -> list[str]:
    names = [name.strip().lower() for each in given for name in each.split(",")]
    for name in (name for name in names if name not in NEED_COPY):
        why = f"{host(name).TITLE} needs no copy of its own" if name in REGISTERED else f"there is no host {name!r}"
        raise MnemoError(f"{why}; --to takes {', '.join(NEED_COPY)}")
    return names


def _result(synced: Synced, changed: str) -> dict[str, Any]:
    status = changed if synced.changed else "unchanged"
    return {"status": status, "path": str(synced.path), "rules": synced.rules, "bytes": synced.size}


def _print_synced(name: str, synced: Synced, status: str, project: Project) -> None:
    verb = {"unchanged": "is in step with", "stale": "is out of step with", "planned": "would have"}.get(
        status, "now has"
    )
    size = f"{synced.size:,} of the {synced.limit:,} bytes that {host(name).TITLE} reads" if synced.limit else ""
    remedy = f"; run `mnemo rules sync{f' --to {name}' * (name != _DEFAULT)}`"
    ending = remedy if status == "stale" else f" ({size})" if size else ""
    say(plain(shown_path(synced.path, project)), verb, f"{count(synced.rules, 'rule file')}{ending}.")
