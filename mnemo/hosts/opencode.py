"""OpenCode, which reads AGENTS.md or else CLAUDE.md, and the files that its settings list."""

import os
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.hosts import json_settings, rules_section
from mnemo.hosts.base import Setting
from mnemo.hosts.claude.rules import RULES_FOLDER, RuleFile
from mnemo.projects import Project, folders_down_to

TITLE = "OpenCode"
FILES = "(?!)()"  # it has none of its own

_NAMES = ("AGENTS.md", "CLAUDE.md")


def is_used(top: Path) -> bool:
    return _settings_in(top).is_file() or os.path.isdir(top / ".opencode")


def files_for(project: Project, path: Path) -> list[Path]:
    return list(filter(None, map(_file_in, folders_down_to(path, project.worktree))))


def why_missed(top: Path, rule: RuleFile, path: Path | None) -> str | None:
    if any(fnmatch(rule.path.relative_to(top).as_posix(), each) for each in _listed(top)):
        return None
    return rules_section.why_missed(_file_in(top) or top / _NAMES[0], "codex")


def section_file(top: Path) -> Path | None:
    return None if any(each.startswith(RULES_FOLDER) for each in _listed(top)) else _file_in(top)


def would_repeat(plan: Plan, top: Path, file: Path, *, here: bool) -> bool:
    return False


def plan_keep_reading(plan: Plan, top: Path, created: Path) -> list[str]:
    is_hiding = created == top / _NAMES[0] and (top / _NAMES[1]).is_file() and _NAMES[1] not in _listed(top)
    if not is_hiding or not (is_used(top) or _users_folder().is_dir()):
        return []
    path, cause = _settings_in(top), f"with an {_NAMES[0]} there, OpenCode no longer reads {_NAMES[1]} by itself"
    try:
        if path.is_symlink():
            raise MnemoError("it is a link")
        json_settings.plan_value(plan, path, ("instructions",), [*_listed(top), _NAMES[1]])
    except (OSError, MnemoError):
        return [f"{cause}; add it to `instructions` in {path.name}"]
    return [f"{cause}, so {path.name} now lists it"]


def server_setting(command: Sequence[str]) -> Setting:
    return Setting(_settings_in(_users_folder()), ("mcp", "mnemo"), {"type": "local", "command": list(command)})


def _users_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"


def _settings_in(folder: Path) -> Path:
    return folder / ("opencode.jsonc" if os.path.isfile(folder / "opencode.jsonc") else "opencode.json")


def _listed(top: Path) -> list[str]:
    value = json_settings.value_in(_settings_in(top), ("instructions",))
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


def _file_in(folder: Path) -> Path | None:
    return next((folder / name for name in _NAMES if os.path.isfile(folder / name)), None)
