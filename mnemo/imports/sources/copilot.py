"""GitHub Copilot's instruction files."""

from pathlib import Path

from mnemo.hosts import copilot
from mnemo.imports import rule_files
from mnemo.imports.base import Job, Reading
from mnemo.workspace import Workspace

TITLE = "Copilot's instructions"

_ENDINGS = (".instructions.md", "copilot-instructions.md")
_TWICE = "Copilot also reads .claude/rules/, so it has these rules twice until you delete its own files"
_AGENT = rule_files.Agent("copilot", copilot.FILES, _ENDINGS, copilot.parse_rule, _TWICE)


def recognises(path: Path) -> bool:
    return path.name == ".github" or rule_files.recognises(_AGENT, path, ".github/instructions")


def find(workspace: Workspace) -> list[Path]:
    return rule_files.find(_AGENT, workspace.project)


def read(job: Job) -> Reading:
    return rule_files.read(_AGENT, job)
