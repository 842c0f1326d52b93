"""GitHub Copilot, which reads `.claude/rules/` by itself, and every other agent's main instruction file too."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.hosts import agent_files
from mnemo.hosts.base import ReadsRules
from mnemo.hosts.claude.globs import matches, samples
from mnemo.hosts.claude.rule_header import read_header
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.copilot import globs
from mnemo.hosts.copilot.rule_file import parse_rule as parse_rule
from mnemo.hosts.glob_forms import indexed
from mnemo.hosts.registry import host
from mnemo.projects import Project, real_path

TITLE = "Copilot"
FILES = r"()\.github/(?:instructions/.+\.(?i:md)|copilot-instructions\.md)"

_OTHERS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_SIGNS = ("copilot-instructions.md", "instructions", "copilot", "agents", "workflows/copilot-setup-steps.yml")


def is_used(top: Path) -> bool:
    return any(os.path.exists(top / ".github" / name) for name in _SIGNS)


def files_for(project: Project, path: Path) -> list[Path]:
    top = project.worktree
    own = (rule for rule in agent_files.other_rules(top, git.list_files(top)) if rule.agent == "copilot")
    return [
        *filter(Path.is_file, (top / name for name in _OTHERS)),
        *(rule.path for rule in own if rule.loads_for(path)),
    ]


def why_missed(top: Path, rule: RuleFile, path: Path | None) -> str | None:
    as_read = globs_in(rule)
    if not (rule.base and rule.base.is_relative_to(top)):
        return "it reads only the rule files inside the checkout; save the rule there"
    if as_read is None:
        return "`excludeAgent:` switches it off there; remove that key"
    if not as_read or (path and glob_matcher(as_read)(os.path.relpath(path, top).replace(os.sep, "/"))):
        return None
    if not rule.paths:
        return "`applyTo:` limits it there; remove that key, or call it `paths:`"
    if path and path.is_relative_to(rule.base):
        own = path.relative_to(rule.base).as_posix()
        glob = next((each for each in rule.paths if matches([each], own)), rule.paths[0])
        missed: tuple[str, str] | None = glob, path.relative_to(top).as_posix()
    else:
        missed = next(indexed(rule.base).missed(cast("ReadsRules", host("copilot")), rule), None)
    return missed and f"{explain_miss(top, rule, *missed)}; run `mnemo rules check`"


def ever_loads(top: Path, rule: RuleFile) -> bool:
    """Whether it loads a rule for at least some of its files. Quick, since it lists no files."""
    as_read, base = globs_in(rule), rule.base
    if as_read is None or not (base and base.is_relative_to(top)):
        return False
    files = [base / each for each in samples(rule.paths) if matches(rule.paths, each)]
    reached = (glob_matcher(as_read)(each.relative_to(top).as_posix()) for each in files if not os.path.isdir(each))
    return not (as_read and files) or any(reached)


def globs_in(rule: RuleFile) -> tuple[str, ...] | None:
    properties = read_header(rule.header).properties
    return None if "coding-agent" in str(properties.get("excludeAgent")) else globs.listed(properties)


def glob_matcher(scope: Sequence[str]) -> Callable[[str], bool]:
    return globs.matcher(scope)


def explain_miss(top: Path, rule: RuleFile, glob: str, file: str) -> str:
    as_read = globs_in(rule)
    if as_read is None or "applyTo" in read_header(rule.header).properties:
        return f"`{'applyTo' if as_read else 'excludeAgent'}:` overrides `paths:` there"
    if glob not in as_read:
        return "an entry of a list is one glob there, commas and spaces included"
    if glob.startswith("/"):
        return "a glob that starts with / matches nothing there"
    if glob_matcher([glob.lower()])(file.lower()):
        return "letter case counts there"
    if rule.base != top and "/" in glob.rstrip("/"):
        return "the globs of a subfolder's rules start at the top of the checkout there"
    if glob_matcher([f"**/{glob}"])(file):
        return "a glob with a / starts at the top there"
    if glob_matcher([f"**/{glob.rstrip('/')}/**"])(file):
        return "a glob that matches a folder does not match its files there"
    return "it reads that glob in another way"


def why_too_wide(rule: RuleFile) -> str | None:
    if any(glob.startswith("!") for glob in globs_in(rule) or ()):
        return "a glob with ! matches all other files there; list the folders that it is for, without exceptions"
    return None


def would_repeat(plan: Plan, top: Path, file: Path, *, here: bool) -> bool:
    is_installed = here and os.path.isdir(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
    return (is_installed or is_used(top)) and file in (real_path(top / name) for name in _OTHERS)
