"""Tells topic words from general ones, and matches the spellings and plurals of a name."""

import os
import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

from mnemo.text import lexicon
from mnemo.text.lexicon import STOP_WORDS
from mnemo.text.stemming import stems
from mnemo.text.words import content_words

_WORD_ENDINGS = (
    "tion", "sion", "ment", "ness", "ity", "ing", "ed", "ly", "able", "ible", "ive", "ous", "ful", "less", "ize",
    "izer", "ator", "ical", "ional", "ance", "ency", "body", "ción",
)  # fmt: skip


def telling_stems(text: str) -> frozenset[str]:
    """The stems of the words that say what a text is about."""
    text = re.sub(r"https?://[\w.-]+", " ", text) if "://" in text else text  # one site has pages on everything
    return frozenset(stems(word for word in set(content_words(text)) if not (word.isdigit() or is_general(word))))


@lru_cache(maxsize=4096)
def is_general(word: str) -> bool:
    """Whether a lower-case word could stand in a text on any subject."""
    if (len(word) < 2 and word.isascii()) or word in STOP_WORDS:
        return True
    lists = (lexicon.NOT_TOPICS, lexicon.CODE_WORDS, lexicon.CALENDAR)
    return word not in lexicon.TOPICS and any(form in words for form in _base_forms(word) for words in lists)


@lru_cache(maxsize=1024)
def is_ordinary(word: str) -> bool:
    """Whether a lower-case word belongs to the language, so that a capital does not make it a name."""
    lists = (lexicon.TOPICS, lexicon.EVERYDAY_TOPICS, lexicon.KEYWORDS, lexicon.NOT_NAMES)
    if is_general(word) or any(form in words for form in _base_forms(word) for words in lists):
        return True
    if any(f"\n{form}\n" in _ordinary_words() for form in _base_forms(word)):
        return True
    return len(word) > 6 and word.removesuffix("s").endswith(_WORD_ENDINGS)


@cache
def _ordinary_words() -> str:
    """The list of ordinary words as one string. A save looks up too few to repay making a set."""
    with open(os.path.join(os.path.dirname(__file__), "ordinary-words.txt"), encoding="utf-8") as file:
        return "\n" + file.read()


def _base_forms(word: str) -> list[str]:
    stem = word[:-2] if word.endswith(("ed", "ly")) else word[:-3] if word.endswith("ing") else ""
    return [*number_forms(word), stem, stem + "e"] if len(stem) > 2 else number_forms(word)


def name_key(name: str) -> str:
    """A key that the spellings of one name share: `build-cache` and `Build Caches`, but not `1.2` and `12`."""
    if not name.isascii():  # only Latin accents go: in other scripts a mark makes another word
        name = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", name))
    parts = [part for part in re.split(r"[\s_.,:;!?'’`\"()/·∕—–-]+", name.casefold()) if part]
    parts = parts[1:] if parts[1:] and parts[0] in ("the", "a", "an") else parts
    key = "".join(f".{b}" if a[-1:].isdigit() and b[0].isdigit() else b for a, b in pairwise(["", *parts]))
    if len(key) > 3 and key.endswith("s") and not key.endswith("ss"):
        key = key[:-1]
    # What is left of a plural must meet its singular: `retrie` and `retry`, `branche` and `branch`.
    return key[:-2] + "y" if key.endswith("ie") else key[:-1] if key.endswith(("sse", "xe", "che", "she")) else key


def number_forms(word: str) -> list[str]:
    """The word, then its English singular or plural."""
    if word.endswith("ies"):
        return [word, word[:-3] + "y", word[:-1]]
    if word.endswith(("sses", "xes", "ches", "shes")):
        return [word, word[:-1], word[:-2]]
    if word.endswith(("ss", "x", "ch", "sh")):
        return [word, word + "es"]
    if word.endswith("s"):
        return [word, word[:-1]]
    return [word, word + "s", word[:-1] + "ies"] if word.endswith("y") else [word, word + "s"]
