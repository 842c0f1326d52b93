"""Rule files that a host reads otherwise than they seem, and globs that have lost their files."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from mnemo.changes.plan import Plan
from mnemo.guards import comments
from mnemo.health.checkout import checkout_at
from mnemo.health.findings import Finding, Repair, Severity
from mnemo.health.moved_globs import DeadGlob, Tree
from mnemo.hosts import syncing
from mnemo.hosts.claude import rule_repair, rules
from mnemo.hosts.claude.rule_header import Fault, entries_for, read_header
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.glob_forms import Forms, readers
from mnemo.projects import Project, git_problem

NAME = "rule"

_BY_HAND = "give it plain globs, in a rule file at the top of the checkout"
_LIKELY_SECRET = (
    r"(?i)(?:^|/)(?:\.env(?!\.(?:example|sample))|\.netrc|\.npmrc|credentials|id_[a-z0-9]+$)|\.(?:pem|key)$"
)


def check_projects(projects: Iterable[Project]) -> Iterator[Finding]:
    for rule in rules.user_rules():
        yield from _faults(rule, None, Forms(None))
    for project in projects:
        top = project.worktree
        found = rules.all_rules(top, checkout_at(top).files if project.in_git else ())
        if problem := git_problem(project):
            message, _, fix = problem.rpartition("; ")
            yield Finding(NAME, "warning", str(top), message, fix)
        yield from _miscased(top) if project.in_git else ()
        trees = {rule.base: Tree(rule.base) for rule in found if rule.base and project.in_git and not problem}
        for rule in found:
            tree = trees.get(rule.base) if rule.base else None
            yield from _faults(rule, top, tree.forms if tree else Forms(rule.base))
            if tree:
                dead = {each.glob: each for each in tree.dead(rule.paths)}
                yield from (_dead_glob(rule, each, top) for each in dead.values())
                yield from islice(_read_otherwise(rule, top, tree.forms, dead), 1)


def _miscased(top: Path) -> Iterator[Finding]:
    """Such a file works for whoever wrote it on a Mac, and silently not on Linux."""
    names = {path for path in checkout_at(top).files if "/" not in path}
    for wanted in (each for each in ("CLAUDE.md", "AGENTS.md", "GEMINI.md") if each not in names):
        for name in sorted(name for name in names if name.lower() == wanted.lower()):
            message = f"agents look for {wanted}, so on Linux they do not load it"
            yield Finding(NAME, "warning", str(top / name), message, f"rename it: `git mv {name} {wanted}`")


def _faults(rule: RuleFile, top: Path | None, forms: Forms) -> Iterator[Finding]:
    def mend(text: str) -> str:
        return rule_repair.with_globs_mended(rule_repair.with_scope_restored(text), rule.base, forms.mended)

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
        fix = f"change it to {_quoted(dead.successor)}"
        follow = _replacing({dead.glob: dead.successor})
        repair = _repair(rule, follow, top) if follow(text) != text else None
    line = _line(dead.glob, text)
    severity: Severity = "error" if dead.is_absolute else "warning"
    return Finding(NAME, severity, str(rule.path), message, fix, line, dead.glob, len(dead.moved_to), repair)


def _read_otherwise(rule: RuleFile, top: Path, forms: Forms, dead: Container[str]) -> Iterator[Finding]:
    """For the hosts that match globs in their own way. Where the project does not use one, a miss is only a hint."""
    for host in readers() if rule.paths and not rule.faults else ():
        is_used = host.is_used(top)
        if missed := dict(forms.missed(host, rule)):
            glob = next(iter(missed))
            # A dead glob has its own repair, which looks for it as it is spelled.
            mended = {each: forms.mended([each]) for each in rule.paths if each not in dead}
            text, mend = _text(rule), _replacing(mended)
            left = dict(forms.missed(host, rules.parse_rule(mend(text), rule.path, rule.base)))
            glob = next((each for each in missed if left.get(each) != missed[each]), glob)
            is_mended = not {*left.values()} >= {*missed.values()}
            message = f"`{glob}` misses {missed[glob]} in {host.TITLE}: "
            message += host.explain_miss(top, rule, glob, missed[glob])
            entries = entries_for(mended[glob] if is_mended else forms.for_writing([glob]))
            fix = f"list it as {_quoted(entries)}" if is_mended or entries != [glob] else _BY_HAND
            repair = _repair(rule, mend, top) if is_mended else None
            severity: Severity = "warning" if is_used else "info"
            yield Finding(NAME, severity, str(rule.path), message, fix, _line(glob, text), glob, repair=repair)
        elif is_used and (why := host.why_too_wide(rule)):
            yield _finding(rule, Fault("glob", 2, f"it loads for any file in {host.TITLE}: {why}"), "info")


def _replacing(replacements: Mapping[str, Sequence[str]]) -> Callable[[str], str]:
    def revise(paths: list[str]) -> list[str]:
        return [each for glob in paths for each in replacements.get(glob, [glob])]

    return partial(rule_repair.with_paths, revise=revise)


def _quoted(globs: Iterable[str]) -> str:
    return " and ".join(f"`{glob}`" for glob in globs)


def _line(glob: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(glob), 0)) + 1


def _text(rule: RuleFile) -> str:
    return (Plan().read(rule.path) or "") if rule.loads else ""


def _repair(rule: RuleFile, revise: Callable[[str], str], top: Path | None) -> Repair:
    def plan_repair(plan: Plan) -> None:
        if plan.read(rule.path) is not None:
            plan.edit(rule.path, revise)
            if top:
                syncing.plan_rules(plan, top)

    return Repair(plan_repair, in_vault=False)
