"""AGENTS.md against the bytes that Codex reads, and its section of rules against the rules."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError, describe
from mnemo.health.checkout import checkout_at
from mnemo.health.findings import Finding, Repair
from mnemo.hosts import codex
from mnemo.hosts.codex import AGENTS_LIMIT, agents_section
from mnemo.projects import Project

NAME = "agents_md"

_NEAR = 0.85


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    for project in projects:
        top = project.worktree
        nested = codex.nested_folders(top, checkout_at(top).files) if project.in_git else []
        yield from filter(None, (_size(top, folder) for folder in (top, *nested)))
        yield from _section(top)


def _size(top: Path, folder: Path) -> Finding | None:
    """Report this folder's file if it nears or passes Codex's limit, unless the files above it already do."""
    files = codex.chain(top, folder)
    if not files or files[-1].parent != folder:
        return None
    path, above = files[-1], sum(file.stat().st_size for file in files[:-1])
    total = above + path.stat().st_size
    size = f"{'with the files above it, ' if above else ''}it has {total:,} bytes"
    fix = "shorten it, or move what concerns one folder into an AGENTS.md there"
    if total > AGENTS_LIMIT >= above:
        line = _line_at(path, AGENTS_LIMIT - above)
        message = f"{size}, and Codex silently drops all past {AGENTS_LIMIT:,}"
        return Finding(NAME, "error", str(path), message, fix, line, rank=total)
    if AGENTS_LIMIT >= total > _NEAR * AGENTS_LIMIT >= above:
        return Finding(NAME, "warning", str(path), f"{size} of the {AGENTS_LIMIT:,} that Codex reads", fix, rank=total)
    return None


def _line_at(path: Path, offset: int) -> int | None:
    try:
        with path.open("rb") as file:
            return file.read(offset).count(b"\n") + 1
    except OSError:
        return None


def _section(top: Path) -> Iterator[Finding]:
    path, usual = codex.agents_file(top), top / codex.AGENTS_NAME
    if not agents_section.is_in(path):
        if agents_section.is_in(usual):
            message = f"Codex reads {path.name} in its place, and so misses the rules"
            yield Finding(NAME, "warning", str(usual), message, f"remove {path.name}, or run `mnemo rules sync`")
        return
    try:
        changed = agents_section.plan_sync(Plan(), top).changed
    except (OSError, MnemoError) as error:
        cause, _, fix = describe(error).replace(str(path), "the file").partition("; ")
        yield Finding(NAME, "error", str(path), f"its rules cannot be refreshed: {cause}", fix or "make it readable")
        return

    def refresh(plan: Plan) -> None:
        agents_section.plan_refresh(plan, top)

    if changed:
        message, repair = "its section of rules differs from the rule files", Repair(refresh, in_vault=False)
        yield Finding(NAME, "warning", str(path), message, "run `mnemo rules sync`", repair=repair)
