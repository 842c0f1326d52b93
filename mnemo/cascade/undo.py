"""Taking a change back from every place that it reached."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.backends.base import Step, TidiesAfterUndo, reverse_file
from mnemo.backends.registry import BACKENDS, REGISTERED, VAULT, backend, owner
from mnemo.cascade import following, outbox
from mnemo.changes import journal
from mnemo.changes.executor import Change
from mnemo.changes.journal import Logged
from mnemo.changes.reversal import Reversal, kept_for_its_lines
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.hosts.instructions import item_key, items
from mnemo.memory import Action
from mnemo.projects import find_project, known_roots
from mnemo.search.index import Entry
from mnemo.workspace import Workspace

_DELIVERY_SECONDS = 30
_MOVE = Action.MOVE.value
_SUPERSEDING = (Action.SUPERSEDE.value, Action.PREVAIL.value, Action.MERGE.value)


class Undone(NamedTuple):
    id: str
    action: str
    summary: str
    steps: list[Reversal]
    complete: bool  # if not, undoing again finishes it
    dry_run: bool

    def to_json(self) -> dict[str, Any]:
        status = "undone" if self.complete else "partial"
        return {"status": status, **self._asdict(), "steps": [step._asdict() for step in self.steps]}


def all_changes() -> list[Logged]:
    """Oldest first, with the saves that were held before anything could be journalled."""
    changes = journal.entries()
    known = {change.id for change in changes}
    held = [parcel.as_logged() for parcel in outbox.parcels(without=known)]
    return sorted([*changes, *held], key=lambda change: change.id) if held else changes


def in_project(workspace: Workspace, changes: Sequence[Logged]) -> list[Logged]:
    """A project's identity changes when it gains a remote or a first commit; its folder stays."""
    project = workspace.project
    identities = {project.identity} | {identity for identity, root in known_roots().items() if root == project.root}
    return [change for change in changes if change.project in identities]


def undo(workspace: Workspace, ref: str | None = None, *, dry_run: bool = False, for_agent: bool = False) -> Undone:
    """`ref` is a change's id, or a memory's for its last change. Without one: all that the project's last command did.

    The items of a list that was split always go together. For an agent, a change to a private note does not exist.
    """
    held = outbox.change_ids()
    changes = [change for change in all_changes() if not change.is_idle]
    found = _find(workspace, changes, ref, for_agent)
    standing = [change for change in changes if not change.undone]
    of_list = [each for each in standing if found.group and each.group == found.group]
    together = [each for each in standing if not ref and found.run and each.run == found.run] or of_list or [found]
    _check(workspace, together, standing, for_agent)
    copies = _followed_since(together, standing)
    undone = [_undo_one(workspace, each, copies.get(each.id, []), held, dry_run) for each in reversed(together)][::-1]
    hidden = [] if dry_run else _hide_what_came_back(workspace, together)
    # An item that could not be reached is the one to name in the next try.
    named = next((each for each in undone if not each.complete), next(each for each in undone if each.id == found.id))
    rest = f", and {len(undone) - 1} more from {'its list' if of_list == together else 'the same command'}"
    steps = [step for each in undone for step in each.steps]
    steps += (Reversal(path, "removed", "again, since its note is private") for path in hidden)
    return named._replace(summary=named.summary + (rest if undone[1:] else ""), steps=steps)


def _find(workspace: Workspace, changes: Sequence[Logged], ref: str | None, for_agent: bool) -> Logged:
    if ref is None:
        asked_for = [
            each for each in in_project(workspace, changes) if not each.undone and each.action != following.ACTION
        ]
        if not asked_for:
            name = workspace.project.name
            raise MnemoError(f"there is nothing to undo in project {name}; `mnemo log --all` lists other changes")
        return asked_for[-1]
    # A memory's id stands for what was done to it, not for what its copies did after that.
    called: list[Logged] = [
        each
        for each in changes
        if each.is_called(ref) and (each.action != following.ACTION or each.is_called(ref) == each.id)
    ]
    if not called or (for_agent and any(_is_private(workspace, each) for each in called)):
        raise MnemoError(f"no change has the id “{ref[:40]}”; `mnemo log --all` lists those that can be undone")
    if len({each.is_called(ref) for each in called}) > 1:
        raise MnemoError(f"several changes match “{ref}”; give more of the id, such as its last 8 characters")
    if all(each.undone for each in called):
        raise MnemoError(f"“{called[-1].summary}” is already undone; save it again to bring it back")
    return [each for each in called if not each.undone][-1]


