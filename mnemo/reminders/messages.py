"""Error messages as words, without what differs from run to run: in a command's output, and in a note."""

import builtins
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from mnemo.markdown.code import fenced_blocks
from mnemo.scope.mentions import may_be_file
from mnemo.text.code_names import count_parts
from mnemo.text.lexicon import ENGLISH, word_set
from mnemo.text.words import split_cjk

PLAIN_WEIGHT = 0.4

_END_CHARS = 40_000  # of a longer output only the ends are read
_LINE_CHARS = 400
_MAX_LINES = 40
_KEPT_LINES = 3  # of a pasted block, when its note is shown

_COMPLAINT = (
    r"(?i)err(?:or|no|\b|_)|fail|exception|panic|fatal|n[o']t\b|\bno\b|\bnon\b|unable|invalid|denied|refused|missing|"
    r"un(?:expected|known|supported|defined|recogni|resolved|used|handled|authori)|in(?:consistent|compatible|correct)|"
    r"timed? ?out|exceeded|too (?:many|long|large)|already|must|require|mismatch|conflict|reject|illegal|forbidden|"
    r"killed|abort|deprecated|warn|\bbad\b|expected|out of|ambiguous|duplicate|wrong|malformed|corrupt|broken|"
    r"fehler|ошибк|错误|失败|异常|エラ|失敗"
)
_FRAME = (
    r"^\s*(?:at \S.*(?::\d+|\))\W*$|File \"|Traceback \(|goroutine \d|created by |\d+ *[|│]|[|^~\s]+$|/\S+:\d+ \+0x)"
)
_CHATTER = (
    r"(?i)^\W*(?:Exit code|exit status|Require stack|Node\.js v|during handling|the above exception|FAIL\b(?!.*error)|"
    r"ok\s|found \d+ (?:error|problem)|short test summary|\d+ (?:error|problem|failed)|test (?:files|result|suites)|"
    r"tests?:?\s+\d|for more information|error: (?:could not compile|aborting due to)|collect2:)|^\s*[$%>+] |"
    r"complete log of this run|command failed with exit code|process completed with exit|RUST_BACKTRACE|"
    r"make(?:\[\d+\])?: \*\*\* \[|\d+ passed|ELIFECYCLE|lifecycle script"
)
# Everyday errors are made of these, so they count for as little as stop words.
_PLAIN = ENGLISH | word_set("""
    error err errors fatal failed failure fail warning exception cannot could unable found find invalid unknown expected
    unexpected such file directory module named object attribute type read reading properties property undefined defined
    function argument value name key line code exit status command run npm pnpm build test tests assert assignable exist
    panic runtime permission denied connection refused e symbol reference nonetype null none str int dict list make sh
    bash class variable location import imported package errno enoent module_not_found err_module_not_found
    missing required positional
""")
_CODE = r"[A-Z]{1,4}\d{3,5}|ERR_[A-Z_]{6,}|E(?!RROR|NOENT|LIFECYCLE|XCEPTION|XPECT)[A-Z]{5,}"
# `boto3` and `h5py` are words; `12ms`, `gw0` and `a3f9c21` are not.
_WORD = r"_*[^\W\d_][^\W\d]*(?:'t)?|[^\W\d]{3,}\d\d?[^\W\d]*|[^\W\d]\d[^\W\d]{2,}"
# A test's file, and what Java prints before any exception.
_PREAMBLE = r"(?<!\S)\S+\.\w+::|in thread \"[^\"]*\"|\bjava\.(?:[a-z]+\.)+"
_QUOTED = r"``([^\n]{1,400}?)``|`([^`\n]+)`|\"([^\"\n]+)\"|“([^“”\n]+)”"

Words = tuple[str, ...]


class Line(NamedTuple):
    words: Words
    is_complaint: bool
    codes: frozenset[str]
    cause: Words  # the end of `context: context: cause`, which alone tells two such errors apart


class Held(NamedTuple):
    """What may be an error in a note."""

    blocks: list[list[Line]]
    quotes: list[Line]
    sentences: list[Line]
    prose: Words


