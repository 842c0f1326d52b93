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
from mnemo.hosts.claude.rules import RULES_FOLDER, RuleFile
from mnemo.hosts.registry import NEED_COPY, all_hosts, copy_host
from mnemo.projects import is_inside, real_path

# Where git ignores the rules, each clone has other ones. This file marks a clone whose rules the copies were made from.
_SOURCE_MARK = f"{RULES_FOLDER}/.mnemo"
_HOW_TO_SHARE = f"have git track that folder (`git check-ignore -v {RULES_FOLDER}/` names the pattern)"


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


def plan_sync(plan: Plan, top: Path, names: Iterable[str]) -> tuple[dict[str, Synced | MnemoError], list[str]]:
    """Give these hosts a copy, or bring theirs in step. A refusal stops no other. Also returns warnings."""
    shared, wanted, done = shared_rules(plan, top), set(names), dict[str, Synced | MnemoError]()
    for name in (name for name in NEED_COPY if name in wanted):
        try:
            done[name] = copy_host(name).plan_sync(plan, top, shared.rules)
        except MnemoError as error:
            done[name] = error
    paths, warnings = [each.path for each in done.values() if isinstance(each, Synced)], shared.warnings
    warnings += (note for path in paths if not os.path.lexists(path) for note in plan_creation(plan, top, path))
    if any(_travels_alone(top, path) for path in paths):
        _plan_mark(plan, top)
        warnings.append(
            f"git ignores {RULES_FOLDER}, so other clones get the copies without the rule files, "
            f"and a sync replaces the rules that came from another clone; {_HOW_TO_SHARE}"
        )
    return done, warnings


def check_source(top: Path, name: str) -> None:
    """Refuse a copy that may have another clone's rules, which a refresh from this one's would erase."""
    each = copy_host(name)
    if os.path.lexists(top / _SOURCE_MARK) or not _travels_alone(top, each.copy_path(top)):
        return
    if each.plan_sync(Plan(), top, shared_rules(Plan(), top).rules).changed:
        raise MnemoError(
            f"git ignores {RULES_FOLDER}, so the copy may have another clone's rules; {_HOW_TO_SHARE}, "
            f"or replace them with yours by `mnemo rules sync --to {name}`"
        )


def plan_rules(plan: Plan, top: Path, withdrawn: str | None = None) -> list[str]:
    """Bring every copy that exists in step with the rule files as `plan` leaves them. Returns warnings.

    A `withdrawn` rule leaves a copy even when the rest of it cannot be brought in step.
    """
    names, warnings = synced_hosts(plan, top), []
    found = shared_rules(plan, top).rules if names else []
    for name in names:
        each = copy_host(name)
        try:
            check_source(top, name)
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


def _travels_alone(top: Path, copy: Path) -> bool:
    """Whether git would take this copy to other clones, and no new rule file with it."""
    places = [real_path(top / RULES_FOLDER) / "any-new-rule.md", real_path(copy)]
    if not all(is_inside(place, top) for place in places):
        return False
    names = [place.relative_to(top).as_posix() for place in places]
    return git.ignored(top, names) == {names[0]}


def _plan_mark(plan: Plan, top: Path) -> None:
    if not os.path.lexists(top / _SOURCE_MARK):
        plan.write(top / _SOURCE_MARK, "mnemo makes the other agents' copies from this clone's rules.\n")
