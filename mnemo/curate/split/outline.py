"""An instruction file as a tree of sections."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mnemo.hosts import instructions
from mnemo.markdown.frontmatter import body_start
from mnemo.markdown.lines import Line, read_lines
from mnemo.textfile import without_stray_bytes

POINTER = re.compile(r".*: read `[^`]*\.claude/rules/[^`]+\.md` when working on `.*")

_OPENS = r"(?i)<!--.*\b(?:begin|start)\b.*-->\s*|<!--\s*[\w:-]+\s*-->\s*|<([a-z][\w-]*)(?: [^<>]*)?>(?:<summary>.*)?\s*"
_LABEL = (
    r"(?:[-*+] +)?(?:\*\*([^*\n]{3,120})\*\*(?: \(`[^`\n]+`\))?|(`[^`\n]{3,120}`)(?=:| [-—–] )"
    r"|(?:When|For|In) ([^,.\n]{3,60}),)"
)


class Heading(NamedTuple):
    start: int  # lines are counted from 0
    end: int  # after its underline, if it has one
    level: int
    title: str


@dataclass(eq=False)
class Section:
    """The lines from `start` up to `end`. A passage is text without its heading, such as that above a subsection."""

    heading: Heading
    start: int
    end: int
    parent: "Section | None" = None
    children: list["Section"] = field(default_factory=list)
    is_passage: bool = False
    label: str = ""  # what opens a passage: bold words, a path, or "When writing tests"

    @property
    def title(self) -> str:
        return self.label or self.heading.title

    @property
    def ancestors(self) -> list["Section"]:
        """Outermost first, without the file itself."""
        return [*self.parent.ancestors, self.parent] if self.parent and self.parent.parent else []

    def walk(self) -> Iterator["Section"]:
        for child in self.children:
            yield child
            yield from child.walk()

    def holds(self, other: "Section") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Section") -> bool:
        return self.start < other.end and other.start < self.end


class Outline:
    def __init__(self, text: str, name: str = "") -> None:
        """`name` is the title of the file as a whole."""
        self.text, self.lines = text, text.removesuffix("\n").split("\n")
        first = text.count("\n", 0, body_start(text))
        parsed = [line for line in read_lines(text) if line.number <= len(self.lines)]
        self.hidden = {line.number - 1 for line in parsed if line.hidden}
        self.headings = list(_headings(parsed))
        self.root = Section(Heading(first, first, 0, name), first, len(self.lines))
        self.blocks = list(_marked_blocks(parsed, self.headings))
        self._pointers = {line.number - 1 for line in parsed if not line.hidden and POINTER.fullmatch(line.text)}
        self._nest()

    def text_of(self, section: Section) -> str:
        return "\n".join(self.lines[section.start : section.end])

    def body_of(self, section: Section) -> str:
        return "\n".join(self.lines[max(section.start, section.heading.end) : section.end])

    def is_movable(self, section: Section) -> bool:
        """Whether it holds neither a pointer nor a marked block, which must be found where they are."""
        held = (*self._pointers, *(block.start for block in self.blocks))
        return not any(section.start <= line < section.end for line in held)

    def passages(self, section: Section) -> list[Section]:
        """A section without subsections, cut before each paragraph or bullet that can be read on its own."""
        first = max(section.start, section.heading.end)
        starts: list[int] = []
        is_led_in = False
        for item in instructions.items("\n".join(self.lines[first : section.end]), first):
            line = self.lines[item.line]
            is_free = item.line not in self.hidden and re.match(r"[-*+] |[^\s\d|>`~<\[]|`(?!``)", line)
            # What follows a colon or a label belongs to it, up to the next paragraph.
            if not starts or (is_free and not (is_led_in and item.marker)):
                starts.append(item.line)
                is_led_in = False
            is_led_in = is_led_in or (not item.marker and bool(re.search(r"[:：]\W*$|^\*\*", item.text)))
        return [self.passage(section, *span) for span in zip(starts, [*starts[1:], section.end], strict=False)]

    def passage(self, section: Section, start: int, end: int) -> Section:
        label = re.match(_LABEL, self.lines[start])
        parent = section.parent if section.is_passage else section
        found = Section(section.heading, start, end, parent, is_passage=True)
        found.label = plain_title(label[0].lstrip("-*+ ").replace("**", "")).rstrip(":：.,") if label else ""
        self._trim(found)
        return found

    def _nest(self) -> None:
        starts = {heading.start: heading for heading in self.headings}
        stops = {block.start for block in self.blocks}
        marked = {line for block in self.blocks for line in block}
        path = [self.root]
        for line in sorted({*starts, *stops}):
            heading = None if line in marked else starts.get(line)
            while path[1:] and (not heading or path[-1].heading.level >= heading.level):
                path.pop().end = line
            if heading:
                path[-1].children.append(Section(heading, line, len(self.lines), path[-1]))
                path.append(path[-1].children[-1])
        for section in list(self.root.walk()):
            self._trim(section)
            if section.children:
                intro = Section(
                    section.heading, section.heading.end, section.children[0].start, section, is_passage=True
                )
                self._trim(intro)
                section.children[:0] = [intro] if intro.start < intro.end else []

    def _trim(self, section: Section) -> None:
        """Leave out the blank lines around a section, and the pointers that an earlier split left after it."""
        while section.start < section.end and self._is_filler(section.end - 1):
            section.end -= 1
        while section.start < section.end and not self.lines[section.start].strip():
            section.start += 1

    def _is_filler(self, line: int) -> bool:
        return not self.lines[line].strip() or line in self._pointers


def plain_title(title: str) -> str:
    """A heading's words, without link targets, tags and emphasis."""
    title = re.sub(r"\[([^\[\]]*+)\](?:\([^()]*+\)|\[[^\[\]]*+\])", r"\1", without_stray_bytes(title))
    return " ".join(re.sub(r"<!--.*?-->|</?(?:a|img|span|br)\b[^<>]*+>|\*\*(?=\w)|(?<=[\w:)])\*\*", "", title).split())


