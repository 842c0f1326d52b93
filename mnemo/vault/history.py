"""The dated lines under a note's `## History`."""

import re
from typing import NamedTuple

from mnemo.markdown.sections import append_to_section, section

HEADING = "## History"
AMENDED = "amended"


class Event(NamedTuple):
    date: str
    what: str
    text: str


def read_history(note: str) -> list[Event]:
    lines = section(note, HEADING) or ""
    found = re.findall(r"^[-*] (\d{4}-\d\d-\d\d) ([^:\n]+):?(.*(?:\n+  .*)*)", lines, re.MULTILINE)
    return [Event(date, what, text.replace("\n  ", "\n").strip()) for date, what, text in found]


def add_event(note: str, event: Event) -> str:
    # Indenting keeps a text of several lines inside its list item.
    text = re.sub(r"\n(?=[^\n])", "\n  ", event.text.strip())
    return append_to_section(note, HEADING, f"- {event.date} {event.what}{': ' + text if text else ''}")
