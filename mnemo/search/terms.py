"""Words as FTS5 must be given them.

Its tokenizer splits at punctuation, drops accents and stems English. What it cannot do is added beside the text,
and to the query, by the functions here: parts of camelCase words, Russian stems, and pairs of CJK characters.
"""

import re
import unicodedata
from functools import cache, lru_cache

from mnemo.text.lexicon import STOP_WORDS
from mnemo.text.stemming import foreign_forms, stems_in
from mnemo.text.words import alnum_runs, is_cyrillic, split_humps, without_contractions

TOKENIZER = "porter unicode61 remove_diacritics 2"

# Each byte's class: a for a small letter, A for a capital, 0 for a digit, and a space for the rest.
_SHAPES = b"".join(
    b"a" if byte.islower() else b"A" if byte.isupper() else b"0" if byte.isdigit() else b" "
    for byte in (bytes([code]) for code in range(256))
)
_HUMP_SHAPE = re.compile(rb"A(?:(?<=[a0]A)|(?<=AA)aa)")
_LONGEST_NAME = 48  # longer words are hashes and base64
_SYMBOL_NAMES = {"c++": "cplusplus", "c#": "csharp", "f#": "fsharp"}


def extra_terms(text: str) -> str:
    """What to index beside a text, so that `query_terms` finds it."""
    terms = _camel_parts(text)
    if "++" in text or "C#" in text or "F#" in text or "c# " in text:
        terms += _symbol_names(text)
    if not text.isascii() and re.search("[ß\u0300-\u052f\u3040-\ud7af\uf900-\uffef]", text):
        for word in alnum_runs(unicodedata.normalize("NFKC", text)):
            if not word.isascii():
                forms = foreign_forms(word, for_index=True)
                terms += [] if is_cyrillic(word) and forms == [word.lower()] else forms
    return " ".join(terms)


def query_terms(query: str) -> list[str]:
    """Distinct words and phrases, each safe to quote for FTS5. Stop words count only when there is nothing else."""
    words: list[str] = []
    phrases = _symbol_names(query)
    for chunk in without_contractions(unicodedata.normalize("NFKC", query)).split():
        parts = alnum_runs(chunk)
        if len(parts) > 1 and chunk.isascii():  # snake_case, a path, ADR-007
            phrases.append(" ".join(parts).lower())
        for part in parts:
            words += [part.lower()] if part.isascii() else foreign_forms(part)
            humps = _camel_parts(part)
            phrases += humps
            words += [word for phrase in humps for word in phrase.split()]
        if "_" in chunk.strip("_") and len(parts) > 1:
            phrases.append("".join(parts).lower())  # the same name in camelCase
    stop_stems = _russian_stop_stems() if any(map(is_cyrillic, words)) else frozenset()
    telling = [word for word in words if word not in STOP_WORDS and word not in stop_stems]
    return list(dict.fromkeys(phrases + (telling or ([] if phrases else words))))


def quoted(term: str) -> str:
    return '"' + term.replace('"', " ") + '"'


def storable(text: str) -> str:
    """Replace lone surrogates, which YAML and JSON escapes can spell and SQLite refuses."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _camel_parts(text: str) -> list[str]:
    """The camelCase names in a text as phrases: `getUserById` gives `get user by id`.

    They are found in the text's shape, where a search stops only at capitals, which is quick.
    """
    shape = text.encode("ascii", "replace").translate(_SHAPES) + b" "
    words, end = {}, 0
    while hump := _HUMP_SHAPE.search(shape, end):
        start, end = shape.rfind(b" ", 0, hump.start()) + 1, shape.find(b" ", hump.end())
        if end - start <= _LONGEST_NAME and not (word := text[start:end]).isupper():
            words[word] = _as_phrase(word)
    return list(words.values())


@lru_cache(maxsize=8192)
def _as_phrase(word: str) -> str:
    return split_humps(word).lower()


def _symbol_names(text: str) -> list[str]:
    return [_SYMBOL_NAMES[name.lower()] for name in re.findall(r"(?i)\b(?:c\+\+|[cf]#)", text)]


@cache
def _russian_stop_stems() -> frozenset[str]:
    return frozenset(stems_in("ru", filter(is_cyrillic, STOP_WORDS)))
