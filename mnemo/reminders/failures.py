"""The notes that hold the error in a command's output: in a pasted block, in quotes or backticks, or in their prose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from mnemo.reminders.messages import Held, Line, Words, complains, held_in, own_words, printed_lines, weight
from mnemo.reminders.pool import Pool, Reminder
from mnemo.text.lexicon import ENGLISH

_MAX_PHRASES = 60
_CANDIDATES = 12
_NOISE_FROM = 5  # a line that so many notes have is a tool's own chatter
_LEAST_FROM_OTHERS = 2.0  # the weight of the words in common with a note of no project


def holding_error(pool: Pool, output: str, *, has_failed: bool = True) -> Iterator[Reminder]:
    """Unless the command `has_failed`, only lines that complain are read."""
    lines = printed_lines(output, only_complaints=not has_failed)
    rows = pool.ours_with(_phrases(lines, 2), _CANDIDATES) + pool.others_with(_phrases(lines, 3), _CANDIDATES // 3)
    printed = {word for line in lines for word in line.words}

    def may_hold(text: str) -> bool:
        words = re.findall(r"\w+", text.lower())
        return len(printed.intersection(words) - ENGLISH) > min(len(words) // 3, 1)

    found = [(note, dict(_matches(held_in(note.lines_with(may_hold)), lines))) for note in pool.candidates(rows)]
    holders = Counter(line for _, matched in found for line in matched)
    for note, matched in found:
        least = 0 if note.is_ours else _LEAST_FROM_OTHERS
        if own := {line: each for line, each in matched.items() if holders[line] < _NOISE_FROM and each >= least}:
            yield Reminder(note.entry, max(own.values()), max(own, key=own.__getitem__).words)


def _phrases(lines: Sequence[Line], length: int) -> list[str]:
    """To look notes up by: error codes, and runs of words that are not all stop words."""
    runs = (line.words[at : at + length] for line in lines for at in range(len(line.words) - length + 1))
    telling = (" ".join(run) for run in runs if not ENGLISH.issuperset(run))
    return list(dict.fromkeys([*(code for line in lines for code in line.codes), *telling]))[:_MAX_PHRASES]


def _matches(held: Held, lines: Sequence[Line]) -> Iterator[tuple[Line, float]]:
    """The lines of the output that the note has, each with the weight of the words in common."""
    marked = (each for part in (held.quotes, *held.blocks) for each in part)
    has_message = any(each.is_complaint and len(each.words) > 3 for each in marked)
    for line in lines:
        if line.codes.intersection(held.prose) and not has_message:
            yield line, 2.0
        if strength := max(
            [_in_prose(line, held.prose), *(_agreement(each, line) for each in held.quotes + held.sentences)]
        ):
            yield line, strength
    for block in held.blocks if lines else ():
        yield from _block_matches(block, lines)


def _in_prose(line: Line, prose: Words) -> float:
    """The weight of the words that unmarked prose has of a line, or zero if that could be chance."""
    run = _shared(line.words, prose, shortest=min(len(line.words), 3))
    shared = weight(run)
    if not own_words(run) or not _has_cause(line, run):
        return 0
    if not line.is_complaint:
        return shared if own_words(run) > 3 or shared >= 5.5 else 0
    is_whole = tuple(run) == line.words
    if weight(line.words) - shared < 1.1 and (complains(" ".join(run)) or (is_whole and own_words(run) > 1)):
        return shared if shared >= (1.4 if is_whole and run[0].endswith("error") else 1.8) else 0
    is_most = shared >= 0.6 * weight(line.words) or tuple(run[:5]) == line.words[:5]
    return shared if len(run) > 3 and shared >= (2.5 if is_most else 3.5) else 0


def _block_matches(block: Sequence[Line], lines: Sequence[Line]) -> list[tuple[Line, float]]:
    """A pasted block also has the lines that any failure of its tool prints, so about half of it must recur."""
    complaints = [each for each in block if each.is_complaint]
    if complaints and not any(own_words(each.words) for each in complaints):
        # As with `cannot find symbol`, where another line says which.
        named = [(each, 1 + weight(each.words)) for each in block if own_words(each.words) and each in lines]
        if block != complaints:
            return named if any(each in lines for each in complaints) else []
    key = [each for each in complaints if own_words(each.words)] or complaints or block
    best = {own: max(((line, _agreement(own, line)) for line in lines), key=lambda pair: pair[1]) for own in key}
    matched, whole = (sum(weight(own.words) for own in part) for part in ([own for own in key if best[own][1]], key))
    return [pair for pair in best.values() if pair[1]] if 2 * matched >= whole else []


def _agreement(saved: Line, printed: Line) -> float:
    """The weight of the words in common, or zero if these are two errors."""
    shared = _shared(saved.words, printed.words, shortest=1)
    both = weight(shared)
    if not own_words(shared):  # an everyday message, which tells only if it is the very same
        return both if saved.words == printed.words and len(shared) > 4 and saved.is_complaint else 0
    if len(shared) < 2 or not _has_cause(saved, shared):
        return 0
    of_saved, of_printed = both / weight(saved.words), both / weight(printed.words)
    has_all = len(shared) == len(saved.words)
    if not printed.is_complaint:  # such as a command, which the output may echo
        is_same = len(shared) > 3 and ((both >= 3 and has_all) or (both >= 5 and of_saved > 0.7))
    elif not saved.is_complaint:
        is_same = len(shared) > 2 and ((both >= 2.4 and has_all) or (both >= 3 and of_saved > 0.7))
    else:
        is_same = (
            _differ_in_values(saved.words, printed.words, shared)
            or (has_all and (both >= 1.8 or of_printed > 0.7))
            or (len(shared) == len(printed.words) and both >= 2.5)
            or (both >= 3.4 and (min(of_saved, of_printed) >= 0.6 or max(of_saved, of_printed) >= 0.75))
            or (both >= 3.4 and len(shared) > 6 and min(of_saved, of_printed) >= 0.5)
            or (both >= 6 and max(of_saved, of_printed) >= 0.5)
        )
    return both if is_same else 0


def _has_cause(line: Line, shared: list[str]) -> bool:
    return 2 * weight(word for word in line.cause if word in shared) >= weight(line.cause)


def _differ_in_values(saved: Words, printed: Words, shared: list[str]) -> bool:
    """Whether both are one message, with other values in one or two places."""
    values = max(len(set(each).difference(shared)) for each in (saved, printed))
    return values <= 2 and (own_words(shared) > 1 or len(shared) > 3) and len(shared) >= 2 * values


def _shared(one: Words, other: Words, *, shortest: int) -> list[str]:
    """The words that both have in the same order, in runs of at least that many."""
    if len(set(one).intersection(other)) < max(shortest, 2):
        return []
    runs = SequenceMatcher(None, other, one, autojunk=False).get_matching_blocks()
    return [word for _, start, size in runs if size >= shortest for word in one[start : start + size]]
