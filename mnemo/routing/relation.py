"""How a new text stands to an older one."""

import re

from mnemo.memory import Relation
from mnemo.routing.keywords import content_words
from mnemo.routing.stemming import stems

_SAME_FROM = 0.7
_NEGATION = re.compile(r"(?i)\b(?:not|no|never|cannot)\b|n['’]t\b")


def judge(old: str, new: str, likeness: float | None = None) -> tuple[Relation, float]:
    """The relation, and how close the two are from 0 to 1. `likeness` is a sentence model's view of that."""
    old_words, new_words = set(stems(content_words(old))), set(stems(content_words(new)))
    if not old_words or not new_words:
        return "related", 0.0
    overlap = 2 * len(old_words & new_words) / (len(old_words) + len(new_words))
    score = max(overlap, likeness or 0)
    if overlap >= _SAME_FROM and (old_words <= new_words or new_words <= old_words):
        return "duplicate" if bool(_NEGATION.search(old)) == bool(_NEGATION.search(new)) else "conflict", score
    changed = old_words ^ new_words
    is_new_number = len(changed) == 2 and all(map(str.isdigit, changed))
    return "conflict" if is_new_number and overlap >= 0.6 else "related", score
