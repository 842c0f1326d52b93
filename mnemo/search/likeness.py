"""How near one text is to each embedded note."""

from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from mnemo.search.embedder import Embedder, Floats, Query
from mnemo.search.ranking import Meaning

Numbers = NDArray[np.int64]
Signs = Callable[[list[int]], dict[int, bytes]]  # reads the `Embedding.signs` of chunks, by their places

_COMPARED_CHUNKS = 3  # of a note, word by word
_AT_ONCE = 64  # chunks


class Likeness:
    def __init__(self, embedder: Embedder, query: Query, cosines: Floats, rows: Numbers, signs: Signs) -> None:
        """`cosines` and `rows` have an item for each chunk: how near it is, and its note."""
        self.embedder, self.tokens = embedder, len(query.shares)
        self._query, self._rows, self._signs = query, rows, signs
        self._by_chunk = embedder.likeness(cosines)
        self._by_row = np.full(int(rows.max()) + 1, -np.inf, np.float32)
        np.maximum.at(self._by_row, rows, self._by_chunk)

    def of(self, row: int) -> float | None:
        """Of the note's nearest chunk, from 0 for unrelated to 1; None for a note that is not embedded yet."""
        return float(self._by_row[row]) if row < len(self._by_row) and self._by_row[row] > -np.inf else None

    def of_each(self, rows: Iterable[int]) -> dict[int, float]:
        """The same for those of these rows that are embedded."""
        known = [row for row in rows if row < len(self._by_row)]
        return {row: value for row, value in zip(known, self._by_row[known].tolist(), strict=True) if value > -np.inf}

    def nearest(self, lowest: float, page: int, among: Collection[int] | None = None) -> Iterator[list[int]]:
        rows = np.flatnonzero(self._by_row >= lowest)
        rows = rows if among is None else rows[np.isin(rows, list(among))]
        rows = rows[np.argsort(-self._by_row[rows], kind="stable")]
        for at in range(0, len(rows), page):
            yield rows[at : at + page].tolist()

    def meanings(self, rows: Iterable[int]) -> dict[int, Meaning]:
        """Compare these notes with the text word by word too. Those that are not embedded yet are left out."""
        wanted = np.flatnonzero(np.isin(self._rows, list(rows)))
        wanted = wanted[np.argsort(-self._by_chunk[wanted], kind="stable")]
        places: dict[int, list[int]] = {}
        for row, place in zip(self._rows[wanted].tolist(), wanted.tolist(), strict=True):
            places.setdefault(row, []).append(place)
        by_word = self._by_word([place for own in places.values() for place in own[:_COMPARED_CHUNKS]])
        return {
            row: Meaning(float(self._by_row[row]), max(by_word.get(place, 0.0) for place in own), len(own))
            for row, own in places.items()
        }

    def _by_word(self, places: list[int]) -> dict[int, float]:
        found: dict[int, float] = {}
        for at in range(0, len(places), _AT_ONCE):
            signs = self._signs(places[at : at + _AT_ONCE])
            if distinct := list(set(signs.values())):  # a memory's copies have the same
                values = self.embedder.word_likeness(self._query, distinct)
                by_signs = dict(zip(distinct, values.tolist(), strict=True))
                found |= {place: by_signs[own] for place, own in signs.items()}
        return found
