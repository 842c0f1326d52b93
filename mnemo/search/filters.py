"""Which notes a search may return, as SQL, so that filters apply before any limit."""

import datetime
import re
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.memory import today
from mnemo.search.database import AMONG
from mnemo.vault.names import clean_tags

# A copy outside the vault is as private as its note. A rule is no copy.
_NOT_PRIVATE = """NOT private AND (home = 'vault' OR NOT EXISTS (
    SELECT 1 FROM marks JOIN notes AS own USING (row)
    WHERE mark IN ('id:' || lower(notes.id), 'text:' || iif(notes.kind IS 'rule', '', notes.digest))
    AND own.private))"""
_UNIT_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}


class Filters(NamedTuple):
    kinds: Sequence[str] = ()  # any of them
    tags: Sequence[str] = ()  # all of them
    project: str | None = None
    since: str | None = None  # a date, or an age such as 30d
    min_weight: float | None = None

    @property
    def kind_names(self) -> list[str]:
        return [kind.strip().lower() for given in self.kinds for kind in given.split(",")]


class Condition(NamedTuple):
    """A WHERE clause on the `notes` table, for `Index.rows`."""

    sql: str
    parameters: tuple[object, ...] = ()


def condition(filters: Filters, sources: Sequence[str], *, for_agent: bool) -> Condition:
    """The filters as SQL. `sources` are the places outside the vault that may be searched too."""
    outside = f"(SELECT source FROM files WHERE files.row = notes.row) {AMONG}"
    parts = [Condition(f"(home = 'vault' OR {outside})", (list(sources),))]
    if for_agent:
        parts.append(Condition(_NOT_PRIVATE))
    return _all_of([*parts, narrowing(filters)])


def narrowing(filters: Filters) -> Condition:
    """The filters alone, without regard to who may see what."""
    parts = []
    if kinds := filters.kind_names:
        parts.append(Condition("EXISTS (SELECT 1 FROM json_each(?) WHERE value IN (notes.kind, notes.type))", (kinds,)))
    for tag in clean_tags(filters.tags):
        # A tag also stands for those nested under it.
        tagged = "EXISTS (SELECT 1 FROM tags WHERE tags.row = notes.row AND (tag = ? OR instr(tag, ?) = 1))"
        parts.append(Condition(tagged, (tag, f"{tag}/")))
    if filters.project:
        parts.append(Condition("(project = ? COLLATE NOCASE)", (filters.project,)))
    if filters.since:
        parts.append(Condition("coalesce(date, modified) >= ?", (first_day(filters.since),)))
    return _all_of(parts or [Condition("TRUE")])


def _all_of(parts: Sequence[Condition]) -> Condition:
    return Condition(" AND ".join(part.sql for part in parts), tuple(v for part in parts for v in part.parameters))


def first_day(since: str) -> str:
    if age := re.fullmatch(r"(\d{1,5}) ?(?:([dwmy])[a-z]*)?", since.strip().lower()):
        days = int(age[1]) * _UNIT_DAYS[age[2] or "d"]
        if age[2] or not 1900 < days < 3000:
            return datetime.date.fromordinal(max(today().toordinal() - days, 1)).isoformat()
    date = parse_date(since) or parse_date(f"{since}-01") or parse_date(f"{since}-01-01")
    if date is None:
        raise MnemoError(f"since cannot be {since[:40]!r}; give a day such as 2027-01-09, or an age such as 30d")
    return date.isoformat()
