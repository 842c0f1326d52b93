"""Where Codex keeps its files, and how much of them it reads."""

import os
from pathlib import Path

# Bytes that a project's AGENTS.md files share. Codex drops the excess without a word.
AGENTS_LIMIT = 32_768


def codex_home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")))


def memory_dir() -> Path:
    """A folder of mnemo's own, since Codex generates the files beside it."""
    return codex_home() / "memories" / "mnemo"
