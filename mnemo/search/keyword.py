"""BM25 over the index, at a cost that hardly grows with the vault.

Scores are put together here, a term at a time, rather than by FTS5. That puts them on one scale for every query (1 is
an ordinary mention of all its terms), keeps them sound in a vault of three notes, and spares scoring every note that
has a common word.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.search.database import AMONG
from mnemo.search.filters import Condition
from mnemo.search.index import Index
from mnemo.search.terms import quoted

_BM25 = "bm25(words, 2.0, 1.0, 0.7, 1.0, 0.1)"  # title, body, labels, extra, lists
_MAX_TERMS = 48
_COMMON_FROM = 1000  # notes
_SHORTLIST = 200
_TITLE_MENTION = 1.5


class Term(NamedTuple):
    text: str
    notes: int  # how many have it


class KeywordHit(NamedTuple):
    score: float
    coverage: float  # the share of the query that the note has, rare terms counting for more


def emphasis(index: Index, counted: Sequence[Term]) -> dict[str, float]:
    """Each word's rarity in this vault, from near 0 to 1."""
    total = max(index.size(), 1)
    return {
        term.text: math.log(1 + total / (term.notes + 1)) / math.log(1 + total)
        for term in counted
        if " " not in term.text
    }


def score(index: Index, counted: Sequence[Term], allowed: Condition, wanted: int) -> dict[int, KeywordHit]:
    """The BM25 score and coverage of the matching notes, by row. `wanted` is how many good rows the caller needs."""
    total = index.size()
    # A phrase that no note has says nothing more than its words, which are terms too.
    idf = {term: _idf(max(term.notes, 1), total) for term in counted if term.notes or " " not in term.text}
    rare = [term for term in counted if 0 < term.notes < _COMMON_FROM]
    common = [term for term in counted if term.notes >= _COMMON_FROM]
    mentions = {term: _strengths(index, term, total, allowed, _COMMON_FROM) for term in rare}
    if common:
        shortlist = _best(mentions, idf, max(wanted, _SHORTLIST))
        everything = " AND ".join(quoted(term.text) for term in common)
        for query in (f"title: ({everything})", everything):
            shortlist += [row for row, _ in _newest(index, query, "0", allowed, max(wanted, _SHORTLIST))]
        per_term = max(wanted, _COMMON_FROM // len(common))
        for term in common:
            mentions[term] = {} if rare else _strengths(index, term, total, allowed, per_term)
            if len(common) == 1 or len(shortlist) < wanted:
                shortlist += mentions[term]
        for term in common:
            mentions[term] = _presence(index, term, set(shortlist) - set(mentions[term])) | mentions[term]
    whole = sum(idf.values())
    hits: dict[int, KeywordHit] = {}
    for term, rows in mentions.items():
        share = idf[term] / whole
        for row, strength in rows.items():
            so_far = hits.get(row, (0.0, 0.0))
            hits[row] = KeywordHit(so_far[0] + share * strength, so_far[1] + share)
    return hits


def likely_neighbours(index: Index, terms: Sequence[str], limit: int) -> list[int]:
    """The rows that share the most telling of these terms. Cheaper than `score`, for a text of many words."""
    cap = 400
    present = [term for term in count_terms(index, terms, cap) if term.notes]
    rare = [quoted(term.text) for term in present if term.notes < cap][:12]
    common = [quoted(term.text) for term in present if term.notes >= cap]
    matching = "SELECT rowid FROM words WHERE words MATCH ?"
    best = index.column(f"{matching} ORDER BY {_BM25} LIMIT ?", " OR ".join(rare), limit) if rare else []
    newest = index.column(f"{matching} ORDER BY rowid DESC LIMIT ?", " AND ".join(common), limit // 2) if common else []
    return list(dict.fromkeys(best + newest))


def rarest(index: Index, words: Sequence[str]) -> list[str]:
    """The words that few notes have, rarest first."""
    cap = max(index.size() // 20, 8)
    return [term.text for term in count_terms(index, words, cap) if term.notes < cap]


def count_terms(index: Index, terms: Sequence[str], cap: int = -1) -> list[Term]:
    """Count the notes that have each term, rarest first. Counting stops at `cap`, unless that is -1."""
    query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    counted = (Term(term, index.column(query, quoted(term), cap)[0]) for term in terms[:_MAX_TERMS])
    return sorted(counted, key=lambda term: term.notes)


def _idf(notes: int, total: int) -> float:
    return math.log(1 + (max(total - notes, 0) + 0.5) / (notes + 0.5))


def _strengths(index: Index, term: Term, total: int, allowed: Condition, limit: int) -> dict[int, float]:
    """How strongly each row has the term: BM25 with FTS5's own IDF divided out, so from 0 to 2.2."""
    their_idf = math.log((max(total - term.notes, 0) + 0.5) / (term.notes + 0.5))
    divisor = -their_idf if their_idf > 0 else -1e-6
    return {row: min(value / divisor, 2.2) for row, value in _newest(index, quoted(term.text), _BM25, allowed, limit)}


def _newest(index: Index, query: str, value: str, allowed: Condition, limit: int) -> list[tuple[int, float]]:
    joined = "words CROSS JOIN notes ON notes.row = words.rowid"
    select = f"SELECT words.rowid, {value} FROM {joined} WHERE words MATCH ? AND {allowed.sql}"
    return index.rows(f"{select} ORDER BY words.rowid DESC LIMIT ?", query, *allowed.parameters, limit)


def _presence(index: Index, term: Term, rows: set[int]) -> dict[int, float]:
    """Score a common term in these rows only by whether it is in the title, elsewhere or absent."""
    # The `+` makes it one pass over the term's notes; a separate search for each row is a hundred times slower.
    query = f"SELECT rowid FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ? AND +rowid {AMONG}"
    among = (min(rows, default=0), max(rows, default=0), rows)
    anywhere = index.column(query, quoted(term.text), *among)
    in_title = index.column(query, f"title: {quoted(term.text)}", *among)
    return dict.fromkeys(anywhere, 1.0) | dict.fromkeys(in_title, _TITLE_MENTION)


def _best(mentions: dict[Term, dict[int, float]], idf: dict[Term, float], count: int) -> list[int]:
    totals: dict[int, float] = {}
    for term, rows in mentions.items():
        for row, strength in rows.items():
            totals[row] = totals.get(row, 0.0) + idf[term] * strength
    return sorted(totals, key=totals.__getitem__, reverse=True)[:count]
