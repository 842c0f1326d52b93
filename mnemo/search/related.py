"""The notes that a text about to be saved repeats, contradicts or resembles, and the MOC that it belongs under."""

import json
import sqlite3
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from mnemo.errors import MnemoError
from mnemo.memory import Memory, Relation
from mnemo.projects import Project
from mnemo.routing.keywords import content_words
from mnemo.routing.relation import COMPARED_CHARS, closeness, judge
from mnemo.search import model
from mnemo.search.index import Entry, Index
from mnemo.search.keyword import likely_neighbours
from mnemo.search.reader import topic_words
from mnemo.search.standing import lifecycle
from mnemo.search.terms import query_terms
from mnemo.vault.history import HEADING as HISTORY
from mnemo.vault.names import fold

if TYPE_CHECKING:
    from mnemo.search.likeness import Likeness

_CATCH_UP_SECONDS = 2.0
_CANDIDATES = 16
_JUDGED = 8
_LISTED = 5
_RELATED_FROM = 0.25
_MOC_BY_NEIGHBOUR_FROM = 0.4


class Match(NamedTuple):
    entry: Entry
    text: str
    relation: Relation
    score: float


def find_related(
    index: Index, text: str, project: Project | None = None, *, deep: bool = False, for_agent: bool = False
) -> list[Match]:
    """Best first. `deep` also looks by meaning, if the sentence model is there.

    Two repositories may rightly differ, so a note from another than `project` is at most related.
    """
    opening = text[:COMPARED_CHARS]
    rows = set(likely_neighbours(index, query_terms(opening), _CANDIDATES))
    likeness = _likeness(index, opening) if deep and model.is_ready(index.config) else None
    if likeness:
        rows.update(next(likeness.nearest(_RELATED_FROM, _CANDIDATES), []))
    candidates = []
    for entry in index.by_rows(rows).values():
        hidden = (for_agent and entry.private) or lifecycle(entry).superseded_by
        if entry.home == "vault" and entry.role == "note" and not hidden:
            old = index.text(entry)[: COMPARED_CHARS + 1].partition(f"\n{HISTORY}\n")[0]
            alike = likeness.of(entry.row) if likeness else None
            candidates.append((closeness(_with_title(entry, old), text, alike), entry, old, alike))
    matches = []
    for _, entry, old, alike in sorted(candidates, key=lambda each: (-each[0], each[1].path))[:_JUDGED]:
        relation, score = judge(_with_title(entry, old), text, alike)
        if project and _is_from_another(entry, project):
            relation = "related"
        if score >= _RELATED_FROM:
            matches.append(Match(entry, old, relation, round(score, 2)))
    return sorted(matches, key=lambda match: (-match.score, match.entry.path))[:_LISTED]


def _is_from_another(entry: Entry, project: Project) -> bool:
    theirs = entry.properties.get("repo") if entry.curated else None
    return bool(theirs) and project.in_git and theirs != project.identity and entry.project != project.name


def _with_title(entry: Entry, text: str) -> str:
    """A person's note may name its subject in the title alone."""
    says_it_all = entry.curated or set(content_words(entry.title)) <= set(content_words(text[:400]))
    return text if says_it_all else f"{entry.title}\n{text}"


def _likeness(index: Index, text: str) -> "Likeness | None":
    from mnemo.search.vectors import vectors_for

    try:
        vectors = vectors_for(index)
        vectors.update(index, _CATCH_UP_SECONDS)
        return vectors.likeness(index, text)
    except (MnemoError, sqlite3.OperationalError):  # a broken model or a busy cache must not cost the save
        return None


def best_moc(index: Index, memory: Memory, related: Sequence[Match]) -> str | None:
    """One that the text names; else one that a close neighbour is filed under; else none."""
    words = set(topic_words(" ".join([memory.title, *memory.tags, memory.text[:COMPARED_CHARS]])))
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
