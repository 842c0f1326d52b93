"""What the index needs to know of a place outside the vault that holds memories."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.memory import fingerprint

OWN_FILE = "own-file"  # the index's mark for `has_own_file`
INSTRUCTION = "instruction"  # the kind of a passage of CLAUDE.md or AGENTS.md, which is found but is no memory


class Document(NamedTuple):
    """One memory in a file that may hold several."""

    title: str
    text: str
    id: str | None = None
    kind: str | None = None
    date: str | None = None
    project: str | None = None
    labels: str = ""
    properties: dict[str, Any] | None = None
    curated: bool = False  # its `properties` hold lifecycle keys
    has_own_file: bool = False  # so a correction can retire it
    digest: str | None = None  # if not the fingerprint of its text
    tags: Sequence[str] = ()
    # Of an untrusted source, from what only this machine has recorded:
    is_vouched_for: bool = False  # the user gave it this id, so it may stand for their memory of that id
    is_reworded: bool = False  # by someone else, since then
    revises: Sequence[str] = ()  # the fingerprints of wordings that the user shared, and that this has replaced


class Source(NamedTuple):
    home: str
    place: Path  # a folder of Markdown files, or one file
    read: Callable[[Path, str], Iterable[Document]]  # from a file's path and text
    project: str | None = None
    checkout: Path | None = None  # that it came with: its text is then untrusted, and is read only from inside that
    version: str = ""  # of whatever else `read` depends on; when it changes, the files are read again


def masked_digest(text: str) -> str:
    """The fingerprint by which a note names the text that it was imported from. It tells nothing of a secret."""
    from mnemo.masking.secrets import mask

    return fingerprint(mask(text)[0])
