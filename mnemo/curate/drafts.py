"""Reviewing a captured decision: it is promoted to a note, or dismissed."""

from mnemo import aging
from mnemo.backends.registry import draft_box
from mnemo.cascade.prepare import read_request
from mnemo.cascade.save import Saver
from mnemo.draft import Draft
from mnemo.memory import Receipt
from mnemo.workspace import Workspace


def pending(workspace: Workspace) -> list[Draft]:
    return draft_box(workspace.config).pending(workspace.project)


def promote(workspace: Workspace, draft: Draft, *, for_agent: bool = False) -> Receipt:
    """Save it as a decision. The draft goes only once the save is safe in a home or in the outbox."""
    source = f"{draft.author}, conversation {draft.conversation_id}" if draft.conversation_id else draft.author
    request = read_request(draft.text, {"kind": "decision", "date": draft.date, "source": source})
    properties = {**request.properties, "weight": aging.CAPTURED_WEIGHT, "origin": "captured"}
    receipt = Saver(workspace, for_agent=for_agent).save_request(request._replace(properties=properties))
    if receipt.status in ("saved", "updated", "duplicate", "held"):
        draft_box(workspace.config).settle(draft, with_earlier=True)
    return receipt


def dismiss(workspace: Workspace, draft: Draft) -> None:
    draft_box(workspace.config).settle(draft)
