"""Cursor's and Copilot's rule files: headers that those agents read otherwise than they seem, and dead globs.

All are warnings, since a team may keep such files for an agent that few of them use.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mnemo import git
from mnemo.health.findings import Finding
from mnemo.health.moved_globs import Tree
from mnemo.hosts import agent_files
from mnemo.hosts.other_rules import OtherRule, as_rule_glob
from mnemo.projects import Project
from mnemo.textfile import read_text

NAME = "rule"


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    for project in projects:
        top = project.worktree
        found = agent_files.other_rules(top, git.list_files(top) if project.in_git else ())
        trees: dict[Path, Tree] = {rule.base: Tree(rule.base) for rule in found}
        for rule in found:
            for fault in rule.faults:
                message, _, fix = fault.message.rpartition("; ")
                yield Finding(NAME, "warning", str(rule.path), message, fix, fault.line, fault.glob)
            if project.in_git and rule.scope:
                yield from _dead_globs(rule, trees[rule.base], trees.setdefault(top, Tree(top)))


def _dead_globs(rule: OtherRule, tree: Tree, whole: Tree) -> Iterator[Finding]:
    """Editors differ on where a glob starts, so one is dead only if it matches nowhere in the checkout."""
    wanted = [glob for glob in rule.paths if not glob.startswith("!")]
    dead = [glob for glob in wanted if any(whole.dead([f"**/{glob.removeprefix('./').lstrip('/')}"]))]
    for glob in dead:
        # `*.ts, *.tsx` is a list of languages, made for files yet to come too.
        if len(dead) < len(wanted) and re.fullmatch(r"(?:\*\*/)?\*\.[\w.{},]+", glob):
            continue
        message, fix = f"`{glob}` matches no file", "correct the glob, or remove it if its code is gone"
        if (lost := next(tree.dead([as_rule_glob(glob)]), None)) and lost.successor:
            message += f" any more: its code moved to {lost.moved_to[0]}"
            fix = f"change it to `{lost.successor.lstrip('/')}`"
        text = read_text(rule.path)
        yield Finding(
            NAME, "warning", str(rule.path), message, fix, text.count("\n", 0, max(text.find(glob), 0)) + 1, glob
        )
