"""Words without their endings, in any script."""

from bisect import bisect
from functools import cache
from itertools import groupby
from typing import Any

# Where each range starts and has ended. As a pattern, they would take milliseconds to compile.
_CJK_EDGES = "\u3040\u3100\u3400\u4dc0\u4e00\ua000\uac00\ud7b0\uf900\ufb00"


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
    for run in ("".join(chars) for _, chars in groupby(word, _is_cjk)):
        if max(run) < "\u3040" or len(run) == 1:
            forms.append(run.lower())
        else:
            forms += [run[at : at + 2] for at in range(len(run) - 1)]
            forms += run if for_index else ()  # so that a one-character query matches too
    return forms


def _is_cjk(char: str) -> bool:
    return bisect(_CJK_EDGES, char) % 2 == 1


def is_cyrillic(word: str) -> bool:
    return "\u0400" <= word[0] <= "\u052f"


@cache
def stemmer(language: str) -> Any:
    import Stemmer

    return Stemmer.Stemmer(language)
