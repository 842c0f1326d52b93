"""Embeddings of the index's notes, cached by the text of each chunk so that only changed ones are made again."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from mnemo.search import database
from mnemo.search.chunks import chunks
from mnemo.search.embedder import Embedder, Floats, Query, load_embedder
from mnemo.search.index import Entry, Index
from mnemo.search.model import model_folder, network_file
from mnemo.search.ranking import Meaning
from mnemo.text.words import repeats_title

T = TypeVar("T")
Numbers = NDArray[np.int64]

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
_COMPARED_CHUNKS = 3  # of a note, word by word
_AT_ONCE = 64  # chunks


class Likeness:
    """How near a text is to each note's nearest chunk."""

    def __init__(self, vectors: "Vectors", query: Query, cosines: Floats, rows: Numbers, parts: Numbers) -> None:
        """`rows` has each chunk's note, and `parts` its number in the cache."""
        self._vectors, self._query, self._rows, self._parts = vectors, query, rows, parts
        self._by_chunk = vectors.embedder.likeness(cosines)
        self._by_row = np.full(int(rows.max()) + 1, -np.inf, np.float32)
        np.maximum.at(self._by_row, rows, self._by_chunk)
        self.tokens = len(query.shares)

    def of(self, row: int) -> float | None:
        """From 0 for unrelated to 1; None for a note that is not embedded yet."""
        return float(self._by_row[row]) if row < len(self._by_row) and self._by_row[row] > -np.inf else None

    def nearest(self, lowest: float, page: int) -> Iterator[list[int]]:
        rows = np.flatnonzero(self._by_row >= lowest)
        rows = rows[np.argsort(-self._by_row[rows], kind="stable")]
        for at in range(0, len(rows), page):
            yield rows[at : at + page].tolist()

    def is_gibberish(self, text: str) -> bool:
        return self._vectors.embedder.is_gibberish(text)

    def meanings(self, rows: Iterable[int]) -> dict[int, Meaning]:
        """Compare these notes with the text word by word too. Those that are not embedded yet are left out."""
        places = np.flatnonzero(np.isin(self._rows, list(rows)))
        places = places[np.argsort(-self._by_chunk[places], kind="stable")]
        parts: dict[int, list[int]] = {}
        for row, part in zip(self._rows[places].tolist(), self._parts[places].tolist(), strict=True):
            parts.setdefault(row, []).append(part)
        by_part = self._by_word([part for own in parts.values() for part in own[:_COMPARED_CHUNKS]])
        return {
            row: Meaning(float(self._by_row[row]), max(by_part.get(part, 0.0) for part in own), len(own))
            for row, own in parts.items()
        }

    def _by_word(self, parts: list[int]) -> dict[int, float]:
        found: dict[int, float] = {}
        for at in range(0, len(parts), _AT_ONCE):
            signs = self._vectors.signs(parts[at : at + _AT_ONCE])
            if distinct := list(set(signs.values())):  # a memory's copies have the same
                values = self._vectors.embedder.word_likeness(self._query, distinct)
                by_signs = dict(zip(distinct, values.tolist(), strict=True))
                found |= {part: by_signs[own] for part, own in signs.items()}
        return found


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
        self._recovering(partial(self._load, index))
        if not len(self._rows):
            return None
        query = self.embedder.query(text, emphasis)
        cosines = self._matrix[: len(self._rows)] @ query.embedding.vector
        return Likeness(self, query, cosines, self._rows, self._parts)

    def signs(self, parts: Sequence[int]) -> dict[int, bytes]:
        """The `Embedding.signs` of these chunks."""
        query = f"SELECT number, signs FROM parts JOIN tokens USING (hash) WHERE number {database.AMONG}"
        return self._recovering(lambda: dict(self._connection.execute(query, [json.dumps(parts)])))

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
