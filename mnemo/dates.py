"""Dates as people write them in properties and on the command line."""

import re
import unicodedata
from datetime import date, datetime

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_LONGEST_SPELLING = 80

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH_NAME = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4})"
_TIME = r"(?:(?:t|_|,? (?:at )?)\d.*|z|,? (?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)?"
_SPELLINGS = (
    _YEAR + r"(?P<mark>[-/._ ])(?P<month>\d\d?|[a-z]{3,9})(?P=mark)(?P<day>\d\d?)\.?",
    _YEAR + r"(?P<month>\d\d)(?P<day>\d\d)(?:\d{4}|\d{6})?",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?" + _YEAR,
    r"(?P<first>\d\d?)(?P<mark>[-/])(?P<second>\d\d?)(?P=mark)" + _YEAR,
    _DAY + r"(?:\.? |-| of )" + _MONTH_NAME + r"(?:,? |-)" + _YEAR,
    _MONTH_NAME + " " + _DAY + ",? " + _YEAR,
    _YEAR + r" ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日号일]?",
)


def parse_date(value: object) -> date | None:
    """The day that a value names; None if it names none, or could name two (01/02/2027)."""
    if isinstance(value, datetime):
        return value.date()
    if isinstance(value, date):
        return value
    # YAML reads an unquoted [[2027-01-09]] as a list in a list.
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, int) and 0 < value < 10**14:
        value = str(value)
    if not isinstance(value, str) or len(value) > _LONGEST_SPELLING:
        return None
    try:
        if len(value) == 10 and value[4] == value[7] == "-":
            return date.fromisoformat(value)
        return _parse_spelling(value)
    except ValueError:
        return None


def _parse_spelling(value: str) -> date | None:
    text = " ".join(unicodedata.normalize("NFKC", value).lower().split()).strip("\"'")
    if text.startswith("[[") and text.endswith("]]"):
        target = text[2:-2].partition("|")[0].partition("#")[0].removesuffix(".md")
        return _parse_plain(target) or _parse_plain(target.rpartition("/")[2])
    return _parse_plain(text)


def _parse_plain(text: str) -> date | None:
    for spelling in _SPELLINGS:
        if match := re.fullmatch(_WEEKDAY + spelling + _TIME, text):
            parts = match.groupdict()
            if "first" not in parts:
                return date(int(parts["year"]), _month_number(parts["month"]), int(parts["day"]))
            month, day = sorted((int(parts["first"]), int(parts["second"])))
            return date(int(parts["year"]), month, day) if day > 12 or day == month else None
    return None


def _month_number(month: str) -> int:
    """1 to 12, or 0, which no date accepts, for a word that is no month."""
    if month.isdigit():
        return int(month)
    return next((number for number, name in enumerate(_MONTHS, 1) if name.startswith(month)), 0)
