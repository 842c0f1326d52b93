"""Numbers with their units, so that "two minutes" equals "120 s" and "2 pm" equals "14:00"."""

import re
from typing import NamedTuple

from mnemo.relations.vocabulary import Piece

_LONGEST_FIGURE = 40
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


class Amount(NamedTuple):
    measure: str  # time, size, clock, date… or number
    value: str  # in the measure's smallest unit
    figure: str  # the number as it was said, whatever its unit
    end: int  # the piece after it


def read_amount(pieces: list[Piece], at: int) -> Amount | None:
    piece = pieces[at]
    measure, _, value = piece.meaning.partition(":")
    if value and measure.isalpha():
        return Amount(measure, value, "", at + 1)
    if "every" in piece.roles:
        measure, factor = _unit(pieces, at + 1)
        return Amount(measure, _formatted(factor), "1", at + 2) if measure == "time" else None
    figure, end = _figure(pieces, at)
    if not figure:
        return None
    measure, factor = _unit(pieces, end)
    if (measure == "clock" or ":" in figure) and (clock := re.fullmatch(r"(\d\d?)(?:[:.](\d\d))?", figure)):
        hour = int(clock[1])
        if measure == "clock" and (factor or pieces[end].stem in ("am", "a.m")):
            hour = hour % 12 + int(factor)
        said = "" if int(clock[2] or 0) else str(hour % 12 or 12)
        return Amount("clock", str(hour * 60 + int(clock[2] or 0)), said, end + (measure == "clock"))
    if measure and _is_decimal(figure.removeprefix("-")):
        return Amount(measure, _formatted(float(figure) * factor), figure, end + 1)
    if end < len(pieces) and pieces[end].text in _ORDINAL_ENDINGS:
        end += 1
    return Amount("date" if "-" in figure[1:] else "number", figure, figure, end)


def _figure(pieces: list[Piece], at: int) -> tuple[str, int]:
    """The number here in digits, if any, and where it ends. A version stays as written: 3.10 is not 3.1."""
    written, end = "", at
    if _is_figure(pieces[at].text):
        written = pieces[at].text.removeprefix("v")
        if "," in written:
            written = re.sub(r",(?=\d{3}(?!\d))", "", written).replace(",", ".")
        end += 1
        if not _is_decimal(written):
            return written, end
    total, group, last = 0.0, 0.0, float(written or 0)
    while end < min(len(pieces), at + 8):
        meaning = pieces[end].meaning
        if meaning.startswith("*"):
            factor = float(meaning[1:])
            if factor >= 1000:
                total, group = total + (group + last or 1) * factor, 0
            else:
                group += (last or 1) * factor
            last = 0
        elif meaning[:1].isdigit() and not written and (not last or (last >= 20 and float(meaning) < 10)):
            last += float(meaning)
        else:
            break
        end += 1
    if written and end == at + 1:
        return (written if "." in written else written.lstrip("0") or "0"), end
    return _formatted(total + group + last) if end > at else "", end


def _is_figure(text: str) -> bool:
    digits = text[1:] if text[0] in "v-" else text
    is_short = len(digits) <= _LONGEST_FIGURE
    return is_short and digits[:1].isdecimal() and all(char.isdecimal() or char in ".,:-" for char in digits)


def _is_decimal(text: str) -> bool:
    return text.replace(".", "", 1).isdecimal()


def _unit(pieces: list[Piece], at: int) -> tuple[str, float]:
    measure, _, factor = pieces[at].meaning.partition("*") if at < len(pieces) else ("", "", "")
    return (measure, float(factor)) if measure and factor else ("", 0.0)


def _formatted(number: float) -> str:
    return f"{number:.15g}"
