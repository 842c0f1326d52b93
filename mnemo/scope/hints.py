"""What the circumstances of a save say about a rule's scope: the working folder, changed files and rule files."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from mnemo import git
from mnemo.errors import UnavailableError
from mnemo.hosts.claude import globs, rules
from mnemo.hosts.instructions import find_item
from mnemo.projects import Project
from mnemo.scope.areas import Area, f1
from mnemo.scope.survey import Survey
from mnemo.text.keywords import telling_stems

_MAX_CHANGED = 40  # more are a merge or a reformatting, and not what someone is working on
_MAX_RULE_FILES = 16
_ALIKE = 0.5
_NEARLY_THE_SAME = 0.85  # as F1
_RULE_CHARS = 6000
# In log-odds. No public data shows where people stood when they wrote a rule, so these are set by judgement:
# each decides between areas that the words leave open, and none outweighs a rule that names its subject.
_WORKING_FOLDER, _CHANGED_FILES, _RULE_FILE = 3.5, 2.0, 6.0


class RuleHint(NamedTuple):
    name: str
    paths: tuple[str, ...]  # none if it is always on
    likeness: float  # from 0 to 1
    holds_it: bool


class Hints:
    def __init__(self, project: Project, survey: Survey, changed: Sequence[str], alike: Sequence[RuleHint]) -> None:
        working = "/".join(project.cwd.relative_to(project.worktree).parts)
        self._in_here = survey.under(working) if working else 0
        self._changed = survey.among(changed)
        self._total = len(survey.files)
        near = (working, *(path.rpartition("/")[0] for path in changed))
        self.folders = [folder for folder in near if folder in survey.folders]
        areas = {_area_of(hint, survey): hint for hint in reversed(alike) if hint.paths}
        self.areas = sorted((area for area in areas if area.members), key=lambda area: -areas[area].likeness)
        self._rule_files = {area.members: areas[area] for area in reversed(self.areas)}
        self.has_similar_rules = any(areas[area].likeness >= _ALIKE for area in self.areas)

    def existing_scope(self, members: int) -> Area | None:
        """The scope of an existing rule file that covers nearly the same files, so that the rule can join that file."""
        return next((area for area in self.areas if f1(area.members, members) >= _NEARLY_THE_SAME), None)

    def score_of(self, area: Area) -> float:
        return sum(score for score, _ in self._scores_with_reasons(area))

    def reason_for(self, area: Area) -> str | None:
        score, reason = max(self._scores_with_reasons(area))
        return reason if score >= 1 else None

    def _scores_with_reasons(self, area: Area) -> list[tuple[float, str]]:
        members, count = area.members, area.members.bit_count()
        here = (members & self._in_here).bit_count() / count
        changed = (members & self._changed).bit_count() / (self._changed.bit_count() or 1) * (1 - count / self._total)
        found = [
            (_WORKING_FOLDER * here, "you are working there"),
            (_CHANGED_FILES * changed, "you have changes there"),
        ]
        if (hint := self._rule_files.get(members)) and hint.likeness >= _ALIKE:
            found.append((_RULE_FILE * hint.likeness, f"{hint.name} has rules like it"))
        return found


def _area_of(hint: RuleHint, survey: Survey) -> Area:
    """The area of a rule file's globs, leaving out those that match nothing."""
    alive = tuple(glob for glob in hint.paths if glob.startswith("!") or globs.matches_any([glob], survey.files))
    return Area(survey.matching(alive), (), globs=alive)


def changed_files(project: Project, seconds: float) -> list[str]:
    """The files with uncommitted changes. Empty if there are very many, or git takes longer than `seconds`."""
    with suppress(UnavailableError):
        arguments = ("status", "--porcelain", "-z", "--no-renames", "-uall")
        status = os.fsdecode(git.run(project.worktree, *arguments, timeout=seconds).stdout)
        changed = [entry[3:] for entry in status.split("\0") if entry and "D" not in entry[:2]]
        return changed if len(changed) <= _MAX_CHANGED else []
    return []


def similar_rule_files(text: str, project: Project) -> list[RuleHint]:
    """The rule files that hold the rule already, then the scoped ones, by how many of its telling words they share."""
    words, found = telling_stems(text), []
    for rule in rules.project_rules(project):
        if rule.faults or rule.base != project.worktree:
            continue
        if item := find_item(rule.items, text):
            found.append(RuleHint(rule.path.name, item.only_for or rule.paths, 1, holds_it=True))
        elif globs.is_scoped(rule.paths):
            shared = words & telling_stems(f"{rule.path.stem} {rule.body[:_RULE_CHARS]}")
            named = words & telling_stems(rule.path.stem)
            likeness = min(1, (len(shared) + len(named)) / (len(words) + 1))
            found.append(RuleHint(rule.path.name, rule.paths, max(likeness, _ALIKE * bool(named)), holds_it=False))
    return sorted(found, key=lambda hint: (not hint.holds_it, -hint.likeness))[:_MAX_RULE_FILES]
