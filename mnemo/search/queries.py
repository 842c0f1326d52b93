"""Questions that other packages ask of the index, so that none of them needs to know its tables."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from mnemo.search.database import AMONG
from mnemo.search.documents import OWN_FILE
from mnemo.search.filters import Condition
from mnemo.search.index import Entry, Index
from mnemo.search.schema import MEMORIES, OTHER_NOTES
from mnemo.search.terms import quoted

if TYPE_CHECKING:
    from mnemo.search.recall import Searcher


def count_notes(index: Index) -> int:
    return int(index.rows("SELECT count(*) FROM notes WHERE home = 'vault' AND role != 'canvas'")[0][0])


def count_memories(index: Index, at_most: int) -> int:
    marked = "SELECT 1 FROM marks WHERE mark >= 'repo:' AND mark < 'repo;' LIMIT ?"
    return int(index.column(f"SELECT count(*) FROM ({marked})", at_most)[0])


def memory_rows(index: Index, at_most: int) -> set[int]:
    """The rows of memories, their copies and rules."""
    return set(index.column(f"SELECT row FROM notes INDEXED BY memories WHERE {MEMORIES} LIMIT ?", at_most))


def count_passages(index: Index, most_notes: int) -> int:
    """About how many chunks the vault's other notes make. Each is a chance for an unrelated query to come near."""
    sizes = f"SELECT size FROM notes INDEXED BY other_notes WHERE {OTHER_NOTES} LIMIT ?"
    return int(index.column(f"SELECT total(min(1 + size / 700, 200)) FROM ({sizes})", most_notes)[0])


def any_note(index: Index, allowed: Condition) -> bool:
    return bool(index.rows(f"SELECT 1 FROM notes WHERE {allowed.sql} LIMIT 1", *allowed.parameters))


def curated_notes(index: Index) -> list[Entry]:
    """The memories in the vault, oldest first, without sessions."""
    return index.entries("home = 'vault' AND curated AND role = 'note' AND kind IS NOT 'session' ORDER BY date, id")


def amended_rows(index: Index) -> set[int]:
    return set(index.column("SELECT row FROM marks WHERE mark GLOB 'text:*' GROUP BY row HAVING count(*) > 1"))


def copies_outside(searcher: "Searcher") -> list[Entry]:
    """What has an id and a file of its own outside the vault."""
    return [entry for entry in searcher.marked(OWN_FILE) if entry.id]


def has_own_file(index: Index, entry: Entry) -> bool:
    return bool(index.rows("SELECT 1 FROM marks WHERE mark = ? AND row = ?", OWN_FILE, entry.row))


def visible_notes(searcher: "Searcher", rows: Iterable[int]) -> list[Entry]:
    return searcher.find(f"row {AMONG} AND role = 'note'", list(rows))


def matching_rows(index: Index, query: str, limit: int) -> list[int]:
    """`query` is in the syntax of SQLite's full-text search."""
    return index.column("SELECT rowid FROM words WHERE words MATCH ? LIMIT ?", query, limit)


def mentions_of(index: Index, names: Iterable[str], projects: list[str]) -> list[tuple[int, str]]:
    """Each row of these projects that mentions one of these identifiers or file names, with it. Newest first."""
    found = f"SELECT row, substr(mark, 6) FROM marks JOIN notes USING (row) WHERE mark {AMONG}"
    query = f"{found} AND coalesce(project, '') COLLATE NOCASE {AMONG} ORDER BY project IS NULL, row DESC"
    return index.rows(query, [f"code:{name}" for name in names], projects)


def best_rows(index: Index, phrases: Iterable[str], limit: int, projects: list[str]) -> list[int]:
    """The rows that match these words or phrases best, among the notes of these projects. `""` stands for none."""
    query = " OR ".join(map(quoted, phrases))
    among = f"(SELECT coalesce(project, '') FROM notes WHERE row = words.rowid) COLLATE NOCASE {AMONG}"
    found = f"SELECT rowid FROM words WHERE words MATCH ? AND {among} ORDER BY bm25(words) LIMIT ?"
    return index.column(found, query, projects, limit) if query else []


def project_names(index: Index, identity: str) -> list[str]:
    """The names under which a repository's notes were saved, which may differ between machines."""
    query = "SELECT DISTINCT project FROM marks JOIN notes USING (row) WHERE mark = ? AND project IS NOT NULL"
    return index.column(query, f"repo:{identity}")


def containing(index: Index, words: str) -> list[Entry]:
    """The vault's notes in whose text these very characters stand. It reads them all."""
    return index.entries("home = 'vault' AND row IN (SELECT rowid FROM words WHERE instr(body, ?))", words)


def linking_to(index: Index, keys: Iterable[str]) -> list[Entry]:
    """The notes with a link that has one of these as its `link_key`."""
    return index.entries(f"row IN (SELECT row FROM links WHERE key {AMONG}) ORDER BY path", list(keys))


def link_targets(index: Index, entry: Entry) -> list[str]:
    return index.column("SELECT target FROM links WHERE row = ?", entry.row)


def all_links(index: Index) -> list[Any]:
    """The row, key, target and line of each, whether it embeds, and whether it is in the links section."""
    return index.rows("SELECT row, key, target, line, embed, listed FROM links")


def all_files(index: Index) -> list[tuple[str, str]]:
    """The `link_key` and path of each file in the vault."""
    return index.rows("SELECT key, path FROM files WHERE source = ''")


def all_tags(index: Index) -> list[tuple[str, int]]:
    """Each use of a tag, as the tag and the note's row."""
    return index.rows("SELECT tag, row FROM tags")
