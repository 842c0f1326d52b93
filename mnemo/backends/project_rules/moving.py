"""What a move takes out of a rule file, and putting that back when the file is no longer as the move left it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mnemo.backends.base import Step
from mnemo.backends.project_rules import guarding, placement
from mnemo.backends.project_rules.saving import moved_item, plan_hosts, skeleton_for
from mnemo.changes.plan import Plan
from mnemo.changes.reversal import Reversal
from mnemo.hosts import instructions
from mnemo.hosts.claude import rules


def taken_out(moved_rule: Sequence[str]) -> dict[str, Any] | None:
    """For the journal: the item with its scope and guards, if a rule file has it."""
    if found := moved_item(Plan(), moved_rule):
        rule, item = found
        guards = [line.text for line in item.guard_lines]
        return {"path": str(rule.path), "text": item.text, "scope": item.only_for or rule.paths, "guards": guards}
    return None


def is_back_in(path: Path, step: Step) -> bool:
    """Whether this is where the undo of a move has just put the rule, so that it must not be taken out there."""
    taken = step.get("taken_out")
    return taken is not None and (
        taken["path"] == str(path) or list(rules.read_rule(path, None).paths) == taken["scope"]
    )


def plan_undo(plan: Plan, step: Step) -> Reversal:
    """If the rule's file has gone since, or another has its name, the rule gets a new one."""
    taken, path = step.get("taken_out"), Path(step["path"])
    reversal = guarding.plan_undo(plan, step)
    if not taken or taken["path"] != str(path):
        return reversal
    if instructions.item_key(taken["text"]) in rules.parse_rule(plan.read(path) or "", path, None).keys:
        return reversal
    scope = tuple(taken["scope"])
    path = path if plan.read(path) is None else placement.new_file(path.parent, scope, taken["text"])
    text = instructions.add_item(skeleton_for(scope), taken["text"], after=None)
    plan.write(path, text + "".join(f"{line}\n" for line in taken["guards"]))
    plan_hosts(plan, path)
    return Reversal(str(path), "restored")
