"""Shortens a claim to a title by the cheapest of its possible cuts."""

import re

from mnemo.text.lexicon import STOP_WORDS
from mnemo.text.titles.outline import closed, is_balanced, is_ideograph
from mnemo.vault.names import note_name

USUAL_CHARS = 80  # a claim of this length is never cut
MAX_CHARS = 120  # and a longer one is kept whole where every cut would spoil it


def fits(title: str, limit: int = MAX_CHARS) -> bool:
    """Whether a title is within `limit` and fits a file name, where a sign may take three bytes or a word."""
    return len(title) <= limit and note_name(title).count("…") == title.count("…")


def shorten(claim: str, limit: int = MAX_CHARS) -> str:
    if not is_balanced(claim):
        claim = closed(re.sub(r" [:;]-?[()](?!\S)", "", claim))  # a smiley is no bracket
    if fits(claim, min(limit, USUAL_CHARS)):
        return claim
    from mnemo.text.titles.cuts import possible_cuts

    ranked = sorted((cost + _length_cost(title), title) for cost, title in possible_cuts(claim, limit))
    whole = (title for _, title in ranked if is_balanced(title) and fits(title, limit))
    return next(whole, "") or _cut_anywhere(claim, limit)


def _length_cost(title: str) -> float:
    """The cost of a title's length: none at the usual one, and steep below 55 characters and above 100."""
    length = len(title) + (0 if title.isascii() else 2 * sum(map(is_ideograph, title)))
    if length <= USUAL_CHARS:
        return (USUAL_CHARS - length) * 0.02 + max(55 - length, 0) * 0.16
    return (length - USUAL_CHARS) * 0.06 + max(length - 100, 0) * 0.16


def _cut_anywhere(claim: str, limit: int) -> str:
    """Cut a claim that has no good place for it, such as one long code span, and close what that leaves open."""
    for end in range(min(len(claim) - 1, limit, 100), 1, -4):
        words = claim[: end + 1].split(" ")[:-1]
        while words and words[-1] in STOP_WORDS:
            words.pop()
        head = " ".join(words).rstrip(",;:")
        title = closed(f"{head} …" if len(head) > end // 2 else f"{claim[:end].rstrip()}…")
        if fits(title, limit):
            return title
    return ""
