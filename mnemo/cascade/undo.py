"""Taking a change back from every place that it reached."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.backends.base import RemoteBackend
from mnemo.backends.memory_dir import refit_after_undo
from mnemo.backends.project_rules import refresh_after_undo
from mnemo.backends.registry import backend
from mnemo.cascade import outbox
from mnemo.changes import journal
from mnemo.changes.executor import Change
from mnemo.changes.reversal import Reversal, plan_reversal
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.projects import known_roots
from mnemo.workspace import Workspace

_DELIVERY_SECONDS = 30
_SUPERSEDING = ("contradict", "resolve", "consolidate")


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


def project_changes(workspace: Workspace) -> list[journal.Logged]:
    """Oldest first. A project's identity changes when it gains a remote or a first commit; its folder stays."""
    project = workspace.project
    identities = {project.identity} | {identity for identity, root in known_roots().items() if root == project.root}
    return [entry for entry in journal.entries() if entry.project in identities and not entry.is_idle]


def undo(workspace: Workspace, ref: str | None = None, *, dry_run: bool = False) -> Undone:
    """`ref` is a change's id, or a memory's for its last change; without one, the project's last change.

    The items of a list that was split go together.
    """
    found = _find(workspace, ref)
    together = [found]
    if found.group:
        together = [each for each in journal.entries() if each.group == found.group and not each.undone]
    for entry in together:
        _refuse_if_built_upon(entry)
    undone = [_undo_one(workspace, entry, dry_run=dry_run) for entry in reversed(together)][::-1]
    # An item that could not be reached is the one to name in the next try.
    named = next((each for each in undone if not each.complete), next(each for each in undone if each.id == found.id))
    summary = named.summary + (f", and {len(undone) - 1} more from its list" if undone[1:] else "")
    return named._replace(summary=summary, steps=[step for each in undone for step in each.steps])


def _undo_one(workspace: Workspace, found: journal.Logged, *, dry_run: bool) -> Undone:
    with outbox.claim(found.id, _DELIVERY_SECONDS):
        steps = [Reversal(name, "cancelled") for name in outbox.cancel({found.id}, whole_memory=False, dry_run=dry_run)]
        entry = next(entry for entry in journal.entries() if entry.id == found.id)  # a delivery may have just ended
        change = Change("undo", entry.summary, entry.project, dry_run=dry_run, journalled=False)
        for number, step in reversed(list(enumerate(entry.steps))):
            if step.get("reversed"):
                continue
            try:
                steps.append(reverse_step(workspace, change, step))
            except (MnemoError, OSError) as error:
                steps.append(Reversal(step.get("path") or step["backend"], "failed", describe(error)))
            else:
                if not dry_run:
                    journal.append(entry.id, "reversed", {"step": number})
        complete = all(step.result != "failed" for step in steps)
        if complete and not dry_run:
            for step in (step for step in entry.steps if step["event"] == "edit"):
                change.apply(partial(refit_after_undo, step=step))
                change.apply(partial(refresh_after_undo, step=step))
            journal.append(entry.id, "undone", {})
    return Undone(entry.id, entry.action, entry.summary, steps[::-1], complete, dry_run)


def _refuse_if_built_upon(change: journal.Logged) -> None:
    """Undoing the correction afterwards would bring the undone memory back."""
    made = {step["path"] for step in change.steps if step["event"] == "create"}
    for later in journal.entries():
        touches = any(step["event"] == "edit" and step["path"] in made for step in later.steps)
        goes_with_it = bool(change.group) and later.group == change.group
        if touches and not goes_with_it and later.id > change.id and not later.undone and later.action in _SUPERSEDING:
            raise MnemoError(f"“{later.summary}” has replaced it since; run `mnemo undo {later.id[-8:]}` first")


def reverse_step(workspace: Workspace, change: Change, step: Mapping[str, Any]) -> Reversal:
    if step["event"] == "remote":
        remote = backend(step["backend"])
        assert isinstance(remote, RemoteBackend)
        return (
            Reversal(step["backend"], "removed")
            if change.dry_run
            else remote.take_back(workspace.config, step["handle"])
        )
    root = Path(step["root"]) if step["root"] else None
    if root and not root.is_dir():
        raise UnavailableError(f"{root} is missing; bring it back and undo again")
    return change.apply(partial(plan_reversal, step=step), root)


def _find(workspace: Workspace, ref: str | None) -> journal.Logged:
    if ref is None:
        open_changes = [entry for entry in project_changes(workspace) if not entry.undone]
        if not open_changes:
            name = workspace.project.name
            raise MnemoError(f"there is nothing to undo in project {name}; `mnemo log --all` lists other changes")
        return open_changes[-1]
    entries = [entry for entry in journal.entries() if entry.is_called(ref) and not entry.is_idle]
    if not entries:
        raise MnemoError(f"no change has the id “{ref[:40]}”; `mnemo log --all` lists those that can be undone")
    if len({entry.is_called(ref) for entry in entries}) > 1:
        raise MnemoError(f"several changes match “{ref}”; give more of the id, such as its last 8 characters")
    open_changes = [entry for entry in entries if not entry.undone]
    if not open_changes:
        raise MnemoError(f"“{entries[-1].summary}” is already undone; save it again to bring it back")
    return open_changes[-1]
