"""Puts candidate notes in order, and says which of them do not really answer. Nothing here reads anything.

Recall, related notes, `connect` and the prompt hook all gather their candidates and call `rank`. The numbers were
fitted to the tuning sets that `references/benchmarks.md` names.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from mnemo.search.schema import Entry
from mnemo.search.standing import Standing

MANY_PASSAGES, MANY_MEMORIES = 2000, 6000  # where chance matches count in full

_BY_WORD = 0.9  # beside the likeness of the whole
_KEYWORDS = 0.7
_PER_CHUNK = 0.02  # times the logarithm of their number: of many, one comes near by chance
_NAMED = 0.4
_LEAST_SCORE = 0.01
_ROLE_FACTORS = {"moc": 0.3, "hub": 0.2}
_ABOVE_THE_DISPUTED = 1.1
_FURTHER_PASSAGE = 0.85

_FEW = 300  # from where chance matches begin to count
_SURE_BY_MEANING = 0.48
_SURE_BY_WORDS = 0.2
_LONG_QUESTION = 16  # tokens
_WORTH_A_LOOK = -0.2  # the margin below which a note is not even listed
_WORDS_WORTH_A_LOOK = 0.5  # whatever the model thinks
_LEAST_COVERAGE = 0.12  # one telling word of eight


class Origin(Enum):
    """Whose a note is. The value is how much it yields to this project's memories."""

    THIS_PROJECT = 0.0
    NO_PROJECT = 0.3  # a memory that holds anywhere
    INSTRUCTIONS = 0.5  # a passage that the agent is given anyway
    OTHER_PROJECT = 0.6
    VAULT = 1.0  # a note that is no memory


class Meaning(NamedTuple):
    """How near a note is to a query, from 0 for unrelated to 1."""

    whole: float
    by_word: float  # whether each word of the query has a counterpart in it
    chunks: int = 1


class Match(NamedTuple):
    words: float = 0.0  # 1 is an ordinary mention of every term
    coverage: float = 0.0  # the share of the query that it has, rare terms counting for more
    meaning: Meaning | None = None


class Candidate(NamedTuple):
    entry: Entry
    match: Match
    origin: Origin = Origin.THIS_PROJECT
    is_named: bool = False  # by its title
    standing: Standing | None = None  # without it, weight, age and conflicts count for nothing
    replaces: str | None = None  # the path of the superseded note that matched


class Search(NamedTuple):
    """What was searched, since the more there is, the nearer the nearest of the unrelated comes."""

    passages: int = 0  # of the notes that are no memories
    memories: int = 0
    tokens: int = 0  # of the query, if it was embedded
    is_a_look_up: bool = False  # of a name or a word or two, so that a note which has them answers


class Ranked(NamedTuple):
    candidate: Candidate
    score: float
    margin: float  # by how much it beats what chance would find

    @property
    def is_weak(self) -> bool:
        return self.margin < 0

    @property
    def is_worth_a_look(self) -> bool:
        words, coverage, meaning = self.candidate.match
        if not meaning:
            return coverage >= _LEAST_COVERAGE
        return self.margin >= _WORTH_A_LOOK or words * coverage >= _WORDS_WORTH_A_LOOK


def rank(candidates: Iterable[Candidate], search: Search) -> list[Ranked]:
    """The candidates, best first. A memory with several homes comes once."""
    best: dict[str, Ranked] = {}
    for candidate in candidates:
        ranked, key = Ranked(candidate, _score(candidate, search), _margin(candidate, search)), _key(candidate.entry)
        rival = best.get(key, ranked)
        best[key] = max(rival, ranked, key=lambda each: each.score)._replace(margin=max(rival.margin, ranked.margin))
    return _best_first(_few_of_a_file(_best_first(_corrections_first(best.values()))))


