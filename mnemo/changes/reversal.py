"""Taking back one journalled step, while sparing whatever was written since."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import git
from mnemo.changes import hunks
from mnemo.changes.executor import digest
from mnemo.changes.plan import Plan, free_name
from mnemo.errors import MnemoError
from mnemo.textfile import Decoded, WideTextError, has_stray_bytes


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
    current = text_for(plan, step, path)
    form = Decoded(step.get("text", ""), step.get("encoding", "utf-8"), bytes.fromhex(step.get("bom", "")))
    if step["event"] == "recode":
        plan.recode(path, form)
        return Reversal(str(path), "restored" if plan.steps else "unchanged")
    if step["event"] == "remove":
        if current is not None:
            return Reversal(str(path), "unchanged")
        plan.restore(path, form)
        return Reversal(str(path), "restored")
    if current is None:
        return Reversal(str(path), "unchanged")
    if step["event"] == "edit":
        return _reverse_edit(plan, path, current, step)
    if digest(current) != step["after"]:
        return Reversal(str(path), "kept", "it was edited since")
    return _discard(plan, path)


def kept_for_its_lines(step: Mapping[str, Any], later: Sequence[Mapping[str, Any]]) -> Reversal | None:
    """A file that was made of another's lines stays, unless an undo gives that one all of them back."""
    source = step.get("takes_from")
    if source and step["event"] == "create" and os.path.lexists(step["path"]):
        for taking in (each for each in later if each["event"] == "edit" and each["path"] == source):
            plan_reversal(trial := Plan(), taking)
            lines = set((trial.read(Path(source)) or "").split("\n"))
            if any(line.strip() and line not in lines for hunk in taking["hunks"] for line in hunk[1]):
                return Reversal(step["path"], "kept", f"its text could not go back into {Path(source).name}")
    return None


def text_for(plan: Plan, step: Mapping[str, Any], path: Path) -> str | None:
    """The file as the step saw it. The first release wrote to UTF-16 and Windows-1252 files in their own encodings."""
    with suppress(WideTextError):
        text = plan.read(path)
        if not has_stray_bytes(text or "") or step["event"] not in ("create", "edit") or is_in(step, text):
            return text
        if not is_in(step, Plan().read_as_saved(path)):
            return text
    return plan.read_as_saved(path)


def added_lines(step: Mapping[str, Any]) -> list[str]:
    return [line for hunk in step.get("hunks", ()) for line in hunk[2] if line.strip()]


def is_in(step: Mapping[str, Any], text: str | None) -> bool:
    """Whether a file with this text has what a step created or added."""
    if text is None or step["event"] == "create":
        return text is not None and digest(text) == step["after"]
    return set(added_lines(step)) <= set(text.split("\n"))


def branch_with(step: Mapping[str, Any]) -> str | None:
    """A git branch that has what a step wrote, when the one that is checked out never had it."""
    path, line = Path(step["path"]), max(added_lines(step), key=len, default=None)
    folder = next(folder for folder in path.parents if folder.is_dir())
    name = f":(literal){path.relative_to(folder).as_posix()}"
    listing = git.ask(folder, "for-each-ref", "--format=%(refname:short)", "refs/heads")
    if not listing or git.ask(folder, "log", "-1", "--format=%h", *([f"-S{line}"] if line else []), "--", name):
        return None
    found = git.ask(folder, "grep", "-lF", "-e", line or "", *listing.split("\n"), "--", name)
    return found.partition(":")[0] if found else None


def _reverse_edit(plan: Plan, path: Path, current: str, step: Mapping[str, Any]) -> Reversal:
    if digest(current) == step["before"]:
        return _discard(plan, path) if step["created"] else Reversal(str(path), "unchanged")
    untouched = digest(current) == step["after"]
    made = [hunks.Hunk(*hunk) for hunk in step["hunks"]]
    text, missed = hunks.reverse(current, made, untouched=untouched)
    if untouched and (text or step["final_newline"]):
        text = text.removesuffix("\n") + ("\n" if step["final_newline"] else "")
    # The first release's `forget` blanked lines in other changes' records, and did not say so.
    if (untouched and digest(text) != step["before"]) or any(hunk.added == hunk.removed for hunk in made):
        raise MnemoError("`mnemo forget` has erased part of its record; change the file by hand")
    overflow = step["overflow"] and Path(step["overflow"])
    if missed and overflow and plan.read(overflow) is not None:
        moved = [hunks.Hunk(0, [], [line], None) for hunk in missed for line in hunk.added if line.strip()]
        archived, still_missed = hunks.reverse(plan.read(overflow) or "", moved)
        plan.write(overflow, archived)
        missed = missed if len(still_missed) == len(moved) else []
    if step["created"] and digest(text) == step["before"]:
        return _discard(plan, path)
    plan.write(path, text)
    if untouched and "crlf" in step:
        plan.set_line_ends(path, step["crlf"])
    if missed:
        return Reversal(str(path), "kept", "the added lines were edited since")
    return Reversal(str(path), "restored")


def _discard(plan: Plan, path: Path) -> Reversal:
    if plan.root:
        plan.move(path, free_name(plan.root / ".trash" / path.name))
        return Reversal(str(path), "trashed")
    plan.remove(Path(os.path.realpath(path)))
    return Reversal(str(path), "removed")
