"""One call of a hook: what the host sent, and where it runs. Every hook imports this, so it stays light."""

import json
import math
import os
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mnemo.config import Config

if TYPE_CHECKING:
    from mnemo.hooks.conversation import Conversation
    from mnemo.projects import Project
    from mnemo.search.time_limited import TimeLimitedIndex

WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


class Refusal(NamedTuple):
    """Stops the tool call."""

    reason: str


class Call:
    """In a process of its own. The server's kind of call keeps the project, the index and the model."""

    has_warm_model = False
    deadline = math.inf  # after which its answer will not be heard

    def __init__(self, config: Config, fields: dict[str, Any], vault: str | None = None) -> None:
        self.config, self.fields, self.vault = config, fields, vault

    def is_on(self, switch: str) -> bool:
        return bool(self.config[f"hooks.{switch}"])

    def text(self, name: str) -> str:
        return _text(self.fields.get(name))

    def mapping(self, name: str) -> dict[str, Any]:
        """A field that holds an object, which the host passes to a server as JSON text."""
        value = self.fields.get(name)
        with suppress(ValueError, RecursionError):
            value = json.loads(value) if isinstance(value, str) else value
        return value if isinstance(value, dict) else {}

    @cached_property
    def tool_input(self) -> dict[str, Any]:
        given = self.mapping("tool_input")
        return {name: _text(value) if isinstance(value, str) else value for name, value in given.items()}

    @property
    def command(self) -> str:
        return _text(self.tool_input.get("command"))

    @property
    def file(self) -> str | None:
        """The one that the tool reads or writes, if that is in the project."""
        return self.in_project(self._given_path)

    @property
    def _given_path(self) -> str:
        return _text(self.tool_input.get("file_path") or self.tool_input.get("notebook_path"))

    def in_project(self, path: str) -> str | None:
        """A path as it is from the top of the checkout."""
        from mnemo.projects import from_top

        inside = from_top((self.cwd or self.project.cwd) / os.path.expanduser(path), self.project)
        return inside if path and inside != "." else None

    @cached_property
    def cwd(self) -> Path | None:
        given = self.fields.get("cwd")
        return Path(given) if isinstance(given, str) and os.path.isdir(given) else None

    @cached_property
    def project(self) -> "Project":
        """The one at `cwd`. But the host keeps the rules of the one that it started in, wherever the agent goes."""
        here, start = self.project_at(self.cwd), os.environ.get("CLAUDE_PROJECT_DIR")
        if not start or Path(os.path.realpath(start)).is_relative_to(here.worktree) or not os.path.isdir(start):
            return here
        started = self.project_at(Path(start))
        target = Path(os.path.realpath(here.cwd / self._given_path))
        is_for_started = target.is_relative_to(started.worktree) and (started.in_git or not here.in_git)
        return started if is_for_started and started.root != here.root else here

    @cached_property
    def conversation(self) -> "Conversation":
        from mnemo.hooks.conversation import Conversation

        return Conversation(self.text("session_id"), self.text("agent_id"), self.deadline)

    def project_at(self, folder: Path | None) -> "Project":
        from mnemo.projects import find_project

        return find_project(folder)

    def open_index(self) -> "AbstractContextManager[TimeLimitedIndex]":
        """Raises UnavailableError if the vault is missing."""
        from mnemo.search.time_limited import time_limited_index

        return time_limited_index(self.config, self.vault)


def _text(value: object) -> str:
    return value.encode("utf-8", "replace").decode().replace("\0", "") if isinstance(value, str) else ""
