"""Observations that saving has left behind. They are read when asked for, so a save does no extra work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mnemo.changes import journal
from mnemo.errors import MnemoError
from mnemo.masking.secrets import mask
from mnemo.patterns.records import Observation
from mnemo.patterns.wording import category_of
from mnemo.search import queries
from mnemo.search.index import Entry, Index
from mnemo.search.standing import lifecycle
from mnemo.text.titles import one_line
from mnemo.textfile import read_text
from mnemo.vault import history
from mnemo.vault.note import parse_note

MAX_TEXT_CHARS = 600

_NEWEST_NOTES = 3000
# These kinds tell of a habit even without a word that says which sort.
_HABIT_KINDS = {"preference": "coding_style", "pattern": "coding_style", "gotcha": "error", "correction": "assumption"}


def observations(index: Index, changes: Sequence[journal.Logged], *, for_agent: bool) -> Iterator[Observation]:
    repeats: defaultdict[str, list[journal.Logged]] = defaultdict(list)
    for change in changes:
        if change.action == "repeat" and not change.undone:
            repeats[change.subject].append(change)
    notes = queries.curated_notes(index)
    by_id = {note.id: note for note in notes if note.id}
    hidden = {note.id for note in notes if for_agent and note.private}
    amended = queries.amended_rows(index)
    for note in notes[-_NEWEST_NOTES:]:
        current = _current(note, by_id)
        if (for_agent and note.private) or current.id in hidden or note.properties.get("origin") == "pattern":
            continue
        is_correction = note.kind == "correction" or bool(lifecycle(note).supersedes)
        if lifecycle(note).superseded_by and not (is_correction and current is not note):
            continue  # it was found wrong, which is no evidence for it
        text, amendments = _with_amendments(index, note) if note.row in amended else (index.text(note), [])
        again = repeats.get(note.id or note.path, [])
        category = category_of(text[:MAX_TEXT_CHARS]) or _HABIT_KINDS.get(note.kind or "")
        if not (category or amendments or again or is_correction):
            continue
        first = Observation(
            text=_shown(text or note.title),
            category=category or "assumption",  # what has to be said again is what the agent keeps getting wrong
            source="correction" if is_correction else "save",
            date=note.date or note.modified,
            project=note.project or "",
            evidence=note.path,
            thread=current.id or current.path,
        )
        yield first
        yield from (first._replace(date=each.date, evidence=f"amended: {_shown(each.text)}") for each in amendments)
        yield from (first._replace(date=each.at[:10], evidence=f"saved again: {note.path}") for each in again)


def _current(note: Entry, by_id: dict[str, Entry]) -> Entry:
    """The note's latest correction, or the note itself."""
    seen = set()
    while (successor := lifecycle(note).superseded_by) in by_id and successor not in seen:
        seen.add(successor)
        note = by_id[str(successor)]
    return note


def _with_amendments(index: Index, note: Entry) -> tuple[str, list[history.Event]]:
    try:
        source = read_text(index.root / note.path)
    except (OSError, MnemoError):  # changed since it was indexed
        return index.text(note), []
    events = [event for event in history.read_history(source) if event.what == history.AMENDED]
    return parse_note(note.path, source, index.config).text, events


def _shown(text: str) -> str:
    return one_line(mask(text)[0], MAX_TEXT_CHARS)
