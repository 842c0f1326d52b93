"""Registering the MCP server in the user's settings of an agent that cannot take the plugin."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.hosts import json_settings
from mnemo.hosts.registry import REGISTERED, TAKE_SERVER, host, server_host


class Registered(NamedTuple):
    name: str
    title: str
    path: Path
    changed: bool

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "path": str(self.path), "changed": self.changed}


def plan_server(plan: Plan, name: str) -> Registered:
    """What the user added to an earlier entry, such as `env` or `--vault`, stays."""
    if name not in TAKE_SERVER:
        cause = f"{host(name).TITLE} takes the plugin" if name in REGISTERED else f"there is no agent {name!r}"
        raise MnemoError(f"{cause}; --agent is for {', '.join(TAKE_SERVER)}")
    path, keys, value = server_host(name).server_setting([_program(), "mcp"])
    earlier, before = json_settings.value_in(path, keys), plan.read(path)
    for key, kept in earlier.items() if isinstance(earlier, dict) else ():
        ours = value.get(key, kept)
        if key in value and isinstance(ours, list) and isinstance(kept, list):
            ours = [*ours, *_options(kept)]
        value[key] = {**ours, **kept} if isinstance(ours, dict) and isinstance(kept, dict) else ours
    json_settings.plan_value(plan, path, keys, value)
    return Registered(name, host(name).TITLE, path, plan.read(path) != before)


def _options(arguments: list[Any]) -> list[Any]:
    """Those of `mnemo mcp`, whatever starts it."""
    starts = (
        at for at, each in enumerate(arguments) if each == "mcp" and (not at or "mnemo" in str(arguments[at - 1]))
    )
    return arguments[next(starts, len(arguments)) + 1 :]


def _program() -> str:
    """By its whole path, since an editor does not get the shell's PATH."""
    found = shutil.which("mnemo", path=os.path.dirname(sys.executable)) or shutil.which("mnemo")
    return os.path.abspath(found) if found else "mnemo"
