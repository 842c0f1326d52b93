"""A rule's globs, as Copilot CLI reads them: each is tried on a file's path from the top, and on its bare name.

They keep their letter case and match only files. A `!glob` is no exception, but one more glob, for all other files.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from mnemo.hosts.claude.globs import MAX_GLOB_CHARS, expand, join_at_wildcards, split

_EVERY_FILE = ("*", "**", "**/*")
# Kept from `expand`, which strips spaces and knows no escapes. No file name has a NUL.
_HIDDEN = {" ": "\0s", "\\,": "\0c", "\\{": "\0o", "\\}": "\0e"}


def listed(properties: Mapping[str, Any]) -> tuple[str, ...]:
    """The globs of a frontmatter; none if the rule always loads. A string is cut at commas, a list's entry is not."""
    value = properties.get("applyTo") or properties.get("paths")
    entries = split(value) if isinstance(value, str) else value if isinstance(value, list) else ()
    globs = tuple(entry for entry in entries if entry and isinstance(entry, str))
    return () if len(globs) == 1 and globs[0] in _EVERY_FILE else globs


def matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """Tells whether viewing a file, given from the top with `/`, brings in a rule with these globs."""
    tests = list(map(_test, globs))
    return tests[0] if len(tests) == 1 else lambda path: any(test(path) for test in tests)


@lru_cache(maxsize=4096)
def _test(glob: str) -> Callable[[str], bool]:
    glob = glob.removeprefix("./")
    body = _as_bytes(glob.lstrip("!"))
    is_negated = (len(glob) - len(glob.lstrip("!"))) % 2 == 1
    for char, hidden in _HIDDEN.items():
        body = body.replace(char, hidden)
    regexes = map(_regex, expand(body)) if len(body) <= MAX_GLOB_CHARS else ()
    fits = re.compile("|".join(filter(None, regexes)) or "(?!)").fullmatch

    def test(path: str) -> bool:
        path = _as_bytes(path)
        return (fits(path) is None) == is_negated or (fits(path, path.rfind("/") + 1) is None) == is_negated

    return test


def _as_bytes(text: str) -> str:
    """A `?` stands for one byte, so it does not match `é`."""
    return text if text.isascii() else os.fsencode(text).decode("latin-1")


def _regex(spelling: str) -> str | None:
    if re.search(r"[{}]", spelling):
        return None
    for char, hidden in _HIDDEN.items():
        spelling = spelling.replace(hidden, char)
    names = spelling.split("/")
    runs = [""]
    for name in [*names, "*"] if names[-1] == "**" else names:
        if name == "**":
            runs.append("")
        elif (translated := _name_regex(name)) is None:
            return None
        else:
            runs[-1] += translated + "/"
    return join_at_wildcards(runs, "(?:[^/]+/)*").removesuffix("/")


def _name_regex(name: str) -> str | None:
    runs = [""]
    for part in re.findall(r"\\.|\[[!^]?+\]?+[^\]]*+\]?|\*+|.", name, re.DOTALL):
        if part[0] == "*":
            runs.append("")
        elif part[0] != "[":
            runs[-1] += "[^/]" if part == "?" else re.escape(part[-1])
        elif members := re.fullmatch(r"\[([!^]?+)(.+)\]", part, re.DOTALL):
            ranges = re.findall(r"(.)(?:-(.))?", members[2], re.DOTALL)
            if any(high and high < low for low, high in ranges):
                return None
            inside = "".join(f"{re.escape(low)}-{re.escape(high or low)}" for low, high in ranges)
            runs[-1] += f"[{'^' * bool(members[1])}{inside}]"
        else:
            return None
    return join_at_wildcards(runs, "[^/]*")
