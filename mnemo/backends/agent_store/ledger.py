"""What this machine still owes each storage, and each local file as mnemo last left it."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import state
from mnemo.errors import MnemoError, UnavailableError
from mnemo.memory import fingerprint
from mnemo.textfile import Decoded, decode

_SCHEMA = f"""
BEGIN;
CREATE TABLE owed (number INTEGER PRIMARY KEY AUTOINCREMENT, storage TEXT, operation TEXT);
CREATE TABLE copies (path TEXT PRIMARY KEY, text TEXT, version TEXT);
CREATE TABLE source (address TEXT);
PRAGMA user_version = {state.FORMAT_VERSION};
COMMIT;
"""


class Copy(NamedTuple):
    text: str  # a local file that differs from this was edited by hand
    version: str | None  # at the preferred storage; None while the local file is ahead of it


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def owe(self, storage: str, operation: Mapping[str, Any]) -> int:
        added = self._database.execute("INSERT INTO owed VALUES (NULL, ?, ?)", (storage, json.dumps(operation)))
        return added.lastrowid or 0

    def owed(self, storage: str) -> list[tuple[int, dict[str, Any]]]:
        """Oldest first."""
        rows = self._database.execute("SELECT number, operation FROM owed WHERE storage = ? ORDER BY 1", (storage,))
        return [(number, json.loads(operation)) for number, operation in rows]

    def settle(self, number: int) -> None:
        self._database.execute("DELETE FROM owed WHERE number = ?", (number,))
        self.save()

    def copies(self) -> dict[str, Copy]:
        query = "SELECT path, CAST(text AS BLOB), version FROM copies"
        return {path: Copy(decode(data).raw, version) for path, data, version in self._database.execute(query)}

    def set_copy(self, path: str, text: str | None, version: str | None = None) -> None:
        if text is None:
            self._database.execute("DELETE FROM copies WHERE path = ?", (path,))
        else:
            self._database.execute("REPLACE INTO copies VALUES (?, ?, ?)", (path, Decoded("").encode(text), version))

    def set_source(self, address: str, *, afresh: bool = False) -> bool:
        """Record which storage the copies are from. Returns whether they were dropped, as those of another one are."""
        afresh = afresh or self._database.execute("SELECT address FROM source").fetchone() != (address,)
        if afresh:
            self._database.execute("DELETE FROM copies")
            self._database.execute("DELETE FROM source")
            self._database.execute("INSERT INTO source VALUES (?)", (address,))
        return afresh

    def save(self) -> None:
        self._database.commit()


def ledger_path(root: Path) -> Path:
    return state.home() / "store" / f"{fingerprint(os.fsencode(root).hex())}.sqlite"


@contextmanager
def open_ledger(root: Path) -> Iterator[Ledger]:
    path = ledger_path(root)
    os.close(state.open_private(path, os.O_RDWR))
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA secure_delete = ON")  # a forgotten text must not linger in free pages
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > state.FORMAT_VERSION:
                raise MnemoError(f"{path} was written by a newer mnemo; upgrade mnemo to read it")
            if not version:
                database.executescript(_SCHEMA)
            try:
                yield Ledger(database)
            finally:
                database.commit()
    except sqlite3.Error as error:
        raise UnavailableError(f"cannot use {path} ({error}); free some room, or delete it if it is damaged") from None
