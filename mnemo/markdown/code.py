"""Which parts of Markdown are code or HTML comments, by CommonMark's rules, in one pass.

Most of a note cannot hold code, so the scan jumps to the next character that could start some, steps back to a
line where no block is open, and follows quotes and lists from there only until the next such line.
"""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

Span = tuple[int, int]

_QUOTE = 0  # in a stack of containers; any other entry is the width of a list item's marker
_MAX_NESTING = 32
_BLOCK_MARKS = ("```", "~~~", "<")
_ALL_MARKS = ("`", "~~~", "<", "\t", "    ")

_VERBATIM_HTML = r"(?i)<(?:!--|(pre|script|style|textarea)(?![^\s>]))"  # compiled when needed, as most saves have none
_LIST_MARKER = re.compile(r"(?:[-+*]|([0-9]{1,9})[.)])( +|$)")
_ONE_LINE_BLOCK = re.compile(r"#{1,6}(?: |$)|([-*_]) *\1 *\1(?:\1| )*$")
_INLINE_MARK = r"\\[\\`<]|`+|<!--"


class CodeBlocks(NamedTuple):
    """`closer` is the line that would end a block left open at the end of the text, or empty."""

    spans: list[Span]
    closer: str


def code_spans(text: str, start: int = 0) -> list[Span]:
    """The sorted (start, end) offsets of code blocks, inline code and HTML comments, from the line at `start` on."""
    return _Scanner(text, inline=True).run(start, _ALL_MARKS).spans


def fenced_blocks(text: str, start: int = 0) -> CodeBlocks:
    """The blocks that can hide a heading or a list item, and perhaps others. Quicker than `code_spans`."""
    return _Scanner(text, inline=False).run(start, _BLOCK_MARKS)


def span_at(spans: list[Span], offset: int) -> Span | None:
    """The one of these sorted spans that holds an offset."""
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return spans[index - 1] if index and offset < spans[index - 1][1] else None


def blanked(text: str, spans: list[Span]) -> str:
    """The text with NULs in place of these sorted spans, so that offsets stay the same."""
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        pieces += (text[position:start], "\0" * (end - start))
        position = end
    return "".join([*pieces, text[position:]]) if pieces else text


