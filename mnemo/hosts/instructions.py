"""The text of a rule file, CLAUDE.md or AGENTS.md: its items, its `@` imports, and adding to it safely."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mnemo.markdown.code import Span, code_spans, fenced_blocks, span_at
from mnemo.markdown.lines import MARKER, Line, read_line, read_lines
from mnemo.memory import fingerprint

_RULER = r" {0,3}(?:-[- ]{2,}|\*[* ]{2,}|_{3,} *)$"
_HTML_LINE = rf"(?m)^([ \t>]*+(?:{MARKER}[ \t>]++)*+)<(?=[A-Za-z/!?])"
# An import starts a run of text: after a space, after markup, or after an escaped character.
_IMPORT = r"@(?=[\w./~-])(?:(?<![^\s\ufeff*_~\[\]`)>@\\]@)|(?<=\\[!-/:-?\[-`{-~]@))"
_QUALIFIER = r"Only for (`[^`\n]+`(?:, `[^`\n]+`)*+):\s+"
_GUARD = r"(?i)<!--[ \t]*+mnemo[: \t]++(?:forbid|guard)"


class GuardLine(NamedTuple):
    """A line with a comment that is meant as a guard, be it a malformed one. `guards.comments` reads it."""

    number: int
    text: str


class Item(NamedTuple):
    """One instruction: a top-level list item or a paragraph. Lines are 1-based."""

    text: str  # without its marker, indentation and qualifier
    line: int
    last_line: int
    marker: str  # such as `- ` or `2. `; empty for a paragraph
    heading: str  # of its section
    only_for: tuple[str, ...]  # globs that the item itself states, where its file loads more widely
    guard_lines: tuple[GuardLine, ...] = ()  # right below it

    @property
    def end_line(self) -> int:
        """Its last line, or that of its last guard."""
        return self.guard_lines[-1].number if self.guard_lines else self.last_line


class Import(NamedTuple):
    target: str
    line: int


@lru_cache(maxsize=8192)
def item_key(text: str) -> str:
    """Equal for a saved text and the item that it became."""
    return fingerprint(re.sub(r"(?<!\\)\\++(?=[@<*-])", "", closed(text.strip())))


def items(text: str, first_line: int = 1) -> list[Item]:
    """The instructions in a text that has no frontmatter. Headings and comments are none."""
    found: list[Item] = []
    lines: list[str] = []
    marker = heading = ""
    start, is_below_item = 0, False

    def finish() -> None:
        if body := "\n".join(lines).rstrip():
            stated = re.match(_QUALIFIER, body)
            only_for = tuple(stated[1][1:-1].split("`, `")) if stated else ()
            own_text = body[stated.end() :] if stated else body
            found.append(Item(own_text, start, start + body.count("\n"), marker, heading, only_for))
        lines.clear()

    for line in read_lines(text, skip_frontmatter=False):
        is_blank, indent = not line.text.strip(), len(line.indent)
        if lines and (is_blank or (marker and (indent >= len(marker) or line.text[0] == "\t"))):
            lines.append(line.text[min(indent, len(marker)) :])
        elif line.hidden == "code" and lines:
            lines.append(line.text)
        elif line.hidden == "comment" or line.level or (not line.hidden and re.match(_RULER, line.text)):
            is_guard = line.hidden == "comment" and is_guard_line(line.text)
            is_below_item = is_guard and (is_below_item or bool(lines))
            finish()
            if is_below_item and found:
                guard = GuardLine(line.number + first_line - 1, line.text)
                found[-1] = found[-1]._replace(guard_lines=(*found[-1].guard_lines, guard))
            heading = line.title if line.level else heading
        elif not is_blank:
            opened = _opening(line)
            if opened or not lines or not lines[-1].strip():
                finish()
                marker, start = opened, line.number + first_line - 1
            lines.append(line.text[len(opened) :])
    finish()
    return found


def is_guard_line(line: str) -> bool:
    return bool(re.match(_GUARD, line)) and "-->" in line


def guard_lines(text: str, first_line: int = 1) -> list[GuardLine]:
    """Every line that seems meant as a guard, wherever it stands, but for examples in code."""
    if "<!--" not in text:
        return []
    lines = (line for line in read_lines(text, holding="<!--", skip_frontmatter=False) if line.hidden != "code")
    return [
        GuardLine(line.number + first_line - 1, line.text)
        for line in lines
        if (mark := re.search(_GUARD, line.text))
        and line.text[mark.start() - 1 : mark.start()] != "\\"
        and not span_at(code_spans(f"x{line.text}".replace("<", "x")), mark.start() + 1)  # in backticks
    ]


def _opening(line: Line) -> str:
    """The indent, marker and spacing of a top-level item that has text; empty for any other line."""
    if not line.is_outer_item or not line.content[:1].strip():
        return ""
    return line.indent + line.marker + (line.gap[:4].partition("\t")[0] or "\t")


def add_item(text: str, addition: str, *, after: Item | None, only_for: Sequence[str] = ()) -> str:
    """`text` with an instruction that follows one of its items, in that item's style, or else ends it."""
    if after is None:
        text = closed(text.removesuffix("\n")) + "\n" if text else ""
        gap = "\n" if text.strip() and not text.endswith("\n\n") else ""
        return f"{text}{gap}{render_item(addition, '- ', only_for)}\n"
    lines = text.split("\n")
    head, tail = "\n".join(lines[: after.end_line]), "\n".join(lines[after.end_line :])
    previous = read_line(after.marker)
    marker = previous.indent + previous.next_marker + previous.gap or _least_marker(addition)
    above = [line for line in lines[: after.line - 1] if not is_guard_line(line)][-2:]
    is_spaced = len(above) == 2 and not above[1].strip() and _opening(read_line(above[0]))
    gap = "\n" if is_spaced or not after.marker else ""
    return f"{closed(head)}\n{gap}{render_item(addition, marker, only_for)}\n{tail}"


