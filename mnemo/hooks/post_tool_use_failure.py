"""PostToolUseFailure: the notes that hold the error with which a command failed."""

from mnemo.hooks.call import Call
from mnemo.hooks.reminding import remind
from mnemo.reminders.failures import holding_error


def respond(call: Call) -> str:
    error, was_interrupted = call.text("error"), call.fields.get("is_interrupt") in (True, "true")
    if not call.is_on("failures") or was_interrupted or not error.strip():
        return ""
    return remind(call, lambda pool: holding_error(pool, error))
