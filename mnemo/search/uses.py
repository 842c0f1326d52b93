"""How often and when each memory was last used. Kept in mnemo's state, so that reading never changes a note."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from mnemo import state
from mnemo.memory import today
from mnemo.search import database
from mnemo.search.index import Entry

# Unlike the index this cannot be rebuilt: a change of format needs a migration here, not just a new number.
_FORMAT = "uses 1"
_TABLES = "CREATE TABLE uses(note TEXT PRIMARY KEY, count INTEGER, last TEXT) WITHOUT ROWID;"


class Use(NamedTuple):
    times: int = 0
    last: str | None = None


def read_uses(root: Path, entries: Iterable[Entry]) -> dict[int, Use]:
    """The uses of these notes by index row; a note that was never used is left out."""
    rows = {entry.reference: entry.row for entry in entries}
    if _path(root).exists():
        with _opened(root) as connection:
            query = f"SELECT note, count, last FROM uses WHERE note {database.AMONG}"
            found = connection.execute(query, [json.dumps(list(rows))])
            return {rows[key]: Use(times, last) for key, times, last in found}
    return {}


def last_uses(root: Path) -> dict[str, str]:
    """The day on which each used note was last used, by its reference."""
    if _path(root).exists():
        with _opened(root) as connection:
            return dict(connection.execute("SELECT note, last FROM uses"))
    return {}


def count_uses(root: Path, entries: Iterable[Entry]) -> None:
    if used := [(entry.reference, today().isoformat()) for entry in entries]:
        upsert = "INSERT INTO uses VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET count = count + 1, last = excluded.last"
        with _opened(root) as connection, database.transaction(connection):
            connection.executemany(upsert, used)


def forget_uses(root: Path, entry: Entry) -> None:
    with _opened(root) as connection:
        connection.execute("DELETE FROM uses WHERE note IN (?, ?)", (entry.reference, entry.path))


def _path(root: Path) -> Path:
    return state.home() / "uses" / f"{database.vault_key(root)}.sqlite"


@contextmanager
def _opened(root: Path) -> Iterator[sqlite3.Connection]:
    """Open the counts, and swallow database errors: counts only nudge a ranking, so they never fail a command."""
    with closing(database.connect(_path(root), _TABLES, _FORMAT)) as connection:
        try:
            yield connection
        except sqlite3.OperationalError:  # busy, read-only or out of room
            pass
        except sqlite3.DatabaseError:
            with suppress(OSError):
                database.discard(_path(root))
