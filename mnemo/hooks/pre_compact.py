"""PreCompact: the answer joins the host's instructions for its summary, in a host that takes any."""

from mnemo.hooks.call import Call

_REQUEST = (
    "In the summary, keep every decision (the choice, what was turned down and why), gotcha (symptom, cause and fix), "
    "correction and stated preference from this conversation that has not been saved to mnemo yet. List them under "
    '"Not yet saved to mnemo", with exact names, paths and numbers, so that they can be saved afterwards. '
    "Leave out secrets."
)


def respond(call: Call) -> str:
    if not call.host.RESTARTS:
        call.conversation.forget(keep_rules=False)
        return ""
    return _REQUEST if call.is_on("pre_compact") else ""
