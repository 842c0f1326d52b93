"""A captured decision's life: it waits as a draft, and is then promoted to a note, dismissed or erased."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mnemo import aging
from mnemo.backends.drafts import draft_file
from mnemo.backends.drafts.draft_file import Draft
from mnemo.config import Config
from mnemo.memory import Receipt, fingerprint
from mnemo.projects import Project

if TYPE_CHECKING:
    from mnemo.workspace import Workspace

__all__ = ["Draft", "capture", "dismiss", "erase", "pending", "promote"]


def capture(config: Config, project: Project, found: Sequence[Draft]) -> list[Draft]:
    """Keep those that are neither waiting nor reviewed, and return them. Their secrets must be masked already."""
    path = draft_file.location(config)
    with draft_file.editing():
        contents, settled = draft_file.read(path), draft_file.settled_keys()
        drafts, added = contents.drafts, []
        for draft in found:
            current = draft_file.waiting(drafts, project)
            if draft.keys & settled.union(*(each.keys for each in current)):
                continue
            if earlier := next((each for each in reversed(current) if _reverses(draft, each)), None):
                draft = draft._replace(supersedes=earlier.id)
                drafts[drafts.index(earlier)] = earlier._replace(superseded_by=draft.id)
            drafts.append(draft)
            added.append(draft)
        only_grows = len(drafts) <= draft_file.MAX_DRAFTS and not any(draft.supersedes for draft in added)
        if added and not (only_grows and draft_file.append(path, added)):
            draft_file.rewrite(path, contents)
    return added


def pending(workspace: "Workspace") -> list[Draft]:
    """This project's, oldest first."""
    return draft_file.waiting(draft_file.read(draft_file.location(workspace.config)).drafts, workspace.project)


def promote(workspace: "Workspace", draft: Draft, *, for_agent: bool = False) -> Receipt:
    """Save it as a decision. The draft goes only once the save is safe in a home or in the outbox."""
    from mnemo.cascade.prepare import read_request
    from mnemo.cascade.save import Saver

    source = f"{draft.author}, conversation {draft.conversation_id}" if draft.conversation_id else draft.author
    request = read_request(draft.text, {"kind": "decision", "date": draft.date, "source": source})
    properties = {**request.properties, "weight": aging.CAPTURED_WEIGHT, "origin": "captured"}
    receipt = Saver(workspace, for_agent=for_agent).save_request(request._replace(properties=properties))
    if receipt.status in ("saved", "updated", "duplicate", "held"):
        with draft_file.editing():
            draft_file.settle(draft)
            _remove(workspace.config, {draft.id}, with_earlier=True)
    return receipt


def dismiss(workspace: "Workspace", draft: Draft) -> None:
    """It is never captured again in this project. A draft that it had superseded waits again."""
    with draft_file.editing():
        draft_file.settle(draft)
        _remove(workspace.config, {draft.id})


def erase(config: Config, ids_or_fingerprints: set[str]) -> int:
    """Remove drafts of any project by id, or by the `fingerprint` of their text. Returns how many."""
    with draft_file.editing():
        return _remove(config, ids_or_fingerprints)


def _remove(config: Config, wanted: set[str], *, with_earlier: bool = False) -> int:
    path = draft_file.location(config)
    contents = draft_file.read(path)
    gone: set[str | None] = set()
    for draft in reversed(contents.drafts):
        if wanted & {draft.id, fingerprint(draft.text)} or (with_earlier and draft.superseded_by in gone):
            gone.add(draft.id)
    kept = [
        draft._replace(
            supersedes=None if draft.supersedes in gone else draft.supersedes,
            superseded_by=None if draft.superseded_by in gone else draft.superseded_by,
        )
        for draft in contents.drafts
        if draft.id not in gone
    ]
    if gone:
        draft_file.rewrite(path, contents._replace(drafts=kept))
    return len(gone)


def _reverses(draft: Draft, earlier: Draft) -> bool:
    """Each turns down what the other chose."""
    return _turns_down(draft, earlier.choice) and _turns_down(earlier, draft.choice)


def _turns_down(draft: Draft, choice: str) -> bool:
    return fingerprint(choice) in map(fingerprint, draft.alternatives)
