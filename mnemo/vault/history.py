"""The dated lines under a note's `## History`."""

import re
from typing import NamedTuple

from mnemo.markdown.lines import bullet_items
from mnemo.markdown.sections import append_to_section, section

HEADING = "## History"
AMENDED = "amended"


class Event(NamedTuple):
    date: str
    what: str
    text: str


def read_history(note: str) -> list[Event]:
    items = bullet_items(section(note, HEADING) or "")
    found = (re.match(r"(?s)(\d{4}-\d\d-\d\d) ([^:\n]+):?(.*)", item.text) for item in items)
    return [Event(match[1], match[2], match[3].strip()) for match in found if match]


def add_event(note: str, event: Event) -> str:
    # Indenting keeps a text of several lines inside its list item.
    text = re.sub(r"\n(?=[^\n])", "\n  ", event.text.strip())
    return append_to_section(note, HEADING, f"- {event.date} {event.what}{': ' + text if text else ''}")
