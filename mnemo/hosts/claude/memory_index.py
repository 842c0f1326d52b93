"""`MEMORY.md` as text: its rows and prose, how much of it Claude Code loads, and edits that touch one row."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from mnemo.hosts.claude.index_rows import RowContent, cells, file_column, list_row, reference, table_row, width
from mnemo.hosts.instructions import stripped_comments
from mnemo.markdown.code import fenced_blocks
from mnemo.markdown.frontmatter import body_start
from mnemo.markdown.lines import is_table_rule, read_line, read_lines

INDEX_NAME = "MEMORY.md"
ARCHIVE_NAME = "MEMORY-archive-index.md"
MAX_LINES = 200
MAX_CHARS = 25_000
SKELETON = "# Memory index\n\n| File | Read when… |\n|---|---|\n"
ARCHIVE_PREFACE = f"Rows that no longer fit in [{INDEX_NAME}]({INDEX_NAME}), oldest first."

# Three or more rows of a table or of a list. A group holds all but the first and the last.
_RUN = "(?m)" + "|".join(f"^{row}((?:{row})+){row}" for row in (r"\| \[.*+\n", r"- \[[^\n|]*+\n"))
_NOT_PLAIN = r"-->|\$\$|%[%0-9A-Fa-f]"  # may end a block, or spell a name in another way


class Row(NamedTuple):
    file: str  # relative to the index, with `/`
    line: int  # 1-based
    text: str  # with any indented lines that continue it
    header: str | None  # the first two lines of its table; None in a list

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")


class Size(NamedTuple):
    """As the host counts: without frontmatter, block comments, and blank space at either end."""

    lines: int
    chars: int
    cut_at: int | None  # the file's first line that is not loaded whole, 1-based

    def loads(self, line: int) -> bool:
        return self.cut_at is None or line < self.cut_at


class _Line(NamedTuple):
    number: int
    text: str
    role: str  # row, more (of a row), rule (under a table's heading), heading, layout, code or prose
    file: str = ""
    header: str | None = None


def measure(text: str, *, crlf: bool = False) -> Size:
    """`text` has LF line ends. With `crlf` they count twice, as the host counts them in a file saved that way."""
    shown = list(_shown_lines(text))
    filled = [at for at, (_, line) in enumerate(shown) if line.strip()]
    shown = shown[filled[0] : filled[-1] + 1] if filled else []
    chars, cut_at = 0, None
    for count, (number, line) in enumerate(shown, 1):
        line = line.lstrip() if count == 1 else line
        chars += width(line.rstrip() if count == len(shown) else line) + (crlf and count < len(shown)) + (count > 1)
        if cut_at is None and (count > MAX_LINES or chars > MAX_CHARS):
            cut_at = number
    return Size(len(shown), chars, cut_at)


def loaded_bytes(text: str) -> int:
    size = measure(text)
    return len("\n".join(line for number, line in _shown_lines(text) if size.loads(number)).strip().encode())


def rows(text: str) -> list[Row]:
    """The list items and table rows that stand for a file. The link to the archive is not one."""
    found: list[tuple[_Line, list[str]]] = []
    for line in _read(text):
        if line.role == "row":
            found.append((line, [line.text]))
        elif line.role == "more":
            found[-1][1].append(line.text)
    return [Row(line.file, line.number, "\n".join(texts), line.header) for line, texts in found]


def prose(text: str) -> list[tuple[int, str]]:
    """The numbered lines that hold content of their own, which belongs in a topic file."""
    return [(line.number, line.text) for line in _read(text) if line.role in ("prose", "code")]


def find_row(text: str, file: str) -> Row | None:
    return next(iter(_rows_of(text, file)), None)


def add_row(text: str, entry: RowContent) -> str:
    """The index with a row after its last one, or after the last under a heading named for the entry's type."""
    if not text.strip():
        text = SKELETON
    lines = list(_read(text))
    places = [line for line in lines if _takes_a_row_below(line)]
    if not places:
        if fenced_blocks(text, body_start(text)).closer:
            return insert_at_top(text, list_row(entry))
        gap = "" if text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
        return f"{text}{gap}{list_row(entry)}\n"
    section = _section_of(lines, entry.type)
    return _add_after(text, lines, ([line for line in places if line.number in section] or places)[-1], entry)


def add_row_early(text: str, entry: RowContent) -> str:
    """The index with a row where it loads however long the file is: ending its first rows, else at the top."""
    lines = list(_read(text))
    place = None
    for line in lines:
        if _takes_a_row_below(line):
            place = line
        elif place:
            break
    if place:
        added = _add_after(text, lines, place, entry)
        if measure(added, crlf=True).loads(place.number + 1):
            return added
    return insert_at_top(text, list_row(entry))


def replace_row(text: str, file: str, entry: RowContent) -> str:
    """The index with the row of `file`, if it has one, saying something else."""
    row = find_row(text, file)
    if row is None:
        return text
    first = row.text.partition("\n")[0]
    new = table_row(entry, row.header.partition("\n")[0], first) if row.header else list_row(entry, first)
    if (old_item := read_line(first)).marker and (new_item := read_line(new)).marker:
        new = first.removesuffix(old_item.content) + new_item.content  # a numbered row keeps its number
    lines = text.split("\n")
    lines[row.line - 1 : row.last_line] = [new]
    return "\n".join(lines)


