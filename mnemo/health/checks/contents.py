"""What is wrong inside a file: frontmatter that does not parse, secrets, too great a size, a text held twice."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.health.findings import Finding, Severity
from mnemo.health.subject import Subject
from mnemo.markdown import frontmatter
from mnemo.search.index import Entry
from mnemo.search.schema import NOT_UTF8
from mnemo.textfile import MAX_FILE_BYTES, read_text, size_label

_LARGE_BYTES = 256 * 1024  # twice the size at which mnemo starts another MOC
_SHORTEST_DUPLICATE_WORDS = 4
_DIFFER_IN_COPIES = {"id", "date", "created", "modified", "updated", "reviewed", "tags", "aliases", "title", "source"}
_DAY_FIRST = re.compile(r'": "\d\d?[-/]\d')


def check(subject: Subject) -> Iterator[Finding]:
    for note in filter(subject.reports_on, subject.entries):
        if note.size > _LARGE_BYTES:
            yield _oversize(note)
        if note.problem_line:
            yield _bad_frontmatter(subject, note)
        elif note.problem not in (None, NOT_UTF8) and note.size <= MAX_FILE_BYTES:
            yield Finding("vault", "warning", note.path, f"cannot be read ({note.problem})", "check its permissions")
        yield from _ambiguous_dates(note)
        for kind, line in dict.fromkeys((leak.kind, leak.line) for leak in subject.leaks.get(note.path, ())):
            message = f"{'holds' if line else 'its name holds'} what looks like a secret, of the kind “{kind}”"
            yield Finding("secret", "error", note.path, message, "revoke it, then take it out of the note", line)
    yield from _duplicates(subject)


def _ambiguous_dates(note: Entry) -> Iterator[Finding]:
    # Decoding every note's properties would be a fifth of a report's time.
    properties = note.properties if _DAY_FIRST.search(note.properties_json) else {}
    for name in ("date", "created", "reviewed"):
        value = properties.get(name)
        if isinstance(value, str) and re.match(r"\d\d?[-/]\d\d?[-/]\d\d", value) and not parse_date(value):
            message = f"its `{name}`, {value[:40]}, names no single day, so it is not used"
            yield Finding("bad_frontmatter", "warning", note.path, message, "write it as year-month-day")


def _oversize(note: Entry) -> Finding:
    size, fix = size_label(note.size), "split it into smaller notes"
    if note.size <= MAX_FILE_BYTES:
        return Finding("oversize", "info", note.path, f"is {size}, too much to read in one go", fix, rank=note.size)
    message = f"is {size}, over the limit of {size_label(MAX_FILE_BYTES)}, so it is neither searched nor checked"
    return Finding("oversize", "warning", note.path, message, fix, rank=note.size)


def _bad_frontmatter(subject: Subject, note: Entry) -> Finding:
    message, fix = f"its properties cannot be read ({note.problem})", "mend that line; quoting the value often does it"
    finding = Finding("bad_frontmatter", "error", note.path, message, fix, note.problem_line)
    with suppress(OSError, MnemoError):
        header = frontmatter.split(read_text(subject.root / note.path)).raw
        if "{{" in header or "<%" in header:
            return finding._replace(severity="info", fix="if it is a template, move it to Obsidian's template folder")
    return finding


def _duplicates(subject: Subject) -> Iterator[Finding]:
    by_text: dict[str, list[Entry]] = defaultdict(list)
    by_id: dict[str | None, list[Entry]] = defaultdict(list)
    for note in subject.current:
        if note.digest and note.role == "note":
            by_text[note.digest].append(note)
        if note.curated and note.id:
            by_id[note.id].append(note)
    reported = set()
    for same_text in by_text.values():
        for notes in _alike(subject, same_text) if len(same_text) > 1 else ():
            reported.update(notes)
            curated = all(note.curated for note in notes)
            yield _duplicate(notes, "text", "merge them with `mnemo consolidate`" if curated else "keep one of them")
    for notes in by_id.values():
        if len(notes) > 1 and not reported.issuperset(notes):
            yield _duplicate(notes, "id", "take the `id` property out of the copy")


def _alike(subject: Subject, same_text: list[Entry]) -> list[list[Entry]]:
    """Group the true duplicates. Notes made from one template share a text too, but differ in their properties."""
    text = subject.index.text(same_text[0])
    prose = " ".join(line for line in text.split("\n") if not line.startswith(("#", "![")))
    is_slight = len(prose.split()) < _SHORTEST_DUPLICATE_WORDS and len(prose.encode()) < 30
    groups = defaultdict(list)
    for note in same_text:
        if note.curated or (note.type and not is_slight):
            groups[str(note.project)].append(note)
        elif not is_slight:
            telling = [pair for pair in sorted(note.properties.items()) if pair[0] not in _DIFFER_IN_COPIES]
            groups[str(telling)].append(note)
    return [notes for notes in groups.values() if len(notes) > 1]


def _duplicate(notes: list[Entry], what: str, fix: str) -> Finding:
    original, copy, *rest = sorted(notes, key=lambda note: (note.date or "", len(note.path), note.path))
    message = f"has the same {what} as {original.path}{f' and {len(rest):,} more' if rest else ''}"
    others = (original.path, *(note.path for note in rest))
    severity: Severity = "warning" if copy.type or copy.curated else "info"
    return Finding("duplicate", severity, copy.path, message, fix, None, original.path, len(notes), others=others)
