"""A text as plain blocks, one to a line, with prose told apart from code and pasted output."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from mnemo.markdown.lines import read_line
from mnemo.text.titles.outline import CLAIM_WORDS, size, without_code
from mnemo.vault.names import printable

_WRAPPED_CHARS = 55  # a line at least this long may have been broken by an editor

Role = Literal["prose", "topic", "code", "error"]

_ESCAPE_CODE = r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\x1b[ -/]*+[0-~]"
_QUOTE_MARK = re.compile(r"(?:> ?)*(?:\[![\w-]+\][+-]? ?|• )?")
# The rest are compiled only for a text that holds one of their signs.
_PASTED_SIGNS = (
    *("rror", "xception", "Warning", "Timeout", "Refused", "Denied", "NotFound", "Exit", "Traceback"),
    *("fatal", "panic", "ERR", "FATAL", "FAILED", "$ ", "  at ", "\tat "),
)
_BOOKKEEPING_SIGNS = ("commit ", "Author", "-by: ", "-By: ", "Change-Id", "#", "🤖", "SPDX-", "Copyright")
_ERROR = (
    r"(?:E +|Uncaught |Caused by: )?"
    r"(?:[\w.$]*(?:Error|Exception|Warning|Timeout|Refused|Denied|NotFound|Exit)\b(?: \[\w+\])?(?::|$)"
    r"|(?:[a-z_]\w*\.)+[A-Z]\w+: |(?:\S+: )?(?:[Ff]atal error|[Ee]rror|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: "
    r"|(?:ERROR|FATAL|FAILED|npm ERR!|npm error):? |thread '.*' panicked)"
)
_OUTPUT = (
    r"Traceback \(most|File \".*\", line \d|at \S.*(?:\)|:\d+)$|\.\.\. \d+ more|During handling of|The above exception"
    r"|goroutine \d|--> |\d* ?\| (?!.*\|$)|= (?:note|help):|note: run with|stack backtrace"
    r"|\S+:\d+(?::\d+)?(?: \+0x\w+)?$|\$ "
)
_BOOKKEEPING = (
    r"commit [0-9a-f]{7,40}\b|(?:Author|AuthorDate|Commit|CommitDate|Merge|Change-Id|[\w-]+-[Bb]y): |Date: {2}"
    r"|(?i:fixes|closes|resolves|refs?):? \S*#\d+\W*$|\(cherry picked|🤖|SPDX-|Copyright (?:\(c\)|©|\d)"
)
_LOG_STAMP = r"\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,Z+-]*\]? +"


class Block(NamedTuple):
    role: Role
    text: str
    is_item: bool = False  # of a list


def read_blocks(text: str) -> list[Block]:
    if "\x1b" in text or "\x9b" in text:
        text = re.sub(_ESCAPE_CODE, "", text)
    if "\n" not in text.strip() and (marker := next((each for each in "-*" if _is_run_together(text, each)), None)):
        text = text.replace(f" {marker} ", f"\n{marker} ")
    blocks: list[Block] = []
    last_length = 0  # of the line above, if a paragraph may go on from it
    for role, line, is_item in _lines(text.replace("\\\n", " ").strip()):
        plain = _without_markup(line) if role in ("prose", "topic") else line
        if not any(char.isalnum() for char in plain):
            last_length = 0
            continue
        if role == "prose" and last_length and not is_item and _goes_on(blocks[-1].text, last_length, plain):
            blocks[-1] = blocks[-1]._replace(text=f"{blocks[-1].text} {plain}")
        else:
            blocks.append(Block(role, plain, is_item and role == "prose"))
        last_length = len(line) if role == "prose" else 0
    # Emphasis and links may span the lines of a paragraph.
    return [block._replace(text=_without_markup(block.text)) if block.role == "prose" else block for block in blocks]


def _is_run_together(line: str, marker: str) -> bool:
    """Whether it is a list that lost its line breaks, as in a paste."""
    return f": {marker} " in line or (line.startswith(f"{marker} ") and line.count(f" {marker} ") > 1)


def _lines(text: str) -> Iterator[tuple[Role, str, bool]]:
    """Each line's role, its words, and whether it opens a block."""
    lines = text.splitlines()
    # One line is the writer's own words, whatever it looks like.
    is_pasted = len(lines) > 1 and any(sign in text for sign in _PASTED_SIGNS)
    if len(lines) > 1 and any(sign in text for sign in _BOOKKEEPING_SIGNS):
        said = ["" if re.match(_BOOKKEEPING, line.strip()) else line for line in lines]
        lines = said if any(said) else lines
    in_code = in_output = False
    for raw in lines:
        line = printable(raw)
        if line.startswith(("```", "~~~")) and line.count(line[:3]) == 1 and "^" not in line:  # not `~~~^^^`
            in_code, line = not in_code, ""
        if line[:1] in ("[", "2") and (stamp := re.match(_LOG_STAMP, line)):
            line = line[stamp.end() :]
        body = _without_marks(line)
        if is_pasted and re.match(_ERROR, line):
            in_output = True
            yield "error", line.removeprefix("E "), True
        elif in_code or (in_output and raw[:1].isspace()) or (is_pasted and re.match(_OUTPUT, line)):
            in_output = not in_code
            yield "code", line.removeprefix("$ "), True
        elif body.startswith("#") and (banner := read_line("#" + body.lstrip("#"))).content and banner.level:
            heading = banner.title  # under any number of #s, as in a pasted comment
            yield "topic" if size(heading) <= CLAIM_WORDS else "prose", heading, True
            yield "prose", "", True
        elif line.startswith("| ") and line.endswith(" |") and line.count(" | "):
            label, *cells = line[2:-2].split(" | ")
            yield "prose", f"{label}: {', '.join(cells)}", True
        else:
            in_output = False
            yield "prose", body.removeprefix("$ "), body != line


