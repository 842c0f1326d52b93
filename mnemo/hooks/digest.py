"""A digest of this project's open items, key memories and held saves."""

from collections.abc import Iterator
from itertools import islice

from mnemo.backends import registry
from mnemo.cascade import outbox
from mnemo.config import Config
from mnemo.errors import UnavailableError
from mnemo.hooks.call import Call
from mnemo.hooks.quoting import ROOM, marked_as_notes, memory_line, quoted
from mnemo.memory import fingerprint
from mnemo.projects import Project
from mnemo.reminders.pool import is_strangers
from mnemo.search import key_notes
from mnemo.search.index import Entry, Index
from mnemo.search.origins import belongs_to, remote_of
from mnemo.search.recall import Searcher
from mnemo.search.standing import lifecycle, standings
from mnemo.search.time_limited import TimeLimitedIndex
from mnemo.workspace import Workspace

_RECENT_SESSIONS = 5
_MAX_OPEN_ITEMS = 10
_MAX_MEMORIES = 8
_MAX_HELD = 100  # reading a full outbox would take too long
_LINE_CHARS = 180


def digest(call: Call) -> str:
    project = call.project
    notices = _held_saves(project, call.config)
    items: list[str] = []
    memories: list[str] = []
    try:
        with call.open_index() as index:
            if not index.is_caught_up:
                index.refresh()
            sessions, others = _notes(call, index)
            items, memories = list(_open_items(index, sessions)), _key_memories(index, others, project)
            if index.unread and (items or memories):
                notices.append(f"{len(index.unread):,} files are not indexed yet; `mnemo index` reads them.")
    except UnavailableError:
        pass  # held saves matter most just when the vault is away
    room = ROOM - _size(notices)
    name = quoted(project.name, 60)
    # Open items leave up to half of the room to memories.
    first = _fitted(f"Open items in {name}", items, _MAX_OPEN_ITEMS, room - min(room // 2, _size(memories) + 100))
    second = _fitted(f"Key memories of {name}", memories, _MAX_MEMORIES, room - _size(first))
    return marked_as_notes([*first, *second, *notices])


def _notes(call: Call, index: TimeLimitedIndex) -> tuple[list[Entry], list[Entry]]:
    """The project's latest sessions and its most important other notes, each with all that came with the repository."""
    project, session_type = call.project, call.config.note_type("session").name
    sources = list(registry.sources(Workspace(call.vault, config=call.config).at(project), registry.SHARED))
    searcher = Searcher(index, sources, for_agent=True) if sources else None

    def stands(entry: Entry) -> bool:
        is_corrected = lifecycle(entry).superseded_by or (searcher and searcher.as_corrected(entry) is not entry)
        return bool(belongs_to(entry, project)) and not is_corrected

    whose = (index, project.name, remote_of(project.identity))
    latest = filter(stands, sorted(key_notes.sessions(*whose), key=_recency, reverse=True))
    sure = (entry for entry, standing in key_notes.memories(*whose) if not standing.draft and stands(entry))
    sessions, others = list(islice(latest, _RECENT_SESSIONS)), list(islice(sure, _MAX_MEMORIES + 1))
    for entry in searcher.untrusted() if searcher else ():
        if not index.unread or is_strangers(index, entry):
            (sessions if entry.kind == "session" or entry.type == session_type else others).append(entry)
    return sessions, others


def _recency(entry: Entry) -> tuple[str, str, str]:
    return entry.date or entry.modified, entry.id or "", entry.path


def _open_items(index: Index, sessions: list[Entry]) -> Iterator[str]:
    """List the open items of recent sessions, newest first. An item's latest mention says if it is still open."""
    from mnemo.markdown.lines import read_lines

    seen = set()
    sessions.sort(key=_recency, reverse=True)
    for entry in sessions[:_RECENT_SESSIONS]:
        tasks = (line.task for line in read_lines(_text(index, entry), holding="]") if line.marker and all(line.task))
        for box, item in islice(tasks, 200):
            if (key := fingerprint(item)) not in seen:
                seen.add(key)
                if box == " ":
                    yield f"- [ ] {quoted(item, _LINE_CHARS)} ({entry.date or entry.modified})"


def _text(index: Index, entry: Entry) -> str:
    text = index.text(entry)
    if "]]" in text or "](" in text:
        from mnemo.search.privacy import without_private_names

        return without_private_names(index, text)
    return text


def _key_memories(index: Index, notes: list[Entry], project: Project) -> list[str]:
    standing = standings(index, notes)
    sure = [entry for entry in notes if not standing[entry.row].draft]
    sure.sort(key=lambda entry: (key_notes.importance(standing[entry.row]), entry.id or ""), reverse=True)
    # Whatever dates a repository's notes give themselves, they leave half of the lines to the user's own.
    later = {entry.row for entry in [each for each in sure if each.is_untrusted][_MAX_MEMORIES // 2 :]}
    sure.sort(key=lambda entry: entry.row in later)
    return [
        memory_line(entry, standing[entry.row], _text(index, entry), _LINE_CHARS, entry.project or project.name)
        for entry in sure[: _MAX_MEMORIES + 1]
    ]


def _held_saves(project: Project, config: Config) -> list[str]:
    held = [
        parcel
        for parcel in islice(outbox.parcels(), _MAX_HELD)
        if parcel.memory.project.identity == project.identity or parcel.memory.project.root == project.root
    ]
    if not held:
        return []
    # No titles: a save that has not reached the vault cannot be checked against its private folders.
    homes = ", ".join(sorted({name for parcel in held for name in parcel.pending if config.enabled(name)}))
    count = f"{'at least ' * (len(outbox.files()) > _MAX_HELD)}{len(held)}"
    return [f"Held saves: {count}, waiting for {homes or 'a backend to be enabled'}; `mnemo retry` delivers them."]


def _fitted(heading: str, lines: list[str], most: int, room: int) -> list[str]:
    """As many whole lines as fit, under a heading that says if some are left out."""
    for count in range(min(len(lines), most), 0, -1):
        section = [f"{heading}{' (there are more)' * (count < len(lines))}:", *lines[:count]]
        if _size(section) <= room:
            return section
    return []


def _size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)
