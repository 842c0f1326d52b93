"""BM25 over the index, at a cost that does not grow with the vault."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.search.index import Index
from mnemo.search.terms import quoted

_COLUMN_WEIGHTS = "2.0, 1.0, 0.7, 1.0, 0.1"  # title, body, labels, extra, lists
_MAX_TERMS = 48


class Term(NamedTuple):
    text: str
    notes: int  # how many have it, counted up to a cap
    idf: float


def weigh(index: Index, terms: Sequence[str], cap: int) -> list[Term]:
    """Rarest first. A term in `cap` notes or more is just known to be common."""
    total = index.size()
    weighed = []
    for term in terms[:_MAX_TERMS]:
        query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
        count = index.rows(query, quoted(term), cap)[0][0]
        weighed.append(Term(term, count, math.log(1 + (total - count + 0.5) / (count + 0.5))))
    return sorted(weighed, key=lambda term: term.notes)


def likely_neighbours(index: Index, terms: Sequence[str], limit: int) -> list[int]:
    """The rows that share the most telling of these terms."""
    cap = 400
    present = [term for term in weigh(index, terms, cap) if term.notes]
    rare = [quoted(term.text) for term in present if term.notes < cap][:12]
    rows: list[tuple[int]] = []
    if rare:
        ranked = f"SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, {_COLUMN_WEIGHTS}) LIMIT ?"
        rows += index.rows(ranked, " OR ".join(rare), limit)
    if present and present[-1].notes >= cap:
        # Scoring common words would read most of the vault; the newest notes that have them all will do.
        common = " AND ".join(quoted(term.text) for term in present if term.notes >= cap)
        rows += index.rows(
            "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?", common, limit // 2
        )
    return list(dict.fromkeys(row for (row,) in rows))
