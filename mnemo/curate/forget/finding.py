"""From a REF to all that is known of the memory to forget, wherever and whenever it was saved."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mnemo.backends.base import Target
from mnemo.cascade import outbox
from mnemo.cascade.relating import project_of
from mnemo.cascade.undo import all_changes, in_project
from mnemo.changes.journal import Logged
from mnemo.errors import MnemoError, UnavailableError
from mnemo.hosts.instructions import item_key
from mnemo.hosts.saved_items import saved_item
from mnemo.memory import Action, fingerprint
from mnemo.projects import checkouts, find_project, known_roots
from mnemo.search.index import Entry, Index
from mnemo.search.refs import UnknownRefError, find_note, refuse_passage
from mnemo.search.standing import latest_version, lifecycle
from mnemo.search.untrusted import is_vouched_for
from mnemo.textfile import fold, read_text
from mnemo.vault.note import parse_note
from mnemo.vault.resolve import link_key
from mnemo.workspace import Workspace

_SAVING = [action.value for action in Action]


class Found(NamedTuple):
    id: str | None
    title: str
    text: str  # empty if only its id is still known
    entry: Entry | None  # None for one that this vault and project do not show


def find(workspace: Workspace, ref: str) -> Found:
    try:
        searcher = workspace.searcher()
        entry = find_note(searcher, ref)
        refuse_passage(entry)
    except (UnknownRefError, UnavailableError):
        if change := _named_change(workspace, ref):
            return Found(change.subject, change.summary, next(_recorded_texts([change]), ""), None)
        raise
    if entry.home != "vault" and not entry.id and ref.lower().endswith(".md") and len(searcher.in_file(entry.path)) > 1:
        what = "rules" if entry.kind == "rule" else "memories"
        raise MnemoError(f"{entry.path} has several {what}; give the text of the one to forget")
    if entry.home == "memory" and Path(entry.path).name.startswith("MEMORY"):
        raise MnemoError(f"that is a line of {entry.path}; delete it there")
    return Found(entry.id, entry.title, searcher.index.text(entry), entry)


def target_of(workspace: Workspace, found: Found) -> tuple[Target, list[Logged]]:
    """And the changes that concern it. Within a project, the same text is the same memory, unless a note of its own
    stands beside this one."""
    entry, changes = found.entry, all_changes()
    files = {workspace.index().root / entry.path} if entry else set()
    # A person's copy of a note has the note's id, but the other homes are not the copy's.
    is_copy = entry and entry.home == "vault" and entry.id and workspace.index().path_of(entry.id) != entry.path
    ids = {found.id} if found.id and not is_copy else set()
    if entry and entry.is_untrusted and not is_vouched_for(workspace.index(), entry):
        ids = set()  # it may claim the id of a rule, or of a note in another vault
    own = [change for change in changes if change.subject in ids]
    if own and (root := known_roots().get(own[0].project)):
        project = workspace.project if root == workspace.project.root else find_project(root)
    else:
        project = project_of(entry, workspace.project) if entry else workspace.project
    digests = {item_key(found.text), entry and entry.digest, *(each for change in own for each in _digests(change))}
    spared = {found.id} if found.id and is_copy else set()
    for vault in _vaults(own) or [workspace.vault]:
        with suppress(UnavailableError):
            alike = (each for digest in digests for each in workspace.index(vault).marked(f"text:{digest}"))
            spared |= {each.id for each in alike if each.id} - ids
    for change in in_project(workspace.at(project), changes) if not is_copy else ():
        is_alike = digests & _digests(change) or (change.summary == found.title and _left_no_note(change, files))
        ids |= {change.subject} - spared if is_alike and change.subject and change.action in _SAVING else set()

    recorded = [change for change in changes if change.subject in ids]
    steps = [step for change in changes for step in change.steps if step["subject"] in ids]
    texts, vaults = {found.text, *_recorded_texts(recorded)}, _vaults(recorded)
    with suppress(UnavailableError):
        searcher = workspace.at(project).searcher()
        texts |= {
            searcher.index.text(each) for one in ids for each in searcher.marked(f"id:{one}") if each.home != "vault"
        }
        vaults = list(dict.fromkeys([*vaults, str(searcher.index.root)]))
    notes = [entry] if entry and entry.home == "vault" else []
    own_texts = {found.text, *(text for note in notes for text in _wordings(workspace.index(), note))}
    corrections = set()
    for vault in vaults:
        with suppress(UnavailableError):  # the vault's own `erase` says so
            index = workspace.index(vault)
            for note in filter(None, map(index.with_id, ids)):
                notes.append(note)
                files.add(index.root / note.path)
                own_texts.update(_wordings(index, note))
                corrections.add(index.text(latest_version(index, note)))
    # A vault that was renamed is not missing. And a copy may have taken in the correction, which is no part of this.
    vaults = [vault for vault in vaults if not notes or os.path.isdir(vault)]
    texts = own_texts | {text for text in texts if not any(each in text for each in corrections - own_texts - {""})}
    # Its earlier names. Only the first note that a save creates is its own: the rest are hub notes.
    made = (
        next((step["path"] for step in each.steps if step["event"] == "create" and step["root"]), None)
        for each in recorded
    )
    moved = (step["path"] for step in steps if step["event"] in ("move", "remove") and step["root"])
    earlier = filter(None, [*made, *moved, *(step.get("note") for step in steps if step.get("vault"))])
    files |= {Path(path) for path in earlier if not os.path.lexists(path)}
    others = {known_roots().get(step.get("project", "")) for step in steps} | {
        known_roots().get(each.project) for each in recorded
    }
    projects = [project, *map(find_project, sorted(filter(None, others - {project.root})))]
    projects = [checkout for each in projects for checkout in checkouts(each)]
    is_corrected = any(lifecycle(note).superseded_by for note in notes)
    target = Target(
        workspace.at(project), ids, set(filter(str.strip, texts)), files, steps, projects, vaults, spared, is_corrected
    )
    return target, recorded


def _named_change(workspace: Workspace, ref: str) -> Logged | None:
    """A save with that id; else with that title, text or note, this project's before any other's."""

    def is_named(change: Logged) -> bool:
        notes = (step["path"] for step in change.steps if step["event"] == "create" and step["root"])
        return (
            fold(change.summary) == fold(ref)
            or item_key(ref) in _digests(change)
            or link_key(ref) == link_key(next(notes, ""))
        )

    changes = [change for change in all_changes() if change.subject]
    held = {parcel.change_id for parcel in outbox.parcels() if fingerprint(parcel.memory.text) == fingerprint(ref)}
    called = [change for change in changes if len(ref) > 3 and change.is_called(ref)]
    named = [
        change
        for change in changes
        if ref.strip() and change.action in _SAVING and (change.id in held or is_named(change))
    ]
    found = called or in_project(workspace, named) or named
    first = {change.subject: change for change in reversed(found)}.values()
    if len({(change.project, min(_digests(change), default=change.summary)) for change in first}) > 1:
        listed = "; ".join(change.subject[-8:] for change in list(first)[:3])
        raise MnemoError(f"“{ref[:60]}” could be {len(first)} memories ({listed}); give an id")
    return next(iter(first), None)


def _digests(change: Logged) -> set[str]:
    items = filter(None, map(saved_item, change.steps))
    return {*(step["digest"] for step in change.steps if "digest" in step), *map(item_key, items)}


def _recorded_texts(changes: Sequence[Logged]) -> Iterator[str]:
    ids = {change.id for change in changes}
    yield from (parcel.memory.text for parcel in outbox.parcels(without=outbox.change_ids() - ids))
    yield from filter(None, (saved_item(step) for change in changes for step in change.steps))


def _vaults(changes: Sequence[Logged]) -> list[str]:
    return list(dict.fromkeys(vault for change in changes for vault in change.vaults))


def _wordings(index: Index, note: Entry) -> list[str]:
    with suppress(OSError, MnemoError):
        parsed = parse_note(note.path, read_text(index.root / note.path), index.config)
        return [parsed.text, *parsed.amendments]
    return []


def _left_no_note(change: Logged, files: set[Path]) -> bool:
    """For a save from before texts were recorded: whether its note was undone or deleted."""
    made = [Path(step["path"]) for step in change.steps if step["event"] == "create" and step["root"]][:1]
    is_gone = change.undone or any(path in files or not os.path.lexists(path) for path in made)
    return is_gone and not any("digest" in step for step in change.steps)
