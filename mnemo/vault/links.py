"""The links and inline tags of a note, as Obsidian finds them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mnemo.markdown.code import blanked, code_spans
from mnemo.markdown.frontmatter import body_start
from mnemo.markdown.maths import maths_spans
from mnemo.vault.names import TAG_ENDERS, clean_tags

# A label may hold single brackets; a target may not.
_WIKI_LINK = re.compile(
    r"\[\[([^\[\]|#\n]*+)(?:[|#][^\[\]\n]*+(?:(?:\[(?!\[)|\](?!\](?!\])))[^\[\]\n]*+){0,16})?\]\]",
)
_LOCAL_DESTINATION = re.compile(r"\]\((?![ \t]*+<?(?:[A-Za-z][A-Za-z0-9+.-]*+:|//|#))")
_DESTINATION = (
    r"[ \t]*+(?:<([^<>\n]{1,2000})>|(?!<)((?:[^\s()\\]|\\\S|\([^\s()]{0,200}+\)){1,1000}))"
    r"""(?:\s++(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\([^()\n]{0,500}\)))?[ \t]*+\)"""
)
_TAG = rf"#(?<![^\s*]#)([^{TAG_ENDERS}]+)"
_POSSIBLE_TAG = re.compile(r"#(?<![^\s*]#)[^\s#]")
_HTML_BLOCK = r"(?m)^ *</?(?:div|p|table|thead|tbody|tr|td|th|ul|ol|li|center|figure|iframe|section)[\s/>]"
_LONGEST_LABEL = 1000
_MAX_LABEL_BRACKETS = 16


class Link(NamedTuple):
    """A link to a file. `target` has no heading or label; `text[target_start:target_end]` is how it is written."""

    target: str
    line: int
    start: int
    end: int
    target_start: int
    target_end: int
    embed: bool
    wiki: bool


class Scan(NamedTuple):
    """Links in order of appearance, and the body's distinct tags in lower case."""

    links: list[Link]
    tags: list[str]


# A link before its line is known: start, end, target, target_start, target_end, embed, wiki.
_Found = tuple[int, int, str, int, int, bool, bool]


def scan(text: str, *, in_maths_too: bool = False) -> Scan:
    """The links of a whole note, quoted ones in its properties included, and the `#tags` of its body.

    `in_maths_too` is for keeping things private: two dollar signs may enclose a link by chance.
    """
    body = body_start(text)
    prose = blanked(text, code_spans(text, body)) if in_maths_too else linkable(text, body)
    wiki_spans: list[tuple[int, int]] = []
    found = _wiki_links(text, prose, wiki_spans)
    if _LOCAL_DESTINATION.search(prose):
        found.extend(_markdown_links(text, prose, {end for _, end in wiki_spans}))
        found.sort()

    links, line, counted = [], 1, 0
    for start, end, target, target_start, target_end, embed, wiki in found:
        if start < body and not (target := _property_target(text, start, end, target)):
            continue
        line += text.count("\n", counted, start)
        counted = start
        links.append(Link(target, line, start, end, target_start, target_end, embed, wiki))
    return Scan(links, _tags(prose, body, wiki_spans))


def linkable(text: str, body: int) -> str:
    """The text with its code and mathematics blanked out, since there are no links or tags in those."""
    prose = blanked(text, code_spans(text, body))
    return blanked(prose, maths_spans(prose, body))


def _is_escaped(text: str, offset: int) -> bool:
    start = offset
    while start and text[start - 1] == "\\":
        start -= 1
    return (offset - start) % 2 == 1


def _wiki_links(text: str, prose: str, spans: list[tuple[int, int]]) -> list[_Found]:
    """The wiki links to other files. `spans` gains every wiki link, also those within the note."""
    found: list[_Found] = []
    for match in _WIKI_LINK.finditer(prose):
        start, end = match.span()
        before = prose[start - 1] if start else ""
        if before == "\\" and _is_escaped(prose, start):
            continue
        # `[[1]](https://…)` is a web link whose label is in brackets.
        if prose.startswith(("(http://", "(https://"), end):
            continue
        spans.append((start, end))
        written = text[start + 2 : match.end(1)]
        # In a table the pipe is written `\|`.
        target = written.removesuffix("\\").strip()
        if target and "\n" not in target and "://" not in target:
            target_start = start + 2 + written.index(target[0])
            embed = before == "!" and not _is_escaped(prose, start - 1)
            found.append((start - embed, end, target, target_start, target_start + len(target), embed, True))
    return found


