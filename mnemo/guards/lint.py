"""Running the text guards on a project's files, or on the lines that a change adds."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.errors import MnemoError
from mnemo.guards import versions
from mnemo.guards.breaches import added_breaches
from mnemo.guards.in_force import GuardedRule, guarded_rules
from mnemo.guards.matching import text_pattern
from mnemo.hosts.claude import globs, rules
from mnemo.hosts.claude.rules import RuleFile
from mnemo.projects import Project, git_problem


class Finding(NamedTuple):
    path: str  # from the top of the checkout
    line: int
    rule: GuardedRule


class Linted(NamedTuple):
    findings: list[Finding]
    rule_files: list[RuleFile]
    guards: int


def lint(project: Project, paths: Sequence[str] = (), *, staged: bool = False, since: str | None = None) -> Linted:
    """`paths` are files or folders, as typed in the working folder; none means the whole project."""
    top, is_change = project.worktree, staged or since is not None
    if is_change and not project.in_git:
        raise MnemoError(f"{top} is not in a git repository; leave out --staged and --since")
    named = {_from_top(path, project, must_exist=not is_change) for path in paths}
    folders = tuple(f"{name}/".removeprefix("./") for name in named) or ("",)
    files = _files(project)
    rule_files = rules.in_force(project, rules.all_rules(top, files))
    guarded = guarded_rules(rule_files, top, commands=False)

    def is_wanted(path: str) -> bool:
        return bool(guarded) and (path in named or path.startswith(folders))

    if is_change:
        texts = versions.changed(top, is_wanted, staged=staged, since=since)
    else:  # a file that is named is read even if git ignores it
        texts = versions.on_disk(top, _in_reach(guarded, list(filter(is_wanted, dict.fromkeys([*files, *named])))))
    return Linted(sorted(_findings(guarded, texts)), rule_files, len(guarded))


def count_breaking_lines(project: Project, rule: GuardedRule) -> int:
    """How many lines of a repository break a text guard today."""
    texts = versions.on_disk(project.worktree, _in_reach([rule], git.list_files(project.worktree)))
    return sum(1 for _ in _findings([rule], texts))


def _findings(guarded: Sequence[GuardedRule], texts: Iterable[versions.Version]) -> Iterator[Finding]:
    patterns = [(rule, text_pattern(rule.guard.text)) for rule in guarded]
    needles = [(rule, pattern, pattern.needle.encode()) for rule, pattern in patterns]
    for version in texts:
        for rule, pattern, needle in needles:
            if needle in version.after and rule.reach.covers(version.path):
                added = added_breaches(pattern, versions.text_of(version.before), versions.text_of(version.after))
                yield from (Finding(version.path, breach.line, rule) for breach in added)


def _in_reach(guarded: Sequence[GuardedRule], files: list[str]) -> Iterable[str]:
    """The files that are worth reading: at least all that a guard covers."""
    found: set[str] = set()
    for reach in {rule.reach for rule in guarded}:
        scope = reach.only_for or reach.paths
        inside = {reach.from_base(path): path for path in files if path.startswith(reach.folder) and path not in found}
        found.update(map(inside.__getitem__, globs.matching(scope, inside) if scope else inside))
    return (path for path in files if path in found)


def _files(project: Project) -> list[str]:
    top = project.worktree
    if problem := git_problem(project):
        raise MnemoError(problem)
    if project.in_git:
        return git.list_files(top)
    found: list[str] = []
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name == ".claude" or not name.startswith((".", "node_modules"))]
        found += (Path(folder, name).relative_to(top).as_posix() for name in names)
    return found


def _from_top(path: str, project: Project, *, must_exist: bool) -> str:
    target = Path(os.path.normpath(project.cwd / path))
    if not target.is_relative_to(project.worktree):
        target = Path(os.path.realpath(target))
    if not target.is_relative_to(project.worktree):
        raise MnemoError(f"{path} is outside {project.worktree}; run this in the project that has it")
    if must_exist and not os.path.lexists(target):
        raise MnemoError(f"{path} does not exist; name a file or folder of this project")
    return target.relative_to(project.worktree).as_posix()
