"""Every backend, in the order of the receipt. Each is imported only when it is used."""

from importlib import import_module
from typing import cast

from mnemo.backends.base import Backend

BACKENDS = ("obsidian", "claude_mem", "memory_dir", "agent_store", "project_rules", "claude_md")


def backend(name: str) -> Backend:
    return cast(Backend, import_module(f"mnemo.backends.{name}"))
