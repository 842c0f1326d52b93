"""The reader of Markdown lists and headings. Each function takes time in proportion to its text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from mnemo.markdown.code import Span, fenced_blocks, span_at
from mnemo.markdown.frontmatter import body_start

_BULLET = "[-*+]"
MARKER = rf"(?:{_BULLET}|[0-9]{{1,9}}[.)])"  # for a pattern that searches a whole text at once

_LINE = re.compile(rf"( {{0,3}})(#{{1,6}})(?:[ \t]++|\Z)|([ \t]*+)(?:({MARKER})([ \t]++))?")
_BOX = r"\[([ xX-])\][ \t]++"
_BULLET_ITEM = rf"(?m)^{_BULLET}[ \t](.*+(?:\n++  .*+)*+)\n?"


class Line(NamedTuple):
    """One line, taken apart. A hidden line is neither a list item nor a heading."""

    text: str
    number: int  # 1-based, counting the frontmatter's lines
    start: int  # its offset
    indent: str
    content: str  # what follows the indent, and the marker or the `#`s
    marker: str = ""  # of a list item, such as `-` or `2.`
    gap: str = ""  # between the marker and the content
    level: int = 0  # of a heading
    hidden: Literal["", "code", "comment"] = ""  # the kind of block that it starts in

    @property
    def end(self) -> int:
        """The offset after its line end."""
        return self.start + len(self.text) + 1

    @property
    def is_bullet(self) -> bool:
        return len(self.marker) == 1

    @property
    def is_outer_item(self) -> bool:
        """Whether it is a list item with an indent that a top-level list may have."""
        return bool(self.marker) and self.indent in ("", " ", "  ", "   ")

    @property
    def next_marker(self) -> str:
        """The marker for the item after this one."""
        return f"{int(self.marker[:-1]) + 1}{self.marker[-1]}" if len(self.marker) > 1 else self.marker

    @property
    def task(self) -> tuple[str, str]:
        """The character in the task box that opens the content, empty if there is none, and the rest."""
        box = re.match(_BOX, self.content) if self.content.startswith("[") else None
        return (box[1], self.content[box.end() :]) if box else ("", self.content)

    @property
    def title(self) -> str:
        """A heading's text, without closing `#`s."""
        title = self.content.rstrip()
        shorter = title.rstrip("#")
        return title if shorter[-1:].strip() else shorter.rstrip()


class BulletItem(NamedTuple):
    text: str  # without the bullet, and without the indent of its further lines
    span: tuple[int, int]  # with its last line end


def read_line(text: str, number: int = 1, start: int = 0) -> Line:
    """One line on its own, whatever block it may be in."""
    match = _LINE.match(text)
    assert match  # every part is optional
    heading_indent, marks, indent, marker, gap = match.groups("")
    return Line(text, number, start, heading_indent or indent, text[match.end() :], marker, gap, len(marks))


def read_lines(text: str, *, holding: str = "", skip_frontmatter: bool = True) -> Iterator[Line]:
    """The lines of a text. With `holding`, only those that contain it, which is much quicker."""
    position = body_start(text) if skip_frontmatter else 0
    blocks = fenced_blocks(text, position).spans
    number, counted = 1, 0
    while (found := text.find(holding, position)) >= 0:
        start = max(text.rfind("\n", position, found) + 1, position)
        number, counted = number + text.count("\n", counted, start), start
        yield (line := line_at(text, start, blocks, number))
        position = line.end


def line_at(text: str, start: int, blocks: list[Span], number: int = 1) -> Line:
    """The line that starts at this offset, in a text with these `fenced_blocks`."""
    end = text.find("\n", start)
    line = read_line(text[start : end if end >= 0 else None], number, start)
    block = span_at(blocks, start + len(line.indent)) if blocks else None
    # An item that opens with indented code is still an item.
    if not block or (block[0] == start and line.is_outer_item):
        return line
    hidden: Literal["code", "comment"] = "comment" if text.startswith("<!--", block[0]) else "code"
    return Line(line.text, number, start, line.indent, line.text[len(line.indent) :], hidden=hidden)


def bullet_items(text: str) -> Iterator[BulletItem]:
    """The unindented bullets, each with the lines that two spaces put inside it, as mnemo writes its records.

    Code is not skipped: a block that someone left open must not hide the records after it.
    """
    for match in re.finditer(_BULLET_ITEM, text):
        yield BulletItem(match[1].replace("\n  ", "\n"), match.span())


def opens_bullet(line: str) -> bool:
    """Whether a line is the first of an unindented bullet."""
    return re.match(_BULLET_ITEM, line) is not None


def is_table_rule(line: str) -> bool:
    """Whether a line is the row of hyphens under a table's head."""
    return "|" in line and "-" in line and not line.strip("|-: \t")


def demote_headings(body: str, below: int) -> str:
    """The text with its unindented headings moved down, to stand under a heading of level `below`."""
    lines = body.split("\n")
    for line in read_lines(body, holding="#", skip_frontmatter=False):
        if line.level and line.content and not line.indent:
            lines[line.number - 1] = "#" * min(max(line.level, 2) + below - 1, 6) + line.text[line.level :]
    return "\n".join(lines)
