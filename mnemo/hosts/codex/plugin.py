"""The plugin in Codex, which has only a shell and `apply_patch`, and reads no rule files. See `hooks/codex.json`."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from mnemo.errors import MnemoError
from mnemo.hosts import codex, patches
from mnemo.hosts.claude.plugin import as_json as as_json
from mnemo.hosts.claude.plugin import last_message as last_message
from mnemo.hosts.plugins import Fields, Ran, Use, as_object, as_text, folder_at, latest_rows
from mnemo.projects import Project
from mnemo.textfile import read_bytes

if TYPE_CHECKING:
    from mnemo.hosts.claude.rules import RuleFile

RUNTIME = "codex"
READS_BY_SHELL = RESTARTS = True
TAKES_TEXT = KEEPS_CD = LOADS_ALL_RULES = REPLACES_START = False
RULE_CHARS = 24_000  # within the `additionalContextLimit` that the hooks ask for
ROOTS_FROM = None
CAPABILITY = "codex/sandbox-state-meta"


def read_fields(fields: Fields, meta: Fields) -> Fields:
    """A hook that goes to the server fails if it asks for `agent_id` outside a subagent. Its thread says the same."""
    thread = meta.get("threadId")
    agent = {"agent_id": thread} if thread and thread != fields.get("session_id") else {}
    folder = folder_at(as_object(meta.get(CAPABILITY)).get("sandboxCwd")) if meta else None
    return {**fields, **agent, "project_dir": folder and str(folder)}


def uses(tool: str, given: object) -> list[Use]:
    """A patch that the model pipes to `apply_patch` in the shell is reported again, as a call of that tool."""
    given = as_object(given)
    return patches.uses_in(as_text(given.get("command"))) if tool == "apply_patch" else [Use(tool, given)]


def ran(fields: Fields) -> Ran:
    """Only the transcript has the exit code."""
    rows = latest_rows(fields.get("transcript_path"), as_text(fields.get("tool_use_id")))
    items = (as_object(as_object(row.get("payload")).get("item")) for row in rows)
    code = next((item["exit_code"] for item in items if "exit_code" in item), 0)
    return Ran(as_text(fields.get("tool_response")), bool(code))


def has_rule(project: Project, rule: "RuleFile") -> bool:
    """Whether each of its lines stands in what Codex reads of AGENTS.md, as `rules sync` puts it there."""
    reading, texts = codex.reading(project.worktree), []
    for paths, room in (([codex.users_file()], None), (reading.chain(project.cwd), reading.limit)):
        with suppress(OSError, MnemoError):
            texts.append(b"\n".join(map(read_bytes, paths))[:room].decode("utf-8-sig", "replace"))
    return _statements(rule.body) <= _statements("\n".join(texts))


@lru_cache(maxsize=4)
def _statements(text: str) -> frozenset[str]:
    """Its lines, but for what a copy changes: escapes, and the level of headings."""
    lines = (line.replace("\\", "").strip(" \t#") for line in text.splitlines())
    return frozenset(line for line in lines if any(map(str.isalnum, line)))
