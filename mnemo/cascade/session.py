"""The text and title of a Session note."""

import re
from collections.abc import Mapping, Sequence

from mnemo.text.titles import make_title

_SECTIONS = {"done": ("Done", "- "), "decisions": ("Decisions", "- "), "open": ("Open", "- [ ] ")}

Details = Mapping[str, str | Sequence[str]]


def session_text(text: str, details: Details) -> str:
    parts = [text.strip("\n")] if text.strip() else _items(details, "focus")
    for key, (heading, bullet) in _SECTIONS.items():
        if items := _items(details, key):
            parts.append("\n".join([f"## {heading}", *(bullet + item for item in items)]))
    return "\n\n".join(parts)


def session_focus(text: str, details: Details) -> str:
    story = re.sub(r"(?m)^(?:## (?:Done|Decisions|Open)| *[-*] \[[ xX]\] .*)$", "", text)
    return " ".join(_items(details, "focus")) or make_title(story if story.strip() else text)


def _items(details: Details, key: str) -> list[str]:
    value = details.get(key, ())
    lines = value.split("\n") if isinstance(value, str) else value
    return [item for line in lines if (item := re.sub(r"^[-*] (?:\[ \] )?", "", line.strip()))]
