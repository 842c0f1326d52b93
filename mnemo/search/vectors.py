"""Embeddings of the index's notes, cached by the text of each chunk so that only changed ones are made again."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from mnemo.search import database
from mnemo.search.chunks import chunks
from mnemo.search.embedder import Embedder, Floats, load_embedder
from mnemo.search.index import Entry, Index
from mnemo.search.likeness import Likeness, Numbers
from mnemo.search.model import model_folder, network_file
from mnemo.text.words import repeats_title

T = TypeVar("T")

_VERSION = 2
_TABLES = """
CREATE TABLE chunks(hash BLOB PRIMARY KEY, vector BLOB);
-- Apart, since all vectors are loaded and only a few of these.
CREATE TABLE tokens(hash BLOB PRIMARY KEY, signs BLOB);
-- Which chunks each row of the index has, for one generation of that index.
CREATE TABLE parts(number INTEGER PRIMARY KEY AUTOINCREMENT, generation TEXT, row INTEGER, hash BLOB);
CREATE INDEX parts_by_row ON parts(generation, row);
"""
_BATCH = 16  # notes to a transaction
_PRUNE_EVERY = 200  # index rows, which every edit of a note uses up one of
_AT_ONCE = 64  # chunks


class Vectors:
    def __init__(self, index: Index) -> None:
        self.folder = model_folder(index.config)
        network = network_file(self.folder)
        self._signature = ascii((_VERSION, str(network), network and network.stat().st_size))
        self._path = database.cache_path(index.root, "vectors")
        self._connection = database.connect(self._path, _TABLES, self._signature)
        self._forget_loaded("")

    @property
    def embedder(self) -> Embedder:
        return load_embedder(self.folder)

    def update(self, index: Index, seconds: float | None = None) -> int:
        """Embed what is new, newest first, for at most about this long. Returns how many notes are left."""
        return self._recovering(partial(self._update, index, seconds))

    def prune(self, index: Index, *, vacuum: bool = False) -> None:
        """Drop the embeddings of text that the index no longer has; with `vacuum`, leave no trace of them."""
        rows = json.dumps(index.column("SELECT row FROM notes"))

        def delete() -> None:
            outdated = f"generation != ? OR row NOT {database.AMONG}"
            with database.transaction(self._connection):
                self._connection.execute(f"DELETE FROM parts WHERE {outdated}", (index.generation, rows))
                for table in ("chunks", "tokens"):
                    self._connection.execute(f"DELETE FROM {table} WHERE hash NOT IN (SELECT hash FROM parts)")
            if vacuum:
                self._connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

        self._recovering(delete)
        self._forget_loaded(index.generation)

    def likeness(self, index: Index, text: str, emphasis: Mapping[str, float] | None = None) -> Likeness | None:
        """How near a text is to every note; None while nothing is embedded."""
        vectors, rows = self.loaded(index)
        if not len(rows):
            return None
        query = self.embedder.query(text, emphasis)
        return Likeness(self.embedder, query, vectors @ query.embedding.vector, rows, partial(self._signs, self._parts))

    def loaded(self, index: Index) -> tuple[Floats, Numbers]:
        """The vector of each chunk, and its note's row."""
        self._recovering(partial(self._load, index))
        return self._matrix[: len(self._rows)], self._rows

    def _signs(self, parts: Numbers, places: list[int]) -> dict[int, bytes]:
        """The `Embedding.signs` of the chunks at these places among the loaded ones."""
        place_of = dict(zip(parts[places].tolist(), places, strict=True))
        query = f"SELECT number, signs FROM parts JOIN tokens USING (hash) WHERE number {database.AMONG}"
        found = self._recovering(lambda: self._connection.execute(query, [json.dumps([*place_of])]).fetchall())
        return {place_of[number]: signs for number, signs in found}

    def _recovering(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except (sqlite3.DatabaseError, ValueError) as error:  # ValueError: a vector of the wrong length
            if isinstance(error, sqlite3.Error) and database.is_busy(error):
                raise
            self._connection.close()
            database.discard(self._path)
            self._connection = database.connect(self._path, _TABLES, self._signature)
            self._forget_loaded("")
            return work()

    def _forget_loaded(self, generation: str) -> None:
        self._generation, self._loaded_to, self._complete_to = generation, 0, 0
        self._rows = self._parts = np.zeros(0, np.int64)
        self._matrix = np.zeros((0, 0), np.float32)

    def _update(self, index: Index, seconds: float | None) -> int:
        if self._generation != index.generation:
            self._forget_loaded(index.generation)
        # No MOCs, since a bare title is near too much.
        query = "SELECT row FROM notes WHERE row > ? AND role IN ('note', 'canvas')"
        wanted = set(index.column(query, self._complete_to))
        done = self._connection.execute(
            "SELECT row FROM parts WHERE generation = ? AND row > ?", (index.generation, self._complete_to)
        )
        pending = sorted(wanted.difference(row for (row,) in done), reverse=True)
        started = time.monotonic()
        for at in range(0, len(pending), _BATCH):
            if seconds is not None and time.monotonic() - started > seconds:
                return len(pending) - at
            self._embed(index, list(index.by_rows(pending[at : at + _BATCH]).values()))
            if index.progress and seconds is None and len(pending) > _BATCH:
                index.progress("Embedding notes", min(at + _BATCH, len(pending)), len(pending))
        if any(row % _PRUNE_EVERY == 0 for row in pending):
            self.prune(index)
        self._complete_to = max(wanted, default=self._complete_to)
        return 0

    def _embed(self, index: Index, entries: list[Entry]) -> None:
        parts = [(entry.row, text) for entry in entries for text in _chunks_of(entry, index.text(entry))]
        hashes = {text: hashlib.sha256(text.encode()).digest()[:16] for _, text in parts}
        known = "SELECT 1 FROM chunks WHERE hash = ?"
        new = [text for text, digest in hashes.items() if not self._connection.execute(known, (digest,)).fetchone()]
        vectors, signs = [], []
        for at in range(0, len(new), _AT_ONCE):  # a few at a time, since their tokens are large until packed
            some = new[at : at + _AT_ONCE]
            for text, embedding in zip(some, self.embedder.texts(some), strict=True):
                vectors.append((hashes[text], embedding.vector.astype(np.float16).tobytes()))
                signs.append((hashes[text], embedding.signs))
        with database.transaction(self._connection):
            self._connection.executemany("INSERT OR IGNORE INTO chunks VALUES (?, ?)", vectors)
            self._connection.executemany("INSERT OR IGNORE INTO tokens VALUES (?, ?)", signs)
            rows = [(index.generation, row, hashes[text]) for row, text in parts]
            self._connection.executemany("INSERT INTO parts(generation, row, hash) VALUES (?, ?, ?)", rows)

    def _load(self, index: Index) -> None:
        """Load what was added since the last time. Rows that the index has dropped are filtered out by the search."""
        if self._generation != index.generation:
            self._forget_loaded(index.generation)
        query = "SELECT number, row, vector FROM parts JOIN chunks USING (hash) WHERE number > ? AND +generation = ?"
        found = self._connection.execute(query, (self._loaded_to, index.generation)).fetchall()
        if not found:
            return
        numbers, rows, blobs = zip(*found, strict=True)
        added = np.frombuffer(b"".join(blobs), np.float16).reshape(len(blobs), -1)
        used, needed = len(self._rows), len(self._rows) + len(added)
        if needed > len(self._matrix):
            grown = np.empty((needed + needed // 8 + 64, added.shape[1]), np.float32)
            grown[:used] = self._matrix[:used].reshape(used, added.shape[1])
            self._matrix = grown
        self._matrix[used:needed] = added
        self._rows, self._parts = np.concatenate([self._rows, rows]), np.concatenate([self._parts, numbers])
        self._loaded_to = max(numbers)


_open: WeakKeyDictionary[Index, Vectors] = WeakKeyDictionary()


def vectors_for(index: Index) -> Vectors:
    """An index's embeddings, kept for as long as it is, so that a server loads them once."""
    if index not in _open or _open[index].folder != model_folder(index.config):
        _open[index] = Vectors(index)
    return _open[index]


def _chunks_of(entry: Entry, text: str) -> list[str]:
    # A title that only repeats the opening words would count them twice.
    return chunks("" if text.strip() and repeats_title(text, entry.title) else entry.title, text)
