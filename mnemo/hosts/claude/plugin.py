"""The plugin in Claude Code, whose words are the hooks' own. `.claude-plugin/plugin.json` lists its hooks."""

import os
from typing import Any

from mnemo.hosts.plugins import Fields, Ran, Use, as_object, as_text

RUNTIME = CAPABILITY = None
ROOTS_FROM = "claude-code"
TAKES_TEXT = KEEPS_CD = LOADS_ALL_RULES = RESTARTS = True
READS_BY_SHELL = REPLACES_START = False
RULE_CHARS = 8000  # it moves an answer of over 10,000 to a file


def read_fields(fields: Fields, meta: Fields) -> Fields:
    return {**fields, "project_dir": os.environ.get("CLAUDE_PROJECT_DIR")}


def uses(tool: str, given: object) -> list[Use]:
    return [Use(tool, as_object(given))]


def ran(fields: Fields) -> Ran:
    """A failure is an event of its own."""
    return Ran(as_text(as_object(fields.get("tool_response")).get("stdout")))


def last_message(fields: Fields) -> str:
    return as_text(fields.get("last_assistant_message"))


def has_rule(project: object, rule: object) -> bool:
    return True


def as_json(event: str, output: dict[str, str]) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, **output}}
