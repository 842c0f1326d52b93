"""Where Codex keeps its files, and how much of them it reads."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from mnemo.hosts.base import InstructionFile
from mnemo.projects import Project

if TYPE_CHECKING:
    from mnemo.changes.plan import Plan

TITLE = "Codex"

# Bytes that a project's AGENTS.md files share. Codex drops the excess without a word.
AGENTS_LIMIT = 32_768
AGENTS_NAME = "AGENTS.md"
OVERRIDE_NAME = "AGENTS.override.md"


def codex_home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")))


def instruction_files(project: Project) -> tuple[InstructionFile, InstructionFile]:
    own = InstructionFile(agents_file(project.worktree), AGENTS_LIMIT, size_below(project.worktree, project.cwd))
    return own, InstructionFile(agents_file(codex_home()))


def reads_rules(top: Path | None) -> bool:
    """Only once `mnemo rules sync` has given AGENTS.md a section for them."""
    from mnemo.hosts.codex import agents_section

    return bool(top and agents_section.exists(top))


def plan_rules(plan: "Plan", top: Path, withdrawn: str | None = None) -> list[str]:
    from mnemo.hosts.codex import agents_section

    return agents_section.plan_refresh(plan, top, withdrawn)


def memory_dir(project: Project, *, user_level: bool = False) -> Path:
    """One folder of mnemo's own for all projects, since Codex generates the files beside it."""
    return codex_home() / "memories" / "mnemo"


def loads_memory_dir(*, user_level: bool) -> bool:
    return False


def why_no_memory(project: Project) -> str | None:
    return None


def agents_file(folder: Path) -> Path:
    """The one file of instructions that Codex reads in a folder. It may not exist."""
    override = folder / OVERRIDE_NAME
    return override if override.is_file() else folder / AGENTS_NAME


def chain(top: Path, folder: Path) -> list[Path]:
    """The files that share the limit when Codex starts in `folder`, in the order in which it reads them."""
    folders = (place for place in reversed((folder, *folder.parents)) if place.is_relative_to(top))
    return [path for path in map(agents_file, folders) if path.is_file()]


def size_below(top: Path, folder: Path) -> int:
    """The bytes of that chain without its top file."""
    return sum(path.stat().st_size for path in chain(top, folder) if path.parent != top)


def nested_folders(top: Path, files: Iterable[str]) -> list[Path]:
    """The folders below the top that have instructions of their own, given the repository's files."""
    named = (file for file in files if file.endswith((f"/{AGENTS_NAME}", f"/{OVERRIDE_NAME}")))
    return sorted({(top / file).parent for file in named})
