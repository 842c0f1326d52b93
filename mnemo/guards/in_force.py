"""The guards of a set of rule files, and which files each of them holds for."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mnemo.guards.comments import guards_of
from mnemo.hosts.claude import globs
from mnemo.hosts.claude.rules import RuleFile
from mnemo.memory import Guard

# Where rules and memories are written down, and so must be free to name what they forbid.
_STATES_RULES = re.compile(
    r"(?:^|/)(?:\.(?:claude|cursor)/rules/|\.agents/memory/|(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md$)"
)


class Reach(NamedTuple):
    """The files that a rule governs."""

    folder: str  # of a nested rule, from the top of the checkout and with a closing `/`; else empty
    paths: tuple[str, ...]
    only_for: tuple[str, ...] = ()
    above: str = ""  # for the globs of a folder above the checkout: the way from there to the top, with a closing `/`

    def covers(self, path: str) -> bool:
        """`path` is from the top of the checkout, with `/`."""
        if not path.startswith(self.folder) or states_rules(path):
            return False
        return all(globs.matches(scope, self.from_base(path)) for scope in (self.paths, self.only_for) if scope)

    def from_base(self, path: str) -> str:
        return self.above + path[len(self.folder) :]


class GuardedRule(NamedTuple):
    """One guard, with the rule that it belongs to."""

    guard: Guard
    text: str
    file: Path
    reach: Reach


def states_rules(path: str) -> bool:
    return bool(_STATES_RULES.search(path))


def folder_of(base: Path | None, top: Path) -> str:
    """A `Reach.folder`, for rules whose globs start at `base`."""
    return f"{base.relative_to(top).as_posix()}/" if base and base != top and base.is_relative_to(top) else ""


def _reach(rule: RuleFile, only_for: tuple[str, ...], top: Path) -> Reach:
    above = folder_of(top, rule.base) if rule.base and (rule.paths or only_for) else ""
    return Reach(folder_of(rule.base, top), rule.paths, only_for, above)


def guarded_rules(found: Iterable[RuleFile], top: Path, *, commands: bool) -> list[GuardedRule]:
    """The command guards of these rule files, or else their text guards."""
    return [
        GuardedRule(guard, item.text, rule.path, _reach(rule, item.only_for, top))
        for rule in found
        if rule.guard_lines
        for item in rule.items
        if item.guard_lines
        for guard in guards_of(item)
        if guard.is_command == commands
    ]
