"""Which of a project's rules reach each host that the project uses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError, describe
from mnemo.hosts import rules_section, syncing
from mnemo.hosts.base import ReadsSection
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.registry import NEED_COPY, REGISTERED, copy_host, host
from mnemo.projects import Project


class Reach(NamedTuple):
    name: str
    title: str
    files: list[Path]  # its other instructions, if a path was asked about
    rules: list[Path]
    missed: dict[Path, str]  # with the cause and the remedy
    problem: str | None  # with its copy
    pointed: list[Path]  # those of `rules` of which it is given only the name, for its model to read

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "files": [str(path) for path in self.files],
            "rules": [str(path) for path in self.rules],
            "missed": [{"path": str(path), "why": why} for path, why in self.missed.items()],
            "problem": self.problem,
            "pointed": [str(path) for path in self.pointed],
        }


def reaches(project: Project, found: Sequence[RuleFile], path: Path | None = None) -> list[Reach]:
    """`found` are the rule files that Claude Code loads, for `path` or else for any file."""
    top = project.worktree
    own = [rule for rule in found if rule.base and rule.base.is_relative_to(top) and rule.loads and rule.body]
    synced = syncing.synced_hosts(Plan(), top)
    shared = syncing.shared_rules(Plan(), top) if synced else syncing.Shared([], [])
    answers = []
    for name in (name for name in REGISTERED if name in synced or host(name).is_used(top)):
        each = host(name)
        missed = {rule.path: why for rule in own if (why := each.why_missed(top, rule, path))}
        for rule in (rule for rule in own if name in NEED_COPY and rule in shared.personal):
            missed.setdefault(rule.path, "git ignores it, so it is not copied")
        files = each.files_for(project, path) if path and path.is_relative_to(top) else []
        problem = copy_problem(name, top, shared.rules) if name in synced else None
        reached = [rule.path for rule in own if rule.path not in missed]
        section = each.section_file(top) if isinstance(each, ReadsSection) else None
        pointed = rules_section.pointed_at(section, top, own) if section else []
        answers.append(Reach(name, each.TITLE, files, reached, missed, problem, pointed))
    return answers


def copy_problem(name: str, top: Path, found: Sequence[RuleFile]) -> str | None:
    try:
        syncing.check_source(top, name)
        if copy_host(name).plan_sync(Plan(), top, found).changed:
            return f"its copy of the rules is out of step; run `mnemo rules sync --to {name}`"
    except (OSError, MnemoError) as error:
        return describe(error)
    return None
