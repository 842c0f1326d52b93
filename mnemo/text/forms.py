"""The forms under which a word that is not ASCII is searched for and indexed.

A query of one word does not tell its language, so each script has one set of rules for all its languages.
"""

import re
import unicodedata
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from mnemo.text.spelling import JOINERS, plain
from mnemo.text.stemming import stemmer
from mnemo.text.words import alnum_runs

_LONGEST_WORD = 48
_LONGEST_SYLLABLE = 6
_SHORTEST_STEM = 3
_ARABIC_ARTICLE = r"^(?:[وف]?(?:[بك]?ال|لل)(?=..))?(?:ال(?=...))*"
_ARABIC_ENDINGS = ("اتك", "هم", "كم", "نا", "ات", "ان", "ون", "ين", "ه", "ي", "ا")
_PERSIAN_AFFIXES = ("مي", "نمي", "ها", "هاي", "هايي", "تر", "ترين", "اي")
_BENGALI_ENDINGS = ("গুলো", "গুলি", "দের", "টি", "টা", "কে", "তে", "র", "ে", "ও", "ই")
_KOREAN_PARTICLE = "(?<=.)(?:에서|으로|에게|[을를은는에])[는도의]?$|(?<=..)(?:부터|까지|[이가의와과로도만])$"
_LEADING_VOWELS = "เแโใไເແໂໃໄ"
_TRAILING_VOWELS = "ะาๅະາ"
_STACKERS = "\u17d2\u1039"  # Khmer and Burmese write the next consonant below this one


class Forms(NamedTuple):
    keys: tuple[str, ...]  # what a query asks for
    exact: tuple[str, ...] = ()  # what makes a match better, where the keys are shared with other words
    others: tuple[str, ...] = ()  # what only an index holds, for queries that have a part of the word


Rules = Callable[[str], Forms]


def forms_of(word: str) -> Forms:
    """A word may be a whole clause, and may mix scripts."""
    runs: list[tuple[Rules, list[str]]] = []
    for char in unicodedata.normalize("NFKC", word):
        rules = _SCRIPTS[_STARTS[bisect(_STARTS, char) - 1]]
        if not runs or (rules is not runs[-1][0] and char not in JOINERS):
            runs.append((rules, []))
        runs[-1][1].append(char)
    return _together(rules("".join(chars)) for rules, chars in runs)


def turkish_extras(text: str) -> list[str]:
    """If a text is in Turkish, the stems of those of its words that do not show it by their letters."""
    if sum(map(text.count, "ıİğ")) * 100 <= len(text):  # a name or two bring no more
        return []
    words = (word for word in alnum_runs(text) if not _has_turkish_letter(word))
    return [stem for word in words for stem in _turkish_stems(word) if stem != plain(word)]


def _has_turkish_letter(word: str) -> bool:
    return not word.isascii() and any(letter in word for letter in "ıİğĞşŞ")


def _turkish_stems(word: str) -> list[str]:
    """A word with ever fewer endings, down to its stem. Each might be typed with no sign of being Turkish."""
    small = word.replace("İ", "i").replace("I", "ı").lower()
    stem = _stem("tr", small)
    return [plain(each) for each in (stem, *(small[:end] for end in range(len(stem) + 1, len(small))))]


def _together(several: Iterable[Forms]) -> Forms:
    columns = list(zip(*several, strict=True)) or [()]
    return Forms(*(tuple(form for forms in column for form in forms if form) for column in columns))


def _stem(language: str, word: str) -> str:
    stem: str = stemmer(language).stemWord(word) if len(word) <= _LONGEST_WORD else word
    return stem if len(stem) >= _SHORTEST_STEM else word


def _stemmed(word: str, stem: str, others: Iterable[str] = ()) -> Forms:
    return Forms((stem,), (word,) if word != stem else (), tuple(others))


def _shortened(word: str, affixes: Iterable[str], remove: Callable[[str, str], str] = str.removesuffix) -> list[str]:
    """The word, and what is left of it as one affix after another is removed."""
    steps = [word]
    while len(word) <= _LONGEST_WORD:
        shorter = (remove(steps[-1], affix) for affix in affixes)
        if not (step := next((each for each in shorter if _SHORTEST_STEM <= len(each) < len(steps[-1])), "")):
            break
        steps.append(step)
    return steps


def _alphabetic(written: str) -> Forms:
    word = plain(written)
    if "\u0400" <= word[:1] <= "\u052f":
        # Russian's stemmer also serves Ukrainian and Belarusian, given its own spelling of their endings.
        russian = re.sub("(?:[ії]в|оў|аў)$", "ов", re.sub("ої$", "ой", written.lower()))
        return _stemmed(word, stemmer("ru").stemWord(plain(russian)))
    if "\u0370" <= word[:1] <= "\u03ff":
        return _stemmed(word, _stem("el", word))
    if _has_turkish_letter(written):
        stem, *longer = _turkish_stems(written)
        return _stemmed(word, stem, longer)
    # FTS5 drops accents, which are all that tells many short words apart, as in Vietnamese. So they are spelled out.
    if len(word) <= _LONGEST_SYLLABLE and not written.isascii() and written[0] < "\u1f00":
        return Forms((word,), ("".join(char if char.isascii() else str(ord(char)) for char in written.lower()),))
    return Forms((word,))


