"""A person's CLAUDE.md or AGENTS.md, or a file that it imports, as passages that each have a line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mnemo.errors import MnemoError
from mnemo.hosts import instructions, marked
from mnemo.hosts.claude.rule_header import read_header
from mnemo.markdown.lines import is_table_rule


class Passage(NamedTuple):
    text: str
    line: int
    heading: str
    lead_in: str  # the line that leads into its list, or the head of its table


def passages(text: str) -> Iterator[Passage]:
    """Each paragraph, list item and table row."""
    text = _without_generated(text)
    start, lead_in = read_header(text).end, ""
    for item in instructions.items(text[start:], text.count("\n", 0, start) + 1):
        if not item.marker:
            lead_in = item.text if item.text.rstrip("*").endswith(":") else ""
        if not re.fullmatch(r"(?:@\S+\s*)+", item.text):
            yield from _rows(Passage(item.text, item.line, item.heading, lead_in if item.marker else ""))


def _rows(item: Passage) -> Iterator[Passage]:
    lines = item.text.split("\n")
    rule = next((at for at, line in enumerate(lines[:3]) if at and is_table_rule(line)), None)
    if rule is None:
        yield item
        return
    for number, row in enumerate(lines[rule + 1 :], item.line + rule + 1):
        if cells := row.strip("| \t"):
            yield Passage(" ".join(cells.split()), number, item.heading, " ".join(lines[:rule]))


def _without_generated(text: str) -> str:
    """With blank lines for what mnemo and claude-mem wrote, which is found where it came from."""
    spans = [block.span() for block in re.finditer(r"(?ms)^<claude-mem-context>.*?(?:^</claude-mem-context>|\Z)", text)]
    for name in ("saved", "rules") if "<!-- mnemo:" in text else ():
        with suppress(MnemoError):
            spans += filter(None, [marked.find_section(text, name)])
    for start, end in spans:
        text = text[:start] + re.sub(r"[^\n]", " ", text[start:end]) + text[end:]
    return text