def _headings(lines: Sequence[Line]) -> Iterator[Heading]:
    """One that is indented in a list item is part of that item."""
    paragraph: list[Line] = []
    in_list = False
    for line in lines:
        underline = re.fullmatch(r" {0,3}(=+|-{2,})[ \t]*", line.text)
        if line.text.strip():
            in_list = bool(line.marker) or (in_list and bool(line.indent or (paragraph and not line.level)))
        if line.level and not (in_list and line.indent):
            yield Heading(line.number - 1, line.number, line.level, plain_title(line.title))
        elif underline and paragraph and not line.hidden and all(map(_is_prose, paragraph)):
            title = plain_title(" ".join(each.text for each in paragraph))
            yield Heading(paragraph[0].number - 1, line.number, 1 if "=" in line.text else 2, title)
        ends_paragraph = line.hidden or line.level or underline or not line.text.strip()
        paragraph = [] if ends_paragraph else paragraph
        paragraph += [] if ends_paragraph else [line]


def _is_prose(line: Line) -> bool:
    return not line.marker and len(line.indent) < 2 and line.content[:1] not in "|><[" and "\t" not in line.indent


def _marked_blocks(lines: Sequence[Line], headings: Sequence[Heading]) -> Iterator[range]:
    """What lies between a pair of markers, which mnemo or another tool rewrites, and tags that enclose a heading."""
    candidates = [line for line in lines if line.text.startswith("<") and line.hidden != "code"]
    closers: dict[str, list[int]] = {}
    for line in candidates:
        if re.search(r"(?i)^</|^<!--\s*/|\bend\b", line.text.replace("_", " ")):
            closers.setdefault(_marker_name(line.text), []).append(line.number)
    position = 0
    for line in candidates:
        opening = re.fullmatch(_OPENS, line.text[:300].replace("_", "-"))
        if not opening or line.number <= position:
            continue
        names = (opening[1].lower(),) if opening[1] else (_marker_name(line.text), *closers)
        own = _marker_name(line.text)
        ends = (end for name in names if opening[1] or own.startswith(name) for end in closers.get(name, ()))
        end = min((end for end in ends if end > line.number), default=0)
        if not end and line.text.startswith("<!-- mnemo:"):  # it has lost its partner
            end = lines[-1].number
        if end and (not opening[1] or any(line.number <= heading.start < end for heading in headings)):
            yield range(line.number - 1, position := end)


def _marker_name(text: str) -> str:
    words = re.findall(r"[a-z0-9]+", text.lower())
    return "-".join(word for word in words if word not in ("begin", "start", "end"))
