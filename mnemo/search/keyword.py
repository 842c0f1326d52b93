"""BM25 over the index.

Scores are put together here, a term at a time, rather than by FTS5. That puts them on one scale for every query (1 is
an ordinary mention of all its terms), and keeps them sound in a vault of three notes.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mnemo.search.database import AMONG
from mnemo.search.filters import Condition
from mnemo.search.index import Index
from mnemo.search.ranking import Match
from mnemo.search.terms import quoted

_BM25 = "bm25(words, 2.0, 1.0, 0.7, 1.0, 0.1)"  # title, body, labels, extra, lists
_WITH_NOTES = "words CROSS JOIN notes ON notes.row = words.rowid"
_MAX_TERMS = 48
_COMMON_FROM = 1000  # notes
_EVERYWHERE_FROM = 20_000
_SHORTLIST = 200
_SLIGHT_SHARE = 0.2  # of a query: a note with no more than that is no answer
_TELLING_BELOW = 400  # notes


class Term(NamedTuple):
    text: str
    notes: int  # how many have it


def count_terms(index: Index, terms: Sequence[str], cap: int = -1) -> list[Term]:
    """Count the notes that have each term, rarest first. Counting stops at `cap`, unless that is -1."""
    query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    counted = (Term(term, index.column(query, quoted(term), cap)[0]) for term in terms[:_MAX_TERMS])
    return sorted(counted, key=lambda term: term.notes)


def emphasis(index: Index, counted: Sequence[Term]) -> dict[str, float]:
    """Each word's rarity in this vault, from near 0 to 1."""
    total = max(index.size(), 1)
    return {
        term.text: math.log(1 + total / (term.notes + 1)) / math.log(1 + total)
        for term in counted
        if " " not in term.text
    }


def score(index: Index, counted: Sequence[Term], allowed: Condition, wanted: int) -> dict[int, Match]:
    """The BM25 score and coverage of the matching notes, by row. `wanted` is how many good rows the caller needs.

    Every note with a rare term is scored, and of those with only common terms the best.
    """
    total = index.size()
    # A phrase that no note has says nothing more than its words, which are terms too.
    idf = {term: _idf(max(term.notes, 1), total) for term in counted if term.notes or " " not in term.text}
    shares = {term: value / sum(idf.values()) for term, value in idf.items() if term.notes}
    mentions = {term: _strengths(index, term, total, allowed) for term in shares if term.notes < _COMMON_FROM}
    if common := [term for term in shares if term not in mentions]:
        by_rare_terms, count = _summed(mentions, shares), max(wanted, _SHORTLIST)
        shortlist = set(sorted(by_rare_terms, key=by_rare_terms.__getitem__, reverse=True)[:count])
        if len(shortlist) < wanted or sum(shares[term] for term in common) > _SLIGHT_SHARE:
            shortlist.update(_best_with(index, common, allowed, wanted, count))
        mentions |= {term: _strengths(index, term, total, allowed, shortlist) for term in common}
    return _summed(mentions, shares)


def likely_neighbours(index: Index, terms: Sequence[str], limit: int) -> list[int]:
    """The rows that share the most telling of a text's terms, at a cost that does not grow with the vault."""
    present = [term for term in count_terms(index, terms, _TELLING_BELOW) if term.notes]
    rare = [quoted(term.text) for term in present if term.notes < _TELLING_BELOW][:12]
    common = [quoted(term.text) for term in present if term.notes >= _TELLING_BELOW]
    matching = "SELECT rowid FROM words WHERE words MATCH ?"
    rows = index.column(f"{matching} ORDER BY {_BM25} LIMIT ?", " OR ".join(rare), limit) if rare else []
    if common:
        # BM25 would count each word's notes anew for every save. Among notes that have all the words, it comes to
        # their length.
        having = f"{matching} ORDER BY rowid DESC LIMIT {_COMMON_FROM}"
        shortest = f"SELECT row FROM notes WHERE row IN ({having}) ORDER BY size, row DESC LIMIT ?"
        rows += index.column(shortest, " AND ".join(common), limit // 2)
    return list(dict.fromkeys(rows))


def rarest(index: Index, words: Sequence[str]) -> list[str]:
    """The words that few notes have, rarest first."""
    cap = max(index.size() // 20, 8)
    return [term.text for term in count_terms(index, words, cap) if term.notes < cap]


def _idf(notes: int, total: int) -> float:
    return math.log(1 + (max(total - notes, 0) + 0.5) / (notes + 0.5))


def _strengths(
    index: Index, term: Term, total: int, allowed: Condition, among: Collection[int] | None = None
) -> dict[int, float]:
    """How strongly each row has the term: BM25 with FTS5's own IDF divided out, so from 0 to 2.2."""
    their_idf = math.log((max(total - term.notes, 0) + 0.5) / (term.notes + 0.5))
    divisor = -their_idf if their_idf > 0 else -1e-6
    # The `+` makes it one pass over the term's notes; a separate search for each row is a hundred times slower.
    tables, only = (_WITH_NOTES, allowed) if among is None else ("words", Condition(f"+rowid {AMONG}", (among,)))
    query = f"SELECT words.rowid, {_BM25} FROM {tables} WHERE words MATCH ? AND {only.sql}"
    return {row: min(value / divisor, 2.2) for row, value in index.rows(query, quoted(term.text), *only.parameters)}


def _best_with(index: Index, common: Sequence[Term], allowed: Condition, wanted: int, limit: int) -> list[int]:
    """The rows with the best BM25 for common terms: of those that have them all or, if they are too few, any."""
    each = [quoted(term.text) for term in common]
    queries = [" AND ".join(each), " OR ".join(each)]
    if common[0].notes >= _EVERYWHERE_FROM:  # scoring them all would take longer than the rest of a search
        queries.insert(0, f"({{title labels}}: ({queries[1]})) AND {queries[0]}")
    best = f"SELECT words.rowid FROM {_WITH_NOTES} WHERE words MATCH ? AND {allowed.sql} ORDER BY {_BM25} LIMIT ?"
    rows: list[int] = []
    for query in dict.fromkeys(queries):
        rows += index.column(best, query, *allowed.parameters, limit)
        if len(set(rows)) >= wanted:
            break
    return rows


def _summed(mentions: dict[Term, dict[int, float]], shares: dict[Term, float]) -> dict[int, Match]:
    words: dict[int, float] = {}
    coverage: dict[int, float] = {}
    for term, rows in mentions.items():
        share = shares[term]
        for row, strength in rows.items():
            words[row] = words.get(row, 0.0) + share * strength
            coverage[row] = coverage.get(row, 0.0) + share
    return {row: Match(value, coverage[row]) for row, value in words.items()}
