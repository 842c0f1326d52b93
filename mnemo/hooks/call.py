"""One call of a hook: what the host sent, and where it runs. Every hook imports this, so it stays light."""

import math
import os
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mnemo.config import Config
from mnemo.hosts.plugins import Fields, Use, as_text
from mnemo.hosts.registry import plugin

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

    def __init__(
        self,
        config: Config,
        fields: Fields,
        vault: str | None = None,
        agent: str = "claude",
        meta: Fields | None = None,
    ) -> None:
        self.config, self.vault, self.agent, self.host = config, vault, agent, plugin(agent)
        self.fields = self.host.read_fields(fields, meta or {})

    def is_on(self, switch: str) -> bool:
        return bool(self.config[f"hooks.{switch}"])

    def text(self, name: str) -> str:
        return as_text(self.fields.get(name))

    @cached_property
    def uses(self) -> list[Use]:
        """What the tool call amounts to: one use, or one for each file of a patch."""
        return [
            Use(tool, {name: as_text(value) if isinstance(value, str) else value for name, value in given.items()})
            for tool, given in self.host.uses(self.text("tool_name"), self.fields.get("tool_input"))
        ]

    @property
    def command(self) -> str:
        return next((as_text(use.input.get("command")) for use in self.uses), "")

    def files(self, *tools: str) -> list[str]:
        """Those in the project that these tools read or write."""
        found = (self.in_project(_path_of(use)) for use in self.uses if use.tool in tools)
        return list(dict.fromkeys(filter(None, found)))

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
        here, start = self.project_at(self.cwd), self.text("project_dir")
        if not start or Path(os.path.realpath(start)).is_relative_to(here.worktree) or not os.path.isdir(start):
            return here
        started = self.project_at(Path(start))
        target = Path(os.path.realpath(here.cwd / next(map(_path_of, self.uses), "")))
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


def joined(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def _path_of(use: Use) -> str:
    return as_text(use.input.get("file_path") or use.input.get("notebook_path"))
