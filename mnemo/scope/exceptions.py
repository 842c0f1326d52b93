"""Finds the paths that a rule exempts, such as `src/cli/` in "never print outside src/cli/"."""

import re
from collections.abc import Iterable

_NAME = r"`?([\w./*-]*[\w/*])`?"
_EXEMPTING = (
    rf"\b(?:outside(?: of)?|except(?: in| for| under)?|anywhere but(?: in)?|other than|apart from|but not in)"
    rf"(?: the)? {_NAME}|^only `?([\w*-]*[./][\w./*-]*)`? (?:may|can)\b|\b(?:never|not|don't) import from {_NAME}"
)


def split_exceptions(text: str) -> tuple[str, list[str]]:
    """The text without its exceptions, and the exempted names."""
    names: list[str] = []

    def take(found: re.Match[str]) -> str:
        names.append(found[found.lastindex or 0].strip("./*").lower())
        return ""

    return re.sub(_EXEMPTING, take, text, flags=re.IGNORECASE), [name for name in names if name]


def exempt_files(names: list[str], files: Iterable[str]) -> list[str]:
    return [path for path in files if any(f"/{name}/" in f"/{path.lower()}/" for name in names)] if names else []
