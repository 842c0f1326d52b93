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

_MAX_REASON_CHARS = 8000  # the host moves one of over 10,000 to a file
_MAX_GIVEN = 10
_MAX_TRANSCRIPT_BYTES = 64 * 1024 * 1024


def record(call: Call, loaded: Sequence[RuleFile]) -> list[RuleFile]:
    """Note these rule files as seen. Returns those that were not, or that have changed since."""
    seen = call.conversation.read().rules
    if all(_keys(rule)[1] in seen for rule in loaded):
        return []
    with call.conversation.updating() as shown:
        first = [rule.path for rule in loaded if _keys(rule)[0] not in shown.rules]
        new = [rule for rule in loaded if _keys(rule)[1] not in shown.rules]
        shown.rules = list(dict.fromkeys([*shown.rules, *(key for rule in new for key in _keys(rule))]))
    count_loads(call.project, first)
    return new


def at_start(call: Call) -> None:
    """The always-on rules load before the server can be told of it."""
    with suppress(OSError, UnavailableError):
        found = (*rules.user_rules(), *rules.project_rules(call.project))
        record(call, [rule for rule in found if rule.loads and not rule.paths])


def after_opening(call: Call, file: str) -> None:
    """The host reports a load in its own time, which may be after the next write."""
    with suppress(OSError, UnavailableError):
        record(call, rules.loaded_for(call.project, file))


def unseen_rules(call: Call, file: str, *, may_repeat: bool) -> str | None:
    """The reason for refusing a write once: the rules for the file that have yet to load. They then count as seen."""
    if call.conversation.path is None:
        return None
    # A rule in a subfolder's `.claude/rules/` loads as late as a scoped one.
    late = [each for each in rules.loaded_for(call.project, file) if each.paths or _is_nested(call, each)]
    if len(call.conversation.read().rules) + 2 * len(late) > MAX_KEYS:  # the record could not hold them
        return None
    new = record(call, [each for each in late if each.body and each.path != call.project.worktree / file])
    transcript = _transcript(call) if new else b""
    unseen = list({each.body: each for each in new if not _is_in(each, transcript)}.values())
    if not unseen:
        return None
    then = "Check your change against them, then make the call again; it will go through." if may_repeat else ""
    opening = f"Nothing was written yet. These rules govern {file} and had not loaded in this conversation. {then}"
    given, more = unseen[:_MAX_GIVEN], unseen[_MAX_GIVEN:]
    parts = [_quoted(call, each, _MAX_REASON_CHARS // len(given)) for each in given]
    parts += [f"{len(more)} more rule files apply; `mnemo rules match {file}` names them."] if more else []
    return "\n\n".join([opening.strip(), *parts])


def _is_nested(call: Call, rule: RuleFile) -> bool:
    started_in = Path(os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or call.project.worktree))
    return rule.base not in (None, call.project.worktree, started_in, *started_in.parents)


def _quoted(call: Call, rule: RuleFile, room: int) -> str:
    name, body = call.in_project(str(rule.path)) or rule.path, rule.body
    if len(body) > room:
        body = body[:room].rsplit("\n", 1)[0] + "\n… Read the file for the rest."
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
    texts = [item.text for item in rule.items] or [rule.body]
    lines = (line.strip() for text in texts for line in text.split("\n"))
    return all(json.dumps(line, ensure_ascii=False)[1:-1].encode() in transcript for line in lines)


def _keys(rule: RuleFile) -> tuple[str, str]:
    """For the file, and for what it says now."""
    path = os.path.realpath(rule.path)
    return key_of(path), key_of(f"{path} {rule.body}")
