"""Many globs against many paths, in time that grows with the two together and not with their product."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from mnemo.hosts.claude import globs

_WORD = re.compile(r"[a-z0-9]+")


class PathIndex:
    """A glob is tried only on the paths that have the rarest of its literal words."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = list(paths)
        self._asked: dict[tuple[str, ...], list[str]] = {}
        self._holding: dict[tuple[str, bool], set[int]] = {}  # as sets, so a common word costs a glob nothing

    def matches_any(self, patterns: Sequence[str]) -> bool:
        return any(globs.matches(patterns, self._paths[at]) for at in self._candidates(patterns))

    def matching(self, patterns: Sequence[str]) -> list[str]:
        return [path for path in self.candidates(patterns) if globs.matches(patterns, path)]

    def candidates(self, patterns: Sequence[str]) -> Sequence[str]:
        """The paths that may match."""
        key = tuple(patterns)
        if key not in self._asked:
            self._asked[key] = [self._paths[at] for at in sorted(set(self._candidates(patterns)))]
        return self._asked[key]

    def _candidates(self, patterns: Sequence[str]) -> Iterator[int]:
        for spelling in globs.wanted_spellings(patterns):
            # A letter outside ASCII may be equal to one inside it, in another case.
            places = sorted(self._places(spelling.lower()), key=len) if spelling.isascii() else []
            yield from places[0].intersection(*places[1:]) if places else range(len(self._paths))

    def _places(self, spelling: str) -> Iterator[set[int]]:
        """For each literal word of a glob, the paths that have it. Beside a wildcard it may be part of a longer one."""
        literal = re.sub(r"\\(.)|\[[^\]]*+\]?|[*?]", lambda part: part[1] or "*", spelling)
        for word in _WORD.finditer(literal):
            is_part = "*" in (literal[word.start() - 1 : word.start()], literal[word.end() : word.end() + 1])
            if (word[0], is_part) not in self._holding:
                holders = self._words_with(word[0]) if is_part else [word[0]]
                self._holding[word[0], is_part] = {at for each in holders for at in self._by_word.get(each, ())}
            yield self._holding[word[0], is_part]

    def _words_with(self, part: str) -> Iterator[str]:
        words, end = self._vocabulary, 0
        while (at := words.find(part, end)) >= 0:
            end = words.index("\n", at)
            yield words[words.rfind("\n", 0, at) + 1 : end]

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for at, path in enumerate(self._paths):
            for word in set(_WORD.findall(path.lower())):
                places[word].append(at)
        return places

    @cached_property
    def _vocabulary(self) -> str:
        return "\n".join([*self._by_word, ""])
