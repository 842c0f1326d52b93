"""Where a memory is in the store."""

import re
from collections.abc import Sequence

from mnemo.backends.agent_store import layout
from mnemo.backends.agent_store.local import LocalStorage
from mnemo.backends.agent_store.tree import Tree
from mnemo.markdown import frontmatter
from mnemo.textfile import decode

_SHARED = (layout.ENVIRONMENT, layout.INDEX, *map(layout.listing_path, layout.STORES))


def mentioning(local: LocalStorage, *needles: str) -> list[str]:
    """Local files that hold any of these. They tell a planner where to look, sparing it a download of every file."""
    wanted = [" ".join(needle.split()).casefold() for needle in needles if needle.strip()]
    found = []
    for path in local.paths():
        stored = local.read(path)
        text = " ".join(decode(stored.data).text.split()).casefold() if stored else ""
        found += [path] if any(needle in text for needle in wanted) else []
    return found


def files_about(tree: Tree, memory_id: str, near: Sequence[str]) -> dict[str, str]:
    """The texts that may hold a memory. Listings lead to entries that the local copy has elsewhere, or not yet."""
    found = tree.existing(dict.fromkeys([*near, *_SHARED]))
    for listing in filter(layout.is_listing, list(found)):
        rows = (item for item in layout.items(found[listing]) if item.id == memory_id)
        found |= tree.existing(filter(None, (layout.linked(row.text, listing) for row in rows)))
    return found


def is_entry(path: str) -> bool:
    """Whether the file is one memory's own."""
    return layout.store_of(path) not in (None, "daily") and not layout.is_listing(path)


def words_of(entry: str) -> str:
    """What an entry says. The newest comes first, so that a snippet shows a correction before what it corrects."""
    body = frontmatter.split(entry).body
    items = list(layout.items(body))
    amendments = [item.text for item in reversed(items) if item.what != layout.CONFIRMED]
    own = re.sub(r"(?m)^(?:##? .*|Date: \d{4}-\d\d-\d\d)$\n*", "", layout.without(body, items))
    return "\n\n".join([*amendments, own.strip()])
