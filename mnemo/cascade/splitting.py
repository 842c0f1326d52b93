"""Saving a list item by item."""

from collections.abc import Sequence
from typing import NamedTuple

from mnemo.cascade.options import GUARD_OPTIONS
from mnemo.cascade.prepare import Request
from mnemo.errors import MnemoError
from mnemo.markdown.lines import read_line
from mnemo.memory import Receipt, Status
from mnemo.workspace import Ask, Question

MAX_ITEMS = 100

# A list's status is the first of these that any item has.
_STATUSES: tuple[Status, ...] = ("needs_choice", "error", "held", "saved", "updated", "duplicate", "noop")


class Split(NamedTuple):
    items: tuple[Request, ...] = ()  # none if the text stays whole
    advice: str | None = None


def split_request(request: Request, ask: Ask | None) -> Split:
    """Splits when told to, or when a terminal agrees to. A caller who gives a title means one memory."""
    options, wanted = request.options, request.options.get("split")
    is_one = any(name in options for name in ("title", "details", *GUARD_OPTIONS)) or options.get("kind") == "session"
    if wanted and is_one:
        raise MnemoError("a title, details, a guard or a session belong to one memory; leave them out, or do not split")
    if wanted is False or is_one or not any(read_line(line).is_outer_item for line in request.text.split("\n")):
        return Split()
    from mnemo.classify.lists import list_parts

    parts = list_parts(request.text)
    count = len(parts.texts)
    if parts.are_steps:
        return Split(advice="it is a list of steps, so it stays whole" if wanted else None)
    if wanted and count > MAX_ITEMS:
        raise MnemoError(f"the list has {count:,} items, over the limit of {MAX_ITEMS}; save them with --batch")
    if not wanted and (not parts.are_separate or count > MAX_ITEMS):
        return Split()
    if not wanted and not ask:
        return Split(advice=f"this looks like {count} separate things, kept as one; --split saves each on its own")
    if not wanted and ask and ask(Question(f"Save these {count} items separately?", ("yes", "no"))) == "no":
        return Split()
    # Secrets were masked and counted once, for the whole text.
    return Split(
        tuple(request._replace(text=text, masked=0 if at else request.masked) for at, text in enumerate(parts.texts))
    )


def list_receipt(items: Sequence[Receipt]) -> Receipt:
    """One receipt for a caller that expects one. Its id is an item's, which `undo` takes for the whole list."""
    statuses = {item.status for item in items}
    return Receipt(
        status=next(status for status in _STATUSES if status in statuses),
        id=next((item.id for item in items if item.status in ("saved", "updated", "held")), None),
        masked=sum(item.masked for item in items),
        dry_run=any(item.dry_run for item in items),
        items=tuple(items),
    )
