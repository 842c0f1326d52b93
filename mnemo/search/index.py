"""One vault's index: a cache that is brought up to date by re-reading only what changed."""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from mnemo.config import Config
from mnemo.errors import UnavailableError
from mnemo.search import database, schema
from mnemo.search.database import AMONG
from mnemo.search.handshake import watcher_is_caught_up
from mnemo.search.schema import Entry as Entry
from mnemo.vault import files
from mnemo.vault.resolve import choose, link_key
from mnemo.vault.settings import read_settings

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # what is being done, how much of it is, and of how much

_BATCH = 250  # files to a transaction, so that an interrupted run keeps its work
_MAX_COUNTED = 1000  # uses of a tag, so that counting does not take longer as the vault grows
MARKED = "row IN (SELECT row FROM marks WHERE mark = ?)"
_ENTRY = f"SELECT {', '.join(schema.NOTE_COLUMNS)}, row, source, path FROM notes JOIN files USING (row)"


class Index:
    def __init__(self, root: Path, config: Config, progress: Progress | None = None) -> None:
        self.root = root
        self.config = config
        self.progress = progress
        self.path = database.cache_path(root, "sqlite")
        self.has_symlinks = False
        self._connect()

    def close(self) -> None:
        self._connection.close()

    def refresh(self) -> int:
        """Catch up with every edit, rename and deletion. Returns how many files were read or dropped."""
        self.reconnect_if_outdated()
        seconds = 0.2 + self.size() / 100_000  # about as long as a scan would take
        return 0 if watcher_is_caught_up(self.root, self.generation, seconds) else self.scan()

    def scan(self) -> int:
        return self._recovering(self._scan)

    def changes(self) -> tuple[list[str], bool]:
        """The vault's paths that are new, changed or gone, and whether it has any symlink."""
        symlinks: list[str] = []
        return self._outdated("", files.walk(self.root, symlinks)), bool(symlinks)

    def reconnect_if_outdated(self) -> bool:
        """Reopen the index if the settings have changed or another process has replaced its file."""
        outdated = self._signature != self._wanted_signature() or self._file_id != self._current_file_id()
        if outdated:
            self.close()
            self._connect()
        return outdated

    def rebuild(self) -> int:
        self.close()
        database.discard(self.path)
        self._connect()
        return self.scan()

    def update(self, paths: Iterable[str]) -> None:
        """Read these files again, or drop those that are gone."""
        self._recovering(partial(self._read, sorted(set(paths))))

    def sync(self, source: str, stamps: dict[str, int], read: Callable[[str], list[schema.Record]]) -> None:
        """Keep up with files outside the vault, each of which may hold several memories."""

        def write() -> None:
            outdated = self._outdated(source, stamps)
            for batch in (outdated[at : at + _BATCH] for at in range(0, len(outdated), _BATCH)):
                self._store(source, batch, [record for path in batch if path in stamps for record in read(path)])

        self._recovering(write)

    def rows(self, query: str, *parameters: object) -> list[Any]:
        """Run a query. A list or a set among the parameters is passed as JSON, for `AMONG`."""
        values = [json.dumps(list(each)) if isinstance(each, list | set) else each for each in parameters]
        return self._recovering(lambda: self._connection.execute(query, values).fetchall())

    def undisturbed(self, work: Callable[[], T]) -> T:
        """Run queries once more if a watcher has read notes meanwhile, since each then has a new row."""
        before, result = self.recorded("last_row"), work()
        return result if self.recorded("last_row") == before else work()

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.rows(query, *parameters)]

    def entries(self, where: str = "home = 'vault'", *parameters: object) -> list[Entry]:
        return [Entry._make(row) for row in self.rows(f"{_ENTRY} WHERE {where}", *parameters)]

    def entry(self, path: str, source: str = "") -> Entry | None:
        return next(iter(self.entries("source = ? AND path = ?", source, path)), None)

    def by_rows(self, rows: Iterable[int]) -> dict[int, Entry]:
        return {entry.row: entry for entry in self.entries(f"row {AMONG}", list(rows))}

    def marked(self, mark: str) -> list[Entry]:
        """The vault's notes with an exact mark, such as `id:…` or `text:…`."""
        return self.entries(f"{MARKED} AND home = 'vault' ORDER BY path", mark)

    def text(self, entry: Entry) -> str:
        """Its prose, without title, properties and link lists."""
        return "".join(self.column("SELECT body FROM words WHERE rowid = ?", entry.row))

    def size(self) -> int:
        """How many notes can be searched."""
        return int(self.column("SELECT value FROM meta WHERE name = 'searchable'")[0])

    def note_revision(self) -> None:
        """Record that a note which may have copies has changed or gone."""
        self._connection.execute("UPDATE meta SET value = value + 1 WHERE name = 'revision'")

    def recorded(self, name: str) -> str | None:
        """The `revision`, or what a reader has put under a name of its own."""
        return next(iter(self.column("SELECT value FROM meta WHERE name = ?", name)), None)

    def record(self, name: str, value: str) -> None:
        self.rows("REPLACE INTO meta VALUES (?, ?)", name, value)

    def named(self, name: str) -> list[str]:
        return self.column("SELECT path FROM files WHERE key = ? ORDER BY path", link_key(name))

    def resolve(self, target: str, source_path: str = "") -> str | None:
        candidates = self.named(target)
        return choose(target, source_path, candidates) if candidates else None

    def once_named(self, name: str) -> list[Entry]:
        """The notes that have this name, or were given it by mnemo and renamed since. A namesake's mark is ignored."""
        key = link_key(name)
        earlier = [f"was:{each}" for each in (key, re.sub(r" \(\w+\)$", "", key))]
        renamed = "SELECT row FROM marks WHERE mark IN (?, ?)"
        return self.entries(f"row IN (SELECT row FROM files WHERE key = ? UNION {renamed})", key, *earlier)

    def link_name(self, path: str) -> str:
        """The shortest link text that is sure to reach this note."""
        return (path.rpartition("/")[2] if set(self.named(path)) <= {path} else path)[:-3]

    def with_id(self, memory_id: str) -> Entry | None:
        """The note with this id. If a person has copied it, the one that kept its name."""
        renamed = "EXISTS (SELECT 1 FROM marks WHERE marks.row = notes.row AND mark GLOB 'was:*')"
        where = f"{MARKED} AND home = 'vault' ORDER BY {renamed}, length(path), path"
        return next(iter(self.entries(where, f"id:{memory_id.lower()}")), None)

    def path_of(self, memory_id: str) -> str | None:
        entry = self.with_id(memory_id)
        return entry.path if entry else None

    def referred_to(self, reference: str) -> Entry | None:
        """The note, or the file outside the vault, that an `Entry.reference` names."""
        if os.path.isabs(reference):  # the list of sources lets the look-up use the table's index
            outside = "source IN (SELECT DISTINCT source FROM files WHERE source > '') AND path = ?"
            return next(iter(self.entries(outside, reference)), None)
        return self.with_id(reference) or self.entry(reference)

    def tags_of(self, entry: Entry) -> list[str]:
        """A note's tags, without those that only say what type of note it is."""
        type_tags = {each.tag.lower() for each in self.config.taxonomy.values()}
        return [tag for tag in self.column("SELECT tag FROM tags WHERE row = ?", entry.row) if tag not in type_tags]

    def tag_counts(self, tags: Iterable[str]) -> dict[str, int]:
        """How many notes have each tag, up to a cap. Unused tags are left out."""
        count = "SELECT count(*) FROM (SELECT 1 FROM tags WHERE tag = value LIMIT ?)"
        counted = self.rows(f"SELECT value, ({count}) FROM json_each(?)", _MAX_COUNTED, list(tags))
        return {tag: uses for tag, uses in counted if uses}

    def _connect(self, *, on_disk: bool = True) -> None:
        self._signature = self._wanted_signature()
        self._connection = database.connect(self.path if on_disk else None, schema.TABLES, self._signature)
        self._file_id = self._current_file_id()
        # Names this build of the index; row numbers mean nothing in another.
        query = "SELECT value FROM meta WHERE name = 'generation'"
        self.generation: str = self._connection.execute(query).fetchone()[0]

    def _wanted_signature(self) -> str:
        """A hash of all the settings that decide how a file is read."""
        config, settings = self.config, read_settings(self.root)._replace(new_note_folder="")
        shaping = (config.taxonomy, config.note_type("moc"), config.links_section, config.renamed_properties)
        described = ascii((schema.VERSION, shaping, config["recall.exclude"], settings))
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    def _current_file_id(self) -> int | None:
        status = files.file_status(str(self.path))
        return status.st_ino if status else None

    def _recovering(self, work: Callable[[], T]) -> T:
        """Run `work`. If the index proves damaged, retry with a new file, and then with an index in memory."""
        for attempt in range(3):
            try:
                if attempt:
                    self.close()
                    with suppress(OSError):
                        database.discard(self.path)
                    self._connect(on_disk=attempt == 1)
                    self._scan()
                return work()
            except sqlite3.ProgrammingError:
                raise
            except sqlite3.DatabaseError as error:
                if database.is_busy(error):
                    raise UnavailableError("another mnemo process is writing the index; try again") from None
                if "syntax error" in str(error):  # the query's fault, not the file's
                    raise
                failure = error
        raise failure

    def _scan(self) -> int:
        outdated, self.has_symlinks = self.changes()
        if outdated:
            self._read(outdated)
        return len(outdated)

    def _outdated(self, source: str, stamps: dict[str, int]) -> list[str]:
        """The paths that are new, changed or gone."""
        known = dict(self._connection.execute("SELECT path, stamp FROM files WHERE source = ?", (source,)))
        if stamps == known:
            return []
        return sorted(path for path, stamp in stamps.items() if known.pop(path, None) != stamp) + list(known)

    def _read(self, paths: list[str]) -> None:
        from mnemo.search.parallel import in_order

        batches = [paths[at : at + _BATCH] for at in range(0, len(paths), _BATCH)]
        results = in_order(partial(_read_batch, self.root, self.config), batches)
        for number, (records, batch) in enumerate(zip(results, batches, strict=True)):
            self._store("", batch, records)
            if self.progress and len(batches) > 1:
                self.progress("Indexing notes", number * _BATCH + len(batch), len(paths))

    def _store(self, source: str, outdated: Sequence[str], records: Sequence[schema.Record]) -> None:
        with database.transaction(self._connection):
            before = schema.saved_notes(self._connection, () if source else outdated)
            schema.delete(self._connection, source, outdated)
            schema.insert(self._connection, source, records)
            if before and before - schema.saved_notes(self._connection, outdated):
                self.note_revision()


def _read_batch(root: Path, config: Config, paths: list[str]) -> list[schema.Record]:
    from mnemo.search.reader import Reader  # the parsers are not needed while nothing has changed

    return Reader(root, config).read_all(paths)
