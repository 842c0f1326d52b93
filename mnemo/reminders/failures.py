"""The notes that hold the error in a command's output, whatever its paths, numbers and times.

Both are cut into words. A note holds an error in a pasted block, in quotes or backticks, or run into its prose.
"""

import builtins
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from mnemo.markdown.code import fenced_blocks
from mnemo.reminders.pool import Pool, Reminder
from mnemo.text.code_names import count_parts
from mnemo.text.lexicon import ENGLISH, word_set

_END_CHARS = 20_000  # of a longer output only the ends are read
_LINE_CHARS = 400
_MAX_LINES = 40
_MAX_PHRASES = 60
_CANDIDATES = 12
_LEAST_FROM_OTHERS = 2.0  # the weight of the words in common with a note of no project
_NOISE_FROM = 5  # a line that so many notes have is a tool's own chatter
_PLAIN_WEIGHT = 0.4

_COMPLAINT = (
    r"(?i)err(?:or|no|\b|_)|fail|exception|panic|fatal|n[o']t\b|\bno\b|\bnon\b|unable|invalid|denied|refused|missing|"
    r"un(?:expected|known|supported|defined|recogni|resolved|used|handled|authori)|in(?:consistent|compatible|correct)|"
    r"timed? ?out|exceeded|too (?:many|long|large)|already|must|require|mismatch|conflict|reject|illegal|forbidden|"
    r"killed|abort|deprecated|warn|\bbad\b|expected|out of|ambiguous|duplicate|wrong|malformed|corrupt|broken"
)
_CHATTER = (
    r"(?i)^\W*(?:at .*[:(]|File \"|Traceback|goroutine \d|created by|Exit code|exit status|Require stack|Node\.js v|"
    r"during handling|the above exception|FAIL\b(?!.*error)|ok\s|found \d+ (?:error|problem)|short test summary|"
    r"\d+ (?:error|problem|failed)|test (?:files|result|suites)|tests?:?\s+\d)|^\s*(?:[$%>+] |\d+ *[|│])|"
    r"complete log of this run|command failed with exit code|process completed with exit|could not compile|"
    r"aborting due to|RUST_BACKTRACE|for more information|make(?:\[\d+\])?: \*\*\*|\d+ passed|lifecycle"
)
# Almost any error has these, so they count for as little as stop words.
_PLAIN = ENGLISH | word_set("""
    error err errors fatal failed failure fail warning exception cannot could unable found invalid unknown expected
    unexpected such file directory module named object attribute type read reading properties property undefined defined
    function argument value name key line code exit status command run npm pnpm build test tests assert assignable exist
    panic runtime permission denied connection refused e
""")
_CODE = r"[A-Z]{1,4}\d{3,5}|ERR_[A-Z_]{6,}|E(?!RROR|NOENT|LIFECYCLE|XCEPTION|XPECT)[A-Z]{5,}"
_QUOTED = r"``(.+?)``|`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”"

Words = tuple[str, ...]


class _Line(NamedTuple):
    words: Words
    is_complaint: bool
    codes: frozenset[str]
    cause: Words  # the end of `context: context: cause`, which alone tells two such errors apart


class _Held(NamedTuple):
    """What may be an error in a note."""

    blocks: list[list[_Line]]
    quotes: list[_Line]
    sentences: list[_Line]
    prose: Words


