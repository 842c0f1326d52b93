"""Planning a move: a memory's entry or line is made anew where its kind belongs, with what only the store knew."""

import re
import uuid
from collections.abc import Iterable, Mapping, Sequence

from mnemo.backends.agent_store import layout
from mnemo.backends.agent_store.adding import Placed, add, files_about
from mnemo.backends.agent_store.entries import Addition, is_in
from mnemo.backends.agent_store.layout import Item
from mnemo.backends.agent_store.removing import forget
from mnemo.backends.agent_store.tree import Tree
from mnemo.markdown import frontmatter

_STATEMENTS = ("Decision", "What happened", "Amendments")


def refile(tree: Tree, entry: Addition, amendments: Sequence[Sequence[str]], near: Sequence[str]) -> Placed:
    """`amendments` are the note's, each a date and a text, for a store that has none of its own."""
    texts = files_about(tree, entry.id, near)
    own = [item for text in texts.values() for item in layout.items(text) if item.of == entry.id]
    later = [item for item in own if item.what in (layout.ADDED, layout.CONFIRMED)] or [
        Item(text, str(uuid.uuid5(uuid.NAMESPACE_URL, f"{entry.id} {at}")), date, layout.ADDED)
        for at, (date, text) in enumerate(amendments)
    ]
    forget(tree, entry.id, None, near)
    placed = add(tree, entry, [])
    bare = entry._replace(details={}, retention=None, target=entry.id)
    for item in later:
        add(
            tree, bare._replace(change=item.id, text=item.text, saved=item.date or entry.saved, amendment=item.what), []
        )
    return placed


def corrected_file(texts: Mapping[str, str], memory_id: str) -> str | None:
    """The file of another memory in which this one stands as a correction. Without it, the wrong claim would stand."""
    for path, text in texts.items():
        if any(item.id == memory_id != item.of and item.what == layout.CORRECTED for item in layout.items(text)):
            return path
    return None


def own_entry(texts: Iterable[str | None], memory_id: str) -> str:
    return next((text for text in texts if text and layout.property_of(text, "doc-id") == memory_id), "")


def details_of(entry: str, text: str, files: Sequence[str]) -> dict[str, str]:
    """The sections that a caller gave, which the note does not have. The others only quote the text."""
    first, *rest = re.split(r"(?m)^## (.*)\n", frontmatter.split(entry).body)
    sections = dict(zip(rest[::2], map(str.strip, rest[1::2]), strict=True))
    quoted = "\n".join([text, first, *(sections.pop(name, "") for name in _STATEMENTS), *(f"`{x}`" for x in files)])
    return {name.lower(): part for name, part in sections.items() if not is_in(part, quoted)}
