"""Whether a new text repeats an older one, contradicts it, or is only about the same things.

A small model weighs the differences between two claims. Rules then keep it from the worst errors.
"""

import json
import math
import os
import re
from collections.abc import Mapping
from functools import cache
from operator import mul
from typing import Any, NamedTuple

from mnemo.memory import Relation
from mnemo.text.stemming import overlap, stem_set
from mnemo.text.words import is_latin

RELATIONS: tuple[Relation, ...] = ("duplicate", "conflict", "related")
WEIGHTS_PATH = os.path.join(os.path.dirname(__file__), "relation-weights.json")
COMPARED_CHARS = 3000

# Probabilities, chosen on the cross-validation that scripts/training/train_relations.py prints.
# The second of each is for a pair that gives cause for doubt.
_DUPLICATE_FROM = (0.4, 0.57)
_CONFLICT_FROM = (0.48, 0.65)
_REVERSAL_FROM = 0.1  # each holds what the other rejects, which the model underrates when one gives its reasons
_SURE_FROM = 0.9
_SURE_DUPLICATE_FROM = (0.95, 0.85)  # the second is for texts with the same terms in the same order
_SURE_KEPT_FROM = (0.6, 0.75)  # the share of its terms that the other has: for each text, and for one of them

_JUDGED_FROM = 0.15  # below this closeness the word lists and weights are not even loaded

_CLAIM_WORDS = 28  # a text with more distinct words is compared a sentence at a time
_MAX_SENTENCES = 40
_SAME_SENTENCE_FROM = 0.6
_SAME_TEXT_FROM = 0.7
_JUDGED_BONUS = 0.3  # of what the score lacks, so that a duplicate or conflict comes before a look-alike

_ABOUT_OTHER_THINGS = ("other_label", "other_scope", "value_for_other_case")
_SAYS_OTHERWISE = ("other_amount", "other_choice", "other_holder", "other_name_as_subject", "crossed", "opposed")
_MAY_SAY_OTHERWISE = ("own_values", "amount_dropped", "denial_in_passing", "only_against_any")
_SHOWS_A_CHANGE = ("flipped", "new_own_name", "new_own_choice", "new_own_amount")
_SAME_BUT_FOR_AN_AMOUNT = (
    "only_amount_differs",
    "other_amount_in_place",
    "same_subject",
    "same_frame",
    "same_small_words",
)
# Another name is not among these, since "stored in S3" and "stored as PNG" both hold.
_RULES_OUT = ("other_amount", "other_choice", "other_holder", "flipped", "opposed", "swapped_roles", "only_against_any")


class Verdict(NamedTuple):
    relation: Relation
    is_sure_conflict: bool = False
    is_sure_duplicate: bool = False


def judge(old: str, new: str, likeness: float | None = None) -> tuple[Relation, float]:
    """The relation, and how close the two are from 0 to 1. `likeness` is a sentence model's view of that."""
    score = closeness(old, new, likeness)
    if old.casefold().split() == new.casefold().split():
        return ("duplicate", 1.0) if old.strip() else ("related", 0.0)
    relation = _judge_texts(old, new, likeness).relation
    return relation, score if relation == "related" else score + _JUDGED_BONUS * (1 - score)


def is_sure_conflict(old: str, new: str) -> bool:
    """Whether two texts conflict so plainly that one may be retired without anybody reading them.

    It goes by words alone, so that what is retired does not depend on having a sentence model.
    """
    return _judge_texts(old, new, None).is_sure_conflict


def is_sure_duplicate(shorter: str, fuller: str) -> bool:
    """Whether two texts repeat each other so plainly that they may be merged unread. It too goes by words alone."""
    from mnemo.relations.claims import read_claim
    from mnemo.relations.differences import share_kept
    from mnemo.text.code_names import is_compound, mentioned_names

    if shorter.casefold().split() == fuller.casefold().split():
        return True
    # Most pairs end here, which is much cheaper than a verdict.
    are_claims = _is_one_claim(shorter) and _is_one_claim(fuller)
    if are_claims and share_kept(read_claim(fuller), read_claim(shorter)) < _SURE_KEPT_FROM[0]:
        return False
    ours, theirs = (set(filter(is_compound, mentioned_names(text))) for text in (shorter, fuller))
    if ours - theirs and theirs - ours:  # the same can be said of two functions
        return False
    return _judge_texts(shorter, fuller, None).is_sure_duplicate


