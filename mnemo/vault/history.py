"""The dated lines under a note's `## History`."""

import re
from typing import NamedTuple

from mnemo.markdown.lines import bullet_items
from mnemo.markdown.sections import section

HEADING = "## History"
AMENDED = "amended"


class Event(NamedTuple):
    date: str
    what: str
    text: str

    @property
    def line(self) -> str:
        # Indenting keeps a text of several lines inside its list item.
        text = re.sub(r"\n(?=[^\n])", "\n  ", self.text.strip())
        return f"- {self.date} {self.what}{': ' + text if text else ''}"


def read_history(note: str) -> list[Event]:
    """From the last such heading, since a saved text may have one too."""
    last = note.rfind(f"\n{HEADING}\n")
    has_several = last > note.find(f"\n{HEADING}\n")
    return (has_several and _events(note[last:])) or _events(note)


def _events(note: str) -> list[Event]:
    items = bullet_items(section(note, HEADING) or "")
    found = (re.match(r"(?s)(\d{4}-\d\d-\d\d) ([^:\n]+):?(.*)", item.text) for item in items)
    return [Event(match[1], match[2], match[3].strip()) for match in found if match]
