"""How a note stands today: its weight, confidence, freshness and open conflicts."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from mnemo import aging
from mnemo.config import Config
from mnemo.dates import parse_date
from mnemo.memory import today
from mnemo.search.database import AMONG
from mnemo.search.index import Entry, Index
from mnemo.search.uses import Use, read_uses
from mnemo.vault.lifecycle import Lifecycle, number, read_lifecycle


class Standing(NamedTuple):
    stored: Lifecycle
    weight: float
    confidence: float | None  # None for a note that mnemo does not curate
    memory_type: str | None
    valid_until: str | None
    age_days: int
    idle_days: int  # since its last use
    uses: int
    stale: bool
    conflicts: Sequence[str] = ()  # the ids of the notes that it is in open conflict with
    is_challenged: bool = False  # by a later one of those

    @property
    def layer(self) -> str:
        return aging.layer(self.weight)

    @property
    def draft(self) -> bool:
        return self.confidence is not None and self.confidence < aging.DRAFT_BELOW

    @property
    def expired(self) -> bool:
        return self.valid_until is not None and self.valid_until < today().isoformat()

    @property
    def contradicted(self) -> bool:
        return bool(self.stored.superseded_by or self.conflicts)

    @property
    def claim(self) -> aging.Claim:
        unstated = aging.MEMORY_TYPES[aging.type_of_kind(None)].confidence
        return aging.Claim(self.age_days, unstated if self.confidence is None else self.confidence)

    @property
    def rank_factor(self) -> float:
        outdated = self.is_challenged or bool(self.stored.superseded_by)
        return aging.rank_factor(self.weight, self.age_days, self.stored.anchored, outdated)

    @property
    def evidence(self) -> dict[str, float]:
        return aging.evidence(self.stored.validations, self.idle_days, self.uses, self.stored.anchored)


class Staleness(NamedTuple):
    days: int  # since it was written or last reviewed
    limit: float

    @property
    def is_stale(self) -> bool:
        return self.days > self.limit


class Conflict(NamedTuple):
    """Two notes that disagree."""

    new: Entry  # the one that carries the flag
    old: Entry


def standings(index: Index, entries: Sequence[Entry]) -> dict[int, Standing]:
    """The standing of each entry, by index row."""
    uses = read_uses(index.root, entries)
    found = {entry.row: undisputed_standing(entry, uses.get(entry.row, Use()), index.config) for entry in entries}
    for conflict in open_conflicts(index, among=entries):
        for one, other in (conflict, conflict[::-1]):
            if one.row in found:
                found[one.row] = found[one.row]._replace(conflicts=(*found[one.row].conflicts, other.id or "a note"))
        if conflict.old.row in found:
            found[conflict.old.row] = found[conflict.old.row]._replace(is_challenged=True)
    return found


def standing_of(index: Index, entry: Entry) -> Standing:
    return standings(index, [entry])[entry.row]


def open_conflicts(index: Index, *, for_agent: bool = False, among: Sequence[Entry] | None = None) -> list[Conflict]:
    """The conflicts in which neither note is superseded or gone: all, oldest first, or those that involve `among`."""
    flagged = "row IN (SELECT row FROM marks WHERE mark >= 'conflict:' AND mark < 'conflict;' AND {})"
    if among is None:
        notes = index.entries(f"{flagged.format('TRUE')} AND home = 'vault' ORDER BY id")
    else:
        marks = [f"conflict:{reference.lower()}" for entry in among for reference in (entry.reference, entry.path)]
        involved = flagged.format(f"(row {AMONG} OR mark {AMONG})")
        notes = index.entries(f"{involved} AND home = 'vault'", [entry.row for entry in among], marks)

    def counts(entry: Entry) -> bool:
        return not (for_agent and entry.private) and not lifecycle(entry).superseded_by

    found = []
    for new in notes:
        for reference in read_lifecycle(new.properties).conflicts_with:
            old = index.referred_to(reference)
            if old and old.row != new.row and counts(new) and counts(old):
                found.append(Conflict(new, old))
    return found


def lifecycle(entry: Entry) -> Lifecycle:
    return read_lifecycle(entry.properties) if entry.curated else Lifecycle()


def latest_version(index: Index, entry: Entry) -> Entry:
    """Follow `superseded_by` to the newest version of a memory."""
    seen = {entry.row}  # a hand edit could make a loop
    while reference := lifecycle(entry).superseded_by:
        following = index.referred_to(reference)
        if following is None or following.row in seen:
            break
        entry = following
        seen.add(entry.row)
    return entry


def staleness(entry: Entry, config: Config) -> Staleness | None:
    """A note's age and its limit; None if it never goes stale, having neither a taxonomy type nor a `ttl`."""
    properties = entry.properties
    limit = number(str(properties.get("ttl")).lower().removesuffix("days").removesuffix("d"))
    if limit is None and entry.type:
        limit = config.stale_days(entry.type)
    if limit is None:
        return None
    return Staleness(_days_since(entry.date, properties.get("reviewed"), otherwise=entry.modified), limit)


def undisputed_standing(entry: Entry, use: Use, config: Config) -> Standing:
    """How a note stands, its conflicts aside. `key_notes` lists the properties that its rank depends on."""
    properties = entry.properties if entry.curated else {}
    stored, written = read_lifecycle(properties), entry.date or entry.modified
    age_days = _days_since(otherwise=written)
    idle_days = _days_since(written, use.last, properties.get("weighed"), otherwise=written)
    confidence = memory_type = valid_until = None
    if entry.curated:
        given = str(properties.get("memory_type")).lower()
        memory_type = given if given in aging.MEMORY_TYPES else aging.type_of_kind(entry.kind)
        rules, start = aging.MEMORY_TYPES[memory_type], number(properties.get("confidence"))
        confidence = aging.confidence(
            rules.confidence if start is None else start, memory_type, age_days, stored.validations
        )
        valid_until = expiry(written, rules.days_to_live)
    weight = aging.clamp(stored.weight * aging.freshness(idle_days))
    aged = staleness(entry, config)
    stale = bool(aged and aged.is_stale)
    return Standing(stored, weight, confidence, memory_type, valid_until, age_days, idle_days, use.times, stale)


def expiry(start: str, days_to_live: int | None) -> str | None:
    if days_to_live is None:
        return None
    day = min(datetime.date.fromisoformat(start).toordinal() + days_to_live, datetime.date.max.toordinal())
    return datetime.date.fromordinal(day).isoformat()


def _days_since(*values: object, otherwise: str) -> int:
    """The days since the latest of these that is a date."""
    dates = [date for value in values if value and (date := parse_date(value))]
    return (today() - max(dates, default=datetime.date.fromisoformat(otherwise))).days