def remove_row(text: str, file: str) -> str:
    return without_rows(text, _rows_of(text, file))


def without_rows(text: str, unwanted: Iterable[Row]) -> str:
    numbers = {number for row in unwanted for number in range(row.line, row.last_line + 1)}
    lines = text.split("\n")
    for number in sorted(numbers, reverse=True):
        del lines[number - 1]
    return "\n".join(lines)


def insert_at_top(text: str, block: str) -> str:
    """The index with a paragraph below its frontmatter, its title and its link to the archive."""
    lines = text.split("\n")
    at = text.count("\n", 0, body_start(text))
    for number in range(at, len(lines)):
        line = lines[number]
        if (line.startswith("# ") or (ARCHIVE_NAME in line and line[0].isalpha())) and len(line) < 500:
            at = number + 1
        elif line.strip():
            break
    above = [""] if at else []
    below = [""] if at == len(lines) or lines[at].strip() else []
    return "\n".join([*lines[:at], *above, block, *below, *lines[at:]])


def _rows_of(text: str, file: str) -> list[Row]:
    """One file's rows. Of a run of other plain rows only the ends are parsed, since an archive has thousands."""
    stem = file.removesuffix(".md")
    if stem not in text and "%" not in text:
        return []
    kept: list[str] = []
    left_out = {}  # the lines that were dropped below each line of the shorter text
    position = number = 0
    for start, end in _runs_without(text, stem):
        kept.append(text[position:start])
        number += kept[-1].count("\n")
        left_out[number], position = text.count("\n", start, end), end
    found = (row for row in rows("".join([*kept, text[position:]])) if row.file == file)
    return [row._replace(line=row.line + sum(n for at, n in left_out.items() if at < row.line)) for row in found]


def _runs_without(text: str, word: str) -> Iterator[tuple[int, int]]:
    """The spans of the plain rows that lack a word, and stand between two more such rows."""
    marks = [found.start() for pattern in (re.escape(word), _NOT_PLAIN) for found in re.finditer(pattern, text)]
    for start, end in pairwise([0, *sorted(marks), len(text)]):
        runs = re.compile(_RUN).finditer(text, start, end)
        yield from (run.span(run.lastindex or 0) for run in runs)


def _add_after(text: str, lines: list[_Line], place: _Line, entry: RowContent) -> str:
    above = [line for line in lines if line.role == "row" and line.number <= place.number]
    if place.header:
        like = above[-1].text if place.role == "row" else None
        new = table_row(entry, place.header.partition("\n")[0], like)
    else:
        # A row nested under another belongs to that one; ours stands beside the parent.
        like, after = above[-1].text, above[-1].number
        for line in reversed(above[:-1]):
            if not like[0].isspace() or line.number != after - 1 or line.header:
                break
            like, after = line.text, line.number
        new = list_row(entry, like)
    parts = text.split("\n")
    parts.insert(place.number, new)
    return "\n".join(parts if parts[-1] == "" or place.number + 1 < len(parts) else [*parts, ""])


def _takes_a_row_below(line: _Line) -> bool:
    heads_files = line.role == "rule" and file_column((line.header or "").partition("\n")[0]) is not None
    return heads_files or line.role in ("row", "more")


def _section_of(lines: list[_Line], name: str) -> range:
    headings = [line for line in lines if line.role == "heading"]
    for at, heading in enumerate(headings):
        if name and read_line(heading.text).title.lower() in (name, f"{name}s"):
            return range(heading.number, headings[at + 1].number if at + 1 < len(headings) else lines[-1].number + 1)
    return range(0)


def _read(text: str) -> Iterator[_Line]:
    lines = text.split("\n")
    header, role = None, "layout"
    for read in read_lines(text):
        line, below = read.text, lines[read.number] if read.number < len(lines) else ""
        previous, file = role, None
        if not line.strip() or "|" not in line:
            header = None
        if not line.strip():
            role = "layout"
        elif read.hidden:
            role = "code" if read.hidden == "code" else "layout"
        elif header and previous != "head":
            file = next((found.file for cell in cells(line) if (found := reference(cell))), None)
            role = "row" if file else "prose"
        elif header:
            role = "rule"
        elif "|" in line and is_table_rule(below):
            header, role = f"{line}\n{below}", "head"
        elif read.marker and (found := reference(read.content)):
            file, role = found.file, "row"
        elif read.indent and previous in ("row", "more"):
            role = "more"
        else:
            role = "heading" if read.level and not read.indent else "prose" if line.strip(" -=*_") else "layout"
        if file == ARCHIVE_NAME or (role == "prose" and ARCHIVE_NAME in line) or line == ARCHIVE_PREFACE:
            role = "layout"
        yield _Line(read.number, line, "layout" if role == "head" else role, file or "", header)


def _shown_lines(text: str) -> Iterator[tuple[int, str]]:
    """What the model is given, by line of the file. A comment that stands alone takes the blank lines after it."""
    start = body_start(text)
    comments = dict(stripped_comments(text, start))
    number, position, after_comment = text.count("\n", 0, start) + 1, start, False
    while position < len(text):
        begin = comments.get(position, position)
        end = text.find("\n", begin)
        end = len(text) if end < 0 else end
        line = text[begin:end]
        after_comment = (begin > position and not line.strip()) or (after_comment and not line)
        number += text.count("\n", position, begin)
        if not after_comment:
            yield number, line
        number, position = number + 1, end + 1
