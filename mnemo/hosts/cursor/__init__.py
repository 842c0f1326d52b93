"""Cursor, which reads AGENTS.md and its own rule files, and not `.claude/rules/`."""

import os
from collections.abc import Sequence
from pathlib import Path

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.hosts import agent_files
from mnemo.hosts.base import Setting
from mnemo.hosts.claude.rules import RULES_FOLDER, RuleFile
from mnemo.hosts.cursor.copies import copy_path as copy_path
from mnemo.hosts.cursor.copies import is_synced as is_synced
from mnemo.hosts.cursor.copies import plan_sync as plan_sync
from mnemo.hosts.cursor.rule_file import parse_rule as parse_rule
from mnemo.projects import Project, folders_down_to, real_path

TITLE = "Cursor"
FILES = r"(?:(.+)/)?(?:\.cursor/rules/.+\.(?i:mdc|md)|\.cursorrules)"


def is_used(top: Path) -> bool:
    return os.path.isdir(top / ".cursor") or os.path.isfile(top / ".cursorrules")


def files_for(project: Project, path: Path) -> list[Path]:
    top = project.worktree
    shared = (folder / "AGENTS.md" for folder in folders_down_to(path, top))
    own = (rule for rule in agent_files.other_rules(top, git.list_files(top)) if rule.agent == "cursor")
    return [*filter(Path.is_file, shared), *(rule.path for rule in own if rule.loads_for(path))]


def why_missed(top: Path, rule: RuleFile, path: Path | None) -> str | None:
    return None if is_synced(Plan(), top) else f"it does not read {RULES_FOLDER}; run `mnemo rules sync --to cursor`"


def would_repeat(plan: Plan, top: Path, file: Path, *, here: bool) -> bool:
    return file == real_path(top / "AGENTS.md") and is_synced(plan, top)


def server_setting(command: Sequence[str]) -> Setting:
    """A server of the user's is not started in the project, so it is told which one is open."""
    server = {"command": command[0], "args": list(command[1:]), "env": {"CLAUDE_PROJECT_DIR": "${workspaceFolder}"}}
    return Setting(Path.home() / ".cursor" / "mcp.json", ("mcpServers", "mnemo"), server)
