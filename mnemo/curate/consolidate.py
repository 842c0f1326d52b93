"""Merging notes that say the same into one, whose parents they become."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from mnemo.backends.registry import REGISTERED
from mnemo.cascade.prepare import read_request
from mnemo.cascade.relating import merging
from mnemo.cascade.save import Saver
from mnemo.errors import MnemoError, describe
from mnemo.memory import KINDS, Receipt, route_of
from mnemo.relations.pairing import alike_pairs
from mnemo.relations.relation import closeness, is_sure_duplicate, judge
from mnemo.search import model, queries
from mnemo.search.index import Entry, Index
from mnemo.search.related import has_prose
from mnemo.search.standing import lifecycle, open_conflicts, standings
from mnemo.text.wording import own_words
from mnemo.text.words import content_words
from mnemo.workspace import Workspace

if TYPE_CHECKING:
    from mnemo.search.note_vectors import NoteVectors

ALSO_PUT_AS = "Also put as: "
_PROGRESS_FROM = 200  # notes
_ALIKE_FROM = 0.35  # in meaning


class Group(NamedTuple):
    notes: list[Entry]  # the fullest first
    text: str  # of the note that would stand for them
    is_sure: bool = True  # so it may be merged unread

    def to_json(self) -> dict[str, Any]:
        notes = [{"id": note.id, "path": note.path} for note in self.notes]
        return {"notes": notes, "text": self.text, "sure": self.is_sure}


def find_groups(index: Index, *, deep: bool = False, warn: Callable[[str], object] = lambda _: None) -> list[Group]:
    """Group the notes that surely repeat each other. `deep` adds, from the rest, groups that a person must read."""
    disputed = {note.row for conflict in open_conflicts(index) for note in conflict}
    curated = queries.curated_notes(index)
    notes = [note for note in curated if note.digest and not lifecycle(note).superseded_by and note.row not in disputed]
    texts = {note.row: index.text(note) for note in notes}
    notes.sort(key=lambda note: (-len(texts[note.row]), note.path))
    vectors = _vectors(index, warn) if deep and notes else None
    candidates = _candidates(notes, texts, vectors)
    waiting = {note.row: note for note in notes}

    def groups(repeats: Callable[[int, int], bool], *, is_sure: bool) -> Iterator[Group]:
        """Each note must repeat its group's first, since a chain of near matches would drift."""
        for done, note in enumerate(notes, 1):
            if note.row in waiting:
                said = index.marked(f"text:{note.digest}")
                same = [other.row for other in said if (other.project, other.private) == (note.project, note.private)]
                same += [row for row in candidates[note.row] if row in waiting and repeats(row, note.row)]
                if len(rows := [row for row in dict.fromkeys([note.row, *same]) if row in waiting]) > 1:
                    yield Group([waiting.pop(row) for row in rows], _merged_text([texts[row] for row in rows]), is_sure)
            if index.progress and len(notes) >= _PROGRESS_FROM and (done % 50 == 0 or done == len(notes)):
                index.progress("Comparing notes" if is_sure else "Comparing notes by meaning", done, len(notes))

    found = list(groups(lambda one, other: _surely_repeats(texts[one], texts[other]), is_sure=True))
    if vectors:
        between = vectors.between
        found += groups(lambda one, other: _may_repeat(texts[one], texts[other], between(one, other)), is_sure=False)
    return found


def _candidates(notes: list[Entry], texts: Mapping[int, str], vectors: "NoteVectors | None") -> Mapping[int, list[int]]:
    """For each row, the later ones that may repeat it. They are of its project, and as private as it is."""
    kindred: defaultdict[tuple[str | None, bool], list[int]] = defaultdict(list)
    for note in notes:
        if has_prose(texts[note.row]):
            kindred[note.project, note.private].append(note.row)
    later: defaultdict[int, list[int]] = defaultdict(list)
    for rows in kindred.values():
        by_words, by_meaning = alike_pairs([texts[row] for row in rows]), vectors.alike_pairs(rows) if vectors else ()
        for first, second in sorted({*by_words, *by_meaning}):
            later[rows[first]].append(rows[second])
    return later


def _surely_repeats(shorter: str, fuller: str) -> bool:
    # Two short texts may be alike only in a trailer or a link.
    return is_sure_duplicate(shorter, fuller) and closeness(own_words(shorter), own_words(fuller)) > 0


def _may_repeat(shorter: str, fuller: str, likeness: float | None) -> bool:
    is_near = (likeness or 0) >= _ALIKE_FROM or closeness(own_words(shorter), own_words(fuller)) > 0
    return is_near and judge(shorter, fuller, likeness)[0] == "duplicate"


def _vectors(index: Index, warn: Callable[[str], object]) -> "NoteVectors | None":
    if not model.is_ready(index.config):
        warn(f"compared by word only; {model.how_to_get(index.config)}")
        return None
    from mnemo.search.note_vectors import NoteVectors

    try:
        return NoteVectors(index)
    except (MnemoError, sqlite3.OperationalError) as error:  # a broken model, or a busy cache
        warn(f"compared by word only; {describe(error)}")
        return None


class Merger:
    """Merges groups, one save each."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._saver = workspace, Saver(workspace, follows_once=True)

    def merge(self, group: Group, *, dry_run: bool = False) -> Receipt:
        index, first = self._workspace.index(), group.notes[0]
        standing = list(standings(index, group.notes).values())
        options = {
            "kind": first.kind if first.kind in KINDS and route_of(first.kind) == "recall" else "fact",
            "tags": [tag for note in group.notes for tag in index.tags_of(note)][:100],
            "confidence": max(each.confidence or 0 for each in standing),
            "source": "consolidated",
            "skip": [name for name, each in REGISTERED.items() if each.is_a_log],  # they have the originals, still true
            "dry_run": dry_run,
        }
        inherited = {
            "weight": max(each.stored.weight for each in standing),
            "validations": sum(each.stored.validations for each in standing),
            "anchored": any(each.stored.anchored for each in standing) or None,
        }
        request = read_request(group.text, options)
        request.properties.update({key: value for key, value in inherited.items() if value is not None})
        return self._saver.save_request(request, partial(merging, index, group.notes))


def _merged_text(texts: list[str]) -> str:
    """The fullest wording, then any other that has a word which it lacks. Nothing is rephrased."""
    kept, said = [texts[0]], set(content_words(texts[0]))
    for text in texts[1:]:
        if not said.issuperset(content_words(text)):
            kept.append(ALSO_PUT_AS + text)
            said.update(content_words(text))
    return "\n\n".join(kept)
