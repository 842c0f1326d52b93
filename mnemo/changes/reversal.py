"""Taking back one journalled step, while sparing whatever was written since."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.changes import hunks
from mnemo.changes.executor import digest
from mnemo.changes.plan import Plan, free_name
from mnemo.textfile import Decoded


class Reversal(NamedTuple):
    path: str
    result: str  # trashed, removed, restored, kept or unchanged
    reason: str | None = None


def plan_reversal(plan: Plan, step: Mapping[str, Any]) -> Reversal:
    path = Path(step["path"])
    if step["event"] == "move":
        if not os.path.lexists(step["to"]):
            return Reversal(str(path), "unchanged")
        if os.path.lexists(path) and not path.samefile(step["to"]):
            return Reversal(step["to"], "kept", f"{path.name} is taken again")
        plan.move(Path(step["to"]), path)
        return Reversal(str(path), "restored")
    current = plan.read(path)
    if step["event"] == "remove":
        if current is not None:
            return Reversal(str(path), "unchanged")
        plan.restore(path, Decoded(step["text"], step.get("encoding", "utf-8"), bytes.fromhex(step.get("bom", ""))))
        return Reversal(str(path), "restored")
    if current is None:
        return Reversal(str(path), "unchanged")
    if step["event"] == "edit":
        return _reverse_edit(plan, path, current, step)
    if digest(current) != step["after"]:
        return Reversal(str(path), "kept", "it was edited since")
    return _discard(plan, path)


def _reverse_edit(plan: Plan, path: Path, current: str, step: Mapping[str, Any]) -> Reversal:
    if digest(current) == step["before"]:
        return _discard(plan, path) if step["created"] else Reversal(str(path), "unchanged")
    untouched = digest(current) == step["after"]
    text, missed = hunks.reverse(current, [hunks.Hunk(*hunk) for hunk in step["hunks"]], untouched=untouched)
    if untouched and text:
        text = text.removesuffix("\n") + ("\n" if step["final_newline"] else "")
    overflow = step["overflow"] and Path(step["overflow"])
    if missed and overflow and plan.read(overflow) is not None:
        moved = [hunks.Hunk(0, [], [line], None) for hunk in missed for line in hunk.added if line.strip()]
        archived, still_missed = hunks.reverse(plan.read(overflow) or "", moved)
        plan.write(overflow, archived)
        missed = missed if len(still_missed) == len(moved) else []
    if step["created"] and digest(text) == step["before"]:
        return _discard(plan, path)
    plan.write(path, text)
    if missed:
        return Reversal(str(path), "kept", "the added lines were edited since")
    return Reversal(str(path), "restored")


def _discard(plan: Plan, path: Path) -> Reversal:
    if plan.root:
        plan.move(path, free_name(plan.root / ".trash" / path.name))
        return Reversal(str(path), "trashed")
    plan.remove(Path(os.path.realpath(path)))
    return Reversal(str(path), "removed")
