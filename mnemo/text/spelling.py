"""Removes the differences between two spellings of a word: case, optional marks, and look-alike letters."""

import unicodedata
from collections.abc import Callable

JOINERS = "\u200c\u200d"

# Letters that Unicode does not take apart, and that people replace where their keyboard lacks them.
_STAND_INS = {
    **dict(zip("ıłđðøħ", "ilddoh", strict=True)),
    "æ": "ae",
    "œ": "oe",
    **dict(zip("ёіїєґў", "еииегв", strict=True)),
    **dict(zip("ךםןףץ", "כמנפצ", strict=True)),
    **dict(zip("أإآٱىیئکةۀہؤ", "اااايييكهههو", strict=True)),
    **dict.fromkeys(f"{JOINERS}\u02bc\u0640", ""),  # the last two are Ukrainian's apostrophe and Arabic's tatweel
}


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that works out each character when first met, so that it costs nothing to load."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._convert(chr(code)))


def plain(word: str) -> str:
    """A composed word as it is searched for. Latin letters keep their accents, which tell stop words apart."""
    return word.translate(_PLAIN)


def _plain(char: str) -> str:
    if char.isdecimal():
        return str(int(char))
    if unicodedata.combining(char) and char < "\u0900":  # from Devanagari on, marks are vowels and tones
        return ""
    small = char.casefold()
    if "\u0370" <= char <= "\u03ff" or "\u1f00" <= char <= "\u1fff":  # Greek
        small = unicodedata.normalize("NFD", small)
    return "".join(_STAND_INS.get(each, each) for each in small if not "\u0300" <= each <= "\u036f")


def _loose(char: str) -> str:
    # The rings of Thai's and Lao's "am" are typed before or after a tone mark.
    return "".join(plain(each) for each in unicodedata.normalize("NFKD", char) if each not in "'’\u0e4d\u0ecd")


_PLAIN = CharacterMap(_plain)
# Also without accents, and alike for composed and decomposed text: for finding a search term in the text as written.
LOOSE = CharacterMap(_loose)
