"""Finds the rows that match a question or a whole text, by word and by meaning."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from mnemo.search import keyword, model, queries
from mnemo.search.database import AMONG
from mnemo.search.filters import Condition
from mnemo.search.index import Entry, Index
from mnemo.search.ranking import MANY_MEMORIES, MANY_PASSAGES, Match, Meaning, Search, relevance
from mnemo.search.terms import query_terms

if TYPE_CHECKING:
    from mnemo.search.likeness import Likeness

CATCH_UP_SECONDS = 2.0  # for embedding what is new

_NEAR_FROM = 0.12
_NEIGHBOUR_FROM = 0.25
_GIBBERISH_WORDS = 3  # a longer text that the model cannot read is more likely another language
_FEW_MEMORY_ROWS = 10_000


def best_matches(
    index: Index, terms: Sequence[keyword.Term], likeness: "Likeness | None", allowed: Condition, wanted: int
) -> dict[int, Match]:
    """By row, the `wanted` memories that match best, and a third as many of all the notes.

    Memories are shortlisted apart, or a large vault's other notes would crowd them out.
    """
    matches, memories = keyword.score(index, terms, allowed, wanted), queries.memory_rows(index, _FEW_MEMORY_ROWS)
    are_few = len(memories) < _FEW_MEMORY_ROWS
    if likeness:
        pages = [likeness.nearest(_NEAR_FROM, wanted), likeness.nearest(_NEAR_FROM, wanted, among=memories)]
        for row in (row for each in pages for row in _first_allowed(index, each, allowed, wanted)):
            matches.setdefault(row, Match())
    wholes = likeness.of_each(matches) if likeness else {}

    def at_a_glance(row: int) -> tuple[float, int]:
        words, coverage, _ = match = matches[row]
        guess = Match(words, coverage, Meaning(wholes[row], coverage)) if row in wholes else match
        return relevance(guess, by_meaning=bool(likeness)), row

    ordered = sorted(matches, key=at_a_glance, reverse=True)
    rows = {*ordered[: wanted // 3], *[row for row in ordered if row in memories or not are_few][:wanted]}
    meanings = likeness.meanings(rows) if likeness else {}
    return {row: matches[row]._replace(meaning=meanings.get(row)) for row in ordered if row in rows}


def search_in(index: Index, likeness: "Likeness | None") -> Search:
    passages, memories = queries.count_passages(index, MANY_PASSAGES), queries.count_memories(index, MANY_MEMORIES)
    return Search(passages, memories, likeness.tokens if likeness else 0)


def is_unknown_name(query: str, terms: Sequence[keyword.Term]) -> bool:
    """Whether a query is one identifier or path that no note has, though some may have its parts."""
    whole = [term for term in terms if " " in term.text.strip()]
    is_a_name = len(query.split()) == 1 and re.search(r"\w[_/.:]+\w|[a-z][A-Z]|-\d", query)
    return bool(is_a_name and whole) and not any(term.notes for term in whole)


def as_far_as_understood(
    likeness: "Likeness | None", query: str, terms: Sequence[keyword.Term]
) -> tuple["Likeness | None", bool]:
    """The likeness if it is of use, and whether it is only a guess.

    A query that the model cannot read goes by its words. If no note has any, a guess is better than nothing.
    """
    if not likeness:
        return None, False
    embedder, has_known_word = likeness.embedder, any(term.notes for term in terms)
    if embedder.can_read(query) and (has_known_word or not embedder.is_gibberish(query)):
        return likeness, False
    can_be_said = 4 * len(re.findall("(?i)[aeiou]", query)) >= sum(map(str.isalnum, query))
    is_language = can_be_said or len(query.split()) > _GIBBERISH_WORDS
    return (likeness, True) if is_language and not has_known_word else (None, False)


def neighbours(
    index: Index,
    text: str,
    likeness: "Likeness | None",
    count: int,
    is_wanted: Callable[[Entry], bool],
    also: Collection[int] = (),
) -> dict[Entry, Meaning | None]:
    """The notes that a whole text may be about: `count` by its words, as many by its meaning, and the rows `also`."""
    rows = {*keyword.likely_neighbours(index, query_terms(text), count), *also}
    rows.update(next(likeness.nearest(_NEIGHBOUR_FROM, count), []) if likeness else ())
    entries = [entry for entry in index.by_rows(rows).values() if is_wanted(entry)]
    meanings = likeness.meanings(entry.row for entry in entries) if likeness else {}
    return {entry: meanings.get(entry.row) for entry in entries}


def likeness_to(index: Index, text: str) -> "Likeness | None":
    """How near a text is to each note, after a moment spent on embedding new ones. None unless a model reads it."""
    if not model.is_ready(index.config):
        return None
    from mnemo.search.vectors import vectors_for

    vectors = vectors_for(index)
    vectors.update(index, CATCH_UP_SECONDS)
    return vectors.likeness(index, text) if vectors.embedder.can_read(text) else None


def _first_allowed(index: Index, pages: Iterable[list[int]], allowed: Condition, wanted: int) -> list[int]:
    rows: list[int] = []
    for page in pages:
        rows += index.column(f"SELECT row FROM notes WHERE row {AMONG} AND {allowed.sql}", page, *allowed.parameters)
        if len(rows) >= wanted:
            break
    return rows
