"""Keeping each host's copy of a project's rules in step with `.claude/rules/`, which is their one source."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError, describe
from mnemo.hosts.base import FallsBack, HasLimit, Synced
from mnemo.hosts.claude import rules
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.registry import NEED_COPY, all_hosts, copy_host


class Shared(NamedTuple):
    rules: list[RuleFile]
    personal: list[RuleFile]  # which git ignores, and no copy has

    @property
    def warnings(self) -> list[str]:
        found = [f"{rule.path.name} is left out, since git ignores it" for rule in self.personal]
        faults = ((rule, fault) for rule in self.rules for fault in rule.faults)
        return found + [f"{rule.path.name}, line {fault.line}: {fault.message}" for rule, fault in faults]


def shared_rules(plan: Plan, top: Path) -> Shared:
    """As the plan leaves them. Those for every file come first, then by name, so every machine writes the same."""
    planned = rules.as_planned(rules.all_rules(top, git.list_files(top)), plan, top)
    found = [rule for rule in planned if rule.loads and rule.body]
    found.sort(key=lambda rule: (rule.base != top, bool(rule.paths), rule.path.as_posix()))
    personal = {top / name for name in rules.personal_files(top, (rule.path for rule in found))}
    return Shared(
        [rule for rule in found if rule.path not in personal], [rule for rule in found if rule.path in personal]
    )


def synced_hosts(plan: Plan, top: Path) -> list[str]:
    return [name for name in NEED_COPY if copy_host(name).is_synced(plan, top)]


def plan_sync(plan: Plan, top: Path, names: Iterable[str]) -> tuple[dict[str, Synced], list[str]]:
    """Give these hosts a copy, or bring theirs in step. Also returns the warnings that concern them all."""
    shared, wanted = shared_rules(plan, top), set(names)
    done = {name: copy_host(name).plan_sync(plan, top, shared.rules) for name in NEED_COPY if name in wanted}
    created = [each.path for each in done.values() if not os.path.lexists(each.path)]
    return done, [*shared.warnings, *(note for path in created for note in plan_creation(plan, top, path))]


def plan_rules(plan: Plan, top: Path, withdrawn: str | None = None) -> list[str]:
    """Bring every copy that exists in step with the rule files as `plan` leaves them. Returns warnings.

    A `withdrawn` rule leaves a copy even when the rest of it cannot be brought in step.
    """
    names, warnings = synced_hosts(plan, top), []
    found = shared_rules(plan, top).rules if names else []
    for each in map(copy_host, names):
        try:
            each.plan_sync(plan, top, found)
        except (OSError, MnemoError) as error:
            warnings.append(f"the rules for {each.TITLE} were not refreshed: {describe(error)}")
            if withdrawn and isinstance(each, HasLimit):
                each.plan_withdrawal(plan, top, withdrawn)
    return warnings


def plan_creation(plan: Plan, top: Path, path: Path) -> list[str]:
    """See to it that a new instruction file switches off none that another host was reading."""
    hosts = (each for each in all_hosts() if isinstance(each, FallsBack))
    return [note for each in hosts for note in each.plan_keep_reading(plan, top, path)]
