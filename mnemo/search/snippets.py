"""The part of a note that best shows why it was found."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice

from mnemo.search.chunks import prose, without_comments
from mnemo.text.spelling import LOOSE

_LENGTH = 240
_LEAD = 50
_SEARCHED_CHARS = 100_000
_MARGIN = 1000


def passage(text: str, terms: Sequence[str]) -> str:
    """The whole lines of a long text that a snippet should come from, so that only they need masking.

    A secret spans lines only as an indented value, which keeps its name, or as a private key, whose text is not cut.
    """
    if len(text) <= 4 * _MARGIN or "PRIVATE KEY" in text or "Private-Lines" in text:
        return text
    text = without_comments(text)
    best = _densest(text[:_SEARCHED_CHARS], terms)
    begin, end = text.rfind("\n", 0, max(best - _MARGIN, 0)), text.find("\n", best + _MARGIN)
    while begin > 0 and text[begin + 1 : begin + 2] == " ":
        begin = text.rfind("\n", 0, begin)
    return text[max(begin, 0) : end if end >= 0 else None]


def snippet(text: str, terms: Sequence[str]) -> str:
    return excerpt(text if len(text) <= _LENGTH else prose(text[:_SEARCHED_CHARS]), terms, _LENGTH)


def excerpt(text: str, terms: Sequence[str], length: int) -> str:
    """One line of the text as it is written, from where the terms are."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    best = _densest(text, terms)
    begin = 0 if best < length - 2 * _LEAD else text.find(" ", best - _LEAD, best) + 1 or best
    end = begin + length
    if end < len(text):
        end = max(text.rfind(" ", begin, end), end - _LEAD)
    return f"{'…' * (begin > 0)}{text[begin:end]}{'…' * (end < len(text))}"


def _densest(text: str, terms: Sequence[str]) -> int:
    """The position where the most terms stand together."""
    words = {word.translate(LOOSE) for term in terms for word in term.split()} - {""}
    lowered = text.lower()
    # Respelling is slow, and needless for English words in a text that has them as they are.
    is_plain = all(map(str.isascii, words)) and any(word in lowered for word in words)
    if text.isascii() or not words or (is_plain and len(lowered) == len(text)):
        return _densest_in(lowered, words)
    best = _densest_in(text.translate(LOOSE), words)
    return best and _as_written(text, best)


def _densest_in(text: str, words: set[str]) -> int:
    places = [
        (match.start(), start, spelling)
        for word in words
        # FTS5 stems only English, and there a word's start stands in for its stem.
        for start in [word[: max(4, len(word) - 3)] if word.isascii() else word]
        for spelling in {start, word}
        for match in islice(re.finditer(re.escape(spelling), text), 20)
    ]
    places.sort()
    positions, whole = [place for place, _, _ in places], {place for place, _, spelling in places if spelling in words}

    def terms_near(place: int) -> tuple[int, bool]:
        """A whole word at the place settles a tie."""
        near = places[bisect_left(positions, place) : bisect_left(positions, place + _LENGTH - _LEAD)]
        return len({start for _, start, _ in near}), place in whole

    return max(positions, key=terms_near, default=0)


def _as_written(text: str, place: int) -> int:
    """Where a place in the loose spelling is in the text, since letters were dropped and taken apart."""
    low, high = 0, len(text)
    while high - low > 1:
        middle = (low + high) // 2
        length = len(text[low:middle].translate(LOOSE))
        low, high, place = (middle, high, place - length) if length <= place else (low, middle, place)
    return low
