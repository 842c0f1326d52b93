"""Where Codex keeps its files, and how much of them it reads."""

import os
from collections.abc import Iterable
from pathlib import Path

# Bytes that a project's AGENTS.md files share. Codex drops the excess without a word.
AGENTS_LIMIT = 32_768
AGENTS_NAME = "AGENTS.md"
OVERRIDE_NAME = "AGENTS.override.md"


def codex_home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")))


def memory_dir() -> Path:
    """A folder of mnemo's own, since Codex generates the files beside it."""
    return codex_home() / "memories" / "mnemo"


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