def _is_private(workspace: Workspace, change: Logged) -> bool:
    """Whether it was private when it was made, or concerns a note that is now. In doubt it is."""
    subjects = {change.subject, *(step["subject"] for step in change.steps)} - {""}
    paths = [Path(step[key]) for step in change.steps for key in ("path", "to", "note") if key in step]
    try:
        for index in map(workspace.index, change.vaults or [workspace.vault] * bool(change.steps)):
            notes = [note for each in subjects for note in index.marked(f"id:{each}")]
            notes += [note for path in paths if path.is_relative_to(index.root) for note in index.once_named(path.name)]
            if any(note.private for note in notes):
                return True
    except UnavailableError:
        return bool(change.vaults) or change.private
    return bool(change.private)


def _check(workspace: Workspace, together: Sequence[Logged], standing: Sequence[Logged], for_agent: bool) -> None:
    """Refuse what cannot be undone rightly, before any of it is."""
    ids = {change.id for change in together}
    if for_agent and any(_is_private(workspace, change) for change in together):
        raise MnemoError("part of that change is private; undo it at a terminal")
    if scrubbed := next(filter(_is_scrubbed, together), None):
        earlier = [each for each in in_project(workspace, standing) if each.id < together[0].id and each.steps]
        earlier = [each for each in earlier if each.action != following.ACTION and not _is_scrubbed(each)]
        hint = f"; `mnemo undo {earlier[-1].id[-8:]}` takes back the one before" if earlier and not for_agent else ""
        raise UnavailableError(
            f"change {scrubbed.id[-8:]} cannot be undone, since `mnemo forget` has erased part of its record; "
            f"change its files by hand{hint}"
        )
    _check_moves(workspace, together, standing)
    # Undoing a correction afterwards would bring the undone memory back.
    made = {step["path"]: change.id for change in together for step in change.steps if step["event"] == "create"}
    for later in (each for each in standing if each.action in _SUPERSEDING and each.id not in ids):
        if any(step["event"] == "edit" and made.get(step["path"], "~") < later.id for step in later.steps):
            if for_agent and _is_private(workspace, later):
                raise MnemoError("a private memory has replaced it since; undo it at a terminal")
            raise MnemoError(f"“{later.summary}” has replaced it since; run `mnemo undo {later.id[-8:]}` first")


def _check_moves(workspace: Workspace, together: Sequence[Logged], standing: Sequence[Logged]) -> None:
    """A move has taken the memory from where earlier changes put it, and later ones build on where it is now."""
    subjects = {each for change in together for each in (change.subject, *(step["subject"] for step in change.steps))}
    later = [each for each in standing if each.id > together[0].id and each not in together]
    for move in (each for each in reversed(later) if each.action == _MOVE and each.subject in subjects):
        raise MnemoError(f"that memory was moved since; run `mnemo undo {move.id[-8:]}` first")
    for move in (each for each in together if each.action == _MOVE):
        placed = {item_key(step["item"]) for step in move.steps if step["event"] == journal.PLACED}
        notes = {str(root / note.path): note for root, note in _notes_of(workspace, move)}
        for correction in (each for each in later if each.action in _SUPERSEDING):
            if any(_replaces(step, set(notes), placed) for step in correction.steps):
                raise MnemoError("that memory was corrected since; undo that first, which `mnemo log` lists")
        was_a_rule = any(step.get("was_a_rule") for step in move.steps) and not placed
        if was_a_rule and any(note.private for note in notes.values()):
            raise MnemoError("its note is private now, and so cannot be a rule again; make it public first")


def _replaces(step: Step, notes: set[str], item_keys: set[str]) -> bool:
    """Whether a correction's step marks one of these notes, or takes out one of these rules."""
    if step.get("root"):
        return step.get("path") in notes
    removed = ["\n".join(hunk[1]) for hunk in step.get("hunks", ())] or [step.get("text", "")]
    return any(item_key(item.text) in item_keys for text in removed for item in items(text))


