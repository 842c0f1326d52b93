"""Notes that may no longer be true: stale ones, those whose code has changed, and open conflicts."""

from collections.abc import Iterator

from mnemo.curate.drift import find_drift
from mnemo.curate.review import describe_age, stale_notes
from mnemo.health.findings import Finding
from mnemo.health.subject import Subject
from mnemo.search.schema import Entry
from mnemo.search.standing import open_conflicts
from mnemo.search.untrusted import corrected_notes

_REVIEW = "go through them with `mnemo review`"
_REVIEW_IN_FILE = "if it still holds, add `reviewed:` with today's date to its properties; if not, `mnemo contradict`"
_RIVALS = "delete the file that is wrong, or merge the two, and commit that"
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
    yield from _rival_corrections(subject)
    for file in subject.untrusted:
        for note in corrected_notes(subject.index, file):
            message = f"was corrected in {file.path}, which recall gives in its place"
            yield Finding("conflict", "warning", note.path, message, _CORRECTED, target=file.path, others=(file.path,))


def _rival_corrections(subject: Subject) -> Iterator[Finding]:
    """Two branches that each correct one shared note merge without a conflict in git."""
    for searcher in subject.searchers:
        first: dict[str, Entry] = {}
        files = searcher.find("home != 'vault' AND instr(properties, ?)", '"replaces"')
        for file in sorted((each for each in files if each.is_untrusted), key=lambda each: each.path):
            rivals = [first.setdefault(old, file) for old in file.properties.get("replaces", ())]
            if rival := next((each for each in rivals if each.digest != file.digest), None):
                message = f"corrects the same note as {rival.path}, and agents are given both"
                yield Finding("conflict", "warning", file.path, message, _RIVALS, target=rival.path)
