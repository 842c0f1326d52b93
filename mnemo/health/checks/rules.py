"""Rule files that Claude Code reads otherwise than they seem, globs that have lost their files, and what rules cost."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.guards import comments
from mnemo.health.findings import Finding, Repair, Severity
from mnemo.health.moved_globs import DeadGlob, Tree
from mnemo.health.subject import Subject
from mnemo.hosts.claude import rule_repair, rules
from mnemo.hosts.claude.rule_header import Fault, read_header
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.codex import agents_section
from mnemo.projects import Project

NAME = "rule"

_COSTLY_TOKENS = 2500
_LIKELY_SECRET = (
    r"(?i)(?:^|/)(?:\.env(?!\.(?:example|sample))|\.netrc|\.npmrc|credentials|id_[a-z0-9]+$)|\.(?:pem|key)$"
)


def check(subject: Subject) -> Iterable[Finding]:
    return check_projects(subject.projects)


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    users = rules.user_rules()
    for rule in users:
        yield from _faults(rule, None)
    yield from _cost(users, rules.user_folder(), "of every project")
    for project in projects:
        top = project.worktree
        found = rules.all_rules(top, git.list_files(top) if project.in_git else ())
        trees = {rule.base: Tree(rule.base) for rule in found if rule.base and project.in_git}
        for rule in found:
            yield from _faults(rule, top)
            if rule.base in trees:
                yield from (_dead_glob(rule, dead, top) for dead in trees[rule.base].dead(rule.paths))
        at_top = [rule for rule in found if rule.base == top]
        yield from _cost(at_top, rules.project_folder(project), f"of {project.name}")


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


def _cost(found: Sequence[RuleFile], folder: Path, whose: str) -> Iterator[Finding]:
    costs = {rule.path: cost for rule in found if (cost := rules.start_up_tokens(rule))}
    if not costs:
        return
    total, largest = sum(costs.values()), max(costs, key=costs.__getitem__)
    files = "1 rule file adds" if len(costs) == 1 else f"{len(costs):,} rule files add"
    yield Finding(
        NAME,
        "warning" if total > _COSTLY_TOKENS else "info",
        str(folder),
        f"{files} about {total:,} tokens, always on, to every session {whose}",
        f"give `paths:` to what concerns only some files; the largest is {largest.name}",
        rank=total,
    )


def _text(rule: RuleFile) -> str:
    return (Plan().read(rule.path) or "") if rule.loads else ""


def _repair(rule: RuleFile, revise: Callable[[str], str], top: Path | None) -> Repair:
    def plan_repair(plan: Plan) -> None:
        if plan.read(rule.path) is not None:
            plan.edit(rule.path, revise)
            if top:
                agents_section.plan_refresh(plan, top)

    return Repair(plan_repair, in_vault=False)
