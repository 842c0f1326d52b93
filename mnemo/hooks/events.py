"""Claude Code's hook events, and the module that answers each."""

import json
import os
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.config import Config, load_config
from mnemo.errors import MnemoError
from mnemo.textfile import decode_any


class Event(NamedTuple):
    name: str  # as the host spells it
    key: str  # its switch under `hooks`, and its module in this package, which has a `respond(call)`
    seconds: float  # after which the hook gives up


EVENTS = (
    Event("SessionStart", "session_start", 2.5),
    Event("UserPromptSubmit", "user_prompt_submit", 2.5),
    Event("Stop", "stop", 8.0),  # longer, since a decision that is missed does not come again
    Event("PreCompact", "pre_compact", 2.5),
)


class Call(NamedTuple):
    config: Config
    fields: dict[str, Any]  # from the host
    vault: str | None = None

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value.encode("utf-8", "replace").decode().replace("\0", "") if isinstance(value, str) else ""

    @property
    def cwd(self) -> Path | None:
        given = self.fields.get("cwd")
        return Path(given) if isinstance(given, str) and os.path.isdir(given) else None


def event_named(spelling: str) -> Event:
    wanted = spelling.lower().replace("-", "").replace("_", "")
    for event in EVENTS:
        if event.name.lower() == wanted:
            return event
    raise MnemoError(f"“{spelling[:40]}” is not a hook event; use one of: {', '.join(each.name for each in EVENTS)}")


def answer(event: Event, stdin: bytes, vault: str | None = None) -> str:
    """What the agent should be told, which may be nothing."""
    config = load_config()
    if not config[f"hooks.{event.key}"]:
        return ""
    return str(import_module(f"mnemo.hooks.{event.key}").respond(Call(config, _fields(stdin), vault)))


def _fields(stdin: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(decode_any(stdin).text.strip() or "{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise MnemoError("a hook's input must be one JSON object, as Claude Code sends it, or nothing")
    return fields
