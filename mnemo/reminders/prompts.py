"""The notes that bear on a prompt: by its words and, where a model is loaded, by its meaning.

A long prompt shares some words with any long note. So each sentence is also compared by itself, and only with a note's
title and opening, which say what it is about.
"""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from mnemo.errors import MnemoError
from mnemo.reminders.pool import Candidate, Pool, Reminder
from mnemo.search import queries
from mnemo.search.terms import query_terms, quoted
from mnemo.text.keywords import is_general, is_ordinary
from mnemo.text.lexicon import STOP_WORDS, word_set
from mnemo.text.stemming import stems

if TYPE_CHECKING:
    from mnemo.search.vectors import Likeness

_END_CHARS = 2000  # of a longer prompt only the ends are read: its middle is pasted material
_WHOLE_CHARS = 400
_PASSAGE_WORDS = 40
_MAX_TERMS = 96
_MAX_EMBEDDED = 2
_CANDIDATES = 12  # for each passage, by word and by meaning
_COMMON_FROM = 300  # notes
_COMMON = 0.15  # the rarity that so many give a word
_OPENING_CHARS = 400
# What any request may say, whatever it is about.
_IGNORED = STOP_WORDS | word_set("""
    add also anything back change check code continue create done everything explain file files fix get give go good
    great help just know let like look looks make need new next now ok okay one please really remind run see show
    something sure take tell thank thanks thing things think try update use used using want way work works write yes
""")
_CHOOSING = word_set("choose chose chosen choice pick picked decide decided decision")


class Passage(NamedTuple):
    text: str
    words: dict[str, str]  # the key words, by stem
    is_several: bool  # sentences


class Signs(NamedTuple):
    """Of how well a note fits a passage."""

    shared: float  # the rarity of the words in common
    of_passage: float  # their share of its words
    of_title: float
    is_foreign: float  # 1 if the note is of no project
    likeness: float


# A logistic fit to the sets that `references/benchmarks.md` names as tuned on, scaled so that 1 is enough.
_BY_WORDS = Signs(shared=0.39, of_passage=0.75, of_title=0.54, is_foreign=-0.5, likeness=0)
_WITH_MEANING = Signs(shared=0.18, of_passage=0.51, of_title=0.47, is_foreign=-0.64, likeness=1.27)
_NEAR = 0.3


def passages_of(prompt: str) -> list[Passage]:
    """A short prompt whole; then its sentences from both ends inwards, since a request comes first or last."""
    if len(prompt) > 2 * _END_CHARS:
        prompt = f"{prompt[:_END_CHARS]}\n{prompt[-_END_CHARS:]}"
    sentences = re.split(r"(?<=[.!?])\s|[\n。！？]", prompt)
    order = sorted(range(len(sentences)), key=lambda at: min(at, len(sentences) - 1 - at))
    texts = dict.fromkeys([*([prompt] if len(prompt) <= _WHOLE_CHARS else []), *(sentences[at] for at in order)])
    passages, known = [], set[str]()
    for text in texts:
        words = _key_words(text)[:_PASSAGE_WORDS]
        is_lone_question = len(texts) == 1 and text.endswith("?")  # as in "Do we still use Prettier?"
        if len(words) >= (1 if is_lone_question else 2) and len(known.union(words)) <= _MAX_TERMS:
            known.update(words)
            passages.append(
                Passage(text[:_WHOLE_CHARS], dict(zip(_stems(words), words, strict=True)), text not in sentences)
            )
    return passages


def bearing_on(pool: Pool, passages: Sequence[Passage], *, by_meaning: bool) -> Iterator[Reminder]:
    """A note that was superseded gives way to its successor."""
    needed = 1 + math.log(max(len(passages) / 3, 1)) / 8  # each passage is another chance of a coincidence
    for note, passage, signs in _compared(pool, passages, by_meaning=by_meaning):
        weights = _WITH_MEANING if signs.likeness else _BY_WORDS
        strength = sum(weight * sign for weight, sign in zip(weights, signs, strict=True))
        is_near = signs.likeness >= _NEAR or (not signs.likeness and _shares_enough(note, passage, passages))
        if strength >= needed and is_near and (entry := pool.successor(note.entry)):
            yield Reminder(entry, strength, [*passage.words.values()])


def _compared(
    pool: Pool, passages: Sequence[Passage], *, by_meaning: bool
) -> Iterator[tuple[Candidate, Passage, Signs]]:
    rarity = _rarity(pool, [*{word for passage in passages for word in passage.words.values()}])
    for number, passage in enumerate(passages):
        likeness = _likeness(pool, passage.text) if by_meaning and number < _MAX_EMBEDDED else None
        telling = sorted(passage.words.values(), key=lambda word: -rarity[word])[:12]
        rows = pool.ours_with(telling, _CANDIDATES)
        rows += pool.others_with([word for word in telling if rarity[word] > _COMMON], _CANDIDATES // 2)
        rows += next(likeness.nearest(_NEAR, _CANDIDATES), []) if likeness else []
        for note in pool.candidates(rows, with_superseded=True):
            yield note, passage, _signs(note, passage, rarity, likeness)


def _shares_enough(note: Candidate, passage: Passage, passages: Sequence[Passage]) -> bool:
    """Two words in common are telling in one sentence, and chance in several."""
    opening = _stems_of(note.text[:_OPENING_CHARS])
    shared = len(opening.intersection(passage.words))
    sentences = (each for each in passages if not each.is_several)
    if len(passages) == 1 and not passage.is_several:
        return shared > 1
    return shared > 2 and any(len(opening.intersection(each.words)) > 1 for each in sentences)


def _signs(note: Candidate, passage: Passage, rarity: dict[str, float], likeness: "Likeness | None") -> Signs:
    title, opening = _stems_of(note.entry.title), _stems_of(note.text[:_OPENING_CHARS])
    shared = sum(rarity[word] for stem, word in passage.words.items() if stem in opening)
    return Signs(
        min(shared, 4),
        shared / sum(map(rarity.__getitem__, passage.words.values())),
        len(title.intersection(passage.words)) / max(len(title), 3),
        float(not note.is_ours),
        (likeness and likeness.of(note.entry.row)) or 0,
    )


def _rarity(pool: Pool, words: list[str]) -> dict[str, float]:
    """From near 0 for a word that is everywhere, in the vault or in the language, to 1."""
    rarity, most = {}, math.log(1 + _COMMON_FROM / 2)
    for word in words:
        # In a small vault every word is rare.
        notes = max(len(queries.matching_rows(pool.index, quoted(word), _COMMON_FROM)), 6 if is_ordinary(word) else 2)
        rarity[word] = math.log(1 + _COMMON_FROM / notes) / most * (0.7 if is_general(word) else 1)
    return rarity


def _likeness(pool: Pool, text: str) -> "Likeness | None":
    from mnemo.search.vectors import vectors_for

    with suppress(MnemoError):
        return vectors_for(pool.index).likeness(pool.index, text)
    return None


def _key_words(text: str) -> list[str]:
    return [term for term in query_terms(text) if " " not in term and term not in _IGNORED]


def _stems(words: list[str]) -> list[str]:
    """A question about a decision seldom has the verb that its note has."""
    return stems("choose" if word in _CHOOSING else word for word in words)


@lru_cache(maxsize=1024)
def _stems_of(text: str) -> frozenset[str]:
    return frozenset(_stems(_key_words(text)))
