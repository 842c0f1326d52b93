"""Which rule files a conversation has seen. The host loads a scoped one only after the first write that it governs."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mnemo.errors import UnavailableError
from mnemo.guards.counts import count_loads
from mnemo.hooks.call import Call
from mnemo.hooks.conversation import MAX_KEYS, key_of
from mnemo.hosts.claude import rules
from mnemo.hosts.claude.rules import RuleFile

_MAX_REASON_CHARS = 9000  # the host moves a longer one to a file
_MAX_TRANSCRIPT_BYTES = 64 * 1024 * 1024


def record(call: Call, paths: Sequence[Path]) -> list[Path]:
    """Note these rule files as seen, and return those that were not."""
    seen = call.conversation.read().rules
    if all(_key(path) in seen for path in paths):
        return []
    with call.conversation.updating() as shown:
        new = [path for path in paths if _key(path) not in shown.rules]
        shown.rules += map(_key, new)
    count_loads(call.project, new)
    return new


def at_start(call: Call) -> None:
    """The always-on rules load before the server can be told of it."""
    with suppress(OSError, UnavailableError):
        found = (*rules.user_rules(), *rules.project_rules(call.project))
        record(call, [rule.path for rule in found if rule.loads and not rule.paths])


def after_opening(call: Call, file: str) -> None:
    """The host reports a load in its own time, which may be after the next write."""
    with suppress(OSError, UnavailableError):
        record(call, [rule.path for rule in rules.loaded_for(call.project, file)])


def unseen_rules(call: Call, file: str, *, may_repeat: bool) -> str | None:
    """The reason for refusing a write once: the rules for the file that have yet to load. They then count as seen."""
    seen = call.conversation.read().rules
    if call.conversation.path is None or len(seen) >= MAX_KEYS:
        return None
    # A rule in a subfolder's `.claude/rules/` loads as late as a scoped one.
    late = [
        each for each in rules.loaded_for(call.project, file) if each.body and (each.paths or _is_nested(call, each))
    ]
    unseen = [each for each in late if _key(each.path) not in seen and each.path != call.project.worktree / file]
    new = record(call, [each.path for each in unseen])
    transcript = _transcript(call) if new else b""
    unseen = [each for each in unseen if each.path in new and not _is_in(each, transcript)]
    if not unseen:
        return None
    then = "Check your change against them, then make the call again; it will go through." if may_repeat else ""
    opening = f"Nothing was written yet. These rules govern {file} and had not loaded in this conversation. {then}"
    room = _MAX_REASON_CHARS // len(unseen)
    return "\n\n".join([opening.strip(), *(_quoted(call, each, room) for each in unseen)])


def _is_nested(call: Call, rule: RuleFile) -> bool:
    started_in = Path(os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or call.project.worktree))
    return rule.base not in (None, call.project.worktree, started_in, *started_in.parents)


def _quoted(call: Call, rule: RuleFile, room: int) -> str:
    name, body = call.in_project(str(rule.path)) or rule.path, rule.body
    if len(body) > room:
        body = f"{body[:room].rpartition(chr(10))[0]}\n… Read the file for the rest."
    return f"From {name}:\n{body}"


def _transcript(call: Call) -> bytes:
    """A conversation may be older than its record here: it was forked, or began before the server had started."""
    path, agent = Path(call.text("transcript_path")), call.text("agent_id")
    with suppress(OSError, ValueError):
        if agent and agent not in path.name:
            path = path.with_suffix("") / "subagents" / f"agent-{agent}.jsonl"
        if path.is_file():
            with open(path, "rb") as file:
                file.seek(max(path.stat().st_size - _MAX_TRANSCRIPT_BYTES, 0))
                return file.read()
    return b""


def _is_in(rule: RuleFile, transcript: bytes) -> bool:
    """Whether all of its instructions stand in the conversation, as when it has loaded, or the agent has saved it."""
    lines = [item.text.partition("\n")[0] for item in rule.items] or [rule.body.partition("\n")[0]]
    return all(json.dumps(line, ensure_ascii=False)[1:-1].encode() in transcript for line in lines)


def _key(path: Path) -> str:
    return key_of(os.path.realpath(path))