def closeness(old: str, new: str, likeness: float | None = None) -> float:
    """How alike two texts are, from 0 to 1. Much cheaper than `judge`."""
    shared = overlap(_words(old), _words(new))
    return shared if likeness is None else min(max(shared, (shared + 3 * likeness) / 4), 1.0)


def decide(signs: Mapping[str, float], chances: Mapping[Relation, float]) -> Verdict:
    relation = _relation(signs, chances)
    is_new_amount = all(signs[name] for name in _SAME_BUT_FOR_AN_AMOUNT) and not signs["both_events"]
    is_plain = (
        signs["only_holder_differs"] or is_new_amount or (_rules_out(signs) and chances["conflict"] >= _SURE_FROM)
    )
    is_same = relation == "duplicate" and _plainly_repeats(signs, chances["duplicate"])
    return Verdict(relation, relation == "conflict" and bool(is_plain), is_same)


def _plainly_repeats(signs: Mapping[str, float], chance: float) -> bool:
    """Among thousands of notes the model is sure of some strangers, so most of the terms must agree too."""
    if signs["least_kept"] < _SURE_KEPT_FROM[0] or signs["most_kept"] < _SURE_KEPT_FROM[1] or signs["one_scope"]:
        return False
    has_same_terms = signs["least_kept"] == 1 and not signs["reordered"]
    return chance >= _SURE_DUPLICATE_FROM[has_same_terms] or _only_goes_on(signs)


def _only_goes_on(signs: Mapping[str, float]) -> bool:
    """Whether one is the other with a few words at its end."""
    return bool(signs["plain_addition"]) and signs["least_kept"] >= 0.6 and signs["parallel"] == 1


def _rules_out(signs: Mapping[str, float]) -> bool:
    return any(signs[name] for name in _RULES_OUT)


def _relation(signs: Mapping[str, float], chances: Mapping[Relation, float]) -> Relation:
    if any(signs[name] for name in _ABOUT_OTHER_THINGS) or (signs["both_events"] and signs["other_date"]):
        return "related"
    if signs["swapped_roles"]:
        return "related" if signs["both_events"] or (signs["both_personal"] and not signs["crossed"]) else "conflict"
    shares_little = signs["shares_little"] and not (signs["same_frame"] or signs["least_kept"] == 1)
    is_plain_denial = signs["only_denial_differs"] and signs["least_kept"] == 1
    is_plain_opposite = signs["opposed"] and signs["one_word_replaced"] and not signs["both_events"]
    if is_plain_denial or is_plain_opposite or (signs["only_holder_differs"] and not shares_little):
        return "conflict"
    if signs["crossed"] and chances["conflict"] >= _REVERSAL_FROM:
        return "conflict"
    # Much is true of one person at once, in much the same words.
    is_personal = signs["both_personal"] or signs["tells_of_feelings"]
    is_doubtful = signs["lopsided"] or (is_personal and signs["least_kept"] < 0.75)
    is_a_change = signs["tells_of_change"] and any(signs[name] for name in _SHOWS_A_CHANGE)
    disagrees = any(signs[name] for name in _SAYS_OTHERWISE) or (signs["flipped"] and signs["least_kept"] >= 0.75)
    # One word for another in the same sentence is more often a new value or subject than a synonym.
    is_swap = signs["same_frame"] and signs["parallel"] >= 0.5
    if not (disagrees or is_a_change or is_swap or signs["one_hedges"] or signs["other_person"]):
        may_differ = is_doubtful or any(signs[name] for name in _MAY_SAY_OTHERWISE)
        if _only_goes_on(signs) or chances["duplicate"] >= _DUPLICATE_FROM[bool(may_differ)]:
            return "duplicate"
    if signs["holds_many"] and not (signs["other_amount"] or signs["flipped"] or signs["tells_of_change"]):
        return "related"
    # "Releases moved to Thursdays" is news of something that "Platform owns releases" only mentions.
    is_other_news = signs["tells_of_change"] and not (signs["old_opening_kept"] or signs["new_value_kept"])
    if is_other_news and signs["new_opening_kept"] and not _rules_out(signs):
        return "related"
    has_a_cause = disagrees or not signs["only_adds"] or signs["flipped"]
    # Two texts that are surely about one thing, and no duplicates, more likely conflict.
    chance = chances["conflict"] + (chances["duplicate"] if is_a_change or signs["opposed"] else 0)
    return "conflict" if has_a_cause and chance >= _CONFLICT_FROM[bool(is_doubtful)] else "related"


