"""The index as a hook uses it: it reads for a moment, keeps that work, and answers from what it has."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mnemo.config import Config
from mnemo.search.handshake import beacon
from mnemo.search.index import Entry, Index
from mnemo.vault.location import locate_vault, vault_root

_READING_SECONDS = 1.0
_BATCH = 100


class TimeLimitedIndex(Index):
    def __init__(self, root: Path, config: Config) -> None:
        self.unread: set[str] = set()
        self.is_caught_up = False
        self._deadline = time.monotonic() + _READING_SECONDS
        super().__init__(root, config)

    def refresh(self) -> int:
        self._deadline, self.unread = time.monotonic() + _READING_SECONDS, set()
        read = super().refresh()
        self.is_caught_up = True
        return read

    def refresh_unless_watched(self) -> None:
        """Asking a watcher puts a file into the vault, which is too much for every tool call of an agent."""
        if self.reconnect_if_outdated() or self.unread or not beacon(self.root).exists():
            self.refresh()
        else:
            self.is_caught_up = False

    def entries(self, where: str = "home = 'vault'", *parameters: object) -> list[Entry]:
        """Without notes that may be private: those changed and not yet read, and those with unreadable properties."""
        found = super().entries(where, *parameters)
        return [e for e in found if e.path not in self.unread and not (e.problem and e.properties_json == "{}")]

    def _read(self, paths: list[str]) -> None:
        session = self.config.note_type("session").prefix
        typed = tuple(each.prefix for each in self.config.taxonomy.values() if each.prefix)

        def urgency(path: str) -> int:
            name = path.rpartition("/")[2]
            return 0 if not name.startswith(typed) else 2 if session and name.startswith(session) else 1

        # What a digest needs comes first, and of names that hold a date, the latest.
        waiting = sorted(paths, key=urgency)
        while waiting:
            super()._read(waiting[-_BATCH:])
            del waiting[-_BATCH:]
            if time.monotonic() > self._deadline:
                break
        self.unread = set(waiting)


@contextmanager
def time_limited_index(config: Config, vault: str | None) -> Iterator[TimeLimitedIndex]:
    """Raises UnavailableError if the vault is missing."""
    with closing(TimeLimitedIndex(vault_root(locate_vault(config, vault)), config)) as index:
        index.refresh()
        yield index
