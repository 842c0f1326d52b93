"""The lines of a text that break a guard, and which of them a change has added."""

from collections import Counter
from typing import NamedTuple

from mnemo.changes import hunks
from mnemo.guards.matching import ALLOW, TextPattern

_SAME_LINE_FROM = 0.6  # how alike two lines are if one is the other, edited
_MAX_PAIRS = 400
_COMPARED_CHARS = 300


class Breach(NamedTuple):
    line: int
    text: str  # with its blanks evened out, so that a new indent or line end changes nothing


def breaches(pattern: TextPattern, text: str) -> list[Breach]:
    if pattern.needle not in text:
        return []
    return [
        Breach(number, " ".join(line.split()))
        for number, line in enumerate(text.split("\n"), 1)
        if pattern.needle in line and ALLOW not in line and pattern.count(line)
    ]


def added_breaches(pattern: TextPattern, before: str, after: str, *, spare_edited: bool = False) -> list[Breach]:
    """Those of `after` that `before` did not have in any place.

    With `spare_edited`, nor those that are an old one, edited without more of the forbidden text.
    """
    new = breaches(pattern, after)
    old = Counter(breach.text for breach in breaches(pattern, before)) if new else Counter()
    surplus = Counter(breach.text for breach in new)
    gone, surplus = old - surplus, surplus - old
    if any(text in old for text in surplus):  # of equal lines, the new one is where the text changed
        changed = {hunk.at + at + 1 for hunk in hunks.diff(before, after) for at in range(len(hunk.added))}
        new.sort(key=lambda breach: breach.line not in changed)
    added = []
    for breach in new:
        if surplus[breach.text] > 0:
            surplus[breach.text] -= 1
            added.append(breach)
    return sorted(_without_edited(pattern, added, list(gone.elements())) if spare_edited and gone else added)


def _without_edited(pattern: TextPattern, added: list[Breach], gone: list[str]) -> list[Breach]:
    from difflib import SequenceMatcher

    def is_edit(old: str, new: str) -> bool:
        alike = SequenceMatcher(None, old[:_COMPARED_CHARS], new[:_COMPARED_CHARS], autojunk=False)
        return pattern.count(new) <= pattern.count(old) and alike.ratio() >= _SAME_LINE_FROM

    if len(added) * len(gone) > _MAX_PAIRS:  # a sweeping change, such as a rename: only the number counts
        return added[len(gone) :]
    rest = []
    for breach in added:
        if (old := next((line for line in gone if is_edit(line, breach.text)), None)) is None:
            rest.append(breach)
        else:
            gone.remove(old)
    return rest
