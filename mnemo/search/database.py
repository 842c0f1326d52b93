"""SQLite caches: private, shared between processes, and thrown away when damaged or out of date."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mnemo import state
from mnemo.changes.locks import lock

AMONG = "IN (SELECT value FROM json_each(?))"  # takes one parameter: a list as JSON

_BUSY_SECONDS = 60
_META = "CREATE TABLE meta(name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;"


def vault_key(root: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()[:16]


def cache_path(root: Path, suffix: str) -> Path:
    """The path of one of a vault's cache files, which differ only in suffix."""
    return state.home() / "index" / f"{vault_key(root)}.{suffix}"


def connect(path: Path | None, tables: str, signature: str) -> sqlite3.Connection:
    """Open a cache with `tables` and `meta(name, value)`. With no path, or no room on disk, it lives in memory."""
    if path:
        with suppress(OSError, sqlite3.OperationalError):
            if connection := _open_current(path, signature):
                return connection
            with lock("cache"):
                return _open_current(path, signature) or _create(path, tables, signature)
    return _create(None, tables, signature)


def discard(path: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        Path(f"{path}{ending}").unlink(missing_ok=True)


def is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def _open(target: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(target, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        # A cache is not worth waiting on the disk for. Deleted text is zeroed, for the sake of `forget`.
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = FAST; PRAGMA cache_size = -16000")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _open_current(path: Path, signature: str) -> sqlite3.Connection | None:
    if not path.exists():
        return None
    connection = None
    with suppress(sqlite3.DatabaseError):
        connection = _open(path)
        if connection.execute("SELECT value FROM meta WHERE name = 'signature'").fetchone() == (signature,):
            return connection
    if connection:
        connection.close()
    return None


def _create(path: Path | None, tables: str, signature: str) -> sqlite3.Connection:
    if path:
        discard(path)
        os.close(state.open_private(path, os.O_RDWR))  # SQLite gives its side files the same mode
    connection = _open(path or ":memory:")
    connection.executescript(f"PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; BEGIN; {_META} {tables}")
    connection.execute("INSERT INTO meta VALUES ('signature', ?)", (signature,))
    connection.commit()
    return connection
