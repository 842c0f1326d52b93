"""AGENTS.md against the bytes that Codex reads, and each host's copy of the rules against the rules."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError, describe
from mnemo.health.checkout import checkout_at
from mnemo.health.findings import Finding, Repair
from mnemo.hosts import codex, rules_section, syncing
from mnemo.hosts.registry import copy_host
from mnemo.projects import Project

NAME = "agents_md"

_NEAR = 0.85


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    for project in projects:
        top = project.worktree
        reading = codex.reading(top)
        nested = reading.nested_folders(checkout_at(top).files) if project.in_git else []
        yield from filter(None, (_size(reading, folder) for folder in (top, *nested)))
        yield from _hidden_section(reading)
        yield from _copies(top)


def _size(reading: codex.Reading, folder: Path) -> Finding | None:
    """Report this folder's file if it nears or passes Codex's limit, unless the files above it already do."""
    files, limit = reading.chain(folder), reading.limit
    if not files or files[-1].parent != folder:
        return None
    path, above = files[-1], sum(file.stat().st_size for file in files[:-1])
    total = above + path.stat().st_size
    size = f"{'with the files above it, ' if above else ''}it has {total:,} bytes"
    fix = "shorten it, or move what concerns one folder into an AGENTS.md there"
    if total > limit >= above:
        line = _line_at(path, limit - above)
        message = f"{size}, and Codex silently drops all past {limit:,}"
        return Finding(NAME, "error", str(path), message, fix, line, rank=total)
    if limit >= total > _NEAR * limit >= above:
        return Finding(NAME, "warning", str(path), f"{size} of the {limit:,} that Codex reads", fix, rank=total)
    return None


def _line_at(path: Path, offset: int) -> int | None:
    try:
        with path.open("rb") as file:
            return file.read(offset).count(b"\n") + 1
    except OSError:
        return None


def _hidden_section(reading: codex.Reading) -> Iterator[Finding]:
    path, usual = reading.file_in(reading.top), reading.top / codex.AGENTS_NAME
    if not rules_section.is_in(path) and rules_section.is_in(usual):
        message = f"Codex reads {path.name} in its place, and so misses the rules"
        yield Finding(NAME, "warning", str(usual), message, f"remove {path.name}, or run `mnemo rules sync`")


def _copies(top: Path) -> Iterator[Finding]:
    def refresh(plan: Plan) -> None:
        syncing.plan_rules(plan, top)

    names = syncing.synced_hosts(Plan(), top)
    found = syncing.shared_rules(Plan(), top).rules if names else []
    for name in names:
        each = copy_host(name)
        try:
            syncing.check_source(top, name)
            synced = each.plan_sync(Plan(), top, found)
        except (OSError, MnemoError) as error:
            path = each.copy_path(top)
            cause, _, fix = describe(error).replace(str(path), "it").partition("; ")
            yield Finding(
                NAME, "error", str(path), f"its rules cannot be refreshed: {cause}", fix or "make it readable"
            )
            continue
        if synced.changed:
            message, repair = f"the rules for {each.TITLE} differ from the rule files", Repair(refresh, in_vault=False)
            yield Finding(
                NAME, "warning", str(synced.path), message, f"run `mnemo rules sync --to {name}`", repair=repair
            )
