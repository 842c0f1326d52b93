"""Reading and extending a note's sections and lists, leaving every other line as it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemo.markdown.code import Span, span_at
from mnemo.markdown.frontmatter import body_start
from mnemo.markdown.lines import MARKER, Line, line_at, read_lines
from mnemo.markdown.plugins import Reserved, may_reserve, reserved
from mnemo.textfile import fold

_LINK_ITEM = rf"(?m)^ {{0,3}}{MARKER}[ \t][^\n\[]*+\[(?:\[|[^\n\[\]]*+\]\((?!\w+:)|[ xX]\] [^\n\[]*+\[\[)"
# Items and indented lines, also after blank ones; and an item's wrapped text.
_LIST_LINES = rf"(?:(?:[ \t]*+\n)*+(?:{MARKER})?[ \t].*+\n|[^\W\d_].*+\n)*+"


class _Section(NamedTuple):
    start: int
    content: int
    end: int


def section(text: str, heading: str) -> str | None:
    """The lines under a heading such as `## Links`, subsections included; None if the note has no such heading."""
    found = _find(text, heading)
    return text[found.content : found.end] if found else None


def without_section(text: str, heading: str) -> str:
    """The note without that heading and the lines under it."""
    found = _find(text, heading)
    return text[: found.start] + text[found.end :] if found else text


def append_to_section(text: str, heading: str, line: str, *, before: str | None = None) -> str:
    """The note with `line` ending a section, which is made if need be: ahead of `before`, else at the end.

    Like every insertion here, it goes where it shows, and outside any block that a plugin owns.
    """
    text, line = _ended(text), line.rstrip("\n")
    taken = reserved(text)
    found = _find_shown(text, heading, taken)
    if not found:
        heading = heading.strip() if heading.lstrip().startswith("#") else f"## {heading}".strip()
        return _with_block(text, f"{heading}\n{line}", taken, _find_shown(text, before, taken) if before else None)
    if found.end == len(text) and taken.closer:
        return _with_block(text, line, taken)
    length = len(text[found.content : found.end].rstrip())
    end = text.index("\n", found.content + length) + 1 if length else found.content
    return f"{text[:end]}{line}\n{text[end:]}"


def append_block(text: str, block: str) -> str:
    """The note with a block at the end of what it shows."""
    text = _ended(text)
    return _with_block(text, block, reserved(text))


def add_to_list(text: str, item: str, *, skip_section: str) -> str:
    """The note with `item` at the end of the list that has the most links, in that list's style.

    A list in `skip_section` is used only if there is no other. With none at all, one is started ahead of that
    section, or at the end.
    """
    text = _ended(text)
    taken, body = reserved(text), body_start(text)
    skipped, blocks = _find_shown(text, skip_section, taken), taken.spans
    start, end = (skipped.start, skipped.end) if skipped else (body, body)
    outside = [*_link_lists(text, blocks, body, start), *_link_lists(text, blocks, end, len(text))]
    if not (lists := outside or list(_link_lists(text, blocks, start, end))):
        return _with_block(text, f"- {item}", taken, skipped)
    first, end = max(lists, key=lambda each: text.count("[", each[0].start, each[1]))
    last = next(line for line in _above(text, end, blocks) if line.is_outer_item and line.indent <= first.indent)
    # Five spaces after a bullet would make the item a code block.
    gap = last.gap if last.gap in ("  ", "   ", "\t") else " "
    return f"{text[:end]}{last.indent}{last.next_marker}{gap}{item}\n{text[end:]}"


def _above(text: str, start: int, blocks: list[Span]) -> Iterator[Line]:
    """The lines before the one that starts there, nearest first."""
    while start:
        start = text.rfind("\n", 0, start - 1) + 1
        yield line_at(text, start, blocks)


def _link_lists(text: str, blocks: list[Span], start: int, end: int) -> Iterator[tuple[Line, int]]:
    """Each list that has a link: its first item with one, and its end. By pattern, as a MOC may be very long."""
    while found := re.compile(_LINK_ITEM).search(text, start, end):
        first = line_at(text, found.start(), blocks)
        start = first.end
        if first.marker and (rest := re.compile(_LIST_LINES).match(text, start, end)):
            stop = start = rest.end()
            # A comment that opens in the list may go on below it.
            while stop > first.start and (block := span_at(blocks, stop - 1)) and block[1] >= stop:
                stop = text.rfind("\n", 0, block[0]) + 1
            if stop > first.start:
                yield first, stop


def _find(text: str, heading: str) -> _Section | None:
    """The section to read: the one that lines are added to, or else one that a comment hides."""
    found = _find_outside(text, heading, [], len(text))
    if found and may_reserve(text):
        return _find_shown(text, heading, reserved(text)) or found
    return found


def _find_shown(text: str, heading: str, taken: Reserved) -> _Section | None:
    return _find_outside(text, heading, taken.spans, taken.tail)


def _find_outside(text: str, heading: str, spans: list[Span], tail: int) -> _Section | None:
    """The first section with this heading. One given without `#`s is found at any level."""
    title = heading.strip().lstrip("#")
    level, key = len(heading.strip()) - len(title), _title_key(title)
    headings = (line for line in read_lines(text, holding="#") if line.level and not span_at(spans, line.start))
    for line in headings:
        if level in (0, line.level) and _title_key(line.content) == key:
            end = next((other.start for other in headings if other.level <= line.level), tail)
            return _Section(line.start, line.end, end)
    return None


def _title_key(title: str) -> str:
    words = title.split()
    if words and not words[-1].strip("#"):
        words.pop()
    return fold(" ".join(words))


def _ended(text: str) -> str:
    return text if text.endswith("\n") or not text else text + "\n"


def _with_block(text: str, block: str, taken: Reserved, before: _Section | None = None) -> str:
    """The note with a block, set off by blank lines, ahead of a section or else at the end of what it shows."""
    at = before.start if before else taken.tail
    above, below = (text[:at], f"\n{text[at:]}") if at < len(text) else (text + _ended(taken.closer), "")
    gap = "" if above in ("", "\n") or above.endswith("\n\n") else "\n"
    return f"{above}{gap}{block}\n{below}"