def _markdown_links(text: str, prose: str, wiki_ends: set[int]) -> Iterator[_Found]:
    destination_pattern = re.compile(_DESTINATION)
    for middle in _LOCAL_DESTINATION.finditer(prose):
        label_end = middle.start()
        if label_end + 1 in wiki_ends or _is_escaped(prose, label_end):
            continue
        destination = destination_pattern.match(prose, middle.end())
        if not destination or (start := _label_start(prose, label_end)) < 0:
            continue
        target_start, target_end = destination.span(1 if destination[1] else 2)
        written = text[target_start:target_end].partition("#")[0]
        if target := _decoded(written).strip():
            embed = prose[start - 1 : start] == "!" and not _is_escaped(prose, start - 1)
            yield start - embed, destination.end(), target, target_start, target_start + len(written), embed, False


def _label_start(prose: str, label_end: int) -> int:
    """The offset of the `[` that the `]` at `label_end` closes, or -1."""
    earliest = max(0, label_end - _LONGEST_LABEL)
    position, depth = label_end, 1
    for _ in range(_MAX_LABEL_BRACKETS):
        position = max(prose.rfind("[", earliest, position), prose.rfind("]", earliest, position))
        if position < 0:
            break
        if not _is_escaped(prose, position):
            depth += 1 if prose[position] == "]" else -1
        if depth == 0:
            return position if prose.find("\n\n", position, label_end) < 0 else -1
    return -1


def _decoded(destination: str) -> str:
    if "\\" in destination:
        destination = re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", destination)
    if "%" in destination:
        from urllib.parse import unquote

        destination = unquote(destination)
    return destination


def _property_target(text: str, start: int, end: int, target: str) -> str:
    """The target of a link in the frontmatter, where only one that fills a pair of quotes counts; else empty."""
    quote = text[start - 1]
    if quote not in "\"'" or text[end : end + 1] != quote:
        return ""
    earliest = max(0, start - _LONGEST_LABEL)
    line = text[max(earliest, text.rfind("\n", earliest, start) + 1) : start - 1].strip()
    if line.startswith("#") or (line and line[-1] not in ":-[,"):
        return ""
    return target.replace("''", "'") if quote == "'" else target.replace('\\"', '"')


def _tags(prose: str, body: int, wiki_spans: list[tuple[int, int]]) -> list[str]:
    first = _POSSIBLE_TAG.search(prose, body)
    if not first:
        return []
    tags: dict[str, None] = {}
    for match in re.compile(_TAG).finditer(prose, first.start()):
        offset = match.start()
        link = bisect_right(wiki_spans, (offset, offset))
        if not (link and offset < wiki_spans[link - 1][1]) and not _is_in_html(prose, offset):
            tags[match[1]] = None
    return clean_tags(tags)


def _is_in_html(prose: str, offset: int) -> bool:
    """Whether this is in an HTML block or attribute, where `#fff` is a colour."""
    earliest = max(0, offset - _LONGEST_LABEL)
    earliest = max(earliest, prose.rfind("\n\n", earliest, offset))
    opening = prose.rfind("<", earliest, offset)
    if opening < 0:
        return False
    inside = prose[opening:offset]
    if inside[1:2].isalpha() and ">" not in inside and ('="' in inside or "='" in inside):
        return True
    return bool(re.compile(_HTML_BLOCK).search(prose, earliest, offset))


def replace_links(text: str, replace: Callable[[Link], str | None], *, in_maths_too: bool = False) -> str:
    """The note with each whole link, `!` included, swapped for what `replace` gives; None leaves a link alone."""
    pieces: list[str] = []
    position = 0
    for link in scan(text, in_maths_too=in_maths_too).links:
        # A picture inside the label of a replaced link went with that link.
        if link.start >= position and (replacement := replace(link)) is not None:
            pieces += (text[position : link.start], replacement)
            position = link.end
    return "".join([*pieces, text[position:]])
