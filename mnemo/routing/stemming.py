"""Words without their endings, in any script."""

import re
from functools import cache
from typing import Any

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"


def stems(words: list[str]) -> list[str]:
    """For comparing texts with each other; Chinese and Japanese come as pairs of characters."""
    forms = (form for word in words for form in ([word] if word.isascii() else foreign_forms(word, for_index=False)))
    return list(stemmer("english").stemWords(list(forms)))


def foreign_forms(word: str, *, for_index: bool) -> list[str]:
    if is_cyrillic(word):
        return [stemmer("russian").stemWord(word.lower().replace("ё", "е"))]
    if max(word) < "\u3040":
        return [word.casefold()]
    forms = []
    for run in re.findall(f"[{_CJK}]+|[^{_CJK}]+", word):
        if max(run) < "\u3040" or len(run) == 1:
            forms.append(run.lower())
        else:
            forms += [run[at : at + 2] for at in range(len(run) - 1)]
            forms += run if for_index else ()  # so that a one-character query matches too
    return forms


def is_cyrillic(word: str) -> bool:
    return "\u0400" <= word[0] <= "\u052f"


@cache
def stemmer(language: str) -> Any:
    import Stemmer

    return Stemmer.Stemmer(language)
