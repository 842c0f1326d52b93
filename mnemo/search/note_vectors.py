"""Comparing notes with each other by meaning, from the embeddings that the index has already."""

from collections.abc import Iterator, Sequence

import numpy as np

from mnemo.search.embedder import unit_length
from mnemo.search.index import Index
from mnemo.search.vectors import vectors_for

_NEAREST = 3
_ALIKE_FROM = 0.5
_BLOCK = 256  # notes that are compared with all the others at once


class NoteVectors:
    """One vector a note: the mean of its chunks. Notes that are not embedded yet are embedded first."""

    def __init__(self, index: Index) -> None:
        vectors = vectors_for(index)
        vectors.update(index)
        self.embedder, (chunks, owners) = vectors.embedder, vectors.loaded(index)
        rows, places = np.unique(owners, return_inverse=True)
        sums = np.zeros((len(rows), chunks.shape[1]), np.float32)
        np.add.at(sums, places, chunks)
        self._notes = unit_length(sums)
        self._place_of = {row: place for place, row in enumerate(rows.tolist())}

    def between(self, one: int, other: int) -> float | None:
        """How alike two index rows are, from 0 to 1; None if one has no embedding."""
        if one not in self._place_of or other not in self._place_of:
            return None
        return float(self.embedder.likeness(self._notes[self._place_of[one]] @ self._notes[self._place_of[other]]))

    def alike_pairs(self, rows: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Pair each row with its nearest few. Pairs are positions, the lower first."""
        known = [at for at, row in enumerate(rows) if row in self._place_of]
        notes = self._notes[[self._place_of[rows[at]] for at in known]]
        for start in range(0, len(known), _BLOCK):
            block = self.embedder.likeness(notes[start : start + _BLOCK] @ notes.T)
            for at, values in enumerate(block, start):
                values[at] = -1
                for _ in range(_NEAREST):
                    other = int(values.argmax())
                    if values[other] >= _ALIKE_FROM:
                        yield known[min(at, other)], known[max(at, other)]
                    values[other] = -1