def find_item(found: Iterable[Item], text: str) -> Item | None:
    key = item_key(text)
    return next((item for item in found if item_key(item.text) == key), None)


def replace_item(text: str, item: Item, replacement: str) -> str:
    """`text` with one of its items saying something else, in the same style and for the same files."""
    lines = text.split("\n")
    marker = item.marker or _least_marker(replacement)
    lines[item.line - 1 : item.last_line] = [render_item(replacement, marker, item.only_for)]
    return "\n".join(lines)


def remove_item(text: str, item: Item) -> str:
    """`text` without one of its items, its guards, and the blank line that only set it apart."""
    lines = text.split("\n")
    above, below = lines[: item.line - 1], lines[item.end_line :]
    if above and below and not above[-1].strip() and not below[0].strip():
        above.pop()
    return "\n".join([*above, *below])


def render_item(text: str, marker: str = "- ", only_for: Sequence[str] = ()) -> str:
    """An item that reaches the model whole, imports nothing, and leaves no block open for the lines after it."""
    text = closed(text.strip().replace("\r\n", "\n").replace("\r", "\n"))
    if only_for:
        top = read_line(text.partition("\n")[0])
        separator = "\n" if text.startswith(("```", "~~~", ">")) or _opening(top) or top.level else " "
        text = f"Only for {', '.join(f'`{glob}`' for glob in only_for)}:{separator}{text}"
    first, *rest = text.split("\n")
    if not first.strip("-* \t"):
        first = f"\\{first}"  # with the marker, it would be a ruler
    margin = " " * len(marker.expandtabs(4))
    return escape("\n".join([marker + first, *(margin + line if line.strip() else "" for line in rest)]))


def escape(text: str) -> str:
    """Markdown in which no line opens an HTML block, which the host may strip, and no `@` imports a file."""
    if "<" in text:
        fences = _fences(_without_html(text))
        text = re.sub(_HTML_LINE, lambda html: html[0] if span_at(fences, html.end() - 1) else f"{html[1]}\\<", text)
    pieces: list[str] = []
    position = 0
    for at in _import_marks(text, careful=True):
        pieces += (text[position:at], "\\")
        position = at
    return "".join([*pieces, text[position:]])


def imports(text: str, first_line: int = 1) -> list[Import]:
    """What the host would import at start-up, if such a file exists."""
    found, line, counted = [], first_line, 0
    for at in _import_marks(text, careful=False):
        line, counted = line + text.count("\n", counted, at), at
        target = re.match(r"(?:[^\s\\#*\]]|\\ )*", text[at + 1 : at + 1000])
        if target and target[0]:
            found.append(Import(target[0].replace("\\ ", " "), line))
    return found


def stripped_comments(text: str, start: int = 0) -> Iterator[Span]:
    """The comments that the host strips: those that are blocks of their own, outside lists."""
    for begin, end in fenced_blocks(text, start).spans if "<!--" in text else ():
        if text.startswith("<!--", begin) and text.endswith("-->", 0, end) and text[begin - 1 : begin] in ("", "\n"):
            yield begin, end


def without_comments(text: str) -> str:
    pieces, position = [], 0
    for start, end in stripped_comments(text):
        pieces.append(text[position:start])
        # A guard leaves no gap in its list.
        following = text[end : end + 20].removeprefix("\n")
        is_in_list = following[:1] in ("\n", "<") or read_line(following.partition("\n")[0]).marker
        position = end + bool(is_in_list and text.startswith("\n", end) and is_guard_line(text[start:end]))
    return "".join([*pieces, text[position:]])


def _least_marker(text: str) -> str:
    """The marker for an item among paragraphs: none for one plain line, else a bullet."""
    return "" if "\n" not in text.strip() and text.strip()[:1].isalpha() else "- "


def _import_marks(text: str, *, careful: bool) -> list[int]:
    """The offset of each `@` that starts an import or, if `careful`, might."""
    if "@" not in text:
        return []
    blocks = _fences(text) if careful else fenced_blocks(text).spans
    code = code_spans(text)
    marks = []
    listed = [] if careful else _list_spans(text)
    for match in re.finditer(_IMPORT, text):
        at = start = match.start()
        while start and text[start - 1] == "\\":
            start -= 1
        if (at - start) % 2 or span_at(blocks, at):
            continue
        # In a list item the host also reads the raw line, so there backticks do not hide a word that starts with @.
        if not span_at(code, at) or (text[at - 1].isspace() and (careful or span_at(listed, at))):
            marks.append(at)
    return marks


def _list_spans(text: str) -> list[Span]:
    starts = [0, *(line_end.end() for line_end in re.finditer("\n", text)), len(text)]
    return [(starts[item.line - 1], starts[item.last_line]) for item in items(text) if item.marker]


def _fences(text: str) -> list[Span]:
    """Not those indented by a tab, which the host's parser measures in its own way."""
    fences = (span for span in fenced_blocks(text).spans if text.startswith(("```", "~~~"), span[0]))
    return [span for span in fences if "\t" not in text[text.rfind("\n", 0, span[0]) + 1 : span[0]]]


def _without_html(text: str) -> str:
    """The text with the blocks, and at the offsets, that it has once its HTML is escaped."""
    return re.sub(_HTML_LINE, r"\1x", text) if "<" in text else text


def closed(text: str) -> str:
    """The text without a code block left open."""
    closer = fenced_blocks(_without_html(text)).closer
    return f"{text}\n{closer}" if closer else text
