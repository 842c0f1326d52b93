"""The hook events, and the module that answers each."""

import json
from importlib import import_module
from typing import Any, NamedTuple

from mnemo.errors import MnemoError
from mnemo.hooks.call import Call, Refusal
from mnemo.textfile import decode_any


class Event(NamedTuple):
    name: str  # as the host spells it
    module: str  # in this package, with a `respond(call)` that heeds its switches under `hooks`
    seconds: float = 2.5  # after which the hook gives up
    takes_text: bool = False  # if not, the host reads only JSON
    reads_notes: bool = True


EVENTS = (
    Event("SessionStart", "session_start", takes_text=True),
    Event("UserPromptSubmit", "user_prompt_submit", takes_text=True),
    Event("PreToolUse", "pre_tool_use", reads_notes=False),
    Event("PreMcpToolCall", "pre_mcp_tool_call", reads_notes=False),
    Event("PostToolUse", "post_tool_use"),
    Event("PostToolUseFailure", "post_tool_use_failure"),
    Event("InstructionsLoaded", "instructions_loaded", reads_notes=False),
    Event("SubagentStart", "subagent_start"),
    Event("Stop", "stop", 8.0, takes_text=True),  # longer, since a decision that is missed does not come again
    Event("PreCompact", "pre_compact", takes_text=True),
)


def event_named(spelling: str) -> Event:
    wanted = spelling.lower().replace("-", "").replace("_", "")
    for event in EVENTS:
        if event.name.lower() == wanted:
            return event
    raise MnemoError(f"“{spelling[:40]}” is not a hook event; use one of: {', '.join(each.name for each in EVENTS)}")


def answer(event: Event, call: Call) -> str | Refusal:
    """What the agent should be told, which may be nothing."""
    said: str | Refusal = import_module(f"mnemo.hooks.{event.module}").respond(call)
    return said


def as_json(event: Event, call: Call, said: str | Refusal) -> dict[str, Any]:
    """It never allows a call, which would skip the user's own permission prompt."""
    if isinstance(said, Refusal):
        output = {"permissionDecision": "deny", "permissionDecisionReason": said.reason}
    else:
        output = {"additionalContext": said}
    return call.host.as_json(event.name, output) if said else {}


def read_fields(stdin: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(decode_any(stdin).text.strip() or "{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise MnemoError("a hook's input must be one JSON object, as the agent sends it, or nothing")
    return fields