def _hebrew(written: str) -> Forms:
    """Articles and prepositions are letters in front of the word, and look the same as its own first letters."""
    steps = _shortened(plain(written), "ובכלמשה", str.removeprefix)
    stem = _shortened(steps[-1], ("ימ", "ות", "ה"))[-1]
    # A word of two letters would otherwise be lost behind its prefix.
    short = [steps[-1][1:]] if len(steps[-1]) == _SHORTEST_STEM and steps[-1][0] in "ובכלמשה" else []
    return _stemmed(steps[0], stem, [*steps[1:], *short])


def _arabic(written: str) -> Forms:
    """Persian puts a half-space between the parts of a word, which others type as a space or leave out."""
    joined, parts = _arabic_word(plain(written)), [plain(part) for part in written.split("\u200c")]
    if len(parts) == 1:
        return joined
    each = _together(_arabic_word(part) for part in parts if part not in _PERSIAN_AFFIXES)
    exact = each.exact + (joined.exact or joined.keys)
    return Forms(each.keys or joined.keys, exact, joined.keys + joined.others + each.others)


def _arabic_word(word: str) -> Forms:
    """Snowball's stemmer is not used, as it gives a plural one stem with the article and another without."""
    bare = re.sub(_ARABIC_ARTICLE, "", word)
    # One letter in front may be "and", "with" or "for", or else the word's own.
    behind_a_letter = _shortened(word, "وفبل", str.removeprefix)[1:3] if bare == word else []
    others = [form for each in behind_a_letter for form in (each, _shortened(each, _ARABIC_ENDINGS)[-1])]
    return _stemmed(bare, _shortened(bare, _ARABIC_ENDINGS)[-1], others)


def _indic(written: str) -> Forms:
    word = plain(written)
    if "\u0980" <= word[:1] <= "\u09ff":
        steps = _shortened(word, _BENGALI_ENDINGS)
        return _stemmed(word, steps[-1], steps[1:-1])
    language = "hi" if word < "\u0980" else "ta" if "\u0b80" <= word[:1] <= "\u0bff" else None
    return _stemmed(word, _stem(language, word) if language else word)


def _unspaced(written: str) -> Forms:
    """Thai, Lao, Burmese and Khmer, as short runs of the clusters that no word boundary can divide."""
    clusters: list[str] = []
    # NFKC has taken the vowel "am" apart, and its ring may have been typed before the tone mark.
    for char in re.sub("([\u0e4d\u0ecd])([\u0e48-\u0e4b\u0ec8-\u0ecb])", r"\2\1", plain(written)):
        goes_on = char in _TRAILING_VOWELS or unicodedata.category(char)[0] == "M"
        last = clusters[-1] if clusters else ""
        if 0 < len(last) < _LONGEST_WORD and (goes_on or last[-1] in _LEADING_VOWELS + _STACKERS):
            clusters[-1] += char
        else:
            clusters.append(char)
    singles, pairs, triples = (_runs(clusters, length) for length in (1, 2, 3))
    if len(clusters) > 3:
        return Forms(pairs, triples, singles)
    return Forms(triples or pairs or singles, (), (pairs if triples else ()) + (singles if pairs else ()))


def _cjk(written: str) -> Forms:
    word = plain(written)
    return Forms(_runs(word, 2), (), tuple(word)) if len(word) > 1 else Forms((word,))


def _korean(word: str) -> Forms:
    """As Chinese, but a query need not have the same particle at its end."""
    whole, bare = _cjk(word), _cjk(re.sub(_KOREAN_PARTICLE, "", word))
    return Forms(bare.keys, tuple(sorted(set(whole.keys) - set(bare.keys))), whole.others)


def _runs(parts: Sequence[str], length: int) -> tuple[str, ...]:
    return tuple("".join(parts[at : at + length]) for at in range(len(parts) - length + 1))


# Where each range of characters starts.
_SCRIPTS: dict[str, Rules] = {
    "\0": _alphabetic,
    "\u0590": _hebrew,
    "\u0600": _arabic,
    "\u0900": _indic,
    "\u0e00": _unspaced,
    "\u0f00": _alphabetic,
    "\u1000": _unspaced,
    "\u10a0": _alphabetic,
    "\u1780": _unspaced,
    "\u1800": _alphabetic,
    "\u3040": _cjk,
    "\ua000": _alphabetic,
    "\uac00": _korean,
    "\ud7b0": _alphabetic,
    "\uf900": _cjk,
    "\ufb00": _alphabetic,
    "\U00020000": _cjk,
}
_STARTS = list(_SCRIPTS)
