"""The text and title of a Session note."""

from collections.abc import Mapping, Sequence

from mnemo.markdown.lines import Line, read_line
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
    story = "\n".join("" if _is_outline(read_line(line)) else line for line in text.split("\n"))
    return " ".join(_items(details, "focus")) or make_title(story if story.strip() else text)


def _is_outline(line: Line) -> bool:
    """Whether it is a task, or the heading of one of the note's own sections."""
    return bool(line.is_bullet and line.task[0]) or line.text in (f"## {heading}" for heading, _ in _SECTIONS.values())


def _items(details: Details, key: str) -> list[str]:
    value = details.get(key, ())
    lines = value.split("\n") if isinstance(value, str) else value
    return [item for line in lines if (item := _without_bullet(read_line(line.strip())))]


def _without_bullet(line: Line) -> str:
    box, rest = line.task
    return line.text if not line.is_bullet else rest if box == " " else line.content