class _Scanner:
    def __init__(self, text: str, *, inline: bool) -> None:
        self.text = text
        self.inline = inline
        self.spans: list[Span] = []
        self.closer = ""
        self.containers: list[int] = []
        self.item_is_empty = False
        self.paragraph = -1  # where the open paragraph starts
        self.block = -1  # where the fence or verbatim HTML that is open inside a container starts
        self.block_closer = ""

    def run(self, position: int, marks: tuple[str, ...]) -> CodeBlocks:
        size = len(self.text)
        upcoming = [self._find(mark, position) for mark in marks]
        while (nearest := min(upcoming)) < size:
            if nearest < position:
                index = upcoming.index(nearest)
                upcoming[index] = self._find(marks[index], position)
            elif after := self._read_comment_lines(nearest, position):
                position = after
            else:
                position = self._read_lines(self._fresh_line_before(nearest, position))
        return CodeBlocks(self.spans, self.closer)

    def _read_comment_lines(self, start: int, earliest: int) -> int:
        """A short cut for unnested comments on lines of their own. Gives the offset after them, or else 0."""
        text, after = self.text, 0
        if start == earliest or text[start - 1] == "\n":
            while text.startswith("<!--", start):
                stop = text.find("-->", start) + 3
                if stop < 3 or not text.startswith("\n", stop):
                    break
                self.spans.append((start, stop))
                after = start = stop + 1 + text.startswith("\n", stop + 1)
        return after

    def _find(self, mark: str, position: int) -> int:
        # Looking for one character is many times quicker than for several, and often settles it.
        found = self.text.find(mark[0], position)
        if found >= 0 and mark == "<":
            html = re.compile(_VERBATIM_HTML).search(self.text, found)
            found = html.start() if html else -1
        elif found >= 0 and len(mark) > 1:
            found = self.text.find(mark, found)
        return found if found >= 0 else len(self.text)

    def _is_fresh(self, line: int) -> bool:
        """Whether the line at this offset ends every quote, list and paragraph before it."""
        text = self.text
        if text.startswith(("<!--", "# ", "## ", "### "), line):
            return True
        # An empty item cannot interrupt a paragraph.
        if text.startswith(("- ", "* "), line) and text[line + 2 : line + 3] not in " \t\n":
            return True
        return text[line - 2 : line] == "\n\n" and text[line : line + 1] not in " \t\n"

    def _fresh_line_before(self, offset: int, earliest: int) -> int:
        while (offset := self.text.rfind("\n", earliest, offset)) >= 0:
            if self._is_fresh(offset + 1):
                return offset + 1
        return earliest

    def _read_lines(self, position: int) -> int:
        """Follows the blocks from one fresh line to the next, and gives that one's offset."""
        text, size = self.text, len(self.text)
        while True:
            position = self._read_line(position, _line_end(text, position)) + 1
            if self.paragraph < 0 and not self.containers:
                return position  # nothing is open
            if position >= size or self._is_fresh(position):
                break
        self._end_block(min(position - 1, size))
        self._end_paragraph(min(position, size))
        self.containers.clear()
        return position

    def _read_line(self, start: int, end: int) -> int:
        """Reads a line, or a whole unnested block that it opens, and gives the offset where that ends."""
        line = self.text[start:end]
        if "\t" in line:
            line = line.expandtabs(4)
        rest, depth = self._continue_containers(line) if self.containers else (line, 0)
        self.item_is_empty = False
        if self.block >= 0:
            if depth == len(self.containers):
                self._continue_block(rest, start, end)
                return end
            self._end_block(start - 1)

        content = rest.lstrip(" ")
        while content and len(rest) - len(content) < 4 and content[0] in ">-+*0123456789" and depth < _MAX_NESTING:
            opened = _new_container(rest, content, interrupts=self.paragraph >= 0 and depth == len(self.containers))
            if opened is None:
                break
            self._end_paragraph(start)
            width, rest = opened
            self.containers[depth:] = [width]
            depth += 1
            content = rest.lstrip(" ")
            self.item_is_empty = width != _QUOTE and not content

        is_indented = len(rest) - len(content) >= 4
        if content and self.paragraph >= 0:
            if is_indented:
                return end
            if depth == len(self.containers) and _is_underline(content):
                content = ""
            elif not _interrupts_paragraph(content):
                return end
        self._end_paragraph(start)
        del self.containers[depth:]
        if not content:
            return end
        if is_indented:
            self.spans.append((start, end))
        elif closer := _closer_of(content):
            return self._open_block(closer, start, end)
        elif content[0] in "#-*_" and _ONE_LINE_BLOCK.match(content):
            self._read_inline(start, end)
        else:
            self.paragraph = start
        return end

    def _continue_containers(self, rest: str) -> tuple[str, int]:
        """The line without the markers and indentation of the open containers, and how many of them it continues."""
        for depth, width in enumerate(self.containers):
            content = rest.lstrip(" ")
            indent = len(rest) - len(content)
            if width == _QUOTE:
                if indent > 3 or not content.startswith(">"):
                    return rest, depth
                rest = content[1:].removeprefix(" ")
            elif content and indent >= width:
                rest = rest[width:]
            elif content or (self.item_is_empty and depth == len(self.containers) - 1):
                return rest, depth
        return rest, len(self.containers)

    def _open_block(self, closer: str, start: int, end: int) -> int:
        text = self.text
        is_fence = closer[0] in "`~"
        opening = text.find(closer if is_fence else "<", start)
        if self.containers:
            self.block, self.block_closer = opening, closer
            if not is_fence:
                self._continue_block("", opening, end)
            return end
        stop = _fence_end(text, closer, end) if is_fence else _html_end(text, closer, opening, len(text))
        if stop < 0:
            stop, self.closer = len(text), closer
        self.spans.append((opening, stop))
        line_end = _line_end(text, stop)
        self._read_inline(stop, line_end)
        return line_end

    def _continue_block(self, rest: str, start: int, end: int) -> None:
        closer = self.block_closer
        if closer[0] in "`~":
            if _closes_fence(rest, closer):
                self._end_block(end)
        elif (stop := _html_end(self.text, closer, start, end)) >= 0:
            self._end_block(stop)
            self._read_inline(stop, end)

    def _end_block(self, end: int) -> None:
        if self.block >= 0:
            self.spans.append((self.block, end))
            self.block = -1

    def _end_paragraph(self, end: int) -> None:
        if self.paragraph >= 0:
            self._read_inline(self.paragraph, end)
            self.paragraph = -1

    def _read_inline(self, start: int, end: int) -> None:
        if self.inline and (self.text.find("`", start, end) >= 0 or self.text.find("<!--", start, end) >= 0):
            self.spans.extend(_inline_spans(self.text, start, end))


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return end if end >= 0 else len(text)


