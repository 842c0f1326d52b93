"""Making a new memory repeat, supersede, merge or dispute notes that are already there."""

from collections.abc import Sequence
from dataclasses import replace

from mnemo import aging
from mnemo.memory import KINDS, MAX_TEXT_BYTES, Memory, new_id, route_of
from mnemo.projects import Project, find_project, known_project
from mnemo.relations.relation import is_sure_conflict
from mnemo.search.index import Entry, Index
from mnemo.search.related import what_it_says
from mnemo.search.untrusted import corrected_notes
from mnemo.text.words import content_words
from mnemo.textfile import read_text
from mnemo.vault.lifecycle import check_can_curate
from mnemo.vault.note import parse_note

LOST_WORDS = 6  # a text with more words of its own says things that the other does not


def as_part_of(entry: Entry, memory: Memory, *, amends: bool = False) -> Memory:
    """A repeat of that note's memory, or an addition to it."""
    keeps_kind = entry.curated and entry.kind in KINDS and route_of(entry.kind) == "recall"
    return replace(
        memory,
        id=entry.id if entry.curated and entry.id else memory.id,
        title=entry.title,
        kind=entry.kind if keeps_kind and entry.kind else memory.kind,
        existing_note=entry.path,
        amends=amends,
        properties={**memory.properties, **_privacy([entry])},
    )


def superseding(index: Index, old: Entry, memory: Memory, reason: str | None = None) -> Memory:
    """It follows the old one into that one's project, where the topic file to retire is."""
    old_id = lasting_id(index, old)
    weight = aging.clamp(aging.START_WEIGHT + aging.CORRECTION_GAIN)
    properties = {key: value for key, value in memory.properties.items() if key != "origin"}
    # The user's own note may still say what a file in the repository said before it was corrected.
    behind = [note for note in corrected_notes(index, old) if note.id] if old.is_untrusted else []
    texts = (index.text(each)[:MAX_TEXT_BYTES] for each in (old, *behind))
    return replace(
        memory,
        project=project_of(old, memory.project),
        replaces={**{str(note.id): note.path for note in behind}, old_id: old.path},
        replaced_texts=() if old.id and old.id != old_id else tuple(texts),
        reason=reason,
        properties={**properties, "weight": weight, "supersedes": old_id, **_privacy([old])},
    )


def merging(index: Index, parents: Sequence[Entry], memory: Memory) -> Memory:
    replaces = {lasting_id(index, parent): parent.path for parent in parents}
    return replace(
        memory,
        project=project_of(parents[0], memory.project),
        replaces=replaces,
        replaced_texts=tuple(index.text(parent)[:MAX_TEXT_BYTES] for parent in parents),
        properties={**memory.properties, "parents": list(replaces), **_privacy(parents)},
    )


def in_conflict_with(others: Sequence[Entry], memory: Memory) -> Memory:
    """Only the new note says so, and the index shows it on both: an ordinary save changes no other note."""
    flags = {"conflicts_with": [other.reference for other in others]} if others else {}
    return replace(memory, properties={**memory.properties, **flags})


def surely_disagrees(index: Index, old: Entry, text: str) -> bool:
    """Whether a text contradicts a note so plainly that the note may be retired without a person naming it."""
    return is_sure_conflict(what_it_says(index, old), text)


def surely_yields(index: Index, old: Entry, text: str) -> bool:
    """Whether the new text may be retired for the note. One that says much more holds other things too."""
    lost = set(content_words(text)) - set(content_words(what_it_says(index, old)))
    return len(lost) <= LOST_WORDS and surely_disagrees(index, old, text)


def written_text(index: Index, note: Entry) -> str:
    """A vault note's text to copy. The index has a person's own note without its mathematics."""
    if note.curated or note.home != "vault":
        return index.text(note)
    return parse_note(note.path, read_text(index.root / note.path), index.config).text


def yielding_to(winner: Entry, memory: Memory, reason: str | None) -> Memory:
    """Saved, but superseded from the start."""
    weight = aging.clamp(aging.START_WEIGHT + aging.CONTRADICTED_LOSS)
    return replace(
        memory, reason=reason, properties={**memory.properties, "weight": weight, "superseded_by": winner.reference}
    )


def project_of(entry: Entry, here: Project) -> Project:
    identity = entry.properties.get("repo")
    root = known_project(identity, entry.project) if entry.curated and identity != here.identity else None
    return find_project(root) if root and root != here.root else here


def lasting_id(index: Index, entry: Entry) -> str:
    """A person's note gets one when mnemo is first told to curate it, and so does their copy of a note."""
    if entry.home == "vault":
        check_can_curate(entry.path, entry.properties, entry.problem)
        if entry.id and index.path_of(entry.id) != entry.path:
            return new_id()
    return entry.id or new_id()


def _privacy(entries: Sequence[Entry]) -> dict[str, bool]:
    return {"private": True} if any(entry.private for entry in entries) else {}
