"""SessionStart: the digest, and any rules that the host does not load. What a compaction removed may come again."""

from mnemo.hooks import rule_giving, rule_loads
from mnemo.hooks.call import Call, joined
from mnemo.hooks.digest import digest


def respond(call: Call) -> str:
    if call.text("source") in ("compact", "clear"):
        call.conversation.forget(keep_rules=call.text("source") == "compact" and call.host.LOADS_ALL_RULES)
    rule_loads.at_start(call)
    notes = digest(call) if call.is_on("session_start") else ""
    return joined(rule_giving.at_start(call), notes)
