"""Statements that contradict each other, or may be repeats. They are only listed: a person decides."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mnemo.markdown.lines import bullet_items
from mnemo.masking.secrets import mask
from mnemo.relations.relation import judge
from mnemo.text.stemming import stem_set
from mnemo.text.titles import one_line

_CANDIDATES = 4
_NEWEST_PER_WORD = 200  # keeps a word that is everywhere from making this quadratic


class Statement(NamedTuple):
    path: str
    text: str
    project: str = ""


class Pair(NamedTuple):
    relation: str  # conflict or duplicate
    paths: tuple[str, str]
    texts: tuple[str, str]


def statements_in(path: str, body: str) -> list[Statement]:
    """Each item of a list, or else the whole text."""
    items = [first for item in bullet_items(body) if (first := item.text.partition("\n")[0])]
    return [Statement(path, text) for text in (items if len(items) > 1 else [body.strip()])]


def pairs(statements: Iterable[Statement]) -> Iterator[Pair]:
    earlier: list[Statement] = []
    by_word: defaultdict[str, list[int]] = defaultdict(list)
    for new in statements:
        words = sorted(stem_set(new.text))
        shared = Counter(number for word in words for number in by_word[word][-_NEWEST_PER_WORD:])
        for number, count in shared.most_common(_CANDIDATES):
            old = earlier[number]
            if count < 2 or (old.project and new.project and old.project != new.project):
                continue
            if (relation := judge(old.text, new.text)[0]) != "related":
                yield Pair(relation, (old.path, new.path), (_shown(old.text), _shown(new.text)))
        for word in words:
            by_word[word].append(len(earlier))
        earlier.append(new)


def _shown(text: str) -> str:
    return one_line(mask(text)[0], 200)
