"""SessionStart: the digest. After a compaction, notes that were shown are gone from the context and may come again."""

from contextlib import suppress

from mnemo.errors import UnavailableError
from mnemo.hooks import rule_loads
from mnemo.hooks.call import Call
from mnemo.hooks.digest import digest


def respond(call: Call) -> str:
    if call.text("source") in ("compact", "clear"):
        with suppress(OSError, UnavailableError), call.conversation.updating() as shown:
            shown.notes, shown.characters = [], 0
            shown.rules = shown.rules if call.text("source") == "compact" else []
    if call.conversation.path:
        rule_loads.at_start(call)
    return digest(call) if call.is_on("session_start") else ""
