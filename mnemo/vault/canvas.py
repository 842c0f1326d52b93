"""What a canvas says: the text of its cards and labels, and the files that it shows."""

import json
from typing import Any, NamedTuple

from mnemo.errors import MnemoError
from mnemo.markdown.code import fenced_blocks
from mnemo.vault.links import scan


class Canvas(NamedTuple):
    texts: list[str]  # of text cards, groups and link cards, then of the arrows between them
    files: list[str]

    @property
    def text(self) -> str:
        """As one Markdown text. A fence that one card leaves open does not reach the next."""
        return "\n\n".join(f"{text}\n{fenced_blocks(text).closer}".rstrip() for text in self.texts)

    @property
    def targets(self) -> list[str]:
        """The distinct targets of its file cards and of the links in its text."""
        return list(dict.fromkeys([*self.files, *(link.target for text in self.texts for link in scan(text).links)]))


def is_canvas(path: str) -> bool:
    return path.lower().endswith(".canvas")


def refuse_canvas(path: str) -> None:
    """Call this before adding properties or lines to a file: they would break a canvas's JSON."""
    if is_canvas(path):
        raise MnemoError(f"{path} is a canvas, which mnemo does not write in; edit it in Obsidian, or give a note")


def read_canvas(source: str) -> Canvas:
    """A broken canvas is empty."""
    try:
        content = json.loads(source)
    except (ValueError, RecursionError):
        content = None
    nodes, edges = _objects(content, "nodes"), _objects(content, "edges")
    return Canvas(_strings(nodes + edges, "text", "label", "url"), _strings(nodes, "file"))


def _objects(content: object, key: str) -> list[dict[str, Any]]:
    items = content.get(key) if isinstance(content, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _strings(objects: list[dict[str, Any]], *keys: str) -> list[str]:
    values = (each.get(key) for each in objects for key in keys)
    # JSON can spell a lone surrogate, which can be neither stored nor printed.
    return [value.encode("utf-8", "replace").decode() for value in values if isinstance(value, str) and value.strip()]
