"""Hides links to private notes, and their ids, in other texts. A note's name alone gives away what it says."""

import re
from collections.abc import Container, Iterable

from mnemo.memory import ID_PATTERN, PRIVATE_NAME
from mnemo.search.index import Entry, Index
from mnemo.textfile import fold
from mnemo.vault.links import Link, replace_links, scan
from mnemo.vault.resolve import link_key


def without_names(text: str, private_keys: Container[str]) -> str:
    def hidden(link: Link) -> str | None:
        return PRIVATE_NAME if link_key(link.target) in private_keys else None

    return replace_links(text, hidden, in_maths_too=True)


def without_private_names(index: Index, text: str) -> str:
    """The text with a stand-in for each link to a private note, also by a name that it had, and for its id."""
    if not index.rows("SELECT 1 FROM notes INDEXED BY private_notes WHERE private LIMIT 1"):
        return text
    keys = {link_key(link.target) for link in scan(text, in_maths_too=True).links} if "]" in text else set()
    if private := {key for key in keys if is_private_name(index, key)}:
        text = without_names(text, private)
    for memory_id in set(re.findall(ID_PATTERN, text)):
        if any(entry.private for entry in index.marked(f"id:{memory_id}")):
            text = text.replace(memory_id, PRIVATE_NAME)
    return text


def is_private_name(index: Index, name: str) -> bool:
    return any(entry.private for entry in notes_called(index, name))


def notes_called(index: Index, name: str) -> list[Entry]:
    """The notes that a link to this name may mean: by their name, an earlier one, or an alias."""
    return [*Index.once_named(index, name), *Index.marked(index, f"alias:{fold(name)}")]


def has_private_mark(text: str, tags: Iterable[str]) -> bool:
    """The tag `private`, or a `<private>` part. The user's own agent may read such a note, but other people may not."""
    return "<private>" in text.lower() or any(tag.lower().partition("/")[0] == "private" for tag in tags)


def is_unshareable(index: Index, note: Entry) -> bool:
    return note.private or has_private_mark(index.text(note), index.tags_of(note))
