"""Merging notes that say the same into one, whose parents they become."""

from functools import partial
from typing import Any, NamedTuple

from mnemo.backends.registry import REGISTERED
from mnemo.cascade.prepare import read_request
from mnemo.cascade.relating import merging
from mnemo.cascade.save import Saver
from mnemo.memory import KINDS, Receipt, route_of
from mnemo.search import queries
from mnemo.search.index import Entry, Index
from mnemo.search.related import find_related
from mnemo.search.standing import lifecycle, open_conflicts, standings
from mnemo.text.words import content_words
from mnemo.workspace import Workspace

ALSO_PUT_AS = "Also put as: "
_PROGRESS_FROM = 200  # notes


class Group(NamedTuple):
    notes: list[Entry]  # the fullest first
    text: str  # of the note that would stand for them

    def to_json(self) -> dict[str, Any]:
        return {"notes": [{"id": note.id, "path": note.path} for note in self.notes], "text": self.text}


def find_groups(index: Index, *, deep: bool = False) -> list[Group]:
    """Group duplicate notes. Each must repeat its group's first note, since a chain of near matches would drift."""
    disputed = {note.row for conflict in open_conflicts(index) for note in conflict}
    curated = queries.curated_notes(index)
    notes = [note for note in curated if note.digest and not lifecycle(note).superseded_by and note.row not in disputed]
    texts = {note.row: index.text(note) for note in notes}
    waiting = {note.row: note for note in sorted(notes, key=lambda note: (-len(texts[note.row]), note.path))}
    groups = []
    for done, note in enumerate(list(waiting.values()), 1):
        if waiting.pop(note.row, None):
            same = index.marked(f"text:{note.digest}")
            related = find_related(index, texts[note.row], deep=deep)
            same += [match.entry for match in related if match.relation == "duplicate"]
            fitting = (other for other in same if (other.project, other.private) == (note.project, note.private))
            members = [note, *filter(None, (waiting.pop(other.row, None) for other in fitting))]
            if len(members) > 1:
                groups.append(Group(members, _merged_text([texts[member.row] for member in members])))
        if index.progress and len(notes) >= _PROGRESS_FROM and (done % 50 == 0 or done == len(notes)):
            index.progress("Comparing notes", done, len(notes))
    return groups


def consolidate(workspace: Workspace, group: Group, *, dry_run: bool = False) -> Receipt:
    index, first = workspace.index(), group.notes[0]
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
    return Saver(workspace).save_request(request, partial(merging, index, group.notes))


def _merged_text(texts: list[str]) -> str:
    """The fullest wording, then any other that has a word which it lacks. Nothing is rephrased."""
    kept, said = [texts[0]], set(content_words(texts[0]))
    for text in texts[1:]:
        if not said.issuperset(content_words(text)):
            kept.append(ALSO_PUT_AS + text)
            said.update(content_words(text))
    return "\n\n".join(kept)
