"""What the circumstances of a save say about a rule's scope."""

import os
from contextlib import suppress
from typing import NamedTuple

from mnemo import git
from mnemo.errors import UnavailableError
from mnemo.hosts import rules
from mnemo.projects import Project
from mnemo.routing.keywords import telling_stems

_MAX_CHANGED = 40  # more are a merge or a reformatting, and not what someone is working on
_MAX_RULE_FILES = 4
_RULE_CHARS = 6000


class RuleHint(NamedTuple):
    name: str
    paths: tuple[str, ...]
    likeness: float  # from 0 to 1


def working_folder(project: Project) -> str:
    return "/".join(project.cwd.relative_to(project.worktree).parts)


def changed_files(project: Project, seconds: float) -> list[str]:
    with suppress(UnavailableError):
        status = git.run(project.worktree, "status", "--porcelain", "-z", "--no-renames", "-uall", timeout=seconds)
        changed = [entry[3:] for entry in os.fsdecode(status.stdout).split("\0") if entry and "D" not in entry[:2]]
        return changed if len(changed) <= _MAX_CHANGED else []
    return []


def like_rule_files(text: str, project: Project) -> list[RuleHint]:
    """The scoped rule files that share most of the rule's telling words."""
    scoped = [rule for rule in rules.project_rules(project) if rule.paths and not rule.faults]
    words = telling_stems(text) if scoped else frozenset()
    found = []
    for rule in scoped if words else ():
        shared = words & telling_stems(f"{rule.path.stem} {rule.body[:_RULE_CHARS]}")
        named = words & telling_stems(rule.path.stem)
        found.append(RuleHint(rule.path.name, rule.paths, min(1, (len(shared) + len(named)) / (len(words) + 1))))
    return sorted((hint for hint in found if hint.likeness), key=lambda hint: -hint.likeness)[:_MAX_RULE_FILES]
