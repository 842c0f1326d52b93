"""Reading and extending a note's sections and lists, leaving every other line as it is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from mnemo.markdown.code import fenced_blocks
from mnemo.markdown.frontmatter import body_start
from mnemo.textfile import fold

# Patterns start with the line end before their line, which the regex engine finds far faster than `^`.
_HEADING = re.compile(r"\n {0,3}(#{1,6})(?:[ \t]([^\n]*)|(?=\n)|\Z)")
_MARKER = r"(?:[-*+]|[0-9]{1,9}[.)])"
_ITEM = rf"( {{0,3}})({_MARKER})([ \t]+)"
_LINK_ITEM = rf"\n{_ITEM}[^\n\[]*+\[(?:\[|[^\n\[\]]*+\]\((?!\w+:)|[ xX]\] [^\n\[]*+\[\[)"
_LIST_END = rf"\n(?!- |[ \t]|{_MARKER}[ \t]|\n)"
_DEFAULT_LEVEL = 2


class _Section(NamedTuple):
    start: int
    content: int
    end: int


class _Note:
    """A note's text between added line ends, so that every line has one on each side. Offsets are into that."""

    def __init__(self, text: str) -> None:
        ended = text if text.endswith("\n") or not text else text + "\n"
        self.text = "\n" + ended
        self.body = body_start(ended) + 1
        self.code, self.closer = fenced_blocks(self.text, self.body)

    def code_end(self, offset: int) -> int:
        """Where the code around an offset ends; 0 if it is not in code."""
        index = bisect_right(self.code, (offset, len(self.text)))
        return self.code[index - 1][1] if index and offset < self.code[index - 1][1] else 0

    def headings(self) -> Iterator[re.Match[str]]:
        position = self.body
        while (mark := self.text.find("#", position)) >= 0:
            match = _HEADING.match(self.text, self.text.rfind("\n", 0, mark))
            if match and not self.code_end(mark):
                yield match
            position = self.text.index("\n", mark)

    def find(self, heading: str) -> _Section | None:
        level, title = _level_and_title(heading)
        headings = self.headings()
        for match in headings:
            if level in (0, len(match[1])) and _title_key(match[2] or "") == title:
                end = next((other.start() + 1 for other in headings if len(other[1]) <= len(match[1])), len(self.text))
                return _Section(match.start() + 1, match.end() + 1, end)
        return None

    def after_last_text(self, start: int, end: int) -> int:
        """The start of the line after the last one in this range that is not blank."""
        length = len(self.text[start:end].rstrip())
        return self.text.index("\n", start + length) + 1 if length else start

    def insert(self, offset: int, lines: str) -> str:
        return f"{self.text[1:offset]}{lines}{self.text[offset:]}"

    def insert_block(self, block: str, before: _Section | None) -> str:
        """The note with a block, set off by blank lines, ahead of a section or else at the end."""
        if before:
            return self.insert(before.start, f"{_gap_after(self.text[1 : before.start])}{block}\n\n")
        closed = self.text[1:] + (f"{self.closer}\n" if self.closer else "")
        return f"{closed}{_gap_after(closed)}{block}\n"


def _gap_after(text: str) -> str:
    return "" if text in ("", "\n") or text.endswith("\n\n") else "\n"


def _level_and_title(heading: str) -> tuple[int, str]:
    """A heading's level, which is 0 (any) if it has no `#`, and its title in the form for comparing."""
    heading = heading.strip()
    title = heading.lstrip("#")
    return len(heading) - len(title), _title_key(title)


def _title_key(title: str) -> str:
    words = title.split()
    if words and not words[-1].strip("#"):
        words.pop()
    return fold(" ".join(words))


def section(text: str, heading: str) -> str | None:
    """The lines under a heading such as `## Links`, subsections included; None if the note has no such heading."""
    note = _Note(text)
    found = note.find(heading)
    return text[found.content - 1 : found.end - 1] if found else None


def without_section(text: str, heading: str) -> str:
    """The note without that heading and the lines under it."""
    found = _Note(text).find(heading)
    return text[: found.start - 1] + text[found.end - 1 :] if found else text


def append_to_section(text: str, heading: str, line: str, *, before: str | None = None) -> str:
    """The note with `line` ending a section, which is made if need be: ahead of `before`, else at the end."""
    note, line = _Note(text), line.rstrip("\n")
    found = note.find(heading)
    if not found:
        if not heading.lstrip().startswith("#"):
            heading = f"{'#' * _DEFAULT_LEVEL} {heading}"
        return note.insert_block(f"{heading.strip()}\n{line}", note.find(before) if before else None)
    if note.closer and found.end == len(note.text):
        return note.insert_block(line, None)
    return note.insert(note.after_last_text(found.content, found.end), line + "\n")


def add_to_list(text: str, item: str, *, skip_section: str) -> str:
    """The note with `item` at the end of the list that has the most links, in that list's style.

    A list in `skip_section` is used only if there is no other. With none at all, one is started ahead of that
    section, or at the end.
    """
    note = _Note(text)
    skipped = note.find(skip_section)
    everything = [(note.body, len(note.text))]
    outside = [(note.body, skipped.start), (skipped.end, len(note.text))] if skipped else everything
    lists = [found for start, end in outside for found in _link_lists(note, start, end)]
    if not lists and skipped:
        lists = list(_link_lists(note, skipped.content, skipped.end))
    if not lists:
        return note.insert_block(f"- {item}", skipped)
    if len(lists) > 1:
        lists.sort(key=lambda found: -note.text.count("[", found[0].start(), found[1]))
    first, end = lists[0]
    end = note.after_last_text(first.start() + 1, end)
    return note.insert(end, f"{_next_marker(note, first, end)}{item}\n")


def _link_lists(note: _Note, start: int, end: int) -> Iterator[tuple[re.Match[str], int]]:
    """For each list with a link in this range: its first item that has one, and the offset where the list ends."""
    link_item, list_end = re.compile(_LINK_ITEM), re.compile(_LIST_END)
    while first := link_item.search(note.text, start - 1, end):
        if code_end := note.code_end(first.start(2)):
            start = code_end + 1
            continue
        start = first.end()
        while True:
            after = list_end.search(note.text, start, end)
            start = after.end() if after else end
            if not after or not _continues_item(note.text, start, end):
                break
        yield first, start


def _continues_item(text: str, line: int, end: int) -> bool:
    """Whether an unindented line is the wrapped text of the item above it."""
    return line < end and text[line].isalpha() and bool(text[text.rfind("\n", 0, line - 1) + 1 : line].strip())


def _next_marker(note: _Note, first: re.Match[str], end: int) -> str:
    """The indentation, bullet or number, and spacing for an item that follows a list's last one."""
    item_pattern, last, position = re.compile(_ITEM), first, end - 1
    while (position := note.text.rfind("\n", first.start() + 1, position)) >= 0:
        item = item_pattern.match(note.text, position + 1)
        if item and len(item[1]) <= len(first[1]) and not note.code_end(item.start(2)):
            last = item
            break
    indent, marker, spacing = last.groups()
    if marker[0].isdigit():
        marker = f"{int(marker[:-1]) + 1}{marker[-1]}"
    # Five spaces after a bullet would make the item a code block.
    return indent + marker + (spacing if spacing in ("  ", "   ", "\t") else " ")