def relevance(match: Match, *, by_meaning: bool, keywords: float = _KEYWORDS) -> float:
    """How well a note matches, whoever's it is and however it stands."""
    if not by_meaning:
        return match.words
    # A note that is not embedded yet is taken to be about as near as its words are.
    whole, by_word, chunks = match.meaning or Meaning(0.6 * match.coverage, 0.7 * match.coverage)
    # Squared, so that a stray word cannot outvote a paraphrase, while a whole identifier wins.
    words = match.words * match.coverage**2
    return max(whole + _BY_WORD * by_word + keywords * words - _PER_CHUNK * math.log(chunks), _LEAST_SCORE)


def _score(candidate: Candidate, search: Search) -> float:
    crowding = _crowding(search.passages, MANY_PASSAGES)
    # Among many long notes, some have all the words of any short question, somewhere.
    doubt = 0.7 * crowding if candidate.origin is Origin.VAULT and not search.is_a_look_up else 0
    score = relevance(candidate.match, by_meaning=bool(search.tokens), keywords=_KEYWORDS * (1 - doubt))
    score += _NAMED * candidate.is_named
    if candidate.entry.role in _ROLE_FACTORS:  # being short, it matches strongly; that must not count
        score = min(score, 1) * _ROLE_FACTORS[candidate.entry.role]
    score *= 1 - candidate.origin.value * (0.2 + 0.2 * crowding)
    return score * (candidate.standing.rank_factor if candidate.standing else 1)


def _margin(candidate: Candidate, search: Search) -> float:
    words, coverage, meaning = candidate.match
    if candidate.origin is Origin.VAULT:  # people keep notes on all sorts of things, and memories on a few
        chance = 0.35 * _crowding(search.passages, MANY_PASSAGES)
    else:
        chance = 0.12 * _crowding(search.memories, MANY_MEMORIES)
    if meaning:
        # A short query uses its note's own words; only a long one may be a paraphrase.
        brevity = 0.1 * math.log(max(_LONG_QUESTION / search.tokens, 1))
        nearness = meaning.whole + 0.6 * meaning.by_word + 0.03 * math.log(min(meaning.chunks, 10))
        margin = nearness - _SURE_BY_MEANING - brevity - chance
    else:
        margin = words * coverage - _SURE_BY_WORDS - chance
    return max(margin, 0) if candidate.is_named or (search.is_a_look_up and coverage > 0.999) else margin


def _crowding(count: int, many: int) -> float:
    """From 0 to 1."""
    return math.log(min(max(count, _FEW), many) / _FEW) / math.log(many / _FEW)


def _key(entry: Entry) -> str:
    if entry.kind == "rule" and entry.digest:  # a note may have stayed beside the rule that it became
        return entry.digest
    return entry.path if entry.home == "vault" else entry.id or entry.digest or entry.path


def _best_first(found: Iterable[Ranked]) -> list[Ranked]:
    return sorted(found, key=lambda each: (-each.score, each.candidate.entry.path, each.candidate.entry.row))


def _few_of_a_file(found: Iterable[Ranked]) -> Iterator[Ranked]:
    """Lower each further passage of one instruction file, which would fill the list."""
    seen: Counter[str] = Counter()
    for ranked in found:
        path = ranked.candidate.entry.path
        yield ranked._replace(score=ranked.score * _FURTHER_PASSAGE ** seen[path])
        seen[path] += ranked.candidate.origin is Origin.INSTRUCTIONS


def _corrections_first(found: Collection[Ranked]) -> Iterator[Ranked]:
    """Lift a note above the older one that it disputes, if it has as much of the query."""
    disputed = [(each, own.conflicts) for each in found if (own := each.candidate.standing) and own.is_challenged]
    for ranked in found:
        entry, match, standing = ranked.candidate.entry, ranked.candidate.match, ranked.candidate.standing
        for older, conflicts in () if standing and standing.is_challenged else disputed:
            if entry.id in conflicts and match.coverage >= older.candidate.match.coverage:
                score, margin = max(ranked.score, older.score * _ABOVE_THE_DISPUTED), max(ranked.margin, older.margin)
                ranked = ranked._replace(score=score, margin=margin)
        yield ranked
