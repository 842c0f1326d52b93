"""UserPromptSubmit: the notes that bear on the prompt."""

from mnemo.hooks.call import Call
from mnemo.hooks.reminding import remind
from mnemo.reminders.prompts import bearing_on, passages_of

# The host also sends what nobody typed, and mnemo's own skills search for themselves.
_NOT_REQUESTS = ("/mnemo:", "$mnemo:", "<task-notification>")


def respond(call: Call) -> str:
    prompt = call.text("prompt").strip()
    if (
        not call.is_on("user_prompt_submit")
        or prompt.startswith(_NOT_REQUESTS)
        or not (passages := passages_of(prompt))
    ):
        return ""
    return remind(call, lambda pool: bearing_on(pool, passages, by_meaning=call.has_warm_model))
