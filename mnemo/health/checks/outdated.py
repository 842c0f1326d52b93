"""Notes that may no longer be true: stale ones, those whose code has changed, and open conflicts."""

from collections.abc import Iterator

from mnemo.curate.drift import find_drift
from mnemo.curate.review import describe_age, stale_notes
from mnemo.health.findings import Finding
from mnemo.health.subject import Subject
from mnemo.search.standing import open_conflicts
from mnemo.search.untrusted import corrected_notes

_REVIEW = "go through them with `mnemo review`"
_REVIEW_IN_FILE = "if it still holds, add `reviewed:` with today's date to its properties; if not, `mnemo contradict`"
_CORRECTED = "if that is right, delete this note, and its copies follow; if not, `mnemo contradict`"


def stale(subject: Subject) -> Iterator[Finding]:
    for note, age in stale_notes(subject.current, subject.config):
        yield Finding("stale", "warning", note.path, describe_age(age), _REVIEW, rank=age.days - age.limit)


def drift(subject: Subject) -> Iterator[Finding]:
    for each in find_drift(subject.workspace, [*subject.current, *subject.untrusted]):
        fix = _REVIEW_IN_FILE if each.entry.is_untrusted else _REVIEW
        yield Finding("drift", "warning", each.entry.path, str(each), fix, None, each.files[0].path, each.gravity)


def conflicts(subject: Subject) -> Iterator[Finding]:
    current, seen = {note.row for note in subject.current}, set()
    for note, other in open_conflicts(subject.index, for_agent=subject.for_agent):
        pair = frozenset((note.row, other.row))
        if note.row in current and (other.row in current or other.home != "vault") and pair not in seen:
            seen.add(pair)
            message, fix = f"contradicts {other.path}", "settle it with `mnemo resolve`"
            yield Finding("conflict", "warning", note.path, message, fix, target=other.path, others=(other.path,))
    for file in subject.untrusted:
        for note in corrected_notes(subject.index, file):
            message = f"was corrected in {file.path}, which recall gives in its place"
            yield Finding("conflict", "warning", note.path, message, _CORRECTED, target=file.path, others=(file.path,))
