"""How a new text stands to an older one."""

from mnemo.memory import Relation
from mnemo.routing.keywords import content_words
from mnemo.search.terms import stems

_DUPLICATE_FROM = 0.7


def judge(old: str, new: str) -> tuple[Relation, float]:
    old_words, new_words = set(stems(content_words(old))), set(stems(content_words(new)))
    if not old_words or not new_words:
        return "related", 0.0
    similarity = 2 * len(old_words & new_words) / (len(old_words) + len(new_words))
    # Words replaced on both sides may be another subject or value, so only additions count as saying the same.
    same_claim = old_words <= new_words or new_words <= old_words
    return "duplicate" if same_claim and similarity >= _DUPLICATE_FROM else "related", similarity
