"""The patches of `apply_patch`, the tool with which OpenAI's models write files in Codex and in Copilot."""

import re
from collections.abc import Iterator

from mnemo.hosts.plugins import Use

_HEADER = re.compile(r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)\n?")
_MOVE = re.compile(r"[ \t]*\*\*\* Move to: (.+)\n?")


def is_patch(text: str) -> bool:
    return "*** Begin Patch" in text[:200]


def uses_in(patch: str) -> list[Use]:
    """A write, an edit or a deletion for each file."""
    parts = _HEADER.split(patch.replace("\r\n", "\n"))
    sections = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    return [use for action, path, body in sections for use in _uses(action, path.strip(), body)]


def _uses(action: str, path: str, body: str) -> Iterator[Use]:
    move = _MOVE.match(body)
    if action == "Delete" or move:
        yield Use("Delete", {"file_path": path})
    if action == "Add":
        yield Use("Write", {"file_path": path, "content": _side(body, "+")})
    elif action == "Update":
        hunks = re.split(r"(?m)^@@.*\n?", body)
        edits = [{"old_string": _side(hunk, "-"), "new_string": _side(hunk, "+")} for hunk in hunks]
        changes = [edit for edit in edits if edit["old_string"] != edit["new_string"]]
        yield Use("MultiEdit", {"file_path": move[1].strip() if move else path, "edits": changes})


def _side(hunk: str, sign: str) -> str:
    """Its lines as they were, or as they will be. An empty line is one of context that has lost its blank."""
    return "".join(f"{line[1:]}\n" for line in hunk.removesuffix("\n").split("\n") if line[:1] in (sign, " ", ""))
