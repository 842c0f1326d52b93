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
from mnemo.reminders.pool import belongs_to, is_strangers, remote_of
from mnemo.search.index import Entry, Index
from mnemo.search.recall import Searcher
from mnemo.search.standing import Standing, lifecycle, standings
from mnemo.search.time_limited import TimeLimitedIndex
from mnemo.workspace import Workspace

_RECENT_SESSIONS = 5
_MAX_OPEN_ITEMS = 10
_MAX_MEMORIES = 8
_MAX_HELD = 100  # reading a full outbox would take too long
_LINE_CHARS = 180
_STALE_FACTOR = 0.8


def digest(call: Call) -> str:
    project = call.project
    notices = _held_saves(project, call.config)
    items: list[str] = []
    memories: list[str] = []
    try:
        with call.open_index() as index:
            if not index.is_caught_up:
                index.refresh()
            notes = _with_shared(call, index, _notes_of(project, index))
            session_type = call.config.note_type("session").name
            sessions = {entry.row: entry for entry in notes if entry.kind == "session" or entry.type == session_type}
            items = list(_open_items(index, list(sessions.values())))
            memories = _key_memories(index, [each for each in notes if each.row not in sessions], project)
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


def _notes_of(project: Project, index: Index) -> list[Entry]:
    """Find a project's notes: those from its remote, and those under its name that are from no other remote."""
    named = index.public_notes_of(project.name, remote_of(project.identity))
    return [entry for entry in named if belongs_to(entry, project) and not lifecycle(entry).superseded_by]


def _with_shared(call: Call, index: TimeLimitedIndex, notes: list[Entry]) -> list[Entry]:
    """Add the notes that came with the repository, and leave out those that it has corrected."""
    workspace = Workspace(call.vault, config=call.config).at(call.project)
    if not (sources := list(registry.sources(workspace, registry.SHARED))):
        return notes
    searcher = Searcher(index, sources, for_agent=True)
    shared = [each for each in searcher.untrusted() if not index.unread or is_strangers(index, each)]
    return [*(each for each in notes if searcher.as_corrected(each) is each), *shared]


def _open_items(index: Index, sessions: list[Entry]) -> Iterator[str]:
    """List the open items of recent sessions, newest first. An item's latest mention says if it is still open."""
    from mnemo.markdown.lines import read_lines

    seen = set()
    sessions.sort(key=lambda entry: (entry.date or entry.modified, entry.id or "", entry.path), reverse=True)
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
    curated = [entry for entry in notes if entry.curated or entry.is_untrusted]
    standing = standings(index, curated)
    sure = [entry for entry in curated if not standing[entry.row].draft]
    sure.sort(key=lambda entry: (_importance(standing[entry.row]), entry.id or ""), reverse=True)
    # Whatever dates a repository's notes give themselves, they leave half of the lines to the user's own.
    later = {entry.row for entry in [each for each in sure if each.is_untrusted][_MAX_MEMORIES // 2 :]}
    sure.sort(key=lambda entry: entry.row in later)
    return [
        memory_line(entry, standing[entry.row], _text(index, entry), _LINE_CHARS, entry.project or project.name)
        for entry in sure[: _MAX_MEMORIES + 1]
    ]


def _importance(standing: Standing) -> float:
    return standing.rank_factor * (_STALE_FACTOR if standing.stale else 1)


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
