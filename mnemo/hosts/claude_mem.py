"""Where claude-mem keeps its data and settings, worked out as it does."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mnemo.hosts.claude import read_settings

_DATA_DIR = "CLAUDE_MEM_DATA_DIR"


def data_dir(environment: Mapping[str, str]) -> Path:
    usual = Path(os.path.expanduser("~/.claude-mem"))
    chosen = environment.get(_DATA_DIR) or settings(usual).get(_DATA_DIR)
    return Path(os.path.expanduser(chosen)) if chosen and isinstance(chosen, str) and "\0" not in chosen else usual


def settings(folder: Path) -> dict[str, Any]:
    """Where the file has an `env` object, only that counts."""
    found = read_settings(folder / "settings.json")
    nested = found.get("env")
    return nested if isinstance(nested, dict) else found
