"""The span type and pattern matching that the searches for secrets share."""

import re
from collections.abc import Iterator
from functools import cache

Span = tuple[str, int, int]  # A secret's kind, start and end.


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def matches(text: str, haystack: str, literal: str, pattern: str, offset: int = 0) -> Iterator[re.Match[str]]:
    """Matches of `pattern` in `text`, tried `offset` past each place where `haystack` has `literal`."""
    at = haystack.find(literal)
    while at >= 0:
        match = compiled(pattern).match(text, at + offset)
        if match:
            yield match
        at = haystack.find(literal, max(at + 1, match.end() if match else 0))
