"""Topic files: the memories beside `MEMORY.md`, in the host's format, with mnemo's facts under `metadata`."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.hosts.claude.memory_index import ARCHIVE_NAME, INDEX_NAME
from mnemo.markdown import frontmatter
from mnemo.memory import Memory, fingerprint
from mnemo.textfile import decode

_HOST_TYPES = {"preference": "user", "person": "user", "correction": "feedback", "source": "reference"}
_HEAD_BYTES = 4096
_AMENDMENT = r"\n\*\*Update [0-9-]{10}:\*\*\s"


class Topic(NamedTuple):
    """A topic file by anyone. The fields from `id` on are set only in mnemo's."""

    name: str | None
    description: str | None
    type: str | None
    body: str
    id: str | None = None
    note: str | None = None  # the vault note's name
    kind: str | None = None
    date: str | None = None


class Mark(NamedTuple):
    """What tells a file as mnemo's: the memory's id, and the fingerprint of the text first saved."""

    id: str
    fingerprint: str


def host_type(kind: str) -> str:
    return _HOST_TYPES.get(kind, "project")


def render(memory: Memory, name: str, description: str, note: str | None) -> str:
    metadata = {
        "type": host_type(memory.kind),
        "id": memory.id,
        "note": note,
        "kind": memory.kind,
        "date": memory.date,
        "fingerprint": fingerprint(memory.text),
    }
    known = {key: value for key, value in metadata.items() if value}
    head = frontmatter.render({"name": name, "description": description, "metadata": known})
    return f"{head}\n{memory.text.strip()}\n"


def parse(text: str, split: Callable[[str], frontmatter.Parts] = frontmatter.split) -> Topic:
    note = split(text)
    metadata = note.properties.get("metadata")
    # Older versions of the host wrote `type` at the top level.
    values = {**note.properties, **(metadata if isinstance(metadata, dict) else {})}
    own = [_text(values, key) for key in ("id", "note", "kind", "date")] if mark(text) else []
    name, description = _text(note.properties, "name"), _text(note.properties, "description")
    return Topic(name, description, _text(values, "type"), note.body.strip("\n"), *own)


def parts(body: str) -> list[str]:
    """The text that was first saved, and each addition."""
    return re.split(_AMENDMENT, body)


def amend(text: str, addition: str, date: str) -> str:
    """The file with a dated addition at its end, unless it already says that."""
    saved = text[frontmatter.body_start(text) :]
    said = {fingerprint(part) for part in parts(saved)}
    addition = addition.strip()
    if fingerprint(addition) in said or re.search(_AMENDMENT + re.escape(addition) + "\n", saved):
        return text
    gap = "\n" if text.endswith("\n") else "\n\n"
    # A fence, a list or a table has to start its own line.
    separator = "\n" if "\n" in addition else " "
    return f"{text}{gap}**Update {date[:10]}:**{separator}{addition}\n"


def mark(text: str) -> Mark | None:
    """None for a file that the host or the user wrote. Needs no YAML parser, which is slow to import."""
    head = text[: frontmatter.body_start(text)]
    found = dict(re.findall(r"""(?m)^ +(id|fingerprint): *["']?([\w-]+)""", head))
    return Mark(found["id"], found["fingerprint"]) if len(found) == 2 else None


def read_mark(path: Path) -> Mark | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return mark(decode(file.read(_HEAD_BYTES)).text)
    except (OSError, ValueError):
        return None


def read_id(path: Path) -> str | None:
    """The id of the memory in a file of mnemo's. Ids sort by time."""
    found = read_mark(path)
    return found.id if found else None


def files(folder: Path) -> list[Path]:
    """The topic files in a memory folder and below it."""
    return sorted(map(Path, paths(folder)))


def paths(folder: Path) -> list[str]:
    """The same as text and in any order, which is ten times as quick."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        prefix, others = os.path.join(parent, ""), set(names) - {INDEX_NAME, ARCHIVE_NAME}
        found += [prefix + name for name in others if name[-3:].lower() == ".md" and name[0] != "."]
    return found


def find(folder: Path, memory_id: str) -> Path | None:
    """A memory's topic file under whatever name. This reads the start of every file."""
    return next((path for path in files(folder) if read_id(path) == memory_id), None)


def _text(values: Mapping[str, Any], key: str) -> str | None:
    value = values.get(key)
    return None if value is None or isinstance(value, dict | list) else str(value)
