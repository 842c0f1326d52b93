"""A save's guards: offering one that the rule's words suggest, and saying when one is not in force."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from mnemo.backends.registry import RULE_HOMES
from mnemo.guards import comments, lint
from mnemo.guards.in_force import GuardedRule, Reach, folder_of
from mnemo.guards.wording import forbidden_in
from mnemo.hosts import instructions
from mnemo.hosts.claude import rules
from mnemo.memory import Guard, GuardOffer, Memory, Receipt
from mnemo.scope.given import given_scope
from mnemo.workspace import Ask, Question


def save_with_offers(memory: Memory, receipt: Receipt, ask: Ask | None, deliver: Callable[..., Receipt]) -> Receipt:
    """Deliver a rule that was given no guard. A terminal is offered one first; elsewhere the receipt has the offer."""
    suggested = forbidden_in(memory.text)
    if not suggested:
        return deliver(memory, receipt=receipt)
    if not ask:
        receipt = deliver(memory, receipt=receipt)
        return replace(receipt, guard_offers=_offers(suggested, memory, receipt))
    # Only a trial tells which file takes the rule, and so which lines a guard would hold for.
    offers = _offers(suggested, memory, deliver(memory, receipt=replace(receipt, dry_run=True)))
    taken = [offer.guard for offer in offers if ask(Question(_prompt(offer), ("no", "yes"))) == "yes"]
    texts, commands = (tuple(guard.text for guard in taken if guard.is_command == each) for each in (False, True))
    return deliver(replace(memory, forbid=texts, forbid_command=commands), receipt=receipt)


def _offers(suggested: list[Guard], memory: Memory, receipt: Receipt) -> tuple[GuardOffer, ...]:
    home = next((each for each in receipt.backends if each.name == RULE_HOMES[0]), None)
    if receipt.guards or not (home and home.path and home.status in ("written", "planned", "unchanged")):
        return ()
    project, path = memory.project, Path(home.path)
    base = rules.base_of(path)
    item = instructions.find_item(rules.read_rule(path, base).items, memory.text)
    if item and comments.guards_of(item):
        return ()
    only_for = item.only_for if item else given_scope(memory.paths, project, user_level=base is None).globs
    reach = Reach(folder_of(base, project.worktree), receipt.paths, only_for)

    def lines(guard: Guard) -> int | None:
        if guard.is_command or not project.in_git:
            return None
        return lint.count_breaking_lines(project, GuardedRule(guard, memory.text, path, reach))

    return tuple(GuardOffer(guard, lines(guard)) for guard in suggested)


def _prompt(offer: GuardOffer) -> str:
    what = "commands that run" if offer.guard.is_command else "edits that add"
    return f"Guard it, and refuse {what} `{offer.guard.text}`?" + (f" {offer.today}." if offer.today else "")
