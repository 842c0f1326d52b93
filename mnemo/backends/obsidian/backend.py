"""The vault's part in a memory's life."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from mnemo.backends.base import Delivery, Diagnosis, Erased, Followed, Note, Place, Step, Target, reverse_file
from mnemo.backends.obsidian import sources as sources
from mnemo.backends.obsidian.saving import note_folder, plan_save
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan, free_name
from mnemo.changes.reversal import Reversal, is_in, text_for
from mnemo.errors import UnavailableError
from mnemo.memory import Action, Outcome, RoutineReason
from mnemo.search.index import Index
from mnemo.vault.location import vault_root
from mnemo.vault.note import stem

NAME = "obsidian"


def deliver(delivery: Delivery) -> Outcome:
    memory = delivery.memory
    if delivery.action is Action.MOVE and memory.kind == "rule" and not memory.existing_note:
        return Outcome(NAME, "skipped", reason=RoutineReason("a rule needs no note"))
    is_new_vault = os.path.isabs(memory.vault) and not os.path.exists(memory.vault)
    root = vault_root(memory.vault, create=not delivery.change.dry_run)
    vault, steps_before = delivery.place.index(memory.vault), len(delivery.change.steps)
    if delivery.action is Action.MOVE:
        from mnemo.backends.obsidian.moving import move_note

        path, reason = move_note(delivery, vault)
    else:
        path, reason = delivery.change.apply(partial(plan_save, delivery, vault), root), None
    if path is None:
        return Outcome(NAME, "skipped", reason=RoutineReason("a rule needs no note"))
    if is_new_vault and not delivery.change.dry_run:
        delivery.warnings.append(f"made a new vault at {root}; open it in Obsidian, or run `mnemo init` to use yours")
    return Outcome(NAME, "written" if delivery.change.steps[steps_before:] else "unchanged", str(root / path), reason)


def follow(note: Note, change: Change) -> Iterable[Followed]:
    return ()


def erase(target: Target, change: Change) -> Erased:
    from mnemo.backends.obsidian.erasing import erase

    return erase(target, change)


def reverse(step: Step, place: Place, change: Change) -> Reversal:
    """A note that was moved or renamed is found by its id, and a list by the name that it had."""
    if step["event"] == "remove" and _is_taken(step):
        step = {**step, "path": str(free_name(Path(step["path"])))}
    if step["event"] not in ("create", "edit") or not os.path.isdir(step["root"]):
        return reverse_file(step, change)
    index, path = place.index(step["root"]), Path(step["path"])
    if step["event"] == "create":
        own = [each for each in index.once_named(path.name) if each.id == step["subject"]]
        is_there = any(index.root / each.path == path for each in own)
        return reverse_file({**step, "path": str(index.root / own[0].path)} if own and not is_there else step, change)
    files = [path] if path.exists() else list(_moved(index, step))
    if not any(is_in(step, text_for(Plan(), step, file)) for file in files):
        step = _with_current_names(index, step)
    if step.get("lists") and files:
        step = _line_by_line(step, text_for(Plan(), step, files[0]) or "")
    return reverse_file(step, change, lambda: files)


def diagnose(place: Place) -> Diagnosis:
    try:
        root = vault_root(place.vault)
    except UnavailableError as error:
        return Diagnosis(False, place.vault, str(error))
    if not root.exists():
        return Diagnosis(True, str(root), "the first save makes this vault; run `mnemo init` to use your own")
    if not os.access(root, os.W_OK):
        return Diagnosis(False, str(root), "the vault is read-only; allow writing to it, then run `mnemo retry`")
    folder = note_folder(root, place.config.note_type("fact"))
    return Diagnosis(True, str(root), f"new notes go to {folder or 'its top folder'}")


def _is_taken(step: Step) -> bool:
    """Whether another note has the name of the one that a move removed."""
    text = Plan().read(Path(step["path"]))
    return text is not None and step["subject"] not in text


def _moved(index: Index, step: Step) -> Iterator[Path]:
    marked = (entry for mark in ("before", "id") for entry in index.marked(f"{mark}:{step['subject']}"))
    for entry in (*index.once_named(Path(step["path"]).name), *marked):
        yield index.root / entry.path


def _line_by_line(step: Step, text: str) -> Step:
    """A step that listed many notes, as one hunk for each line that is left, since any may have moved or gone."""
    lines = set(text.split("\n"))
    hunks = [
        [at + number, [], [line], added[number - 1] if number else above]
        for at, _, added, above in step["hunks"]
        for number, line in enumerate(added)
        if line in lines
    ]
    return {**step, "hunks": hunks}


def _with_current_names(index: Index, step: Step) -> Step:
    """Obsidian rewrites the links to a note that it renames."""

    def renamed(link: re.Match[str]) -> str:
        found = index.once_named(link[1])
        return f"[[{stem(found[0].path)}]]" if len(found) == 1 else link[0]

    hunks = [
        [at, removed, [re.sub(r"\[\[([^\[\]]+)\]\]", renamed, line) for line in added], above]
        for at, removed, added, above in step["hunks"]
    ]
    return {**step, "hunks": hunks}