def _judge_texts(old: str, new: str, likeness: float | None) -> Verdict:
    if not (_is_one_claim(old) and _is_one_claim(new)):
        return _judge_sentences(old, new)
    return _judge_claims(old, new, likeness) if closeness(old, new, likeness) >= _JUDGED_FROM else Verdict("related")


def _judge_claims(old: str, new: str, likeness: float | None) -> Verdict:
    from mnemo.relations.claims import read_claim
    from mnemo.relations.differences import differences, likeness_signs

    old_claim, new_claim = read_claim(old), read_claim(new)
    if not old_claim.terms or not new_claim.terms:
        return Verdict("related")
    signs = differences(old_claim, new_claim)
    # The default model reads only English well; in other scripts it finds any two texts alike.
    if likeness is not None and is_latin(old + new):
        signs |= likeness_signs(signs, likeness)
    return decide(signs, _chances(signs))


def _judge_sentences(old: str, new: str) -> Verdict:
    """Judge long texts by sentence: they conflict if two sentences do, and are duplicates only if none differs."""
    if len(_words(old) & _words(new)) < 4:
        return Verdict("related")
    is_same_text = overlap(_words(old), _words(new)) >= _SAME_TEXT_FROM
    theirs, ours = _sentences(old), _sentences(new)
    verdicts = set()
    for sentence in ours:
        words = _words(sentence)
        shared, nearest = max(((overlap(_words(each), words), each) for each in theirs), default=(0.0, ""))
        if shared >= _SAME_SENTENCE_FROM and sentence not in theirs and nearest not in ours:
            verdicts.add(_judge_claims(nearest, sentence, None))
    relations = {verdict.relation for verdict in verdicts}
    # A sentence takes its subject from those around it, so its conflict counts only if they agree on that.
    is_about_the_same = len(ours) == 1 or len(theirs) == 1 or (is_same_text and _open_alike(theirs[0], ours[0]))
    if "conflict" in relations and is_about_the_same:
        # One sentence that is out of date is no reason to retire the others.
        restates_all = len(theirs) == 1 or (is_same_text and len(old) <= COMPARED_CHARS)
        return Verdict("conflict", restates_all and any(verdict.is_sure_conflict for verdict in verdicts))
    only_adds = _words(old) <= _words(new) or _words(new) <= _words(old)
    is_whole = max(len(old), len(new)) <= COMPARED_CHARS and max(len(theirs), len(ours)) < _MAX_SENTENCES
    if is_same_text and only_adds and is_whole and relations <= {"duplicate"}:
        return Verdict("duplicate", is_sure_duplicate=all(verdict.is_sure_duplicate for verdict in verdicts))
    return Verdict("related")


def _open_alike(old: str, new: str) -> bool:
    return old == new or _judge_claims(old, new, None).relation != "related"


def _sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])\s|[\n。]", text[:COMPARED_CHARS])
    return [part.strip() for part in parts if any(map(str.isalnum, part))][:_MAX_SENTENCES]


def _is_one_claim(text: str) -> bool:
    return len(text) <= COMPARED_CHARS // 5 and len(_words(text)) <= _CLAIM_WORDS


def _words(text: str) -> frozenset[str]:
    return stem_set(text[:COMPARED_CHARS])


def _chances(signs: Mapping[str, float]) -> dict[Relation, float]:
    weights = _weights()["with_likeness" if "likeness" in signs else "words_only"]
    given = {"bias": 1.0} | {name: value for name, value in signs.items() if value}
    values, rows = given.values(), [weights[name] for name in given]
    odds = [math.exp(sum(map(mul, values, column))) for column in zip(*rows, strict=True)]
    return {relation: odd / sum(odds) for relation, odd in zip(RELATIONS, odds, strict=True)}


@cache
def _weights() -> Any:
    with open(WEIGHTS_PATH, encoding="utf-8") as file:
        return json.load(file)
