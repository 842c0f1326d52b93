"""Keeping a rule's guards with it through saving, correcting and undoing."""

import re
from collections.abc import Sequence
from pathlib import Path

from mnemo.backends.base import Step
from mnemo.backends.project_rules import placement
from mnemo.changes.executor import digest
from mnemo.changes.plan import Plan
from mnemo.changes.reversal import Reversal, plan_reversal, text_for
from mnemo.guards import comments, editing
from mnemo.hosts import instructions
from mnemo.hosts.claude import rules
from mnemo.hosts.claude.rules import RuleFile
from mnemo.memory import Guard, Memory


def inherited(plan: Plan, memory: Memory) -> tuple[dict[Guard, bool], list[str]]:
    """The guards of the rule that a memory corrects, each with whether it stays; and a warning for each that goes."""
    if not memory.replaces_rule:
        return {}, []
    path, old_text = Path(memory.replaces_rule[0]), memory.replaces_rule[1]
    old = instructions.find_item(rules.parse_rule(plan.read(path) or "", path, None).items, old_text)
    guards = comments.guards_of(old) if old else []
    if memory.guards or not guards:
        stays = {guard: guard in memory.guards for guard in guards}
        return stays, [f"the guard {guard} is replaced" for guard in guards if not stays[guard]]
    from mnemo.guards.wording import is_lifted

    stays = {guard: not is_lifted(guard, old_text, memory.text) for guard in guards}
    return stays, [
        f"the guard {guard} is off, as the rule no longer forbids that; to keep it, save the rule with --{guard.flag}"
        for guard in guards
        if not stays[guard]
    ]


def plan_guards(
    plan: Plan, memory: Memory, rule: RuleFile, scope: Sequence[str], inherited: dict[Guard, bool]
) -> tuple[Guard, ...]:
    """Put the memory's guards, and those that stay with a correction, on its item. Returns all that it then has."""
    if memory.guards or inherited:
        rule = rules.parse_rule(plan.read(rule.path) or "", rule.path, rule.base)
    item = placement.held_item(rule, memory.text, scope) or instructions.find_item(rule.items, memory.text)
    if item is None:
        return ()
    candidates = dict.fromkeys([*comments.guards_of(item), *inherited, *memory.guards])
    guards = tuple(guard for guard in candidates if inherited.get(guard, True))
    editing.plan_guards(plan, rule.path, item, guards)
    return guards


def warnings(memory: Memory, rule: RuleFile, base: Path | None) -> list[str]:
    """Of new guards that reach further than they may seem to."""
    found = [
        f"in `{text}`, * stands for any text; for a star itself, write \\*"
        for text in memory.forbid
        if re.search(r"^\*|[ (]\*\)?$", text)
    ]
    if memory.guards and base and not rule.base:
        found.append(f"the rule is in your own {rule.path.name}, so its guard holds for you alone, in every project")
    return found


def plan_undo(plan: Plan, step: Step) -> Reversal:
    """Take back a step. Undo goes by lines, which after later edits could part a rule from its guards."""
    path = Path(step["path"])
    before = text_for(plan, step, path) if step["event"] == "edit" else None
    if before is None or digest(before) == step["after"] or "mnemo:forbid" not in f"{before}{step['hunks']}":
        return plan_reversal(plan, step)
    trial = Plan()
    reversal = plan_reversal(trial, step)
    after = trial.read(path)
    mended = after and editing.reseated(before, after, step.get("item", ""))
    if mended == after:
        return plan_reversal(plan, step)
    if mended is None:
        return Reversal(str(path), "kept", "the guard's rule was changed since")
    if step["created"] and digest(mended) == step["before"]:
        plan.remove(path)
        return Reversal(str(path), "removed")
    plan.write(path, mended)
    return reversal
