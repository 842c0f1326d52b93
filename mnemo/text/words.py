"""The tokeniser: splits text into words and identifiers into parts, and tells scripts and languages apart.

`stemming` reduces these words to stems. The router has its own tokens in `classify`, which its weights depend on.
"""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

from mnemo.text.lexicon import ENGLISH, GERMAN, STOP_WORDS
from mnemo.text.spelling import JOINERS, CharacterMap

HAN = "\u3400-\u9fff"  # for a character class, which takes milliseconds to compile
_CJK_EDGES = "\u3040\u3100\u3400\u4dc0\u4e00\ua000\uac00\ud7b0\uf900\ufb00"  # where each range starts and has ended
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"


class Word(NamedTuple):
    text: str
    gap: str  # what stands between the word before and this one
    opens_sentence: bool


def alnum_runs(text: str) -> list[str]:
    """Split at everything but letters, digits and the marks and joiners that belong to them."""
    if text.isascii():
        return re.findall(r"[^\W_]+", text)
    return [word for run in text.translate(_IN_WORDS).split() if (word := run.strip(JOINERS))]


def _is_mark(char: str) -> bool:
    """Whether a character is an accent, a vowel sign or the like. What picks an emoji's style is none."""
    return unicodedata.category(char) in ("Mn", "Mc") and not "\ufe00" <= char <= "\ufe0f"


_IN_WORDS = CharacterMap(lambda char: char if char.isalnum() or char in JOINERS or _is_mark(char) else " ")


def content_words(text: str) -> list[str]:
    """The casefolded words of `text`, in order, without stop words."""
    text = normalised(text).casefold()
    if not text.isascii() and any(map(_is_mark, set(text))):  # to a pattern, marks are no part of a word
        words = alnum_runs(without_contractions(unicodedata.normalize("NFC", text)))
    else:
        words = re.findall(r"[^\W_]+(?:'[^\W_]+)*", text)
    return [bare for word in words if (bare := word.removesuffix("'s")) not in STOP_WORDS]


def repeats_title(text: str, title: str) -> bool:
    """Whether the opening of a text has all the content words of its title."""
    return set(content_words(title)) <= set(content_words(text[:400]))


def split_words(prose: str) -> list[Word]:
    """The words as written, with their gaps. A path or an identifier is one word, and Chinese is left out."""
    spaced = prose if prose.isascii() else "".join("·" if is_han(char) else char for char in prose)
    words: list[Word] = []
    end = 0
    for match in re.finditer(r"[.@/$~#-]{0,3}\w[\w.@/\\'+#=-]*\(?", spaced):
        word = match.group().rstrip(".'-").removesuffix("'s")
        gap = spaced[end : match.start()]
        opens = not words or " - " in gap or any(mark in gap for mark in '.!?:\n"“‘«—–|([→') or gap.endswith("'")
        words.append(Word(word, gap, opens and "·" not in gap))
        end = match.start() + len(word)
    return words


def normalised(text: str) -> str:
    """The text with plain apostrophes, and without the word that stands for a masked secret."""
    return text.replace("’", "'").replace("REDACTED", " ")


def without_contractions(text: str) -> str:
    """Remove `'s`, `'ll` and the like from the ends of words and of inline code."""
    return re.sub(r"(?<=[\w`)])['’](?:s|t|re|ve|ll|d|m)\b", "", text)


def split_humps(text: str) -> str:
    """Put spaces between the parts of camelCase names: `getHTTPPort` gives `get HTTP Port`, and `E2E` stays."""
    return re.sub(r"[A-Za-z0-9]+", lambda run: run[0] if run[0].isupper() else re.sub(_HUMP, " ", run[0]), text)


def has_humps(word: str) -> bool:
    """Whether a word is in camelCase or PascalCase. `URL` and `URLs` are not."""
    return not word.rstrip("s").isupper() and any(a.isalnum() and b.isupper() for a, b in pairwise(word))


def split_cjk(word: str, *, with_singles: bool) -> list[str]:
    """Split Chinese, Japanese and Korean into overlapping pairs of characters. Runs of other scripts stay whole."""
    parts = []
    for run in ("".join(chars) for _, chars in groupby(word, lambda char: bisect(_CJK_EDGES, char) % 2)):
        if max(run) < _CJK_EDGES[0] or len(run) == 1:
            parts.append(run.lower())
        else:
            parts += [*map("".join, pairwise(run)), *(run if with_singles else ())]
    return parts


def is_han(word: str) -> bool:
    """Whether a word starts with a Chinese character."""
    return "\u3400" <= word[:1] <= "\u9fff"


def is_cyrillic(word: str) -> bool:
    return "\u0400" <= word[:1] <= "\u052f"


def is_latin(text: str) -> bool:
    return text.isascii() or not any(char > "\u036f" and char.isalpha() for char in text)


def stop_word_counts(words: Iterable[str]) -> tuple[int, int, int]:
    """How many of the words are stop words of English, of German, and of the other languages only."""
    found = [word for word in map(str.lower, words) if word in STOP_WORDS]
    others = sum(word not in ENGLISH and word not in GERMAN for word in found)
    return sum(word in ENGLISH for word in found), sum(word in GERMAN for word in found), others
