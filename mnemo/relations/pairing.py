"""Among many texts, the pairs that are alike enough to be worth judging. Each text costs a bounded amount of work."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain, islice
from math import fsum
from typing import NamedTuple

from mnemo.relations.claims import read_claim
from mnemo.relations.relation import COMPARED_CHARS
from mnemo.text.stemming import overlap, stem_set

_CLAIM_CHARS, _CLAIM_STEMS = 600, 28  # the judge reads a longer text as sentences, and so by its words alone
_MENTIONS = 300  # of a text's rarest words in other texts, that are counted
_TELLING_WORDS = 3  # if fewer are that rare, the text is made of common words, as one from a template is
_POOL = 2000  # texts with the rarest of those words, among which the others are looked for
_COMPARED = 12
_NEAREST = 3
_ALIKE_FROM = 0.4  # below this, nearly all that the judge calls a repeat or a conflict is neither
_WITHIN = 2 / 3  # how alike a claim is to a longer text that has all its words


class _Wording(NamedTuple):
    stems: frozenset[str]
    meanings: frozenset[str]  # in which synonyms, and amounts in other units, are the same
    is_claim: bool

    @property
    def words(self) -> frozenset[str]:
        return self.stems | self.meanings


def alike_pairs(texts: Sequence[str]) -> list[tuple[int, int]]:
    """Pair each text with its nearest few. Pairs are positions, the lower first, and come in order."""
    nearest = _Texts(texts).nearest
    return sorted({(min(at, other), max(at, other)) for at in range(len(texts)) for other in nearest(at)})


class _Texts:
    def __init__(self, texts: Sequence[str]) -> None:
        self._wordings = list(map(_wording, texts))
        self._mentions: defaultdict[str, set[int]] = defaultdict(set)  # the texts that have each word
        for at, wording in enumerate(self._wordings):
            for word in wording.words:
                self._mentions[word].add(at)
        self._having_most = cache(self._narrow_down)  # texts of one template ask the same

    def nearest(self, at: int) -> list[int]:
        """The nearest text, and the next few unless a crowd is as near as they are."""
        own = self._wordings[at]
        scores = {other: _likeness(own, self._wordings[other]) for other in self._candidates(own) - {at}}

        def order(other: int) -> tuple[float, float, int]:
            rarity = fsum(1 / len(self._mentions[stem]) for stem in own.stems & self._wordings[other].stems)
            return -scores[other], -rarity, other

        ranked = sorted((other for other in scores if scores[other] >= _ALIKE_FROM), key=order)
        crowd = scores[ranked[_NEAREST]] if len(ranked) > _NEAREST else 0
        return ranked[:1] + [other for other in ranked[1:_NEAREST] if scores[other] > crowd or crowd == 1]

    def _candidates(self, wording: _Wording) -> set[int]:
        """The texts that have the most of its words, the rarest counting first."""
        spreads = sorted((spread, word) for word in wording.words if (spread := len(self._mentions[word])) > 1)
        words = tuple(word for _, word in spreads)
        rare = words[: bisect(list(accumulate(spread for spread, _ in spreads)), _MENTIONS)]
        shared = Counter(chain.from_iterable(self._mentions[word] for word in rare))
        found = set(sorted(shared, key=shared.__getitem__, reverse=True)[:_COMPARED])  # quicker than `most_common`
        return found.union(self._having_most(words)) if len(rare) < min(_TELLING_WORDS, len(words)) else found

    def _narrow_down(self, words: Sequence[str]) -> list[int]:
        """Some texts that have all these words, but for any word that would leave no two."""
        pool = set(islice(self._mentions[words[0]], _POOL))
        for word in words[1:]:
            pool = narrower if len(narrower := pool & self._mentions[word]) > 1 else pool
        return list(islice(pool, _COMPARED))


@lru_cache(maxsize=10_000)  # each backend that is compacted has the same texts
def _wording(text: str) -> _Wording:
    stems = stem_set(text[:COMPARED_CHARS])
    is_claim = len(text) <= _CLAIM_CHARS and len(stems) <= _CLAIM_STEMS
    return _Wording(stems, frozenset(term.key for term in read_claim(text).terms) if is_claim else stems, is_claim)


def _likeness(one: _Wording, other: _Wording) -> float:
    score = max(overlap(one.stems, other.stems), overlap(one.meanings, other.meanings))
    if one.is_claim and not other.is_claim:
        return max(score, _WITHIN * len(one.stems & other.stems) / (len(one.stems) or 1))
    return score
