"""The part of a note that best shows why it was found."""

import re
from collections.abc import Sequence

from mnemo.search.chunks import prose

_LENGTH = 240
_LEAD = 50
_SEARCHED_CHARS = 100_000


def snippet(text: str, terms: Sequence[str]) -> str:
    text = " ".join(text.split()) if len(text) <= _LENGTH else " ".join(prose(text[:_SEARCHED_CHARS]).split())
    if len(text) <= _LENGTH:
        return text
    lowered = text.lower()
    # A word's start stands in for its stem.
    starts = {word[: max(4, len(word) - 3)] for term in terms for word in term.split()}
    places = [(match.start(), start) for start in starts for match in list(re.finditer(re.escape(start), lowered))[:20]]

    def terms_near(place: int) -> int:
        return len({start for other, start in places if place <= other < place + _LENGTH - _LEAD})

    best = max(sorted(place for place, _ in places), key=terms_near, default=0)
    begin = 0 if best < _LENGTH - 2 * _LEAD else text.find(" ", best - _LEAD, best) + 1 or best
    end = begin + _LENGTH
    if end < len(text):
        end = max(text.rfind(" ", begin, end), end - _LEAD)
    return f"{'…' * (begin > 0)}{text[begin:end]}{'…' * (end < len(text))}"
