"""Reduces words to stems, in any script, and compares texts by their stems."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from mnemo.text.words import content_words, is_latin


def stems(words: Iterable[str]) -> list[str]:
    """The stems of lower-case words. Scripts without spaces come as pairs of characters."""
    forms = (form for word in words for form in ([word] if word.isascii() else _foreign_stems(word)))
    return list(stemmer("en").stemWords(list(forms)))


@lru_cache(maxsize=512)
def stem_set(text: str) -> frozenset[str]:
    """The stems of a text's content words."""
    return frozenset(stems(set(content_words(text))))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The Dice coefficient of two sets of stems, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def stems_in(language: str, words: Iterable[str]) -> list[str]:
    """One stem for each word, by the Snowball stemmer for a language code such as `en`."""
    return list(stemmer(language).stemWords([word.lower().replace("ё", "е") for word in words]))


def stem_prefix(word: str) -> str:
    """The start that a word shares with its other forms, for searching text that is not stemmed."""
    if not word.isascii():  # it is no English word, and a file's name may not even be text
        return word.lower()
    [stem] = stems_in("en", [word])
    return stem if word.lower().startswith(stem) else stem[:-1]


@cache
def stemmer(language: str) -> Any:
    import Stemmer

    return Stemmer.Stemmer(language)


def _foreign_stems(word: str) -> Sequence[str]:
    from mnemo.text.forms import forms_of

    return [word.casefold()] if is_latin(word) else forms_of(word).keys or [word]
