"""A compaction as texts, before anything is written."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from mnemo.markdown import frontmatter
from mnemo.markdown.lines import read_line
from mnemo.text.titles import one_line

_ARTICLES = ("a", "an", "the")
_LINK_TARGET = re.compile(r"\]\((?:<[^<>\n]{0,500}>|[^()\n]{0,500})\)")
_ID = re.compile(r"<!-- [0-9a-f-]{36}(?: of [0-9a-f-]{36})? -->")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Action(NamedTuple):
    step: str  # moved, archived, merged, rolled, listed or unlisted
    path: str
    detail: str = ""


class Draft:
    """The files before and after, by relative path with `/`."""

    def __init__(self, before: Mapping[str, str]) -> None:
        self.before = before
        self.files = dict(before)
        self.merged: dict[str, str] = {}  # a file that goes, and the one that takes its place
        self.actions: list[Action] = []
        # Parsing a header is the dearest part of reading a file, and several steps need each.
        self.parts = cache(frontmatter.split)

    def property_of(self, text: str, name: str) -> str:
        value = frontmatter.get(self.parts(text).properties, name)
        return "" if value is None else str(value)

    def did(self, step: str, path: str, detail: str = "") -> None:
        self.actions.append(Action(step, path, one_line(detail, 80) if detail else ""))

    def fold_into(self, path: str, into: str) -> None:
        del self.files[path]
        self.merged[path] = into

    def changes(self, indexes: Iterable[str]) -> list[tuple[str, str | None]]:
        """The files to write or remove, ordered so that a text reaches its new place before it leaves the old one."""
        ranks = {path: rank for rank, path in enumerate(indexes, 1)}
        written = sorted((p for p in self.files if self.files[p] != self.before.get(p)), key=lambda p: ranks.get(p, 0))
        return [*((path, self.files[path]) for path in written), *((path, None) for path in self.merged)]


def essence(line: str) -> str:
    """A line without its bullet, articles, capitals and full stop: equal only for lines that say the same."""
    line = line.strip()
    if (item := read_line(line)).is_bullet:
        line = item.content
    words = _ID.sub("", line).replace("`", "").strip().removesuffix(".").split()
    # Case tells flags, paths and constants apart, so only an ordinary word loses its capital.
    words = [word.lower() if word.isalpha() and (word[1:].islower() or (word == "A" and not at)) else word
             for at, word in enumerate(words)]  # fmt: skip
    return " ".join(word for at, word in enumerate(words, 1) if word not in _ARTICLES or at == len(words))


def label_words(text: str) -> set[str]:
    """The words of a row, heading or description, without its link targets, ids and dates."""
    plain = _DATE.sub(" ", _ID.sub(" ", _LINK_TARGET.sub("]", text)))
    return set(re.findall(r"[^\W_]++(?!…)", plain.casefold())) - {"md", *_ARTICLES}


def appended(text: str, paragraph: str) -> str:
    return text.rstrip("\n") + f"\n\n{paragraph}\n"
