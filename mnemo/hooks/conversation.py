"""What one conversation has been shown: a small file of hashes for each, which every hook's process can read."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from mnemo import state
from mnemo.changes.locks import lock
from mnemo.errors import UnavailableError
from mnemo.memory import fingerprint

MAX_CONVERSATIONS = 200
MAX_KEYS = 2000  # of notes, and of rules, in one
_KEPT_SECONDS = 7 * 24 * 3600  # after its last change; until then it may be resumed
_LOCK_SECONDS = 0.5


@dataclass
class Shown:
    notes: list[str] = field(default_factory=list)
    characters: int = 0  # that those notes took
    rules: list[str] = field(default_factory=list)  # the files that have loaded, or were given as a reason


class Conversation:
    """A subagent has a context of its own, so it is a conversation of its own. One without an id remembers nothing."""

    def __init__(self, session: str, agent: str, deadline: float) -> None:
        self._deadline = deadline
        self.path = _folder() / f"{key_of(f'{session} {agent}')}.json" if session else None

    def read(self) -> Shown:
        record = state.read_state(self.path) if self.path else {}
        notes, characters, rules = (record.get(name) for name in ("notes", "characters", "rules"))
        is_whole = isinstance(notes, list) and isinstance(characters, int) and isinstance(rules, list)
        return Shown(record["notes"], record["characters"], record["rules"]) if is_whole else Shown()

    @contextmanager
    def updating(self) -> Iterator[Shown]:
        """Under a lock, since the host runs the hooks of parallel tool calls at once."""
        if self.path is None:
            yield Shown()
            return
        with lock("conversations", _LOCK_SECONDS):
            shown = self.read()
            before = repr(shown)
            yield shown
            if time.monotonic() > self._deadline:
                raise UnavailableError("it took too long, so nothing was shown")
            if repr(shown) != before:
                if not self.path.exists():
                    _clear_old()
                record = {**vars(shown), "notes": shown.notes[-MAX_KEYS:], "rules": shown.rules[-MAX_KEYS:]}
                state.write_private(self.path, state.dump_record(record), is_durable=False)

    def forget(self, *, keep_rules: bool) -> None:
        """What was shown is gone from the context, and may come again."""
        with suppress(OSError, UnavailableError), self.updating() as shown:
            shown.notes, shown.characters, shown.rules = [], 0, shown.rules if keep_rules else []


def key_of(text: str) -> str:
    return fingerprint(ascii(text))[:16]


def _folder() -> Path:
    return state.home() / "conversations"


def _clear_old() -> None:
    with suppress(OSError), os.scandir(_folder()) as entries:
        newest_first = sorted(((entry.stat().st_mtime, entry.path) for entry in entries), reverse=True)
        for number, (changed, path) in enumerate(newest_first, 1):
            if number >= MAX_CONVERSATIONS or changed < time.time() - _KEPT_SECONDS:
                os.unlink(path)
