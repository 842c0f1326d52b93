"""PreMcpToolCall: the conversation's folder, for a host that passes it on to mnemo's server with the call."""

from mnemo.hooks.call import Call


def respond(call: Call) -> str:
    return str(call.cwd or "") if call.text("serverName") == "mnemo" else ""
