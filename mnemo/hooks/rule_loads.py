"""Which rule files a conversation has seen. Claude Code loads a scoped one only after a first write."""

import json
import os
from collections.abc import Iterable, Sequence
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
    if not not_yet_seen(call, loaded):
        return []
    with call.conversation.updating() as shown:
        first = [rule.path for rule in loaded if _keys(rule)[0] not in shown.rules]
        new = [rule for rule in loaded if _keys(rule)[1] not in shown.rules]
        shown.rules = list(dict.fromkeys([*shown.rules, *(key for rule in new for key in _keys(rule))]))
    count_loads(call.project, first)
    return new


def not_yet_seen(call: Call, found: Iterable[RuleFile]) -> list[RuleFile]:
    seen = set(call.conversation.read().rules)
    return [rule for rule in found if _keys(rule)[1] not in seen]


def governing(call: Call, files: Iterable[str]) -> list[RuleFile]:
    return list({rule.path: rule for file in files for rule in rules.loaded_for(call.project, file)}.values())


def at_start(call: Call) -> None:
    """The always-on rules load before the server can be told of it."""
    if call.conversation.path is None or not call.host.LOADS_ALL_RULES:
        return
    with suppress(OSError, UnavailableError):
        record(call, [rule for rule in rules.in_session(call.project) if rule.loads and not rule.paths])


def after_opening(call: Call, files: Sequence[str]) -> None:
    """The host reports a load in its own time, which may be after the next write."""
    if call.host.LOADS_ALL_RULES:
        with suppress(OSError, UnavailableError):
            record(call, governing(call, files))


def unseen_rules(call: Call, files: Sequence[str], *, may_repeat: bool) -> str | None:
    """The reason for refusing a write once: the rules for its files that have yet to load. They then count as seen."""
    if call.conversation.path is None:
        return None
    late = [each for each in governing(call, files) if _is_late(call, each)]
    if len(call.conversation.read().rules) + 2 * len(late) > MAX_KEYS:  # the record could not hold them
        return None
    written = {call.project.worktree / file for file in files}
    new = record(call, [each for each in late if each.body and each.path not in written])
    # What the hooks gave stands in the transcript even after a compaction has taken it out of the context.
    transcript = _transcript(call) if new and call.host.LOADS_ALL_RULES else b""
    unseen = list({each.body: each for each in new if not _is_in(each, transcript)}.values())
    if not unseen:
        return None
    file = next(file for file in files if unseen[0].path in {each.path for each in governing(call, [file])})
    named = f"{file} or other files of this change," if files[1:] else file
    then = "Check your change against them, then make the call again; it will go through." if may_repeat else ""
    opening = f"Nothing was written yet. These rules govern {named} and had not loaded in this conversation. {then}"
    given, more = unseen[:_MAX_GIVEN], unseen[_MAX_GIVEN:]
    parts = [_quoted(call, each, _MAX_REASON_CHARS // len(given)) for each in given]
    parts += [f"{len(more)} more rule files apply; `mnemo rules match {file}` names them."] if more else []
    return "\n\n".join([opening.strip(), *parts])


def _is_late(call: Call, rule: RuleFile) -> bool:
    """One in a subfolder's `.claude/rules/` loads as late as a scoped one. Another host must not get one twice."""
    if not (rule.paths or _is_nested(call, rule)):
        return False
    return call.host.LOADS_ALL_RULES or (call.is_on("rules") and not call.host.has_rule(call.project, rule))


def _is_nested(call: Call, rule: RuleFile) -> bool:
    started_in = Path(os.path.realpath(call.text("project_dir") or call.project.worktree))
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
