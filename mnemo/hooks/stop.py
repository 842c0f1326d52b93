"""Stop: keep the decisions in the agent's last message as drafts. Any answer would cost a model request."""

from mnemo.classify.decisions import find_decisions
from mnemo.hooks.call import Call

_MAX_CHARS = 100_000


def respond(call: Call) -> str:
    message = call.host.last_message(call.fields)[:_MAX_CHARS] if call.is_on("stop") else ""
    if find_decisions(message):  # most messages hold none, and need no more imports
        _capture(call, message)
    return ""


def _capture(call: Call, message: str) -> None:
    from mnemo.backends.registry import draft_box
    from mnemo.draft import Draft
    from mnemo.masking.secrets import mask
    from mnemo.memory import new_id, today

    project = call.project
    drafts = [
        Draft(
            id=new_id(),
            text=decision.text,
            choice=decision.choice,
            alternatives=decision.alternatives,
            reason=decision.reason,
            author=call.agent,
            conversation_id=call.text("session_id")[:100] or None,
            project=project.name,
            date=today().isoformat(),
            repo=project.identity,
            root=str(project.root),
        )
        # Masked whole, since a secret that is cut from its context is not recognised. Bold marks could hide one.
        for decision in find_decisions(mask(mask(message)[0].replace("**", ""))[0])
    ]
    draft_box(call.config).capture(project, drafts)
