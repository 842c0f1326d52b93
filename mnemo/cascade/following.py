"""Making copies follow their note. Every save imports this, so the work itself is loaded only when a note changed."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from mnemo import time_limits
from mnemo.backends.base import Delivery, Fate, Followed, Note, Place
from mnemo.backends.registry import REGISTERED, VAULT, backend
from mnemo.cascade.relating import project_of
from mnemo.changes import journal
from mnemo.changes.executor import Change
from mnemo.changes.locks import LockBusyError, write_lock
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.memory import Memory, fingerprint
from mnemo.projects import Project, find_project, known_roots
from mnemo.search.index import Entry
from mnemo.search.standing import lifecycle
from mnemo.vault.linking import without_phantom_links
from mnemo.workspace import Workspace

if TYPE_CHECKING:
    from mnemo.cascade.copies import Outdated

ACTION = "follow"  # a bare `undo` passes over these changes, which nobody asked for

_WAIT_SECONDS = 0.4
_RETRY_SECONDS = 600  # so that a copy which cannot follow does not slow every save


class Result(NamedTuple):
    followed: list[str]  # paths
    warnings: list[str]
    is_complete: bool  # every backend could be reached


def copy_tags(place: Place, memory: Memory, note: Entry | None) -> dict[str, object]:
    """What the journal keeps with a copy's steps."""
    digest: str | None = fingerprint(without_phantom_links(memory.text))
    tags: dict[str, object] = {
        "runtime": memory.runtime != "claude" and memory.runtime,
        "user_level": memory.user_level,
    }
    if memory.kind == "rule":
        tags |= {"title": memory.title, "date": memory.date, "tags": memory.tags, "source": memory.source}
    if note and not (memory.kind == "rule" and memory.moved_from):  # a rule is no copy of the note that it was
        index = place.index()
        tags |= {"note": str(index.root / note.path), "vault": note.id == memory.id and str(index.root)}
        if memory.existing_note:
            from mnemo.cascade.copies import note_digest

            digest = note_digest(index, note)
    return {**tags, "digest": digest}


def withdraw_replaced(name: str, delivery: Delivery) -> None:
    """A private memory is copied nowhere, but what it replaces is no longer told either."""
    if replaces := delivery.memory.replaces:
        from mnemo.cascade.copies import recorded_steps

        recorded = recorded_steps()
        for old_id, path in replaces.items():
            steps = recorded.get((name, old_id), [])
            with delivery.change.about(backend=name, subject=old_id, follows="withdrawn"):
                outside = [path] if os.path.isabs(path) else []
                list(backend(name).follow(Note(delivery.place, old_id, Fate.HIDDEN, steps, outside), delivery.change))


def follow(copy: "Outdated", change: Change) -> list[Followed]:
    """Bring one backend's copy in step, and return what differed."""
    from mnemo.cascade.copies import memory_of

    note, place = copy.note, copy.note.place
    with change.about(backend=copy.backend, subject=note.id, project=place.project.identity):
        if note.memory and copy.is_withdrawn:
            return _copy_again(copy, note.memory, note.amendments, copy.entry, change)
        # An undo must know which vault says whether a restored copy is still private.
        tags: dict[str, object] = {"vault": copy.entry and str(place.index().root)}
        tags |= copy_tags(place, note.memory, copy.entry) if note.memory else {}
        with change.about(follows="updated" if note.memory else "withdrawn", **tags):
            done = list(backend(copy.backend).follow(note, change))
        if copy.successor and any(not each.is_edited for each in done):
            memory, amendments = memory_of(place, copy.backend, copy.successor, note.steps, is_reworded=False)
            _copy_again(copy, memory, amendments, copy.successor, change)
        return done


