"""Which copies no longer agree with their note. The journal says what was copied, and the index what is so now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.backends.base import Fate, Note, Place, Step
from mnemo.backends.registry import BACKENDS, REGISTERED, VAULT, owner, sources
from mnemo.changes import journal
from mnemo.errors import MnemoError
from mnemo.hosts.saved_items import saved_item
from mnemo.masking.secrets import mask
from mnemo.memory import KINDS, MAX_TEXT_BYTES, Memory, fingerprint
from mnemo.projects import Project, known_roots
from mnemo.search import queries
from mnemo.search.index import Entry, Index
from mnemo.search.privacy import is_unshareable, without_private_names
from mnemo.search.recall import Searcher
from mnemo.search.standing import latest_version, lifecycle
from mnemo.text.titles import make_title
from mnemo.text.words import content_words
from mnemo.textfile import read_text
from mnemo.vault import history
from mnemo.vault.note import parse_note
from mnemo.workspace import Workspace


class Outdated(NamedTuple):
    """What one backend has of a note that has changed."""

    backend: str
    note: Note
    entry: Entry | None  # the note itself, unless it was deleted
    successor: Entry | None = None  # to be copied once the old copy has gone
    is_withdrawn: bool = False  # but its note is back, so it is to be copied again


def recorded_steps() -> dict[tuple[str, str], list[dict[str, Any]]]:
    """By backend and memory: the steps that stand, oldest first, since it was last moved out of there."""
    found: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for change in journal.entries():
        for step in change.steps if not change.undone else ():
            if step["event"] in (journal.LEFT, journal.PLACED):
                found.pop((step["backend"], step["subject"]), None)
            elif step["subject"] and not step.get("reversed") and (name := owner(step)):
                found[name, step["subject"]].append({"project": change.project, **step})
    return found


def outdated_copies(workspace: Workspace, projects: Sequence[Project]) -> Iterator[Outdated]:
    """Of the notes in the workspace's vault."""
    index, recorded, roots, seen = workspace.index(), recorded_steps(), known_roots(), set[str]()
    for project in projects:
        place = workspace.at(project)
        identities = {project.identity, *(identity for identity, root in roots.items() if root == project.root)}
        for name in (name for name in BACKENDS if name != VAULT):
            files: dict[str, list[Entry]] = defaultdict(list)
            for entry in queries.copies_outside(Searcher(index, sources(place, [name]))):
                files[str(entry.id)] += [entry] * (entry.path not in seen)  # some folders serve every project
                seen.add(entry.path)
            own = {
                key[1]: [step for step in steps if step["project"] in identities]
                for key, steps in recorded.items()
                if key[0] == name
            }
            for memory_id in dict.fromkeys(
                [*(each for each in own if own[each]), *(each for each in files if files[each])]
            ):
                steps = own.get(memory_id) or recorded.get((name, memory_id), [])
                made = [step for step in recorded.get((VAULT, memory_id), ()) if step["event"] == "create"]
                with suppress(MnemoError, FileNotFoundError):  # it changed this very moment
                    found = _compare(place, name, memory_id, steps, files.get(memory_id, []), made[:1])
                    # A backend that is switched off is left alone, but for what is private.
                    if found and (workspace.config.enabled(name) or found.note.fate is Fate.HIDDEN):
                        yield found


def note_digest(index: Index, entry: Entry) -> str | None:
    """Of its text and amendments. The index keeps no text of a note in an ignored folder."""
    return fingerprint(text) if (text := index.text(entry)) else entry.digest


def memory_of(
    place: Place, name: str, entry: Entry, steps: Sequence[Step], *, is_reworded: bool
) -> tuple[Memory, list[tuple[str, str]]]:
    """A note as it is to be copied to one backend, and its dated amendments."""
    index = place.index()
    source = read_text(index.root / entry.path)

    def shown(text: str) -> str:
        return mask(without_private_names(index, text[:MAX_TEXT_BYTES]))[0]

    text, title = shown(parse_note(entry.path, source, index.config).text), shown(entry.title)
    # People seldom rename a note that they edit, so its name may state the old claim.
    if is_reworded and not set(content_words(title)) <= set(content_words(text)):
        title = make_title(text)
    memory = Memory(
        id=str(entry.id),
        text=text,
        title=title,
        kind=entry.kind if entry.kind and entry.kind in KINDS else "fact",
        date=entry.date or entry.modified,
        source=shown(str(entry.properties.get("source") or "the vault")),
        project=place.project,
        vault=place.vault,
        runtime=_last(steps, "runtime") or "claude",
        user_level=bool(_last(steps, "user_level")),
        also=(name,),
        existing_note=entry.path,
    )
    amended = (event for event in history.read_history(source) if event.what == history.AMENDED)
    return memory, [(event.date, shown(event.text)) for event in amended]


def _compare(
    place: Workspace, name: str, memory_id: str, steps: Sequence[Step], files: Sequence[Entry], made: Sequence[Step]
) -> Outdated | None:
    index, entry = place.index(), place.index().with_id(memory_id)
    is_withdrawn = not files and bool(steps) and steps[-1].get("follows") == "withdrawn"
    known_path, copied = _last(steps, "note") or _last(made, "path"), _last(steps, "digest")
    note = Note(place, memory_id, Fate.EDITED, steps, [each.path for each in files])

    def withdrawn(fate: Fate, successor: Entry | None = None) -> Outdated | None:
        # Git brings a line in an instruction file back with a branch or a work tree.
        may_be_back = fate is Fate.HIDDEN and any(map(saved_item, steps))
        return None if is_withdrawn and not may_be_back else Outdated(name, note._replace(fate=fate), entry, successor)

    if entry is None:
        if not known_path or not (path := Path(known_path)).is_relative_to(index.root):
            return None  # it has no note, or has one in another vault
        there = index.entry(path.relative_to(index.root).as_posix())
        if there and not there.id:  # a person's own note, or one whose properties cannot be read
            return withdrawn(Fate.HIDDEN) if there.private and there.digest else None
        is_away = not queries.count_notes(index) or path.with_name(f".{path.name}.icloud").exists()
        return withdrawn(Fate.DELETED) if (_last(steps, "vault") or made) and not is_away else None
    latest, digest = latest_version(index, entry), note_digest(index, entry)
    if REGISTERED[name].is_shared:
        entry, latest = (each._replace(private=is_unshareable(index, each)) for each in (entry, latest))
    if entry.private or latest.private:
        return withdrawn(Fate.HIDDEN)
    if lifecycle(entry).superseded_by and latest.row != entry.row:
        return withdrawn(Fate.SUPERSEDED, latest if latest.id and latest.digest else None)
    if not entry.digest:
        return withdrawn(Fate.DELETED)
    says_the_same = copied == digest if copied else all(each.digest == digest for each in files) if files else None
    if says_the_same and not is_withdrawn and (not files or known_path in (None, str(index.root / entry.path))):
        return None
    is_reworded = not says_the_same or any(step.get("follows") == "updated" for step in steps)
    memory, amendments = memory_of(place, name, entry, steps, is_reworded=is_reworded)
    note = note._replace(memory=memory, amendments=amendments, says_the_same=says_the_same)
    return Outdated(name, note, entry, is_withdrawn=is_withdrawn)


def _last(steps: Sequence[Step], tag: str) -> Any:
    return next((step[tag] for step in reversed(steps) if step.get(tag)), None)