def _notes_of(workspace: Workspace, move: Logged) -> Iterator[tuple[Path, Entry]]:
    for vault in move.vaults:
        with suppress(UnavailableError):
            index = workspace.index(vault)
            yield from ((index.root, note) for note in index.marked(f"id:{move.subject.lower()}"))


def _is_scrubbed(change: Logged) -> bool:
    return any(step["event"] == "scrubbed" for step in change.steps)


def _followed_since(together: Sequence[Logged], standing: Sequence[Logged]) -> dict[str, list[tuple[str, int, Step]]]:
    """For each change, the later steps that brought its copies in step with their note, which must go first."""
    copied_by: dict[tuple[str | None, str], str] = {}
    ids, found = {change.id for change in together}, dict[str, list[tuple[str, int, Step]]]()
    for change in standing:
        for number, step in enumerate(change.steps):
            copy = owner(step), step["subject"]
            if change.id in ids and step["subject"] and copy[0] != VAULT:
                copied_by[copy] = change.id
            elif step.get("follows") and copy in copied_by:
                found.setdefault(copied_by[copy], []).append((change.id, number, step))
    return found


def _undo_one(
    workspace: Workspace, found: Logged, followed: list[tuple[str, int, Step]], held: set[str], dry_run: bool
) -> Undone:
    root = known_roots().get(found.project)
    place = workspace.at(find_project(root)) if root and root != workspace.project.root else workspace
    with outbox.claim(found.id, _DELIVERY_SECONDS):
        cancelled = outbox.cancel({found.id}, whole_memory=False, dry_run=dry_run) if found.id in held else []
        if found.id in held:  # a delivery may have just ended
            found = next((each for each in journal.entries() if each.id == found.id), found)
        change = Change("undo", found.summary, found.project, dry_run=dry_run, journalled=False)
        results = [Reversal(name, "cancelled") for name in cancelled]
        for change_id, number, step in reversed([*((found.id, *each) for each in enumerate(found.steps)), *followed]):
            if step.get("reversed"):
                continue
            try:
                name = owner(step)
                result = ("takes_from" in step and kept_for_its_lines(step, found.steps[number + 1 :])) or (
                    backend(name).reverse(step, place, change) if name else reverse_file(step, change)
                )
            except (MnemoError, OSError) as error:
                results.append(Reversal(step.get("path") or step["backend"], "failed", describe(error)))
                if "takes_from" in step or (found.action == _MOVE and name and not REGISTERED[name].is_remote):
                    break  # the new place keeps the text until the old one has it back
                continue
            results += [result] * (change_id == found.id or result.result == "kept")
            if not dry_run:
                journal.append(change_id, "reversed", {"step": number})
        complete = all(result.result != "failed" for result in results)
        if complete and not dry_run:
            tidying = [each for each in map(backend, BACKENDS) if isinstance(each, TidiesAfterUndo)]
            before = len(change.steps)
            for step in (step for step in found.steps if step["event"] in ("create", "edit", "remove")):
                for each in tidying:
                    change.apply(partial(each.plan_after_undo, step=step))
            remade = {str(step.path) for step in change.steps[before:]}
            results = [Reversal(each.path, "restored") if each.path in remade else each for each in results]
            journal.append(found.id, "undone", {})
    return Undone(found.id, found.action, found.summary, results[::-1], complete, dry_run)


def _hide_what_came_back(workspace: Workspace, undone: Sequence[Logged]) -> list[str]:
    """Withdraw the restored copies of private notes, which cannot wait for the next save. Returns their paths."""
    restoring, paths = [change for change in undone if change.action != Action.NEW.value], []
    workspace.rescan()
    for vault in dict.fromkeys(vault for change in restoring for vault in change.vaults or [workspace.vault]):
        with suppress(UnavailableError):
            workspace.index(vault).note_revision()
            projects = following.all_projects(workspace.project)
            paths += following.follow_all(workspace.at(vault=vault), projects, only_private=True).followed
    return paths
