"""Changing a memory's weight: by evidence, or by hand. Each change is a dated line in its note."""

import getpass
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from mnemo import aging
from mnemo.cascade.relating import lasting_id
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.masking.secrets import mask
from mnemo.memory import today
from mnemo.search.index import Entry
from mnemo.search.standing import Standing, standing_of
from mnemo.search.uses import count_uses
from mnemo.text.titles import one_line
from mnemo.vault.history import Event
from mnemo.vault.lifecycle import Lifecycle, lifecycle_of, revise, weighed
from mnemo.workspace import Workspace


class Weighed(NamedTuple):
    entry: Entry
    standing: Standing
    before: float | None = None  # its weight before a change
    change_id: str | None = None

    def to_json(self) -> dict[str, Any]:
        standing = self.standing
        return {
            "id": self.entry.id,
            "path": self.entry.path,
            "weight": standing.weight,
            "previous_weight": self.before,
            "stored_weight": standing.stored.weight,
            "idle_days": standing.idle_days,
            "layer": standing.layer,
            "confidence": standing.confidence,
            "validations": standing.stored.validations,
            "anchored": standing.stored.anchored,
            "uses": standing.uses,
            "evidence": round(sum(standing.evidence.values()), 3),
            "evidence_parts": standing.evidence,
            "change": self.change_id,
        }


def record_validation(
    workspace: Workspace,
    entry: Entry,
    by: str,
    *,
    failed: bool = False,
    who: str | None = None,
    reason: str | None = None,
) -> Weighed:
    gain = aging.FAILED_VALIDATION if failed else aging.VALIDATION_GAIN[by]

    def changes(state: Lifecycle) -> Mapping[str, object]:
        anchor = {"anchored": None if failed else True} if by == "tests" else {}
        if failed:  # no use of the memory, so what it has lost with age stays lost
            return {"weight": aging.clamp(state.weight + gain), **anchor}
        return {**weighed(state.weight + gain, today()), "validations": state.validations + 1, **anchor}

    what = f"{'failed validation' if failed else 'validated'} by {by}"
    result = _change(workspace, entry, "validate", changes, what, f"{gain:+g}, {who or _user(workspace)}", reason)
    if not failed:
        count_uses(workspace.index().root, [result.entry])
    return result


def adjust_weight(workspace: Workspace, entry: Entry, delta: float, reason: str | None) -> Weighed:
    if not -1 <= delta <= 1:
        raise MnemoError(f"a weight runs from 0 to 1, so it cannot move by {delta:g}; give a step such as 0.2 or -0.2")
    kept = aging.freshness(standing_of(workspace.index(), entry).idle_days)

    def changes(state: Lifecycle) -> Mapping[str, object]:
        return weighed(aging.clamp(state.weight * kept) + delta, today())

    return _change(workspace, entry, "weight", changes, "weight adjusted", f"{delta:+g}, {_user(workspace)}", reason)


def recompute_weight(workspace: Workspace, entry: Entry, reason: str | None) -> Weighed:
    score = sum(standing_of(workspace.index(), entry).evidence.values())
    detail = f"{aging.clamp(score):g} from the evidence, {_user(workspace)}"
    return _change(workspace, entry, "weight", lambda _: weighed(score, today()), "weight recomputed", detail, reason)


def _change(
    workspace: Workspace,
    entry: Entry,
    action: str,
    changes: Callable[[Lifecycle], Mapping[str, object]],
    what: str,
    detail: str,
    reason: str | None,
) -> Weighed:
    if entry.home != "vault":
        raise MnemoError(f"{entry.path} is not a vault note, and only those have a weight; save it as one first")
    index, config, memory_id = workspace.index(), workspace.config, lasting_id(workspace.index(), entry)
    before = standing_of(index, entry).weight
    event = Event(today().isoformat(), what, one_line(mask(f"{detail}; {reason}" if reason else detail)[0], 400))

    def planner(plan: Plan) -> None:
        note = plan.read(index.root / entry.path)
        if note is None:
            raise MnemoError(f"{entry.path} has just been moved or deleted; try again")
        plan.write(index.root / entry.path, revise(note, config, memory_id, changes(lifecycle_of(note, config)), event))

    change = workspace.change(action, entry.title, subject=memory_id)
    change.apply(planner, index.root)
    index.update([entry.path])
    entry = index.entry(entry.path) or entry
    return Weighed(entry, standing_of(index, entry), before, change.id)


def _user(workspace: Workspace) -> str:
    if workspace.origin == "mcp":
        return "an agent"
    with suppress(KeyError, OSError):  # an account with no name
        return getpass.getuser()
    return "the user"
