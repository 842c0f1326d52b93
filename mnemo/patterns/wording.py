"""Which observations say the same thing, and what each is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from mnemo.memory import fingerprint
from mnemo.patterns.records import Observation
from mnemo.relations.relation import judge
from mnemo.text.stemming import overlap, stem_set, stems
from mnemo.text.words import split_humps

_ALIKE_FROM = 0.6
_CANDIDATES = 8

# How a report is framed says nothing of what it reports.
_FRAMING = re.compile(
    r"(?i)\b(?:users?|agent|claude|again|always|usually|often|keeps?|kept|tends?|prefer(?:s|red)?|likes?|wants?|"
    r"wanted|ask(?:s|ed)?|use[sd]?|using|please|should|must)\b"
)
_NEGATION = re.compile(r"(?i)\b(?:not|no|never|avoids?|dislikes?|hates?)\b|n['’]t\b")
_REJECTED = re.compile(r"(?i)\b(?:instead of|rather than|over)\b|, (?:not|never)\b")
# Words of one set exclude each other: two texts that pick differently are two habits.
_CHOICES = (
    "single double",
    "tab space",
    "snake camel pascal kebab",
    "short long",
    "concise verbose",
    "before after",
    "absolute relative",
    "upper lower",
    "singular plural",
    "formal informal",
)
_CUES = {
    "naming_convention": r"nam(?:e[sd]?|ing)|prefix\w*|suffix\w*|(?:snake|camel|pascal|kebab)[-_ ]?case",
    "communication_style": r"answers?|repl(?:y|ies)|explanations?|summar(?:y|ies)|tone|emojis?|concise|terse|verbose|"
    r"bullets?|apolog\w+|commit (?:messages?|subjects?)",
    "assumption": r"assum\w+|presum\w+|takes? for granted",
    "error": r"errors?|bugs?|crash\w*|fail\w*|forg[eo]t\w*|mistakes?|exceptions?|breaks?|broke\w*|leak\w*|off-by-one",
    "code_structure": r"folders?|director(?:y|ies)|modules?|packages?|layers?|layout|structure|beside|colocat\w+",
    "coding_style": r"indent\w*|tabs|quotes|semicolons?|type hints?|annotations?|docstrings?|comments?|early returns?|"
    r"f-strings?|comprehensions?|line length|format\w*|style",
}


class _Claim(NamedTuple):
    words: frozenset[str]
    chosen: frozenset[str]  # the words before an "instead of"
    negated: bool


def category_of(text: str) -> str | None:
    return next((name for name, cue in _CUES.items() if re.search(rf"(?i)\b(?:{cue})\b", text)), None)


def is_alike(one: str, other: str) -> bool:
    """Whether two texts describe one habit. Looser than a duplicate, since they are only counted together."""
    if fingerprint(one) == fingerprint(other):
        return True
    a, b = _claim(one), _claim(other)
    shared = max(overlap(a.words, b.words), overlap(a.chosen, b.chosen))
    only_a, only_b = a.chosen - b.chosen, b.chosen - a.chosen
    picks_what_the_other_rejects = only_a & b.words or only_b & a.words
    if shared < _ALIKE_FROM or a.negated != b.negated or picks_what_the_other_rejects:
        return False
    numbers = {word for word in only_a | only_b if any(map(str.isdigit, word))}
    rivals = (numbers, *(_claim(options).words for options in _CHOICES))
    if any(only_a & options and only_b & options for options in rivals):
        return False
    return not (only_a or only_b) or judge(one, other)[0] != "conflict"


def group(observations: Iterable[Observation]) -> list[list[Observation]]:
    """Group observations by thread, and otherwise by the closest wording."""
    groups: list[list[Observation]] = []
    by_key: dict[str, int] = {}
    by_word: defaultdict[str, set[int]] = defaultdict(set)
    for each in sorted(observations, key=lambda each: (each.source == "scan", each.date)):
        keys = [each.thread] if each.source == "scan" else [each.thread, fingerprint(each.text)]
        number = next((by_key[key] for key in keys if key in by_key), None)
        words = _claim(each.text).words
        if number is None:
            shared = Counter(found for word in sorted(words) for found in sorted(by_word[word]))
            near = (found for found, _ in shared.most_common(_CANDIDATES))
            number = next((found for found in near if _belongs(each, groups[found])), len(groups))
        if number == len(groups):
            groups.append([])
        groups[number].append(each)
        by_key.update({key: number for key in keys if key})
        for word in words:
            by_word[word].add(number)
    return groups


def _belongs(new: Observation, members: list[Observation]) -> bool:
    if new.source == "scan" and any(each.source == "scan" or each.project != new.project for each in members):
        return False
    texts = list(dict.fromkeys(each.text for each in members))[:_CANDIDATES]
    # Half of them, so that a group cannot drift from one habit to another through a vague wording.
    return 2 * sum(is_alike(text, new.text) for text in texts) >= len(texts)


@lru_cache(maxsize=8192)
def _claim(text: str) -> _Claim:
    chosen = _REJECTED.split(text, maxsplit=1)[0]
    return _Claim(_stems(text), _stems(chosen), bool(_NEGATION.search(chosen)))


def _stems(text: str) -> frozenset[str]:
    spaced = split_humps(text).replace("_", " ")
    order = re.findall(r"\b(?:before|after)\b", spaced.lower())  # stop words, but they tell two habits apart
    return stem_set(_NEGATION.sub(" ", _FRAMING.sub(" ", spaced))).union(stems(order))
