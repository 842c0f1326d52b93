"""How near one text is to every note."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mnemo.search.embedder import Embedder, Floats

_FEEDBACK_NOTES = 3
_FEEDBACK_SHARE = 0.2


class Likeness:
    """A note is as near as its nearest chunk. `rows` gives the note of each chunk, and `centre` what they all share."""

    def __init__(
        self, embedder: Embedder, query: Floats, chunks: Floats, rows: NDArray[np.int64], centre: Floats
    ) -> None:
        self._query, self._chunks, self._centre = query, chunks, centre
        values = embedder.likeness(chunks @ self._query)
        self._by_row = np.full(int(rows.max()) + 1, -np.inf, np.float32)
        np.maximum.at(self._by_row, rows, values)
        best = np.flatnonzero(values == self._by_row[rows])
        self._best_chunk = np.zeros(len(self._by_row), np.int64)
        self._best_chunk[rows[best]] = best

    def of(self, row: int) -> float | None:
        """From 0 for unrelated to 1; None for a note that is not embedded yet."""
        return float(self._by_row[row]) if row < len(self._by_row) and self._by_row[row] > -np.inf else None

    def nearest(self, lowest: float, page: int) -> Iterator[list[int]]:
        rows = np.flatnonzero(self._by_row >= lowest)
        rows = rows[np.argsort(-self._by_row[rows], kind="stable")]
        for at in range(0, len(rows), page):
            yield rows[at : at + page].tolist()

    def fused(self, rows: Sequence[int], word_scores: Sequence[float]) -> list[float]:
        """Scores for putting embedded notes in order.

        What the whole vault has in common is taken out first, since it tells no note from another. Then notes gain
        for resembling the best few, which finds the rest of an answer that is spread over several.
        """
        notes = _unit(self._chunks[self._best_chunk[list(rows)]] - self._centre)
        scores = notes @ _unit(self._query - self._centre) + np.asarray(word_scores, np.float32)
        leaders = np.argsort(-scores)[:_FEEDBACK_NOTES]
        scores += _FEEDBACK_SHARE * (notes @ _unit(notes[leaders].mean(axis=0)))
        return [max(float(score), 0.01) for score in scores]


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
