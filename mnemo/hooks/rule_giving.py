"""Giving a host the rules that it does not load by itself: each when Claude Code would load it, and once.

Ask last, after any notes: a rule counts as given from then on, even if the hook runs out of time.
"""

import os
from collections.abc import Sequence
from contextlib import suppress

from mnemo.errors import UnavailableError
from mnemo.hooks import rule_loads
from mnemo.hooks.call import Call
from mnemo.hooks.quoting import as_rule_text
from mnemo.hosts.claude import rules
from mnemo.hosts.claude.rules import RuleFile


def at_start(call: Call) -> str:
    """Those without a scope, down to the folder in which the conversation starts."""
    if call.host.LOADS_ALL_RULES:
        return ""
    below = (call.project.cwd / "any").relative_to(call.project.worktree).as_posix()
    always_on = [rule for rule in rules.in_session(call.project, [below]) if rule.loads and not rule.paths]
    return _give(call, always_on, "all work here", again=call.host.REPLACES_START)


def for_files(call: Call, files: Sequence[str], shown: Sequence[str] = ()) -> str:
    """Those for files that were opened. A rule file among the `shown` is one that the agent has read for itself."""
    if call.host.LOADS_ALL_RULES:
        return ""
    paths = (call.project.worktree / file for file in shown if file.endswith(".md"))
    with suppress(OSError, UnavailableError):
        rule_loads.record(call, [rules.read_rule(path, base) for path in paths if (base := rules.base_of(path))])
    return _give(call, rule_loads.governing(call, files), "the files that you just opened")


def _give(call: Call, found: list[RuleFile], subject: str, *, again: bool = False) -> str:
    if not found or not call.is_on("rules"):
        return ""
    unseen = found if again else rule_loads.not_yet_seen(call, found)
    wanted = [rule for rule in unseen if rule.body and not call.host.has_rule(call.project, rule)]
    try:
        new = rule_loads.record(call, wanted)
    except (OSError, UnavailableError):  # one that cannot be recorded would come with every command
        new = []
    parts, left_out, room = [], [], call.host.RULE_CHARS
    for rule in {(rule.paths, rule.body): rule for rule in (wanted if again else new)}.values():
        name = call.in_project(str(rule.path)) or os.fspath(rule.path)
        scope = f", for {', '.join(f'`{glob}`' for glob in rule.paths)}" if rule.paths else ""
        part = f"From {name}{scope}:\n{rule.body}"
        if len(part) <= room:
            parts.append(part)
            room -= len(part)
        else:
            left_out.append(name)
    if left_out:
        parts.append(f"These are too long to give here, so read them now: {', '.join(left_out)}"[:1000])
    opening = f"Follow these rules, which govern {subject}."
    return as_rule_text("\n\n".join([opening, *parts])) if parts else ""
