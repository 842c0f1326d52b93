"""How often each rule file has loaded, and each guard has fired, on this machine.

The file holds only hashes and numbers, so forgetting a rule leaves none of its words here.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mnemo import state
from mnemo.changes.locks import lock
from mnemo.errors import MnemoError
from mnemo.projects import Project

MAX_COUNTS = 2000  # past that, those that were raised longest ago go
_LOCK_SECONDS = 0.25


def count_loads(project: Project, paths: Iterable[Path]) -> None:
    """Note that these rule files have loaded in one more conversation. Never raises."""
    _raise_counts(project, ((path, "") for path in paths))


def count_firings(project: Project, fired: Iterable[tuple[Path, str]]) -> None:
    """Note that these guards, each a rule file and a guard's label, have refused something. Never raises."""
    _raise_counts(project, fired)


class Counts:
    """The counts as they are now, for the rule files that hold in a project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._counts: dict[str, int] = {}
        with suppress(MnemoError):
            self._counts = _read()

    def loads(self, path: Path) -> int:
        return self._counts.get(_key(self._project, path, ""), 0)

    def firings(self, path: Path, label: str) -> int:
        return self._counts.get(_key(self._project, path, label), 0)


def _raise_counts(project: Project, counted: Iterable[tuple[Path, str]]) -> None:
    # A count is never worth failing or holding up a hook. A newer release's file is left as it is.
    with suppress(OSError, ValueError, MnemoError):
        if keys := dict.fromkeys(_key(project, path, label) for path, label in counted):
            with lock("rule-counts", _LOCK_SECONDS):
                counts = _read()
                for key in keys:
                    counts[key] = counts.pop(key, 0) + 1
                state.write_state(_path(), {"counts": dict(list(counts.items())[-MAX_COUNTS:])})


def _read() -> dict[str, int]:
    counts = state.read_state(_path()).get("counts")
    return {key: count for key, count in counts.items() if isinstance(count, int)} if isinstance(counts, dict) else {}


def _key(project: Project, path: Path, label: str) -> str:
    """The same in every worktree of a repository; for a user-level rule, the same in every project."""
    place = Path(os.path.realpath(project.worktree / path))
    if place.is_relative_to(project.worktree):
        place = project.root / place.relative_to(project.worktree)
    return hashlib.sha256(f"{place}\0{label}".encode("utf-8", "backslashreplace")).hexdigest()[:16]


def _path() -> Path:
    return state.home() / "rule-counts.json"
