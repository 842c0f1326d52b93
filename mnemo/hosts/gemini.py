"""Gemini CLI, which reads GEMINI.md whole and knows no scopes."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.hosts import claude, codex, json_settings, rules_section
from mnemo.hosts.base import Setting, Synced
from mnemo.hosts.claude.rules import RuleFile
from mnemo.projects import Project, folders_down_to, is_inside, real_path
from mnemo.textfile import read_text

TITLE = "Gemini CLI"
FILES = r"(?:(.+)/)?GEMINI\.md"

_NAME = "GEMINI.md"


def is_used(top: Path) -> bool:
    return os.path.exists(top / _NAME) or os.path.isdir(top / ".gemini")


def files_for(project: Project, path: Path) -> list[Path]:
    files = (folder / name for folder in folders_down_to(path, project.worktree) for name in _names(project.worktree))
    return [file for file in files if os.path.isfile(file)]


def why_missed(top: Path, rule: RuleFile, path: Path | None) -> str | None:
    return rules_section.why_missed(_file(Plan(), top), "gemini")


def section_file(top: Path) -> Path | None:
    return copy_path(top)


def would_repeat(plan: Plan, top: Path, file: Path, *, here: bool) -> bool:
    return False


def copy_path(top: Path) -> Path:
    return _file(Plan(), top)


def is_synced(plan: Plan, top: Path) -> bool:
    return is_used(top) and rules_section.is_in(real_path(_file(plan, top)), plan)


def plan_sync(plan: Plan, top: Path, found: Sequence[RuleFile]) -> Synced:
    path = _file(plan, top)
    if path.suffix.lower() != ".md" and not rules_section.is_in(real_path(path), plan):
        # A cloned repository's settings could name a script that is run later.
        raise MnemoError(f"{TITLE} reads only {path}, which is no Markdown file; add {_NAME} to `context.fileName`")
    text = rules_section.planned_text(plan, top, path, found, may_import=_imports_alone(plan, top, path))
    return rules_section.plan_text(plan, path, text, found)


def server_setting(command: Sequence[str]) -> Setting:
    return Setting(_users_settings(), ("mcpServers", "mnemo"), {"command": command[0], "args": list(command[1:])})


def _imports_alone(plan: Plan, top: Path, path: Path) -> bool:
    """Whether an `@path` in this file acts for no other agent. Copilot loads a GEMINI.md, but not what that imports."""
    own, names = top / _NAME, ("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md")
    others = [codex.copy_path(top), *(top / name for name in names)]
    is_shared = own in map(real_path, others) or claude.would_repeat(plan, top, own, here=False)
    return real_path(path) == own and not is_shared


def _users_settings() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "settings.json"


def _names(top: Path) -> list[str]:
    """The files that it looks for in each folder."""
    for settings in (top / ".gemini" / "settings.json", _users_settings()):
        value = json_settings.value_in(settings, ("context", "fileName"))
        listed = value if isinstance(value, list) else [value]
        if names := [each for each in listed if each and isinstance(each, str) and each.isprintable()]:
            return names
    return [_NAME]


def _file(plan: Plan, top: Path) -> Path:
    """Where its section is or would go. If it reads or imports a file that has one, it needs no second."""
    names = _names(top)
    own = top / (_NAME if _NAME in names else next((name for name in names if name.endswith(".md")), names[0]))
    others = [top / name for name in names]
    with suppress(OSError, MnemoError):
        others += (top / name for name in re.findall(r"(?m)(?:^|\s)@(?:\./)?([\w./-]+\.md)\b", read_text(own)))
    inside = (path for path in (own, *others) if is_inside(path, top))
    return next((path for path in inside if rules_section.is_in(real_path(path), plan)), own)
