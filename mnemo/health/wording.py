"""What an instruction file says, apart from its layout and from the agent that it addresses."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from mnemo.curate.split.outline import POINTER
from mnemo.errors import MnemoError
from mnemo.hosts import marked
from mnemo.markdown.lines import Line, read_line, read_lines

_PRODUCT = r"(?:claude|codex|gemini|copilot|cursor|windsurf|cascade|devin|cline|opencode|vs ?code)"
_SUBFOLDERS = r"(?:/[\w-]++(?=/))*+"
_OWN_FILE = (
    r"(?:\.claude/|\.github/)?(?:claude|agents?|gemini|copilot-instructions)\.md|\.(?:cursor|windsurf|cline)rules"
    rf"|\.(?:{_PRODUCT}|agents?)/(?:rules\b{_SUBFOLDERS})?|\.github/(?:instructions\b{_SUBFOLDERS}"
    r"|(?=skills|prompts|agents))"
)
_AGENT = (
    rf"(?:(?:github|openai|google|anthropic) )?{_PRODUCT}(?: (?:code|cli|ai|ide|agent))?(?![^\W_])(?: \([\w./:-]+\))?"
    r"|(?:(?:the|an?|any) )?(?:(?:ai|llm) )?(?:coding )?(?:agent|assistant)s?\b"
)
# These work on text in lower case.
_NAMES = re.compile(rf"(?<!\w)(?:{_OWN_FILE}|{_AGENT})")
_LINK_STYLE = re.compile(r"mdc:|(?<![\w.])(?:\.\.?/)++|(?<!\w)@|(?<=\.md)c\b|\.instructions(?=\.md)")
_NAME = "\0"
_BANNER = re.compile(
    r"^\W*(?:\w+\W+)?(?:this (?:file|document) (?:is|was|has been) )?(?:auto\w*[- ]?)?"
    r"(?:generated|synced|mirrored|copied) (?:from|by|with|via|file)\b"
    r"|^\W*(?:auto-?generated|do not edit)\W*(?:$|[-—:.(]|do not edit|from|by|directly|manually|by hand)"
    r"|(?:do not|don.t|never) (?:\w+ )?(?:edit|modify) this (?:file|document)"
    rf"|this (?:file|document) (?:\w+ ){{1,2}}(?:guidance|instructions|context|guidelines)\b.*{_NAME}"
    rf"|(?:mirrors?|copy of|in sync with|identical to|symlink to) \W*{_NAME}|{_NAME}.* in sync"
)
_BANNER_LINES = 8  # from the top, not counting blank ones
_BANNER_CHARS = 400
_IMPORT = re.compile(r"@[\w./~-]\S*")
_SENTENCE_END = re.compile(r"(?<=[.!?])[*_)\"']*+\s++|(?<=[。！？])")
_LAYOUT = str.maketrans("‘’“”–—", "''''--", "*_`\\ \t\xa0") | {ord('"'): "'"}

Block = list[tuple[int, str]]  # numbered lines, in lower case and without any agent's name


class Sentence(NamedTuple):
    key: str
    lines: tuple[int, ...]


class Wording:
    """Frontmatter, comments, the title, a banner, imports and mnemo's own sections and pointers are left out."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._lines: dict[int, str] = {}
        self.sentences: list[Sentence] = []
        self._openings: set[str] = set()  # what is a title here may be an ordinary heading in a copy
        for block, is_opening in _blocks(text):
            if is_opening:
                self._openings.update(_key(line) for _, line in block)
            else:
                self._add(block)
        self.keys = frozenset(sentence.key for sentence in self.sentences)

    @cached_property
    def line_keys(self) -> dict[int, str]:
        return {number: _key(line) for number, line in self._lines.items()}

    @cached_property
    def known(self) -> frozenset[str]:
        """Its sentences and its lines, since a copy may keep either and not the other."""
        return self.keys.union(self.line_keys.values(), self._openings)

    @cached_property
    def phrases(self) -> frozenset[int]:
        """Each run of three words, or of three characters in a script without spaces."""
        words = re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", " ".join(self._lines.values()))
        return frozenset(map(hash, zip(words, words[1:], words[2:], strict=False)))

    def lines_beyond(self, others: Collection["Wording"]) -> list[int]:
        """The numbers of the lines that say what none of `others` does."""
        unsaid = (each for each in self.sentences if not any(each.key in other.known for other in others))
        numbers = {number for sentence in unsaid for number in sentence.lines}
        return sorted(each for each in numbers if not any(self.line_keys[each] in other.known for other in others))

    def _add(self, block: Block) -> None:
        self._lines.update(block)
        joined, start = " ".join(line for _, line in block), 0
        first, first_end = 0, len(block[0][1])  # the line in which a sentence starts, and that line's end
        for end in (*(match.end() for match in _SENTENCE_END.finditer(joined)), len(joined)):
            while first_end <= start and first + 1 < len(block):
                first += 1
                first_end += len(block[first][1]) + 1
            last, last_end = first, first_end
            while last_end + 1 < end:
                last += 1
                last_end += len(block[last][1]) + 1
            if key := _key(joined[start:end]):
                self.sentences.append(Sentence(key, tuple(number for number, _ in block[first : last + 1])))
            start = end


def _key(text: str) -> str:
    return text.translate(_LAYOUT).rstrip(".:;,")


def _blocks(text: str) -> Iterator[tuple[Block, bool]]:
    """Each paragraph, item, heading, table row and line of code, and whether it is the title or a banner."""
    lines = list(_said(text))
    contents = _LINK_STYLE.sub("", _NAMES.sub(_NAME, "\n".join(line.content for line in lines).lower())).split("\n")
    starts = [place for place, line in enumerate(lines) if not place or _starts_block(line, lines[place - 1])]
    for start, end in pairwise([*starts, len(lines)]):
        block = [(lines[place].number, contents[place].strip()) for place in range(start, end)]
        yield block, start < _BANNER_LINES and _is_opening(block, lines[start].level, start)


def _starts_block(line: Line, above: Line) -> bool:
    stands_alone = any(each.level or each.hidden or each.content.startswith("|") for each in (line, above))
    return stands_alone or bool(line.marker) or line.number > above.number + 1


def _is_opening(block: Block, level: int, place: int) -> bool:
    text = " ".join(line for _, line in block)
    return level == 1 or bool(level and not place) or (len(text) < _BANNER_CHARS and bool(_BANNER.search(text)))


def _said(text: str) -> Iterator[Line]:
    ours = _marked_sections(text)
    for line in read_lines(text):
        if line.content.startswith(">") and not line.hidden:
            line = read_line(line.content.lstrip("> \t"), line.number, line.start)
        content = line.content.rstrip()
        if line.hidden == "comment" or any(line.start in span for span in ours) or not re.search(r"[^\W_]", content):
            continue
        if not content.startswith(("```", "~~~")) and not _IMPORT.fullmatch(content) and not POINTER.fullmatch(content):
            yield line._replace(content=line.title) if line.level else line


def _marked_sections(text: str) -> list[range]:
    spans = []
    for name in set(re.findall(r"<!-- mnemo:([\w-]+):begin -->", text)[:10]):
        with suppress(MnemoError):  # a marker without its partner marks nothing
            spans.append(range(*marked.find_section(text, name) or (0, 0)))
    return spans
