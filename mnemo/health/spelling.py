"""Which of many names a mistyped one was meant to be."""

import re
from collections import defaultdict
from collections.abc import Iterable

from mnemo.textfile import fold

_SHORTEST = 6  # among shorter words, one letter more often makes another word than a typo
_PUNCTUATION = re.compile(r"""[\s_.,:;!?'’"()—–/-]+""")


class Speller:
    """Finds the one name that differs only in punctuation, or by one slip, without comparing against them all."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        """Pairs of a name and what it stands for."""
        self._meanings: dict[str, set[str]] = defaultdict(set)
        for name, meaning in names:
            self._meanings[_squashed(name)].add(meaning)
        self._by_half: dict[tuple[int, str], list[str]] = defaultdict(list)
        for name in self._meanings:
            for half in _halves(name, len(name)):
                self._by_half[half].append(name)

    def meant(self, typed: str) -> str | None:
        wanted, numbers = _squashed(typed), _numbers(typed)
        found = set(self._meanings.get(wanted, ())) if wanted else set()
        if not found and len(wanted) >= _SHORTEST - 1:
            halves = (half for slip in (-1, 0, 1) for half in _halves(wanted, len(wanted) + slip))
            for name in {name for half in halves for name in self._by_half.get(half, ())}:
                # Another number is another day, version or chapter.
                if len(name) >= _SHORTEST and _one_slip_apart(wanted, name) and _numbers(name) == numbers:
                    found |= self._meanings[name]
        return found.pop() if len(found) == 1 else None


def _squashed(name: str) -> str:
    return _PUNCTUATION.sub("", fold(name))


def _numbers(name: str) -> str:
    return "".join(filter(str.isdigit, name))


def _halves(name: str, length: int) -> tuple[tuple[int, str], tuple[int, str]]:
    """One slip leaves the start or the end of a name of this length whole."""
    return (length, name[: length // 2]), (-length, name[len(name) - (length - 1) // 2 :])


def _one_slip_apart(one: str, other: str) -> bool:
    shorter = min(len(one), len(other))
    same = next((at for at in range(shorter) if one[at] != other[at]), shorter)
    one, other = one[same:], other[same:]
    swapped = one[:2] == other[1::-1] and one[2:] == other[2:]
    return one[1:] in (other, other[1:]) or one == other[1:] or swapped
