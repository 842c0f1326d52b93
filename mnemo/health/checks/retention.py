"""Personal data that has been kept for longer than was agreed."""

import datetime
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from mnemo.backends.agent_store import layout
from mnemo.backends.agent_store.finding import is_entry
from mnemo.backends.agent_store.local import LocalStorage
from mnemo.backends.agent_store.settings import store_root
from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.health.findings import Finding
from mnemo.health.subject import Subject
from mnemo.markdown import frontmatter
from mnemo.memory import today
from mnemo.textfile import read_text


def check(subject: Subject) -> Iterable[Finding]:
    for entry in subject.notes:
        # In a note that mnemo does not look after, `retention` may mean anything.
        if entry.curated and (end := _lapsed(entry.properties, entry.date)):
            yield _finding(entry.path, end, _forget(entry.id or entry.path))
    if subject.config.enabled("agent_store"):
        with suppress(MnemoError):  # `mnemo doctor` reports a store without a folder
            yield from _in_store(LocalStorage(store_root(subject.config)))


def _in_store(local: LocalStorage) -> Iterator[Finding]:
    for path in sorted(local.paths()):
        try:
            text = read_text(local.root / path)
        except (OSError, MnemoError):
            continue
        properties = frontmatter.split(text).properties
        if end := _lapsed(properties, frontmatter.get(properties, "created")):
            doc_id = layout.property_of(text, "doc-id")
            fix = _forget(doc_id) if doc_id and is_entry(path) else "remove the personal data and the retention keys"
            yield _finding(str(local.root / path), end, fix)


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
