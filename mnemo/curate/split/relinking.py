"""Keeps links, anchors and imports pointing at the same things when lines move to another file."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from mnemo.curate.split.outline import Heading, Outline
from mnemo.hosts import instructions
from mnemo.hosts.claude import imported_file
from mnemo.markdown.code import code_spans, span_at

_DEFINITION = r" {0,3}\[([^\[\]\n]{1,999})\]:[ \t]*+"
_TARGETS = re.compile(
    r"(?<!\\)\]\([ \t]*+(?:<([^<>\n]++)>|((?:[^\s()\\]|\\\S|\([^\s()]*+\))++))(?=[ \t]*+\)|\s++[\"'(])"
    rf"|^(?! *\[\^){_DEFINITION.replace('([', '(?:[')}(?:<([^<>\n]++)>|(\S++))(?=[ \t]*+(?:$|[\"'(]))"
    r"|<(?:a|img|source|video)\b[^<>]{0,500}?\b(?:href|src)=[\"']([^\"'<>\n]++)",
    re.MULTILINE,
)
_NOT_RELATIVE = r"[A-Za-z][A-Za-z0-9+.-]*:|[/~$?{]"


class Relinker:
    """`homes` gives the new file of each line that leaves `source`; `copied`, the headings that a file repeats."""

    def __init__(
        self, outline: Outline, source: Path, homes: Mapping[int, Path], copied: Mapping[Path, Iterable[Heading]]
    ) -> None:
        self._outline, self._source, self._homes = outline, source, homes
        self._anchors: dict[str, tuple[Path, str]] = {}
        old = _anchors(outline.headings)
        for path in {source, *homes.values()}:
            own = [heading for heading in outline.headings if self._home(heading.start) == path]
            new = _anchors(sorted({*own, *copied.get(path, ())}))
            self._anchors |= {old[heading]: (path, new[heading]) for heading in own}
        for number, line in enumerate(outline.lines):
            for name in re.findall(r"<\w+ (?:name|id)=[\"']([^\"']+)", line):
                self._anchors[name.lower()] = self._home(number), name
        self.lines = self._relinked().removesuffix("\n").split("\n")
        self._definitions: dict[str, range] = {}
        for number, line in enumerate(outline.lines):
            if number not in outline.hidden and (found := re.match(_DEFINITION, line)):
                self._definitions.setdefault(_label(found[1]), range(number, self._definition_end(number)))

    @property
    def moved_anchors(self) -> set[str]:
        return {anchor for anchor, (path, _) in self._anchors.items() if path != self._source}

    def missing_definitions(self, path: Path) -> list[str]:
        """Copies of the link and footnote definitions that the lines of `path` use, and that are in another file."""
        lines = self._outline.lines
        own = "\n".join(line for number, line in enumerate(lines) if self._home(number) == path)
        used = {_label(label) for label in re.findall(r"\[([^\[\]]{1,999})\](?!\()", own)}
        wanted = (span for label, span in self._definitions.items() if label in used and self._home(span[0]) != path)
        return [_TARGETS.sub(lambda link: self._link(link, path), lines[number]) for span in wanted for number in span]

    def _definition_end(self, number: int) -> int:
        lines = self._outline.lines
        while lines[number + 1 :][:1] and re.match(r"[ \t]+[^\s\[]", lines[number + 1]):
            number += 1
        return number + 1

    def _home(self, line: int) -> Path:
        return self._homes.get(line, self._source)

    def _relinked(self) -> str:
        text = self._outline.text
        code = code_spans(text)

        def relink(link: re.Match[str]) -> str:
            is_code = span_at(code, link.start(link.lastindex or 0))
            return link[0] if is_code else self._link(link, self._home(text.count("\n", 0, link.start())))

        lines = _TARGETS.sub(relink, text).split("\n")
        for target, number in dict.fromkeys(self._imports()):
            written, moved = (each.replace(" ", "\\ ") for each in (target, self._from(self._home(number), target)))
            pattern = rf"(?<![\w\\/])@{re.escape(written)}(?![^\s\\#*\]])"
            lines[number] = re.sub(pattern, "@" + moved.replace("\\", "\\\\"), lines[number])
        return "\n".join(lines)

    def _imports(self) -> Iterator[tuple[str, int]]:
        for target, line in instructions.imports(self._outline.text):
            if line - 1 in self._homes and not re.match(_NOT_RELATIVE, target) and imported_file(self._source, target):
                yield target, line - 1

    def _link(self, link: re.Match[str], home: Path) -> str:
        group = link.lastindex or 0
        target, mark, anchor = link[group].partition("#")
        is_here = not target or posixpath.normpath(unquote(target)) == self._source.name
        if is_here and (found := self._anchors.get(unquote(anchor).lower())):
            anchor = anchor if found[1] == unquote(anchor).lower() else found[1]
            if found[0] != self._source or home != self._source:
                target = "" if found[0] == home else _quoted(_way(home.parent, found[0]))
        elif home != self._source and not re.match(_NOT_RELATIVE, target):
            target = self._from(home, target or _quoted(self._source.name), quoted=True)
        start, end = (offset - link.start() for offset in link.span(group))
        return f"{link[0][:start]}{target}{mark}{anchor}{link[0][end:]}"

    def _from(self, home: Path, target: str, *, quoted: bool = False) -> str:
        """A path that starts at the old file's folder, as it is from the new file's."""
        way = _way(home.parent, self._source.parent)
        return target if way == "." else f"{_quoted(way) if quoted else way}/{target.removeprefix('./')}"


def _way(folder: Path, to: Path) -> str:
    """From where the folder really is, since `.claude/rules` may be a link."""
    return Path(os.path.relpath(os.path.realpath(to), os.path.realpath(folder))).as_posix()


def _quoted(path: str) -> str:
    return re.sub(r"[\s()<>#%]", lambda char: quote(char[0]), path)


def _label(label: str) -> str:
    return " ".join(label.casefold().split())


def _anchors(headings: Iterable[Heading]) -> dict[Heading, str]:
    """As GitHub makes them: a repeated one is numbered."""
    found, seen = {}, Counter[str]()
    for heading in headings:
        slug = re.sub(r"[^\w -]", "", heading.title.lower()).replace(" ", "-")
        found[heading] = f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1
    return found
