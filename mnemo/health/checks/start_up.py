"""What Claude Code loads into every session before any file is read, and what that costs."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mnemo.errors import MnemoError
from mnemo.health.findings import Finding
from mnemo.hosts import claude, rules_section
from mnemo.hosts.claude import loading, memory_index, rules
from mnemo.projects import Project
from mnemo.textfile import read_text

NAME = "rule"

_COSTLY_TOKENS = 2500
_FILES_NAMED = 4
_LEAST_MISSED, _FAR_LONGER = 1000, 4  # in bytes; times
WORTH_SPLITTING = 100  # in tokens


class Cost(NamedTuple):
    path: Path
    level: Literal["user", "project", "memory"]
    size: int
    imported_by: Path | None = None

    def to_json(self) -> dict[str, Any]:
        sizes = {"bytes": self.size, "tokens": loading.tokens(self.size)}
        imported_by = self.imported_by and str(self.imported_by)
        return {"path": str(self.path), "level": self.level, **sizes, "imported_by": imported_by}


def costs(project: Project) -> list[Cost]:
    """Each file that loads at start-up, the largest first."""
    found = [Cost(each.path, each.level, each.size, each.imported_by) for each in loading.at_start(project)]
    index = claude.memory_dir(project) / memory_index.INDEX_NAME
    with suppress(OSError, MnemoError):
        if not claude.auto_memory_off(project) and (size := memory_index.loaded_bytes(read_text(index))):
            found.append(Cost(index, "memory", size))
    return sorted(found, key=lambda cost: -cost.size)


def split_command(path: Path, project: Project) -> str:
    """As it is typed in the working folder."""
    typed = os.path.relpath(path, project.cwd)
    return shlex.join(["mnemo", "rules", "split", f"./{typed}" if typed.startswith("-") else typed])


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    for number, project in enumerate(projects):
        found = costs(project)
        if not number:
            yield from _finding([each for each in found if each.level == "user"], None)
        yield from _finding([each for each in found if each.level != "user"], project)
        yield from passed_over(project)


def passed_over(project: Project) -> Iterator[Finding]:
    """An AGENTS.md that a far shorter CLAUDE.md keeps from Claude Code, and does not even mention."""
    top, path = project.worktree, project.worktree / loading.AGENTS_NAMES[0]
    if not os.path.isfile(path):  # which spares reading every rule again
        return
    found = [
        each for each in loading.everything(project, ()) if each.level == "project" and each.path.is_relative_to(top)
    ]
    agents = next((each for each in found if each.path == path and each.why_not == loading.REPLACED), None)
    own = [each for each in found if each.loads and not each.is_rule_file]
    if not agents or not own or any(path.name in each.rule.body or each.path.name == path.name for each in own):
        return
    # A section of synced rules only repeats what Claude Code has.
    repeated = sum(each.size for each in found if each.is_rule_file) if rules_section.is_in(path) else 0
    size, stub = agents.size - repeated, own[0].path
    if size > max(_LEAST_MISSED, _FAR_LONGER * sum(each.size for each in own)):
        message = f"Claude Code never loads its {loading.tokens(size):,} tokens, but reads the short {stub.name}"
        fix = f"add the line `@{Path(os.path.relpath(path, stub.parent)).as_posix()}` to {stub.name}"
        yield Finding(NAME, "warning", str(path), message, fix, rank=size)


def _finding(found: Sequence[Cost], project: Project | None) -> Iterator[Finding]:
    """The memory folder's index counts, but has limits and checks of its own, so it is no cause for a finding."""
    written = [cost for cost in found if cost.level != "memory"]
    if not written:
        return
    top, whose = (project.worktree, project.name) if project else (claude.config_dir(), "every project")

    def name(cost: Cost) -> str:
        return cost.path.relative_to(top).as_posix() if cost.path.is_relative_to(top) else cost.path.name

    total, largest = loading.tokens(sum(cost.size for cost in found)), written[0]
    named = [f"{name(cost)} {loading.tokens(cost.size):,}" for cost in found[:_FILES_NAMED]]
    named += [f"{len(found) - _FILES_NAMED:,} more"] if found[_FILES_NAMED:] else []
    files = f"{len(found):,} files add" if found[1:] else "it adds"
    message = f"{files} about {total:,} tokens, always on, to every session of {whose}"
    fix = f"give `paths:` to what concerns only some files; the largest is {name(largest)}"
    may_split = largest.path.suffix == ".md" and loading.tokens(largest.size) > WORTH_SPLITTING
    if project and may_split and not rules.leaves_project(largest.path, top):
        fix = f"`{split_command(largest.path, project)}` shows what could load only for its own files"
    yield Finding(
        NAME,
        "warning" if loading.tokens(sum(cost.size for cost in written)) > _COSTLY_TOKENS else "info",
        str(largest.path),
        message + (f" ({', '.join(named)})" if found[1:] else ""),
        fix,
        rank=total,
    )
