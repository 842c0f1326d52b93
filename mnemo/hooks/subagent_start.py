"""SubagentStart: the digest, since a subagent sees nothing of the conversation that started it."""

from mnemo.hooks.call import Call
from mnemo.hooks.digest import digest


def respond(call: Call) -> str:
    return digest(call) if call.is_on("subagents") else ""
