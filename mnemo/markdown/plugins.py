"""The parts of a note that Obsidian hides or a plugin owns: nothing is inserted there, and their data is no prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemo.markdown.code import Span, blanked, code_spans, fenced_blocks, span_at
from mnemo.markdown.frontmatter import body_start
from mnemo.markdown.maths import maths_spans

COMMENT_CLOSER = "closed by mnemo %%"  # in words, so that a saved text can be read back without it

_LONGEST_MARKER = 200
# Waypoint, Zoottelkeeper and other generators rewrite whatever stands between two such comments.
_OPENS = r"(?i)\b(?:begin|beginning|start|serializedquery)\b"
_CLOSES = r"(?i)\bend\b|\bedit\b.*\babove\b"
_FORBIDS = r"(?i)(?:n['’]t|not) edit\b.*\bbelow\b"
_KANBAN_TAIL = r"(?m)^\*\*\*\n++## .*+\n|^%% kanban:settings"  # the archive, which the board does not show
_DRAWING_HEADING = r"#{1,2} (?:Excalidraw Data|Text Elements|Element Links|Embedded [Ff]iles|Drawing)[ \t]*+$"
_DRAWING_TAIL = rf"(?m)^(?:#\n++)?(?:%%\n++)?(?:#\n++)?{_DRAWING_HEADING}"
_DRAWING_DATA = rf"(?m)^(?:{_DRAWING_HEADING}|#$|%%$|[\w-]{{8,40}}: (?=!?\[\[|\$\$|\w+://))| \^[\w-]{{8,}}+[ \t]*+$"
_DATA_FENCE = (
    r"(?i)(?<![`~])[`~]{3,}+[ \t]*+(?:base|dataview(?:js)?|datacore\w*|tasks|query|compressed-json|math|tikz|toc"
    r"|chart(?:sview)?|tracker|leaflet|mapview|button|meta-bind[\w-]*|todoist|(?:yaml:)?dbfolder|folder-overview|ccard"
    r"|table-of-contents|handwritten-ink|handdrawn-ink|smart-connections|statblock|desmos-graph|functionplot)(?!\S)"
)


class Reserved(NamedTuple):
    spans: list[Span]  # sorted
    tail: int  # where the part starts that must stay last; the text's length if it has none
    closer: str  # the line that would end a block left open at the end of the text, or empty


def reserved(text: str) -> Reserved:
    """Where a new line would not show, or would be overwritten: code, comments, mathematics and plugins' blocks."""
    body = body_start(text)
    blocks, closer = fenced_blocks(text, body)
    if not may_reserve(text):
        return Reserved(blocks, len(text), closer)
    code = code_spans(text, body)
    prose = blanked(text, code)
    tail = _plugin_tail(text, prose, body)
    comments = list(_comments(prose, body, tail))
    if comments and comments[-1][1] > tail:  # it is never closed
        comments[-1] = (comments[-1][0], tail)
        if tail < len(text):
            tail = text.rfind("\n", 0, comments[-1][0]) + 1
        closer = f"{closer}\n{COMMENT_CLOSER}".lstrip()
    generated = list(_generated(text, sorted(comments + [span for span in code if text.startswith("<!--", span[0])])))
    tail = min([tail, *(start for start, end in generated if end > len(text))])
    spans = [*blocks, *comments, *generated, *maths_spans(prose, body), (tail, len(text))]
    return Reserved(_merged(spans), tail, closer)


def may_reserve(text: str) -> bool:
    """A quick test: if false, only code is reserved."""
    return any(mark in text for mark in ("%%", "$$", "<!--", "-plugin"))


def without_data(body: str, *, is_drawing: bool) -> str:
    """A note's text without mathematics, plugins' queries and settings, and embedded files. Other code stays."""
    if is_drawing:
        body = _drawing_text(body)
    if _has(body, "%% kanban:settings"):
        body = re.sub(r"(?m)^%% kanban:settings\n++(?:`{3}.*+\n\{.*+\n`{3}\n++%%$)", "", body)
    if _has(body, ";base64,"):
        body = re.sub(r"data:[\w/+.;=-]{0,100};base64,[\w+/=%-]*+", "", body)
    has_fence = (_has(body, "```") or _has(body, "~~~")) and re.search(_DATA_FENCE, body)
    if not has_fence and not maths_spans(body):
        return body
    code = code_spans(body)
    fences = [span for span in code if re.compile(_DATA_FENCE).match(body, span[0])]
    pieces: list[str] = []
    position = 0
    for start, end in _merged(fences + maths_spans(blanked(body, code))):
        pieces += (body[position:start], "…" if body[start] == "$" else "")
        position = end
    return "".join([*pieces, body[position:]])


def _has(text: str, mark: str) -> bool:
    """`mark in text`. Looking for its first character is many times quicker, and often settles it."""
    return mark[0] in text and mark in text


def _drawing_text(body: str) -> str:
    """What a person wrote in an Excalidraw note: above the plugin's part, and in the drawing's text elements."""
    body = re.sub(r"(?m)^==⚠.*+\n?", "", body)
    if not (tail := re.search(_DRAWING_TAIL, body)):
        return body
    data = re.split(r"(?m)^#{1,2} Drawing[ \t]*+\n++(?=```|\{)", body[tail.start() :])[0]
    return body[: tail.start()] + re.sub(_DRAWING_DATA, "", data).strip()


def _plugin_tail(text: str, prose: str, body: int) -> int:
    header, found = text[:body], None
    if "excalidraw-plugin" in header or "# Excalidraw Data\n" in prose:
        found = re.compile(_DRAWING_TAIL).search(prose, body)
    elif "kanban-plugin" in header:
        found = re.compile(_KANBAN_TAIL).search(prose, body)
    elif (settings := prose.find("\n%% kanban:settings")) >= 0:
        return settings + 1
    return found.start() if found else len(text)


def _comments(prose: str, position: int, end: int) -> Iterator[Span]:
    """The `%%` comments. One that is left open is given as reaching past `end`."""
    while (start := prose.find("%%", position, end)) >= 0:
        stop = prose.find("%%", start + 2, end)
        opens_line = not prose[max(prose.rfind("\n", position, start) + 1, position - 1, 0) : start].strip()
        if stop < 0:
            yield from [(start, end + 1)] if opens_line else []
            return
        # `x %% 2` and a `y %% 3` some paragraphs later are no comment.
        if opens_line or prose.find("\n\n", start, stop) < 0 or prose[stop + 2 : stop + 3] in "\n":
            yield start, (position := stop + 2)
        else:
            position = start + 2


def _generated(text: str, comments: list[Span]) -> Iterator[Span]:
    """From each opening comment to its closing one. A "do not edit below" that has none reaches past the text."""
    opened: list[tuple[int, bool]] = []
    for start, end in comments:
        if start and text[start - 1] != "\n":
            continue
        words = text[start : min(end, start + _LONGEST_MARKER)].partition("\n")[0].replace("_", " ")
        if opened and re.search(_CLOSES, words):
            yield opened.pop()[0], end
        elif (forbids := bool(re.search(_FORBIDS, words))) or re.search(_OPENS, words):
            opened.append((start, forbids))
    yield from ((start, len(text) + 1) for start, forbids in opened if forbids)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if last := span_at(merged[-1:], start):
            merged[-1] = (last[0], max(last[1], end))
        elif start < end:
            merged.append((start, end))
    return merged
