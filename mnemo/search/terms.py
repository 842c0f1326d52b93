"""Words as FTS5 must be given them.

Its tokenizer splits at punctuation, drops Latin accents and stems English. What it cannot do is added beside the text,
and to the query, by the functions here: parts of camelCase words, and the forms that `text.forms` gives other words.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from mnemo.text.lexicon import STOP_WORDS
from mnemo.text.stemming import stems_in
from mnemo.text.words import alnum_runs, is_cyrillic, split_humps, without_contractions

# For an SQL string. Vowel signs and tone marks belong to their word; the marks that pick an emoji's style do not.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories ''L* N* Co Mn Mc'' separators ''\ufe0e\ufe0f''"

_ASCII = bytes(range(128))
# Each byte's class: a for a small letter, A for a capital, 0 for a digit, and a space for the rest.
_SHAPES = b"".join(
    b"a" if byte.islower() else b"A" if byte.isupper() else b"0" if byte.isdigit() else b" "
    for byte in (bytes([code]) for code in range(256))
)
_HUMP_SHAPE = re.compile(rb"A(?:(?<=[a0]A)|(?<=AA)aa)[^ ]*+")  # to the end of its word
_SHARP = r"#(?:(?<=[CF]#)|(?<=c#) )"
_FEW_WORDS = 2
_LONGEST_CACHED = 20
_LONGEST_NAME = 48  # longer words are hashes and base64
_SYMBOL_NAMES = {"c++": "cplusplus", "c#": "csharp", "f#": "fsharp"}


def extra_terms(text: str) -> str:
    """What to index beside a text, so that `query_terms` finds it."""
    terms = _camel_parts(text)
    if ("+" in text and "++" in text) or ("#" in text and re.search(_SHARP, text)):  # one character is found quicker
        terms += _symbol_names(text)
    return " ".join(terms + foreign_terms(text))


def foreign_terms(text: str) -> list[str]:
    """The part of `extra_terms` for words that are not English."""
    if text.isascii() or not _has_foreign_letter(text):
        return []
    from mnemo.text.forms import turkish_extras  # an English save does without

    chunks = (chunk for chunk in text.split() if not chunk.isascii())
    # Words recur; the long runs of a script without spaces do not, and would only fill the cache.
    forms = (_cached_forms(chunk) if len(chunk) <= _LONGEST_CACHED else _index_forms(chunk) for chunk in chunks)
    return [term for each in forms for term in each] + turkish_extras(text)


def query_terms(query: str) -> list[str]:
    """Distinct words and phrases, each safe to quote for FTS5. Stop words count only when there is nothing else.

    A term with a space in it adds to what the words say, and a note need not have it: a phrase, or the exact form of a
    word whose stem is among the words.
    """
    words: list[str] = []
    typed: list[tuple[Sequence[str], Sequence[str]]] = []
    phrases = _symbol_names(query)
    for chunk in without_contractions(_composed(query)).split():
        parts = alnum_runs(chunk)
        if len(parts) > 1 and chunk.isascii():  # snake_case, a path, ADR-007
            phrases.append(" ".join(parts).lower())
        for part in parts:
            forms = _asked_for(part)
            words += forms[0]
            typed.append(forms)
            humps = _camel_parts(part)
            phrases += humps
            words += [word for phrase in humps for word in phrase.split()]
        if "_" in chunk.strip("_") and len(parts) > 1:
            phrases.append("".join(parts).lower())  # the same name in camelCase
    stop_stems = _russian_stop_stems() if any(map(is_cyrillic, words)) else frozenset()
    telling = [word for word in words if word not in STOP_WORDS and word not in stop_stems]
    terms = phrases + (telling or ([] if phrases else words))
    if len(typed) <= _FEW_WORDS:  # more words than that say which of a stem's words is meant
        asked = set(terms)
        terms += [f"{form} " for keys, exact in typed if asked >= set(keys) for form in exact if form not in asked]
    return list(dict.fromkeys(terms))


def quoted(term: str) -> str:
    return '"' + term.replace('"', " ") + '"'


def storable(text: str) -> str:
    """Replace lone surrogates, which YAML and JSON escapes can spell and SQLite refuses."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _asked_for(word: str) -> tuple[Sequence[str], Sequence[str]]:
    """A word's keys and exact forms."""
    if word.isascii():
        return [word.lower()], ()
    from mnemo.text.forms import forms_of

    return forms_of(word)[:2]


def _has_foreign_letter(text: str) -> bool:
    """Most notes that are not ASCII have only punctuation and emoji beyond it."""
    beyond = text.encode("utf-8", "replace").translate(None, _ASCII).decode()
    return bool(alnum_runs(beyond))


def _composed(text: str) -> str:
    """The text in NFKC, and without the apostrophes that Ukrainian has inside words."""
    text = unicodedata.normalize("NFKC", text)
    may_have_one = not text.isascii() and ("'" in text or "’" in text)
    return re.sub("(?<=[\u0400-\u04ff])['’](?=[\u0400-\u04ff])", "", text) if may_have_one else text


def _index_forms(chunk: str) -> list[str]:
    """The forms of the words between two spaces, but for those that FTS5 makes of the text by itself."""
    from mnemo.text.forms import forms_of

    found, as_written = [], set(alnum_runs(chunk))
    for word in alnum_runs(_composed(chunk)) if _has_foreign_letter(chunk) else ():
        known = (word.lower() if word < "\u0590" else word) if word in as_written else None
        keys, exact, others = forms_of(word)
        found += [form for form in (*keys, *dict.fromkeys(exact + others)) if form != known]
    return found


_cached_forms = lru_cache(maxsize=16384)(_index_forms)


def _camel_parts(text: str) -> list[str]:
    """The camelCase names in a text as phrases: `getUserById` gives `get user by id`.

    They are found in the text's shape, where a search stops only at capitals, which is quick.
    """
    shape = text.encode("ascii", "replace").translate(_SHAPES)
    words = {text[shape.rfind(b" ", 0, hump.start()) + 1 : hump.end()]: None for hump in _HUMP_SHAPE.finditer(shape)}
    return [_as_phrase(word) for word in words if len(word) <= _LONGEST_NAME and not word.isupper()]


@lru_cache(maxsize=8192)
def _as_phrase(word: str) -> str:
    return split_humps(word).lower()


def _symbol_names(text: str) -> list[str]:
    return [_SYMBOL_NAMES[name.lower()] for name in re.findall(r"(?i)\b(?:c\+\+|[cf]#)", text)]


@cache
def _russian_stop_stems() -> frozenset[str]:
    return frozenset(stems_in("ru", filter(is_cyrillic, STOP_WORDS)))