def _without_marks(line: str) -> str:
    """The line without its quote or callout marks, list marker and task box. A year is no marker."""
    item = read_line(_QUOTE_MARK.sub("", line, count=1))
    return item.text if item.level or len(item.marker) > len("999.") else item.task[1]


def _goes_on(above: str, last_length: int, line: str) -> bool:
    """Whether a line is the rest of a hard-wrapped paragraph."""
    if re.match(r"[\w*]+(?: [\w*]+)?:\** ", line) and last_length < _WRAPPED_CHARS:
        return False  # a label, such as `fix: `
    if line.startswith(("The ", "This ", "These ", "It ", "We ", "If ", "When ")):
        return False
    return line[0].islower() or last_length >= _WRAPPED_CHARS or above.endswith((",", " the", " a", " of"))


def _without_markup(line: str) -> str:
    """Code spans stay, backticks and all: they keep signs from being read as markup again."""
    if "[" in line:
        line = _replace(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]|,]+)\]\](?<! \]\])", 1, line)
        line = _replace(r"(?<![\w\]])!?\[([^\[\]]*)\](?:\((?:[^()]|\([^()]*\))*+\)|\[[A-Za-z][^\[\]]*\])", 1, line)
    if "<" in line:
        line = _replace(
            r"(?<!\w)<(?:b|i|p|em|strong|code|kbd|h\d|li|ul)>(?=.*</)|</\w+>|<br ?/?>|<!--[^<>]*-->", None, line
        )
    if "://" in line:
        line = _without_addresses(line)
    if "**" in line:
        line = re.sub(r"(?<=[\w`)]) (?=\*\*[A-Z][\w ]{2,20}(?::\*\*|\*\*:) )", ". ", line)  # a second label on one line
        line = _replace(r"(?<![\w*/])\*\*(?![\s/])(.{1,400}?)(?<![\s/])\*\*(?![*/])", 1, line)
    if "*" in line or "_" in line:
        line = _replace(r"(?<![^\s(\"])([*_])(?=[^\W_]|[`\"])([^*_]+)(?<!\s)\1(?![\w*/]|\.\w)", 2, line)
    if "#" in line:
        line = re.sub(r"(?<!\bto)(?<!\bis)(?<!\bin)(?<!\buse)(?: #[^\W\d][\w/-]*+)++$", "", line)
    return " ".join(line.split())


def _without_addresses(line: str) -> str:
    """Among words, a long address gives way to its host."""
    if size(re.sub(r"https?://\S+", "", line)) < CLAIM_WORDS:
        return _replace(r"<?https?://(?:www\.)?([^\s>]*)>?", 1, line)
    line = _replace(r" \(<?https?://[^\s()]*+\)", None, line)
    return _replace(
        r"<?https?://(?:www\.)?(([^\s/)>]*+)[^\s)>]*?)>?(?=[.,;:]?(?:[\s)]|$))",
        lambda address: address[1] if len(address[1]) <= 30 else address[2],
        line,
    )


def _replace(pattern: str, kept: int | Callable[[re.Match[str]], str] | None, line: str) -> str:
    """Swap each match outside code for one of its groups, or for nothing."""
    for match in reversed(list(re.finditer(pattern, without_code(line)))):
        said = "" if kept is None else line[slice(*match.span(kept))] if isinstance(kept, int) else kept(match)
        line = line[: match.start()] + said + line[match.end() :]
    return line
