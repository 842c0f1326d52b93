"""Planning changes to the guards in rule files."""

from collections.abc import Sequence
from pathlib import Path

from mnemo.changes.plan import Plan
from mnemo.guards import comments
from mnemo.hosts import instructions
from mnemo.hosts.claude import rules
from mnemo.hosts.instructions import Item
from mnemo.memory import Guard


def plan_guards(plan: Plan, path: Path, item: Item, guards: Sequence[Guard]) -> None:
    """Give an item of the file, as the plan leaves it, just these guards."""
    if set(guards) != set(comments.guards_of(item)):
        plan.edit(path, lambda text: comments.with_guards(text, item, guards))


def plan_unguard(plan: Plan, path: Path, rule: str, guard: Guard) -> None:
    """Take a guard off each item that says `rule`."""
    for item in reversed(_items(plan.read(path) or "")):
        if instructions.item_key(item.text) == instructions.item_key(rule):
            plan_guards(plan, path, item, [each for each in comments.guards_of(item) if each != guard])


def reseated(before: str, after: str, rule: str) -> str | None:
    """`after`, with each guard below the rule that it had `before` an undo put lines back or took them out.

    `rule` is the one that the undone change was about. None if only guards changed, and not that rule's.
    """
    old, new = _lines_by_rule(before), _lines_by_rule(after)
    if old.keys() == new.keys():
        is_misplaced = any(old[key] != new[key] for key in new if key != instructions.item_key(rule))
        return None if is_misplaced or len(_orphans(after)) > len(_orphans(before)) else after
    wanted: dict[str, list[str]] = {}
    displaced: list[str] = []
    for key, lines in new.items():
        # A rule that came back may have been put between another and its guards.
        wanted[key] = old[key] if key in old else [line for line in lines if line not in displaced]
        displaced = [line for line in old.get(key, displaced) if line not in lines]
    for key, item in reversed(_by_rule(after).items()):
        after = comments.with_guard_lines(after, item, wanted[key])
    known = set(_orphans(before).values())
    dropped = {number for number, line in _orphans(after).items() if line not in known}
    return "\n".join(line for number, line in enumerate(after.split("\n"), 1) if number not in dropped)


def _items(text: str) -> tuple[Item, ...]:
    return rules.parse_rule(text, Path(), None).items


def _by_rule(text: str) -> dict[str, Item]:
    """The items in order, by key. A rule that is there twice has a longer key the second time."""
    found: dict[str, Item] = {}
    for item in _items(text):
        key = instructions.item_key(item.text)
        while key in found:
            key += "+"
        found[key] = item
    return found


def _lines_by_rule(text: str) -> dict[str, list[str]]:
    return {key: [line.text for line in item.guard_lines] for key, item in _by_rule(text).items()}


def _orphans(text: str) -> dict[int, str]:
    rule = rules.parse_rule(text, Path(), None)
    attached = {line for item in rule.items for line in item.guard_lines}
    return {line.number: line.text for line in rule.guard_lines if line not in attached and comments.parse(line.text)}