def _new_container(rest: str, content: str, *, interrupts: bool) -> tuple[int, str] | None:
    """The quote or list item that starts here, and what follows its marker."""
    if content[0] == ">":
        return _QUOTE, content[1:].removeprefix(" ")
    marker = _LIST_MARKER.match(content)
    if not marker or _ONE_LINE_BLOCK.match(content):
        return None
    is_empty = marker.end() == len(content)
    if interrupts and (is_empty or int(marker[1] or 1) != 1):
        return None
    width = len(rest) - len(content) + (marker.start(2) + 1 if is_empty or len(marker[2]) > 4 else marker.end())
    return width, rest[width:]


def _is_underline(content: str) -> bool:
    return content[0] in "=-" and not content.rstrip(" ").strip(content[0])


def _interrupts_paragraph(content: str) -> bool:
    # Each row of a table is read on its own.
    first = content[0]
    return first == "|" or (first in "#-*_`~<" and bool(_closer_of(content) or _ONE_LINE_BLOCK.match(content)))


def _closer_of(content: str) -> str:
    """What would close the fence, comment or verbatim HTML that a line's content opens; empty if it opens none."""
    if content.startswith(("```", "~~~")):
        info = content.lstrip(content[0])
        return "" if content[0] == "`" and "`" in info else content[: len(content) - len(info)]
    if content[0] == "<" and (html := re.match(_VERBATIM_HTML, content)):
        return f"</{html[1].lower()}>" if html[1] else "-->"
    return ""


def _closes_fence(line: str, fence: str) -> bool:
    content = line.lstrip(" ")
    return len(line) - len(content) < 4 and content.startswith(fence) and not content.lstrip(fence[0]).strip(" \t")


def _fence_end(text: str, fence: str, position: int) -> int:
    """Where the line that closes an unnested fence ends, or -1."""
    while (found := text.find(fence[:3], position)) >= 0:
        position = _line_end(text, found)
        if _closes_fence(text[text.rfind("\n", 0, found) + 1 : position], fence):
            return position
    return -1


def _html_end(text: str, closer: str, start: int, end: int) -> int:
    if closer == "-->":
        found = text.find(closer, start, end)
        return found + len(closer) if found >= 0 else -1
    tag = re.compile(closer, re.IGNORECASE).search(text, start, end)
    return tag.end() if tag else -1


def _inline_spans(text: str, position: int, end: int) -> list[Span]:
    """Inline code and comments in one paragraph."""
    # Listing the backtick runs first keeps the search for a closing run from being quadratic.
    runs_by_length: dict[int, list[int]] = {}
    found = position
    while (found := text.find("`", found, end)) >= 0:
        run_start = found
        while found < end and text[found] == "`":
            found += 1
        runs_by_length.setdefault(found - run_start, []).append(run_start)

    spans, comments_close, marks = [], True, re.compile(_INLINE_MARK)
    while mark := marks.search(text, position, end):
        start, position = mark.span()
        if text[start] == "`":
            runs = runs_by_length.get(position - start, [])
            if (index := bisect_left(runs, position)) < len(runs):
                position = runs[index] + position - start
                spans.append((start, position))
        elif text[start] == "<" and comments_close:
            stop = _html_end(text, "-->", start + 2, end)
            if comments_close := stop >= 0:
                position = stop
                spans.append((start, position))
    return spans
