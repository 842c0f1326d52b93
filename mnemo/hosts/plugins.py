"""What mnemo must know of a host that runs its plugin. That is the host's module `plugin`, with the names of `Plugin`.

The hooks think in Claude Code's tools and fields; each of these modules translates.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from mnemo.hosts.claude.rules import RuleFile
    from mnemo.projects import Project

Fields = Mapping[str, Any]

_TAIL_BYTES = 4 * 1024 * 1024


class Use(NamedTuple):
    """One of Claude Code's tools, with its input. `Delete` has a `file_path` too."""

    tool: str
    input: Fields


class Ran(NamedTuple):
    output: str
    has_failed: bool = False  # as far as is known


class Plugin(Protocol):
    RUNTIME: str | None  # for a save to an instruction file, if it does not read Claude Code's
    TAKES_TEXT: bool  # from the hooks of a conversation's start; if not, it reads only JSON
    READS_BY_SHELL: bool  # it has no tool for reading a file
    KEEPS_CD: bool  # after a command, `cwd` is where that ended
    LOADS_ALL_RULES: bool  # by itself, though only after the first write
    RESTARTS: bool  # SessionStart fires again after a compaction
    REPLACES_START: bool  # on resuming, it drops what SessionStart said before
    RULE_CHARS: int  # that one answer may hold beside its notes
    CAPABILITY: str | None  # if it starts the server in the plugin's folder: what to declare, to be told the project
    ROOTS_FROM: str | None  # its name as an MCP client, if its first root follows the conversation

    def read_fields(self, fields: Fields, meta: Fields) -> Fields:
        """A hook's input under Claude Code's names, with `project_dir` for where the conversation began.

        `meta` is that of the request, if it came through the server.
        """

    def uses(self, tool: str, given: object) -> list[Use]:
        """What a call of one of its tools amounts to."""

    def ran(self, fields: Fields) -> Ran:
        """How a command went, from PostToolUse."""

    def last_message(self, fields: Fields) -> str:
        """The agent's, from Stop."""

    def has_rule(self, project: "Project", rule: "RuleFile") -> bool:
        """Whether a rule file reaches it without the hooks."""

    def as_json(self, event: str, output: dict[str, str]) -> dict[str, Any]:
        """A hook's `additionalContext`, or its `permissionDecision` and reason, as the host takes them."""


def as_object(value: object) -> dict[str, Any]:
    """A field that holds an object, which Claude Code passes to a server as JSON text."""
    with suppress(ValueError, RecursionError):
        value = json.loads(value) if isinstance(value, str) else value
    return value if isinstance(value, dict) else {}


def as_text(value: object) -> str:
    return value.encode("utf-8", "replace").decode().replace("\0", "") if isinstance(value, str) else ""


def latest_rows(transcript: object, holding: str) -> Iterator[dict[str, Any]]:
    """Of the rows near the end of a transcript, those that hold a text. The newest comes first."""
    path, tail = Path(as_text(transcript)), b""
    with suppress(OSError):
        if holding and path.is_file():
            with open(path, "rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
                tail = file.read()
    wanted = holding.encode()
    return (as_object(row.decode(errors="replace")) for row in reversed(tail.split(b"\n")) if wanted in row)


def folder_at(uri: object) -> Path | None:
    """The folder that a `file:` URI names, if it is there."""
    from urllib.parse import unquote_to_bytes, urlsplit

    with suppress(ValueError):
        parts = urlsplit(as_text(uri))
        path = os.fsdecode(unquote_to_bytes(parts.path))
        path = path[1:] if os.name == "nt" and path[2:3] == ":" else path
        if parts.scheme == "file" and parts.netloc in ("", "localhost") and os.path.isdir(path):
            return Path(path)
    return None
