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
from mnemo.search import queries, ranking
from mnemo.search.matching import search_in
from mnemo.search.origins import origin_of
from mnemo.search.terms import query_terms, quoted
from mnemo.text.keywords import is_general, is_ordinary
from mnemo.text.lexicon import STOP_WORDS, word_set
from mnemo.text.stemming import stems

if TYPE_CHECKING:
    from mnemo.search.likeness import Likeness

_END_CHARS = 2000  # of a longer prompt only the ends are read: its middle is pasted material
_WHOLE_CHARS = 400
_PASSAGE_WORDS = 40
_MAX_TERMS = 96
_MAX_EMBEDDED = 2
_CANDIDATES = 12  # for each passage, by word and by meaning
_COMMON_FROM = 300  # notes
_COMMON = 0.15  # the rarity that so many give a word
_OPENING_CHARS = 400
_NEAR = 0.3
_SURE_MARGIN = 0.66
_OF_NO_PROJECT = 0.5  # by how much more the words of such a note must match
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
    rarity = _rarity(pool, [*{word for passage in passages for word in passage.words.values()}])
    doubt = math.log(max(len(passages) / 3, 1)) / 8  # each passage is another chance of a coincidence
    for number, passage in enumerate(passages):
        likeness = _likeness(pool, passage, rarity) if by_meaning and number < _MAX_EMBEDDED else None
        notes = {note.entry.row: note for note in _shortlist(pool, passage, rarity, likeness)}
        meanings = likeness.meanings(notes) if likeness else {}
        candidates = [
            ranking.Candidate(
                note.entry, _match(note, passage, rarity, meanings.get(row)), origin_of(note.entry, pool.project)
            )
            for row, note in notes.items()
        ]
        search = search_in(pool.index, likeness) if likeness else ranking.Search()
        for ranked in ranking.rank(candidates, search):
            note = notes[ranked.candidate.entry.row]
            if _is_sure(ranked, note, passage, passages, doubt) and (entry := pool.successor(note.entry)):
                yield Reminder(entry, ranked.score, [*passage.words.values()])


def _is_sure(
    ranked: ranking.Ranked, note: Candidate, passage: Passage, passages: Sequence[Passage], doubt: float
) -> bool:
    """Whether to speak unasked, which takes much more than not being a weak result."""
    words, _, meaning = ranked.candidate.match
    words -= 0 if note.is_ours else _OF_NO_PROJECT
    if not meaning:
        return words >= 1 + doubt and _shares_enough(note, passage, passages)
    return meaning.whole >= _NEAR and ranked.margin + 0.6 * words >= _SURE_MARGIN + 0.7 * doubt


def _shortlist(
    pool: Pool, passage: Passage, rarity: dict[str, float], likeness: "Likeness | None"
) -> Iterator[Candidate]:
    telling = sorted(passage.words.values(), key=lambda word: -rarity[word])[:12]
    rows = pool.ours_with(telling, _CANDIDATES)
    rows += pool.others_with([word for word in telling if rarity[word] > _COMMON], _CANDIDATES // 2)
    rows += next(likeness.nearest(_NEAR, _CANDIDATES), []) if likeness else []
    return pool.candidates(rows, with_superseded=True)


def _shares_enough(note: Candidate, passage: Passage, passages: Sequence[Passage]) -> bool:
    """Two words in common are telling in one sentence, and chance in several."""
    opening = _stems_of(note.text[:_OPENING_CHARS])
    shared = len(opening.intersection(passage.words))
    sentences = (each for each in passages if not each.is_several)
    if len(passages) == 1 and not passage.is_several:
        return shared > 1
    return shared > 2 and any(len(opening.intersection(each.words)) > 1 for each in sentences)


def _match(
    note: Candidate, passage: Passage, rarity: dict[str, float], meaning: ranking.Meaning | None
) -> ranking.Match:
    title, opening = _stems_of(note.entry.title), _stems_of(note.text[:_OPENING_CHARS])
    shared = sum(rarity[word] for stem, word in passage.words.items() if stem in opening)
    of_passage = shared / sum(map(rarity.__getitem__, passage.words.values()))
    of_title = len(title.intersection(passage.words)) / max(len(title), 3)
    # A logistic fit to the tuning sets that `references/benchmarks.md` names, scaled so that 1 is enough.
    return ranking.Match(0.39 * min(shared, 4) + 0.75 * of_passage + 0.54 * of_title, of_passage, meaning)


def _rarity(pool: Pool, words: list[str]) -> dict[str, float]:
    """From near 0 for a word that is everywhere, in the vault or in the language, to 1."""
    rarity, most = {}, math.log(1 + _COMMON_FROM / 2)
    for word in words:
        # In a small vault every word is rare.
        notes = max(len(queries.matching_rows(pool.index, quoted(word), _COMMON_FROM)), 6 if is_ordinary(word) else 2)
        rarity[word] = math.log(1 + _COMMON_FROM / notes) / most * (0.7 if is_general(word) else 1)
    return rarity


def _likeness(pool: Pool, passage: Passage, rarity: dict[str, float]) -> "Likeness | None":
    from mnemo.search.vectors import vectors_for

    with suppress(MnemoError):
        if (vectors := vectors_for(pool.index)).embedder.can_read(passage.text):
            return vectors.likeness(pool.index, passage.text, rarity)
    return None


def _key_words(text: str) -> list[str]:
    return [term for term in query_terms(text) if " " not in term and term not in _IGNORED]


def _stems(words: list[str]) -> list[str]:
    """A question about a decision seldom has the verb that its note has."""
    return stems("choose" if word in _CHOOSING else word for word in words)


@lru_cache(maxsize=1024)
def _stems_of(text: str) -> frozenset[str]:
    return frozenset(_stems(_key_words(text)))
