"""Splitting a text into words and phrases with what each means, from the lists in `meanings/`.

A line there is `meaning: form form…`, with `_` between the words of a phrase. The meaning is one of:

    not, change, verb…   a part that the forms play in a sentence (`ROLES`)
    limit, !limit        what they all mean, or deny
    =day, ~stage         a group of alternatives, or of things that a claim can be about
    5, *100              a number, or a multiplier
    time*60, time:3600   a unit, or a whole amount

A group's members go by position: in another language's file they must come in the English order.
Stemming the lists takes longer than a save can spare, so the English ones are kept ready in `en.json`.
"""

import json
import os
import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from mnemo.text import lexicon
from mnemo.text.stemming import stems_in
from mnemo.text.words import HAN, is_cyrillic, is_han, normalised, stop_word_counts, without_contractions

ROLES = lexicon.word_set(
    "not instead change break reason unless hedge every scoping aux skip past verb numbered place only any feeling"
)
_FOLDER = os.path.join(os.path.dirname(__file__), "meanings")
ENGLISH_PATH = os.path.join(_FOLDER, "en.json")

# A number, a Chinese character, a word or identifier with its inner punctuation, or a mark that matters.
_PIECE = (
    r"[cC]\+\+|[cCfF]#|(?:(?<![^\s(=])-|v)?\d+(?:[.,:]\d+|-\d\d-\d\d)*"
    r"|{letter}+(?:[./'@]{letter}+|-(?=[\w-]{{0,24}}\d){letter}+)*|[<>%#,;:.!?()\n{signs}]"
)


class Piece(NamedTuple):
    text: str  # as written
    stem: str
    meaning: str  # empty for a word that no list gives one
    roles: frozenset[str]
    is_capitalised: bool  # as a name is, which a German noun is not


class _Vocabulary(NamedTuple):
    meanings: dict[str, str]  # by stem, and by `=` and the exact form
    roles: dict[str, str]  # joined by spaces
    openers: dict[str, int]  # the first stems of phrases, with the length of the longest


def pieces(text: str) -> list[Piece]:
    text = normalised(unicodedata.normalize("NFKC", text))
    if "'" in text:
        text = without_contractions(re.sub(r"(?i)\b(?:ca|wo|sha)n't|n't\b", " not", text))
    # The range of Chinese characters is slow to compile.
    letter, signs = (r"\w", "") if text.isascii() else (rf"[^\W{HAN}]", f"—。{HAN}")
    words = re.findall(_PIECE.format(letter=letter, signs=signs), text)
    language = _language(words)
    stems, vocabulary = _stems(words, language), _vocabulary(language)
    found, at = [], 0
    while at < len(words):
        size, stem = 1, stems[at]
        if stem in vocabulary.openers:
            for length in range(2, min(vocabulary.openers[stem], len(words) - at) + 1):
                phrase = " ".join(stems[at : at + length])
                if phrase in vocabulary.meanings or phrase in vocabulary.roles:
                    size, stem = length, phrase
        found.append(_piece(" ".join(words[at : at + size]), stem, language, at == 0))
        at += size
    return found


@lru_cache(maxsize=20_000)
def _piece(written: str, stem: str, language: str, is_first: bool) -> Piece:
    vocabulary, exact = _vocabulary(language), f"={written.lower()}"
    roles = frozenset(f"{vocabulary.roles.get(stem, '')} {vocabulary.roles.get(exact, '')}".split())
    by_stem = "" if exact[1:] in lexicon.ENGLISH else vocabulary.meanings.get(stem, "")  # "even" is no evening
    is_capitalised = not written.islower() and (language != "de" or is_first or not written.istitle())
    meaning = vocabulary.meanings.get(f"={written}") or vocabulary.meanings.get(exact, by_stem)
    return Piece(written, stem, meaning, roles, is_capitalised)


def _language(words: list[str]) -> str:
    if any(map(is_han, words)):
        return "zh"
    if any(map(is_cyrillic, words)):
        return "ru"
    counts = stop_word_counts(words)
    return ("en", "de", "es")[counts.index(max(counts))]


def _stems(words: list[str], language: str) -> list[str]:
    found = stems_in("en" if language == "zh" else language, words)
    return stems_in("en", found) if language == "ru" else found


@cache
def _vocabulary(language: str) -> _Vocabulary:
    if language != "en":
        return build_vocabulary(language)
    with open(ENGLISH_PATH, encoding="utf-8") as file:
        return _Vocabulary(*json.load(file))


def build_vocabulary(language: str) -> _Vocabulary:
    listed = _entries("en")
    if language != "en":  # "die" is no failure in German
        listed = [entry for entry in listed if entry[1][0] not in lexicon.GERMAN] + _entries(language)
    words = list({word for _, form in listed for word in form})
    stem_of = dict(zip(words, _stems(words, language), strict=True))
    vocabulary = _Vocabulary({}, {}, {})
    for meaning, form in listed:
        stem = " ".join([stem_of[word] for word in form])
        if len(form) > 1:
            vocabulary.openers[stem_of[form[0]]] = max(len(form), vocabulary.openers.get(stem_of[form[0]], 0))
        if meaning not in ROLES:
            vocabulary.meanings[f"={' '.join(form)}"] = meaning
            if len(form) > 1 or not meaning.startswith("time:"):  # "weekly" has the stem of "weeks"
                vocabulary.meanings[stem] = meaning
            continue
        # "Dropped" rejects what follows it and "drops" does not, so most roles go by the exact form.
        key = stem if len(form) > 1 or meaning in ("verb", "numbered", "place", "feeling") else f"={form[0]}"
        vocabulary.roles[key] = f"{vocabulary.roles.get(key, '')} {meaning}".lstrip()
    return vocabulary


def _entries(language: str) -> list[tuple[str, list[str]]]:
    with open(os.path.join(_FOLDER, f"{language}.txt"), encoding="utf-8") as file:
        lines = [line.partition(": ") for line in file if not line.startswith("#")]
    return [
        (f"{meaning}:{place}" if meaning[0] in "=~" else meaning, list(form) if is_han(form) else form.split("_"))
        for meaning, _, members in lines
        for place, member in enumerate(members.split())
        for form in member.split("|")
    ]
