"""GitHub Copilot, which reads `.claude/rules/` by itself, and every other agent's main instruction file too."""

import os
from pathlib import Path

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.hosts import agent_files
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.copilot.rule_file import parse_rule as parse_rule
from mnemo.projects import Project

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
    if rule.paths and all(glob.startswith(("/", "!")) for glob in rule.paths):
        return "a glob that starts with / matches nothing there; run `mnemo health --fix`"
    return None


def would_repeat(plan: Plan, top: Path, file: Path, *, here: bool) -> bool:
    is_installed = here and os.path.isdir(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
    return (is_installed or is_used(top)) and file in ((top / name).resolve() for name in _OTHERS)
