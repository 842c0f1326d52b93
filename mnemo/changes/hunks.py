"""An edit as the lines it changed: applied without touching other bytes, and reversed among later edits."""

from collections.abc import Sequence
from typing import NamedTuple

# Beyond this many line pairs, difflib's worst case is too slow.
_DIFFLIB_LIMIT = 250_000


class Hunk(NamedTuple):
    at: int  # index of its first line in the new text
    removed: list[str]
    added: list[str]
    above: str | None  # the line before it in the new text


def lines_of(text: str) -> list[str]:
    """Split into lines at LF alone, unlike `splitlines`."""
    return text.removesuffix("\n").split("\n") if text else []


def diff(before: str, after: str) -> list[Hunk]:
    old, new = lines_of(before), lines_of(after)
    shortest = min(len(old), len(new))
    start = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), shortest)
    tail = 0
    while tail < shortest - start and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old_part, new_part = old[start : len(old) - tail], new[start : len(new) - tail]
    return [
        Hunk(start + j1, old_part[i1:i2], new_part[j1:j2], new[start + j1 - 1] if start + j1 else None)
        for i1, i2, j1, j2 in _changed_spans(old_part, new_part)
    ]


def _changed_spans(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    if not old or not new:
        return [(0, len(old), 0, len(new))] if old or new else []
    if len(old) * len(new) > _DIFFLIB_LIMIT:
        return _greedy_spans(old, new)
    import difflib

    opcodes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(i1, i2, j1, j2) for tag, i1, i2, j1, j2 in opcodes if tag != "equal"]


def _greedy_spans(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    """Linear, if not always minimal: after a difference, skip to the nearest line that both sides share."""
    spans = []
    i = j = 0
    while i < len(old) or j < len(new):
        if i < len(old) and j < len(new) and old[i] == new[j]:
            i, j = i + 1, j + 1
            continue
        next_i, next_j = _next_shared(old, new, i, j)
        spans.append((i, next_i, j, next_j))
        i, j = next_i, next_j
    return spans


def _next_shared(old: list[str], new: list[str], i: int, j: int) -> tuple[int, int]:
    seen_old: dict[str, int] = {}
    seen_new: dict[str, int] = {}
    for step in range(max(len(old) - i, len(new) - j)):
        if i + step < len(old):
            if old[i + step] in seen_new:
                return i + step, seen_new[old[i + step]]
            seen_old.setdefault(old[i + step], i + step)
        if j + step < len(new):
            if new[j + step] in seen_old:
                return seen_old[new[j + step]], j + step
            seen_new.setdefault(new[j + step], j + step)
    return len(old), len(new)


def with_line_ends(raw: str, before: str, after: str) -> str:
    """`after`, with the line ends of `raw`, whose normalised form is `before`. New lines get the commonest."""
    if raw == before:
        return after
    if "\n" not in raw:
        return after.replace("\n", "\r")
    windows_ends, all_ends = raw.count("\r\n"), raw.count("\n")
    if windows_ends == all_ends:
        return after.replace("\n", "\r\n")
    usual = "\r\n" if windows_ends * 2 > all_ends else "\n"
    old_ends = ["\r\n" if line.endswith("\r") else "\n" for line in raw.split("\n")[:-1]] + [usual]
    ends: list[str] = []
    taken = 0
    for hunk in diff(before, after):
        kept = hunk.at - len(ends)
        ends += old_ends[taken : taken + kept]
        taken += kept
        replaced = old_ends[taken : taken + len(hunk.removed)]
        ends += (replaced + [usual] * len(hunk.added))[: len(hunk.added)]
        taken += len(hunk.removed)
    ends += old_ends[taken:]
    lines = after.split("\n")
    return "".join(line + end for line, end in zip(lines[:-1], ends, strict=False)) + lines[-1]


def reverse(text: str, hunks: Sequence[Hunk], *, untouched: bool = False) -> tuple[str, list[Hunk]]:
    """Take the hunks back out of a text that may have changed since. Also returns those no longer in it."""
    lines = lines_of(text)
    missed = []
    for hunk in reversed(hunks):
        if untouched:
            lines[hunk.at : hunk.at + len(hunk.added)] = hunk.removed
        elif not _reverse_one(lines, hunk):
            missed.append(hunk)
    ending = "\n" if lines and (text.endswith("\n") or not text) else ""
    return "\n".join(lines) + ending, missed


def _reverse_one(lines: list[str], hunk: Hunk) -> bool:
    if not hunk.added:
        below = [at + 1 for at in _find(lines, [hunk.above])] if hunk.above is not None else [0]
        at = min(below, key=lambda place: abs(place - hunk.at), default=min(hunk.at, len(lines)))
        if lines[at : at + len(hunk.removed)] != hunk.removed:
            lines[at:at] = hunk.removed
        return True
    places = _find(lines, hunk.added)
    in_context = [at for at in places if (lines[at - 1] if at else None) == hunk.above]
    if in_context or (places and any(line.strip() for line in hunk.added)):
        at = min(in_context or places, key=lambda place: abs(place - hunk.at))
        end = at + len(hunk.added)
        if not hunk.removed and hunk.added[0] == "" and end < len(lines) and lines[end].strip():
            # The hunk opened a block that later lines have joined, so its blank line and heading stay.
            at += next((n for n, line in enumerate(hunk.added) if line and not line.startswith("#")), 0)
        lines[at:end] = hunk.removed
        return True
    content = [line for line in hunk.added if line.strip()]
    if not hunk.removed and content and len(content) < len(hunk.added):
        return _reverse_one(lines, hunk._replace(added=content))
    return not content


def _find(lines: list[str], wanted: list[str]) -> list[int]:
    return [at for at, line in enumerate(lines) if line == wanted[0] and lines[at : at + len(wanted)] == wanted]
