"""What has been imported into a vault, so that it does not come back after it was edited, moved or forgotten.

It holds only hashes. Its files are steps of the import's change, so an undo removes them too.
"""

import hashlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mnemo import state
from mnemo.changes.executor import Change
from mnemo.memory import new_id


class Attempt(NamedTuple):
    """What the changes of an import share, also across an interruption, so that one undo takes them all."""

    group: str
    run: str


def key(*parts: object) -> str:
    return hashlib.sha256(ascii([*map(str, parts)]).encode()).hexdigest()[:16]


class Ledger:
    def __init__(self, vault: Path, *, again: bool = False) -> None:
        """With `again`, earlier imports are passed over."""
        self._folder = state.home() / "imports" / key(vault)
        self._again = again
        self._unwritten: list[str] = []

    def __contains__(self, wanted: str) -> bool:
        return wanted in self._keys

    def of(self, vault: Path) -> "Ledger":
        """Another vault's, to be read."""
        return Ledger(vault, again=self._again)

    def add(self, *keys: str) -> None:
        self._unwritten += (each for each in keys if each not in self._keys)
        self._keys.update(keys)

    def write(self, change: Change) -> None:
        if self._unwritten and not change.dry_run:
            path = state.private_dir(self._folder) / f"{new_id()}.keys"
            change.apply(lambda plan: plan.write(path, "".join(f"{each}\n" for each in self._unwritten)))
        self._unwritten = []

    def unfinished(self, source: Path) -> Attempt | None:
        found = state.read_state(self._marker(source))
        return Attempt(found["group"], found["run"]) if {"group", "run"} <= found.keys() else None

    def start(self, source: Path, attempt: Attempt) -> None:
        state.write_state(self._marker(source), attempt._asdict())

    def finish(self, source: Path) -> None:
        self._marker(source).unlink(missing_ok=True)

    @cached_property
    def _keys(self) -> set[str]:
        found: set[str] = set()
        for path in () if self._again else self._folder.glob("*.keys"):
            with suppress(FileNotFoundError):  # undone this very moment
                found.update(path.read_text("ascii", "replace").split())
        return found

    def _marker(self, source: Path) -> Path:
        return self._folder / f"unfinished-{key(source)}.json"