def printed_lines(output: str, *, only_complaints: bool) -> list[Line]:
    """Complaints first, and those nearest the ends before others."""
    if len(output) > 2 * _END_CHARS:
        output = f"{output[:_END_CHARS]}\n{output[-_END_CHARS:]}"
    texts = [text[:_LINE_CHARS] for text in re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", output).splitlines()]
    order = sorted(range(len(texts)), key=lambda at: (not complains(texts[at]), min(at + 1, len(texts) - 1 - at)))
    lines = _lines((texts[at] for at in order[: 5 * _MAX_LINES]), with_clauses=True)
    lines.sort(key=lambda line: not line.is_complaint)
    return [line for line in lines if line.is_complaint or not only_complaints][:_MAX_LINES]


@lru_cache(maxsize=256)
def held_in(text: str) -> Held:
    spans = fenced_blocks(text).spans
    blocks = [_lines(line for line in text[start:end].split("\n") if "```" not in line) for start, end in spans]
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    prose = "\n".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    prose = "\n".join(line for line in prose.split("\n") if not re.match(_FRAME, line[:_LINE_CHARS]))
    quotes = [_line(match[match.lastindex or 0]) for match in re.finditer(_QUOTED, prose)]
    # A message may be a sentence of its own.
    sentences = _lines(re.split(r"[.!?]\s|\n", re.sub(_QUOTED, "", prose)))
    messages = [each for each in sentences if each.is_complaint and 3 < len(each.words) < 10]
    unquoted = re.sub(_QUOTED, lambda match: "\0" if len(match[0].split()) > 3 else match[0], prose)
    return Held(blocks, quotes, messages, tuple(word for line in unquoted.split("\n") for word in _line(line).words))


def without_traces(text: str) -> str:
    """A note without its stack frames, and with only the complaints of a pasted error. The agent needs the remedy."""
    for start, end in reversed(fenced_blocks(text).spans):
        lines = [line for line in text[start:end].split("\n") if not _is_noise(line[:_LINE_CHARS])]
        complaints = [line[: _LINE_CHARS // 2] for line in lines if complains(line[:_LINE_CHARS])]
        if complaints and text.count("\n", start, end) > _KEPT_LINES + 1:
            text = "\n".join([text[:start], "```", *complaints[:_KEPT_LINES], "… ```", text[end:]])
    return "\n".join(line for line in text.split("\n") if not re.match(_FRAME, line[:_LINE_CHARS]))


def complains(text: str) -> bool:
    return bool(re.search(_COMPLAINT, text))


def is_plain(word: str) -> bool:
    return word in _PLAIN or word.endswith("error")


def own_words(words: Iterable[str]) -> int:
    """How many of the words are not those of any error."""
    return sum(not is_plain(word) for word in words)


def weight(words: Iterable[str]) -> float:
    return sum(PLAIN_WEIGHT if is_plain(word) else 1 for word in words)


def _is_noise(text: str) -> bool:
    return bool(re.match(_FRAME, text) or re.search(_CHATTER, text))


def _lines(texts: Iterable[str], *, with_clauses: bool = False) -> list[Line]:
    """With clauses, a line's last two and its first sentence count too: a note may have only that part of it."""
    lines = []
    for text in (text[:_LINE_CHARS] for text in texts):
        if not _is_noise(text):
            lines.append(whole := _line(text))
            clauses = [each for each in map(_line, text.split(": ") if with_clauses else ()) if each.words]
            opening = [_line(text.partition(". ")[0].rpartition(": ")[2])] if with_clauses and ". " in text else []
            parts = (each for each in (*clauses[-2:], *opening) if each.words[1:] and own_words(each.words))
            lines += (each._replace(is_complaint=whole.is_complaint) for each in parts)
    return list(dict.fromkeys(line for line in lines if line.words))


def _line(text: str) -> Line:
    clauses = [_words(clause) for clause in text.split(": ")]
    words = [word for clause in clauses for word in clause]
    if not own_words(map(str.lower, words)):  # as in `Cannot find module './a'`, where only the path tells
        words += re.findall(r"[/\\]([\w.-]++)['\"`]", text)
    codes = frozenset(word.lower() for word in words if _is_code(word))
    cause = [word.lower() for clause in clauses[-2:] for word in clause] if clauses[3:] else []
    return Line(tuple(map(str.lower, words)), bool(codes) or complains(" ".join(words)), codes, tuple(cause))


def _words(text: str) -> list[str]:
    """Without paths, addresses, numbers and hashes. A file's or a package's name is one word."""
    words = []
    for chunk in re.split(r"[\s\"`,]+", re.sub(_PREAMBLE, "", text.replace("’", "'"))):
        name = chunk.strip("'():.")
        if re.fullmatch(r"@[\w-]+/[\w.-]+|[a-z]+(?:-[a-z]+)+", name) or (
            re.fullmatch(r"[\w.-]+\.\w+", name) and may_be_file(name)
        ):
            words.append(name)
        elif not re.search(r"[/\\][\w*]|\.\w+[:(][\d(]", chunk):
            words += (word for word in re.findall(r"\w+(?:'t)?", chunk) if re.fullmatch(f"{_WORD}|{_CODE}", word))
    return [part for word in words for part in ([word] if word.isascii() else split_cjk(word, with_singles=False))]


def _is_code(word: str) -> bool:
    """Whether one word names an error: `TS2345`, `EADDRINUSE`, or an exception that is not the language's own."""
    is_class = word.endswith(("Error", "Exception")) and count_parts(word) > 2 and not hasattr(builtins, word)
    return is_class or (word.isupper() and bool(re.fullmatch(_CODE, word)))
