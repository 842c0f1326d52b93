"""Cursor's rule files."""

from pathlib import Path

from mnemo.hosts import cursor
from mnemo.imports import rule_files
from mnemo.imports.base import Job, Reading
from mnemo.workspace import Workspace

TITLE = "Cursor's rules"

_AGENT = rule_files.Agent("cursor", cursor.FILES, (".mdc", ".cursorrules"), cursor.parse_rule)


def recognises(path: Path) -> bool:
    return path.name == ".cursor" or rule_files.recognises(_AGENT, path, ".cursor/rules")


def find(workspace: Workspace) -> list[Path]:
    return rule_files.find(_AGENT, workspace.project)


def read(job: Job) -> Reading:
    return rule_files.read(_AGENT, job)
