"""Reviewing a captured decision: it is promoted to a note, or dismissed."""

from mnemo import aging
from mnemo.backends.registry import draft_box
from mnemo.cascade.prepare import read_request
from mnemo.cascade.save import Saver
from mnemo.draft import Draft
from mnemo.errors import MnemoError
from mnemo.memory import Receipt
from mnemo.workspace import Workspace

_SHORTEST_ID = 4


def pending(workspace: Workspace) -> list[Draft]:
    return draft_box(workspace.config).pending(workspace.project)


def find(workspace: Workspace, ref: str) -> Draft | None:
    """Find a draft by its id, or a unique start or end of that."""
    wanted = ref.strip().lower()
    waiting = pending(workspace) if len(wanted) >= _SHORTEST_ID else []
    found = [draft for draft in waiting if draft.id.startswith(wanted) or draft.id.endswith(wanted)]
    if len(found) > 1:
        raise MnemoError(f"{len(found)} drafts match “{ref}”; give more of the id, such as its last 8 characters")
    return found[0] if found else None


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
