"""The notes that a text about to be saved repeats, contradicts or resembles, and the MOC that it belongs under."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.memory import Memory, Relation
from mnemo.search.index import Entry, Index
from mnemo.search.keyword import likely_neighbours
from mnemo.search.reader import topic_words
from mnemo.search.relation import judge
from mnemo.search.terms import query_terms
from mnemo.vault.names import fold

_CANDIDATES = 16
_LISTED = 5
_RELATED_FROM = 0.25
_COMPARED_CHARS = 3000
_MOC_BY_NEIGHBOUR_FROM = 0.4


class Match(NamedTuple):
    entry: Entry
    text: str
    relation: Relation
    score: float


def find_related(index: Index, text: str) -> list[Match]:
    text = text[:_COMPARED_CHARS]
    matches = []
    for entry in index.by_rows(likely_neighbours(index, query_terms(text), _CANDIDATES)).values():
        if entry.home == "vault" and entry.role == "note":
            old = index.text(entry)[:_COMPARED_CHARS]
            relation, score = judge(old if entry.curated else f"{entry.title}\n{old}", text)
            if score >= _RELATED_FROM:
                matches.append(Match(entry, old, relation, round(score, 2)))
    return sorted(matches, key=lambda match: (-match.score, match.entry.path))[:_LISTED]


def best_moc(index: Index, memory: Memory, related: Sequence[Match]) -> str | None:
    """One that the text names; else one that a close neighbour is filed under; else none."""
    words = set(topic_words(" ".join([memory.title, *memory.tags, memory.text[:_COMPARED_CHARS]])))
    marks = json.dumps([f"moc:{word}" for word in words])
    scores: dict[str, float] = {}
    for moc in index.entries("row IN (SELECT row FROM marks WHERE mark IN (SELECT value FROM json_each(?)))", marks):
        name = set(topic_words(moc.title))
        if name <= words and _is_topical(moc, memory):
            scores[moc.path] = len(name) + len(name & set(topic_words(memory.title))) / 2
    for match in related:
        if match.score >= _MOC_BY_NEIGHBOUR_FROM:
            linked = "key IN (SELECT key FROM links WHERE row = ?) AND role = 'moc'"
            for moc in index.entries(linked, match.entry.row):
                if _is_topical(moc, memory):
                    scores[moc.path] = scores.get(moc.path, 0) + match.score / 2
    return max(sorted(scores), key=scores.__getitem__, default=None)


def _is_topical(moc: Entry, memory: Memory) -> bool:
    """A project's MOC takes that project's notes, and only those that no topic claims."""
    is_for_a_project = moc.project and fold(moc.title).startswith(fold(moc.project))
    return not (moc.private or is_for_a_project or fold(moc.title) == fold(memory.project.name))
