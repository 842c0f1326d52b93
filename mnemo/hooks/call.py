"""One call of a hook: what the host sent, and where it runs. Every hook imports this, so it stays light."""

import json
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
        return self.in_project(_text(self.tool_input.get("file_path") or self.tool_input.get("notebook_path")))

    def in_project(self, path: str) -> str | None:
        """A path as it is from the top of the checkout."""
        given, top = (self.cwd or self.project.cwd) / os.path.expanduser(path), self.project.worktree
        forms = (Path(os.path.realpath(given.parent), given.name), Path(os.path.normpath(given)))
        return next((form.relative_to(top).as_posix() for form in forms if path and top in form.parents), None)

    @cached_property
    def cwd(self) -> Path | None:
        given = self.fields.get("cwd")
        return Path(given) if isinstance(given, str) and os.path.isdir(given) else None

    @cached_property
    def project(self) -> "Project":
        found, started_in = self.project_at(self.cwd), os.environ.get("CLAUDE_PROJECT_DIR")
        # Outside git, only the host knows where the project starts once the agent has changed folder.
        if not found.in_git and started_in and Path(os.path.realpath(started_in)) in found.cwd.parents:
            return self.project_at(Path(started_in))
        return found

    @cached_property
    def conversation(self) -> "Conversation":
        from mnemo.hooks.conversation import Conversation

        return Conversation(self.text("session_id"), self.text("agent_id"))

    def project_at(self, folder: Path | None) -> "Project":
        from mnemo.projects import find_project

        return find_project(folder)

    def open_index(self) -> "AbstractContextManager[TimeLimitedIndex]":
        """Raises UnavailableError if the vault is missing."""
        from mnemo.search.time_limited import time_limited_index

        return time_limited_index(self.config, self.vault)


def _text(value: object) -> str:
    return value.encode("utf-8", "replace").decode().replace("\0", "") if isinstance(value, str) else ""
