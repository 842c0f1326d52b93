"""SubagentStart: as at a conversation's start, since a subagent sees nothing of the one that started it."""

from mnemo.hooks import rule_giving
from mnemo.hooks.call import Call, joined
from mnemo.hooks.digest import digest


def respond(call: Call) -> str:
    notes = digest(call) if call.is_on("subagents") else ""
    return joined(rule_giving.at_start(call), notes)