def follow_changes(workspace: Workspace, *, for_agent: bool = False) -> list[str]:
    """For the project at hand, if a note has changed since the last time. Returns warnings."""
    index, reader = workspace.index(), f"seen:{workspace.project.root!a}"
    revision = str(index.recorded("revision"))
    tried = f"{revision} {time.time() // _RETRY_SECONDS}"
    if index.recorded(reader) in (revision, tried):
        return []
    try:
        with write_lock(_WAIT_SECONDS):  # whoever keeps it would keep this save waiting too
            pass
    except (LockBusyError, OSError):
        return []
    with time_limits.limited_to(_WAIT_SECONDS * 3):
        result = follow_all(workspace, [workspace.project], for_agent=for_agent)
    index.record(reader, revision if result.is_complete else tried)
    return result.warnings


def follow_all(
    workspace: Workspace, projects: Sequence[Project], *, only_private: bool = False, for_agent: bool = False
) -> Result:
    """Each memory's copies are one change."""
    if not journal.exists():
        return Result([], [], True)
    from mnemo.cascade.copies import outdated_copies

    paths: list[str] = []
    warnings, is_complete, down, changes = [], True, set(), dict[str, Change]()
    for copy in list(outdated_copies(workspace, projects)):
        note, is_private = copy.note, copy.note.fate is Fate.HIDDEN
        if copy.backend in down or (only_private and not is_private):
            continue
        summary = f"{copy.entry.title if copy.entry else 'a note'}, which {note.fate.value}"
        change = Change(ACTION, summary, note.place.project.identity, subject=note.id, private=is_private)
        try:
            done = follow(copy, changes.setdefault(note.id, change))
        except (MnemoError, OSError) as error:
            is_complete = False
            if isinstance(error, UnavailableError):
                down.add(copy.backend)
            cause = "" if for_agent and is_private else f" ({describe(error)})"
            warnings.append(f"a copy in {copy.backend} could not follow its note{cause}; run `mnemo health --fix`")
            continue
        paths += (each.path for each in done if not each.is_edited)
        edited = (each for each in done if each.is_edited and not (for_agent and is_private))
        warnings += (
            f"the copy in {each.path} stays though its note {note.fate.value}: {each.why}"
            if each.why
            else f"the copy in {each.path} was edited by hand, so it stays though its note {note.fate.value}"
            for each in edited
        )
    return Result(paths, warnings, is_complete)


def copy_revived(workspace: Workspace, note: Entry) -> None:
    """Give a note that stands again the copies that it lost to its correction."""
    from mnemo.cascade.copies import Outdated, memory_of, recorded_steps

    entry, place = workspace.index().entry(note.path), workspace.at(project_of(note, workspace.project))
    if not entry or not entry.id or entry.private or lifecycle(entry).superseded_by:
        return
    change = Change(ACTION, f"{entry.title}, which stands again", place.project.identity, subject=entry.id)
    for (name, memory_id), steps in recorded_steps().items():
        if memory_id == entry.id and name != VAULT and not REGISTERED[name].is_a_log and place.config.enabled(name):
            memory, amendments = memory_of(place, name, entry, steps, is_reworded=False)
            revived = Note(place, entry.id, Fate.EDITED, steps, (), memory, amendments)
            follow(Outdated(name, revived, entry, is_withdrawn=True), change)


def all_projects(here: Project) -> list[Project]:
    """The one at hand, and every other that has been saved in on this machine."""
    return [here, *map(find_project, sorted(set(known_roots().values()) - {here.root}))]


def _copy_again(
    copy: "Outdated", memory: Memory, amendments: Sequence[tuple[str, str]], entry: Entry | None, change: Change
) -> list[Followed]:
    place = copy.note.place
    parts = [memory, *(replace(memory, text=text, date=date, amends=True) for date, text in amendments)]
    with change.about(subject=memory.id, follows="copied", **copy_tags(place, memory, entry)):
        deliveries = [Delivery(part, place, change) for part in parts]
        for delivery in deliveries:
            delivery.is_following = True
        outcomes = list(map(backend(copy.backend).deliver, deliveries))
    return [Followed(each.path or copy.backend) for each in outcomes[:1] if each.status == "written"]
