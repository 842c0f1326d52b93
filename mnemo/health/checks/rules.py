"""Rule files that Claude Code reads otherwise than they seem, and globs that have lost their files."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from mnemo.changes.plan import Plan
from mnemo.guards import comments
from mnemo.health.checkout import checkout_at
from mnemo.health.findings import Finding, Repair, Severity
from mnemo.health.moved_globs import DeadGlob, Tree
from mnemo.hosts import syncing
from mnemo.hosts.claude import rule_repair, rules
from mnemo.hosts.claude.rule_header import Fault, read_header
from mnemo.hosts.claude.rules import RuleFile
from mnemo.projects import Project

NAME = "rule"

_LIKELY_SECRET = (
    r"(?i)(?:^|/)(?:\.env(?!\.(?:example|sample))|\.netrc|\.npmrc|credentials|id_[a-z0-9]+$)|\.(?:pem|key)$"
)


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    for rule in rules.user_rules():
        yield from _faults(rule, None)
    for project in projects:
        top = project.worktree
        found = rules.all_rules(top, checkout_at(top).files if project.in_git else ())
        trees = {rule.base: Tree(rule.base) for rule in found if rule.base and project.in_git}
        for rule in found:
            yield from _faults(rule, top)
            if rule.base in trees:
                yield from (_dead_glob(rule, dead, top) for dead in trees[rule.base].dead(rule.paths))


def _faults(rule: RuleFile, top: Path | None) -> Iterator[Finding]:
    def mend(text: str) -> str:
        return rule_repair.with_globs_mended(rule_repair.with_scope_restored(text), rule.base)

    text = _text(rule) if rule.faults else ""
    mended = mend(text)
    remaining = {fault.message for fault in read_header(mended).faults}
    for fault in rule.faults:
        is_mended = mended != text and fault.message not in remaining
        yield _finding(rule, fault, "error", _repair(rule, mend, top) if is_mended else None)
    yield from (_finding(rule, fault, "error") for fault in comments.faults(rule))
    for imported, path in rules.imported_files(rule):
        # In a rule that is always on, an import is most likely meant.
        severity: Severity = "warning" if rule.paths else "info"
        severity = "error" if re.search(_LIKELY_SECRET, path.as_posix()) else severity
        yield _finding(rule, rules.import_fault(imported), severity)._replace(target=imported.target)


def _finding(rule: RuleFile, fault: Fault, severity: Severity, repair: Repair | None = None) -> Finding:
    message, _, fix = fault.message.rpartition("; ")
    return Finding(NAME, severity, str(rule.path), message, fix, fault.line, fault.glob, repair=repair)


def _dead_glob(rule: RuleFile, dead: DeadGlob, top: Path) -> Finding:
    message, fix, repair = f"`{dead.glob}` matches no file", "correct the glob, or remove it if its code is gone", None
    if dead.is_absolute:
        message += ", since globs start at the project's root"
    elif dead.moved_to:
        others = len(dead.moved_to) - 1
        message += f" any more: its code moved to {dead.moved_to[0]}" + (f" and {others:,} more" if others else "")
        fix = "point the glob at the new place"
    text = _text(rule)
    if dead.successor:
        fix = f"change it to `{dead.successor}`"
        follow = partial(rule_repair.with_globs_replaced, replacements={dead.glob: dead.successor})
        repair = _repair(rule, follow, top) if follow(text) != text else None
    line = text.count("\n", 0, max(text.find(dead.glob), 0)) + 1
    severity: Severity = "error" if dead.is_absolute else "warning"
    return Finding(NAME, severity, str(rule.path), message, fix, line, dead.glob, len(dead.moved_to), repair)


def _text(rule: RuleFile) -> str:
    return (Plan().read(rule.path) or "") if rule.loads else ""


def _repair(rule: RuleFile, revise: Callable[[str], str], top: Path | None) -> Repair:
    def plan_repair(plan: Plan) -> None:
        if plan.read(rule.path) is not None:
            plan.edit(rule.path, revise)
            if top:
                syncing.plan_rules(plan, top)

    return Repair(plan_repair, in_vault=False)
