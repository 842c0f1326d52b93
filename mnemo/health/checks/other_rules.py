"""Cursor's and Copilot's rule files: headers that those agents read otherwise than they seem, and dead globs.

All are warnings, since a team may keep such files for an agent that few of them use.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mnemo.health.checkout import checkout_at
from mnemo.health.findings import Finding
from mnemo.health.moved_globs import Tree
from mnemo.hosts import agent_files
from mnemo.hosts.other_rules import OtherRule, as_rule_glob
from mnemo.projects import Project, git_problem
from mnemo.textfile import read_text

NAME = "rule"


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    for project in projects:
        top = project.worktree
        found = agent_files.other_rules(top, checkout_at(top).files if project.in_git else ())
        trees: dict[Path, Tree] = {rule.base: Tree(rule.base) for rule in found}
        is_listed = found and project.in_git and not git_problem(project)
        for rule in found:
            for fault in rule.faults:
                message, _, fix = fault.message.rpartition("; ")
                yield Finding(NAME, "warning", str(rule.path), message, fix, fault.line, fault.glob)
            if is_listed and rule.scope:
                yield from _dead_globs(rule, trees[rule.base], trees.setdefault(top, Tree(top)))


def _dead_globs(rule: OtherRule, tree: Tree, whole: Tree) -> Iterator[Finding]:
    """Editors differ on where a glob starts, so one is dead only if it matches nowhere in the checkout."""
    wanted = [glob for glob in rule.paths if not glob.startswith(("!", ".git/"))]
    dead = [glob for glob in wanted if any(whole.dead([f"**/{glob.removeprefix('./').lstrip('/')}"]))]
    text = read_text(rule.path) if dead else ""
    lost = {glob: next(tree.dead([as_rule_glob(glob)]), None) for glob in dead}
    if len(dead) == len(wanted) > 1 and not any(each and each.successor for each in lost.values()):
        message, fix = "none of its globs matches a file, so it never loads", "correct them, or remove the rule"
        yield Finding(NAME, "warning", str(rule.path), message, fix, _line_of(dead[0], text), ", ".join(dead))
        return
    for glob, where in lost.items():
        # `*.ts, *.tsx` is a list of languages, made for files yet to come too.
        if len(dead) < len(wanted) and re.fullmatch(r"(?:\*\*/)?\*\.[\w.{},]+", glob):
            continue
        message, fix = f"`{glob}` matches no file", "correct the glob, or remove it if its code is gone"
        if where and where.successor:
            message += f" any more: its code moved to {where.moved_to[0]}"
            fix = f"change it to `{where.successor[0].lstrip('/')}`"
        yield Finding(NAME, "warning", str(rule.path), message, fix, _line_of(glob, text), glob)


def _line_of(glob: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(glob), 0)) + 1
