"""Saves that are not yet in all of their homes: one file each, written before anything else and removed last."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mnemo import state
from mnemo.changes.journal import Logged
from mnemo.changes.locks import LockBusyError, lock, write_lock
from mnemo.errors import MnemoError
from mnemo.memory import Memory, Outcome, fingerprint

MAX_HELD = 10_000


@dataclass
class Parcel:
    change_id: str
    memory: Memory
    pending: list[str]
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    frozen: dict[str, Any] = field(default_factory=dict)
    neighbours: dict[str, float] = field(default_factory=dict)  # how alike these notes are, for choosing its MOC

    @property
    def path(self) -> Path:
        return _folder() / f"{self.change_id}.{_key(self.memory)}.json"

    @property
    def has_a_home(self) -> bool:
        return any(outcome.status in ("written", "unchanged", "planned") for outcome in self.outcomes.values())

    def as_logged(self) -> Logged:
        """As the journal would have it."""
        memory = self.memory
        header = (memory.action.value, memory.date, memory.title, memory.project.identity, memory.id)
        return Logged(self.change_id, *header, [], group=memory.group, run=memory.run, private=memory.private)


def put(parcel: Parcel) -> None:
    record = {**vars(parcel), "memory": parcel.memory.to_json(), "outcomes": list(parcel.outcomes.values())}
    state.write_state(parcel.path, record)


def remove(parcel: Parcel) -> None:
    parcel.path.unlink(missing_ok=True)


def files(limit: int | None = None) -> list[Path]:
    """Oldest first."""
    folder = _folder()
    return [folder / name for name in sorted(_names())[:limit]]


def has_room_for(parcel: Parcel) -> bool:
    """One that was accepted while there was room keeps its place."""
    names, own = _names(), parcel.path.name
    return len(names) < MAX_HELD or sum(name < own for name in names) < MAX_HELD


def sweep() -> None:
    """Remove what killed processes had half written, which would otherwise pile up, with their texts in it."""
    for name in _names(".tmp"):
        with suppress(OSError, LockBusyError), claim(name[1:].partition(".")[0]) as claimed, write_lock(0):
            if claimed:
                (_folder() / name).unlink()


def load(path: Path) -> Parcel | None:
    """None if it has been delivered meanwhile."""
    try:
        record = state.load_record(path.read_bytes(), path)
        outcomes = {outcome[0]: Outcome(*outcome) for outcome in record["outcomes"]}
        memory = Memory.from_json(record["memory"])
        neighbours = dict(record.get("neighbours", {}))
        return Parcel(record["change_id"], memory, record["pending"], outcomes, record["frozen"], neighbours)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise MnemoError(f"the held save {path} is damaged; copy its text into a new save, then delete it") from None


def change_ids() -> set[str]:
    return {name.partition(".")[0] for name in _names()}


def parcels(without: Collection[str] = ()) -> Iterator[Parcel]:
    """Those that can be read, but for these changes; `mnemo retry` names the others."""
    for path in (path for path in files() if path.name.partition(".")[0] not in without):
        with suppress(MnemoError):
            if parcel := load(path):
                yield parcel


def cancel(ids: Collection[str], *, whole_memory: bool = True, dry_run: bool = False) -> list[str]:
    """Drop what is still owed for these changes, and for later ones to the same memories. Returns the backends."""
    cancelled = []
    for parcel in parcels():
        if parcel.change_id in ids or (whole_memory and parcel.memory.id in ids):
            cancelled += parcel.pending
            if not dry_run:
                remove(parcel)
    return cancelled


def holding(memory: Memory) -> Parcel | None:
    """A held save of the same text, for the same project and vault."""
    for name in _names(f".{_key(memory)}.json"):
        with suppress(MnemoError):  # a damaged one must not stand in the way of saving its text again
            return load(_folder() / name)
    return None


@contextmanager
def claim(change_id: str, wait: float = 0) -> Iterator[bool]:
    """Yields whether this process alone is now delivering that save. A fixed set of lock files serves all saves."""
    with ExitStack() as stack:
        try:
            stack.enter_context(lock(f"parcel-{change_id[-2:]}", wait))
            claimed = True
        except LockBusyError:
            claimed = False
        yield claimed


def _folder() -> Path:
    return state.home() / "outbox"


def _names(ending: str = ".json") -> list[str]:
    try:
        return [name for name in os.listdir(_folder()) if name.endswith(ending)]
    except FileNotFoundError:
        return []


def _key(memory: Memory) -> str:
    return fingerprint(ascii((fingerprint(memory.text), memory.kind == "rule", memory.project.root, memory.vault)))[:12]
