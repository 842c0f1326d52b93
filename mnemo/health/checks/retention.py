"""Personal data that has been kept for longer than was agreed."""

import datetime
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from mnemo.backends.registry import with_own_tree
from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.health.findings import Finding
from mnemo.health.subject import Subject
from mnemo.markdown import frontmatter
from mnemo.memory import today


def check(subject: Subject) -> Iterable[Finding]:
    for entry in subject.notes:
        # In a note that mnemo does not look after, `retention` may mean anything.
        if entry.curated and (end := _lapsed(entry.properties, entry.date)):
            yield _finding(entry.path, end, _forget(entry.id or entry.path))
    for keeper in with_own_tree(subject.config):
        with suppress(MnemoError):  # `mnemo doctor` reports a store without a folder
            for path, properties, own_id in keeper.retained(subject.config):
                if end := _lapsed(properties, frontmatter.get(properties, "created")):
                    fix = _forget(own_id) if own_id else "remove the personal data and the retention keys"
                    yield _finding(str(path), end, fix)


def _lapsed(properties: Mapping[str, Any], start: object) -> datetime.date | None:
    """The last day on which it could be kept, if that has passed. `retention` is a number of days, or a day."""
    retention = frontmatter.get(properties, "retention")
    if retention is None:
        return None
    days, first = str(retention).lower().removesuffix("days").removesuffix("d").strip(), parse_date(start)
    end = parse_date(frontmatter.get(properties, "retention-until"))
    if not end and days.isdecimal() and len(days) < 7:
        end = first and datetime.date.fromordinal(min(first.toordinal() + int(days), today().toordinal()))
    end = end or parse_date(retention)
    return end if end and end < today() else None


def _forget(ref: str) -> str:
    return f"run `mnemo forget {shlex.quote(ref)}`, or get consent again and extend its retention"


def _finding(path: str, end: datetime.date, fix: str) -> Finding:
    return Finding("retention", "warning", path, f"its retention ended on {end}", fix, rank=(today() - end).days)
