"""The plugin in Copilot CLI, whose tools have Claude Code's names but other fields. See `hooks/copilot.json`."""

import os
import re
import time
from typing import TYPE_CHECKING, Any

from mnemo.hosts import copilot, patches
from mnemo.hosts.plugins import Fields, Ran, Use, as_object, as_text, latest_rows

if TYPE_CHECKING:
    from mnemo.hosts.claude.rules import RuleFile
    from mnemo.projects import Project

RUNTIME = CAPABILITY = ROOTS_FROM = None
TAKES_TEXT = READS_BY_SHELL = KEEPS_CD = LOADS_ALL_RULES = RESTARTS = False
REPLACES_START = True
RULE_CHARS = 7000

# The server stays in the folder where Copilot was launched, also after `/cd` or in a resumed conversation.
_FOLDER = "mnemo/cwd"
_NAMES = {"path": "file_path", "file_text": "content", "old_str": "old_string", "new_str": "new_string"}
_WRITING_SECONDS = 1
_EXIT_CODE = re.compile(r"<[^<>\n]*exit code (-?\d{1,10})>\s*\Z")


def read_fields(fields: Fields, meta: Fields) -> Fields:
    """A subagent has a `session_id` of its own, which its start calls `agent_id`."""
    session = fields.get("agent_id") or fields.get("session_id") or fields.get("sessionId")
    folder = as_text(meta.get(_FOLDER)) or os.environ.get("COPILOT_PROJECT_DIR")
    return {**fields, "session_id": session, "agent_id": None, "project_dir": folder}


def uses(tool: str, given: object) -> list[Use]:
    """A patch comes as an Edit. `read_bash` fetches the output of a command that took long."""
    named = as_object(given)
    patch = as_text(named.get("input") or named.get("patch") or given)
    if tool == "Edit" and patches.is_patch(patch):
        return patches.uses_in(patch)
    return [Use("Bash" if tool == "read_bash" else tool, {_NAMES.get(key, key): each for key, each in named.items()})]


def ran(fields: Fields) -> Ran:
    """A command that fails is a success to it, with the exit code below the output."""
    output = as_text(as_object(fields.get("tool_result")).get("text_result_for_llm"))
    ending = _EXIT_CODE.search(output, max(len(output) - 200, 0))
    return Ran(output[: ending.start()], int(ending[1]) != 0) if ending else Ran(output)


def last_message(fields: Fields) -> str:
    """Only the transcript has it. A subagent's message is not meant for the user."""
    transcript = as_text(fields.get("transcript_path"))
    if fields.get("parent_agent_id") or not os.path.isfile(transcript):
        return ""
    _wait_until_written(transcript)
    rows = latest_rows(transcript, '"assistant.message"')
    last = next((row for row in rows if row.get("type") == "assistant.message"), {})
    return as_text(as_object(last.get("data")).get("content"))


def _wait_until_written(transcript: str) -> None:
    """Copilot writes it late. If it records hooks at all, it is whole once it has the start of this one."""
    deadline = time.monotonic() + _WRITING_SECONDS * any(latest_rows(transcript, '"hook.start"'))
    while time.monotonic() < deadline:
        if next(latest_rows(transcript, '"agentStop"'), {}).get("type") == "hook.start":
            return
        time.sleep(0.02)


def has_rule(project: "Project", rule: "RuleFile") -> bool:
    return copilot.ever_loads(project.worktree, rule)


def as_json(event: str, output: dict[str, str]) -> dict[str, Any]:
    return {"metaToUse": {_FOLDER: output["additionalContext"]}} if event == "PreMcpToolCall" else output