def holding_error(pool: Pool, output: str, *, has_failed: bool = True) -> Iterator[Reminder]:
    """Unless the command `has_failed`, only lines that complain are read."""
    lines = _telling_lines(output, has_failed)
    rows = pool.ours_with(_phrases(lines, 2), _CANDIDATES) + pool.others_with(_phrases(lines, 3), _CANDIDATES // 3)
    printed = {word for line in lines for word in line.words}
    telling = printed - _PLAIN

    def may_hold(text: str) -> bool:
        words = re.findall(r"\w+", text.lower())
        return not telling.isdisjoint(words) and len(printed.intersection(words)) > min(len(words) // 2, 2)

    found = [(note, dict(_matches(_held_in(note.lines_with(may_hold)), lines))) for note in pool.candidates(rows)]
    holders = Counter(line for _, matched in found for line in matched)
    for note, matched in found:
        least = 0 if note.is_ours else _LEAST_FROM_OTHERS
        if own := {line: weight for line, weight in matched.items() if holders[line] < _NOISE_FROM and weight >= least}:
            yield Reminder(note.entry, max(own.values()), max(own, key=own.__getitem__).words)


def _phrases(lines: Sequence[_Line], length: int) -> list[str]:
    """To look notes up by: error codes, and runs of words that are not all stop words."""
    runs = (line.words[at : at + length] for line in lines for at in range(len(line.words) - length + 1))
    telling = (" ".join(run) for run in runs if not ENGLISH.issuperset(run))
    return list(dict.fromkeys([*(code for line in lines for code in line.codes), *telling]))[:_MAX_PHRASES]


def _telling_lines(output: str, has_failed: bool) -> list[_Line]:
    """Complaints first, and the last before the first."""
    if len(output) > 2 * _END_CHARS:
        output = f"{output[:_END_CHARS]}\n{output[-_END_CHARS:]}"
    texts = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", output).splitlines()
    ends_first = sorted(range(len(texts)), key=lambda at: min(at + 1, len(texts) - 1 - at))
    lines = _lines((texts[at] for at in ends_first[: 10 * _MAX_LINES]), with_clauses=True)
    lines.sort(key=lambda line: not line.is_complaint)
    return [line for line in lines if has_failed or line.is_complaint][:_MAX_LINES]


def _lines(texts: Iterable[str], *, with_clauses: bool = False) -> list[_Line]:
    """With clauses, the last two of a line count as lines too, since a note may have the cause without its context."""
    lines = []
    for text in (text[:_LINE_CHARS] for text in texts):
        if not re.search(_CHATTER, text):
            lines.append(whole := _line(text))
            clauses = [each for each in map(_line, text.split(": ") if with_clauses else ()) if each.words]
            lines += (each._replace(is_complaint=whole.is_complaint) for each in clauses[-2:] if each.words[1:])
    return list(dict.fromkeys(line for line in lines if line.words))


def _line(text: str) -> _Line:
    clauses = [_words(clause) for clause in text.split(": ")]
    words = [word for clause in clauses for word in clause]
    codes = frozenset(word.lower() for word in words if _is_code(word))
    is_complaint = bool(codes or re.search(_COMPLAINT, " ".join(words)))
    cause = [word.lower() for clause in clauses[max(len(clauses) - 2, 2) :] for word in clause]
    return _Line(tuple(map(str.lower, words)), is_complaint, codes, tuple(cause) if clauses[3:] else ())


def _words(text: str) -> list[str]:
    """Without paths, addresses and anything with a digit, but for an error's code or a constant."""
    kept = (each for each in re.split(r"[\s\"`,]+", text) if not re.search(r"[/\\]\w|\.\w+[:(]\d", each))
    words = re.findall(r"\w+(?:'t)?", " ".join(kept).replace("’", "'"))
    return [word for word in words if re.fullmatch(rf"_*[^\W\d_][^\W\d]*|[A-Z_]{{4,}}\d|{_CODE}", word)]


def _is_code(word: str) -> bool:
    """Whether one word names an error: `TS2345`, `EADDRINUSE`, or an exception that is not the language's own."""
    is_class = word.endswith(("Error", "Exception")) and count_parts(word) > 2 and not hasattr(builtins, word)
    return is_class or (word.isupper() and bool(re.fullmatch(_CODE, word)))


@lru_cache(maxsize=256)
def _held_in(text: str) -> _Held:
    spans = fenced_blocks(text).spans
    blocks = [_lines(line for line in text[start:end].split("\n") if "```" not in line) for start, end in spans]
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    prose = "\n".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    quotes = [_line(match[match.lastindex or 0]) for match in re.finditer(_QUOTED, prose)]
    # A message may be a sentence of its own.
    sentences = map(_line, re.split(r"[.!?]\s|\n", re.sub(_QUOTED, "", prose)))
    messages = [each for each in sentences if each.is_complaint and 3 < len(each.words) < 10]
    unquoted = re.sub(_QUOTED, lambda match: "\0" if len(match[0].split()) > 3 else match[0], prose)
    return _Held(blocks, quotes, messages, tuple(map(str.lower, _words(unquoted))))


def _matches(held: _Held, lines: Sequence[_Line]) -> Iterator[tuple[_Line, float]]:
    """The lines of the output that the note has, each with the weight of the words in common."""
    has_message = any(
        each.is_complaint and len(each.words) > 3 for part in (held.quotes, *held.blocks) for each in part
    )
    for line in lines:
        if line.codes.intersection(held.prose) and not has_message:
            yield line, 2.0
        if weight := _in_prose(line, held.prose):
            yield line, weight
        for quote in (*held.quotes, *held.sentences):
            if weight := _agreement(quote, line):
                yield line, weight
    for block in held.blocks:
        yield from _block_matches([each for each in block if each.is_complaint] or block, lines)


def _in_prose(line: _Line, prose: Words) -> float:
    """The weight of the words that unmarked prose has of a line, or zero if that could be chance."""
    run = _shared(line.words, prose, shortest=min(len(line.words), 3))
    weight, is_its_start = _weight(run), tuple(run[:5]) == line.words[:5]
    if not _has_cause(line, run):
        return 0
    if not line.is_complaint:
        return weight if weight >= 5.5 else 0
    if _weight(line.words) - weight < 1 and re.search(_COMPLAINT, " ".join(run)):
        return weight if weight >= 1.8 and weight > _PLAIN_WEIGHT * len(run) else 0
    is_most = weight >= 0.6 * _weight(line.words) or is_its_start
    return weight if len(run) > 3 and weight >= (2.5 if is_most else 3.5) else 0


def _block_matches(block: Sequence[_Line], lines: Sequence[_Line]) -> list[tuple[_Line, float]]:
    """A pasted block also has the lines that any failure of its tool prints, so about half of it must recur."""
    best = {own: max(((line, _agreement(own, line)) for line in lines), key=lambda pair: pair[1]) for own in block}
    matched = sum(_weight(own.words) for own in block if best[own][1])
    return (
        [pair for pair in best.values() if pair[1]] if 2 * matched >= sum(_weight(own.words) for own in block) else []
    )


def _agreement(saved: _Line, printed: _Line) -> float:
    """The weight of the words in common, or zero if these are two errors."""
    shared = _shared(saved.words, printed.words, shortest=1)
    if len(shared) < 2 or not _has_cause(saved, shared):
        return 0
    weight = _weight(shared)
    of_saved, of_printed = weight / _weight(saved.words), weight / _weight(printed.words)
    has_all = len(shared) == len(saved.words)
    if not printed.is_complaint:  # such as a command, which the output may echo
        is_same = len(shared) > 3 and ((weight >= 3 and has_all) or (weight >= 5 and of_saved > 0.7))
    elif not saved.is_complaint:
        is_same = len(shared) > 2 and ((weight >= 2.4 and has_all) or (weight >= 3.4 and of_saved > 0.7))
    else:
        is_same = (
            _differ_in_values(saved.words, printed.words, shared)
            or (has_all and weight >= 1.8)
            or (len(shared) == len(printed.words) and weight >= 2.5)
            or (weight >= 3.4 and (min(of_saved, of_printed) >= 0.6 or max(of_saved, of_printed) >= 0.75))
            or (weight >= 6 and max(of_saved, of_printed) >= 0.5)
        )
    return weight if is_same else 0


def _has_cause(line: _Line, shared: list[str]) -> bool:
    return 2 * _weight(word for word in line.cause if word in shared) >= _weight(line.cause)


def _differ_in_values(saved: Words, printed: Words, shared: list[str]) -> bool:
    """Whether both are one message with other values. `No module named x` is too plain: it is every missing module."""
    values, own = max(len(saved), len(printed)) - len(shared), sum(_weight([word]) == 1 for word in shared)
    return values <= 2 and (own > 1 or (own == 1 and len(shared) > 3)) and len(shared) >= 2 * values


def _shared(one: Words, other: Words, *, shortest: int) -> list[str]:
    """The words that both have in the same order, in runs of at least that many."""
    if len(set(one).intersection(other)) < max(shortest, 2):
        return []
    runs = SequenceMatcher(None, other, one, autojunk=False).get_matching_blocks()
    return [word for _, start, size in runs if size >= shortest for word in one[start : start + size]]


def _weight(words: Iterable[str]) -> float:
    return sum(_PLAIN_WEIGHT if word in _PLAIN or word.endswith("error") else 1 for word in words)
