"""Files that came with a repository: which are read, what their ids count for, and which notes they correct."""

import os
import re
from collections import deque
from contextlib import suppress
from itertools import islice
from pathlib import Path

from mnemo.projects import is_inside
from mnemo.search.index import MARKED, Index
from mnemo.search.schema import Entry
from mnemo.vault import files

MAX_FILES = 1000
MAX_BYTES = 64 * 1024
VOUCHED, REWORDED = "vouched", "reworded"  # the index's marks for those fields of a `Document`
_MAX_LOOKED_AT = 10 * MAX_FILES


def markdown_files(folder: Path, checkout: Path) -> dict[str, os.stat_result]:
    """By path, in order, whatever their size and number. No link below the folder is followed."""
    if not os.path.isdir(folder) or not is_inside(folder, checkout):
        return {}
    found, pending, left = {}, deque([os.fspath(folder)]), _MAX_LOOKED_AT
    while pending and left > 0:
        with suppress(OSError), os.scandir(pending.popleft()) as entries:
            for entry in islice(entries, left):
                left -= 1
                if entry.name[0] == "." or not entry.name.isprintable():
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif entry.name.lower().endswith(".md") and entry.is_file(follow_symlinks=False):
                    found[entry.path] = entry.stat()
    return dict(sorted(found.items()))


def stamps(folder: Path, checkout: Path) -> dict[str, int]:
    """Of the files that are within the limits."""
    small = (each for each in markdown_files(folder, checkout).items() if each[1].st_size <= MAX_BYTES)
    return {path: files.stamp(status) for path, status in islice(small, MAX_FILES)}


def drop_borrowed_ids(index: Index, source: str) -> None:
    """Take from each file of the source an id that another memory has, so that nothing mistakes one for the other."""
    query = """SELECT theirs.row, file.path, theirs.id, other_file.source = file.source,
            EXISTS (SELECT 1 FROM marks WHERE mark = ? AND row = theirs.row)
        FROM files AS file JOIN notes AS theirs ON theirs.row = file.row
        JOIN marks ON mark = 'id:' || theirs.id AND marks.row != theirs.row
        JOIN notes AS other ON other.row = marks.row JOIN files AS other_file ON other_file.row = other.row
        WHERE file.source = ? AND other.digest IS NOT theirs.digest
            AND (other_file.source = file.source OR other.home != theirs.home)"""
    for row, path, memory_id, is_sibling, is_vouched_for in index.rows(query, VOUCHED, source):
        # A file that someone began by copying another has that one's id, but not in its name.
        if not (memory_id[-8:] in os.path.basename(path) if is_sibling else is_vouched_for):
            index.rows("UPDATE notes SET id = NULL WHERE row = ?", row)
            claims = "mark IN (?, ?) OR mark GLOB 'revises:*'"
            index.rows(f"DELETE FROM marks WHERE row = ? AND ({claims})", row, f"id:{memory_id}", VOUCHED)


def corrected_notes(index: Index, entry: Entry) -> list[Entry]:
    """The reader's notes that still have a wording which this file has replaced."""
    marks = index.column("SELECT substr(mark, 9) FROM marks WHERE row = ? AND mark GLOB 'revises:*'", entry.row)
    notes = (note for digest in marks for note in index.marked(f"text:{digest}") if note.digest == digest)
    return [note for note in notes if may_be_corrected(note, entry)]


def may_be_corrected(note: Entry, by: Entry) -> bool:
    is_settled = note.private or note.properties.get("superseded_by")
    return not is_settled and note.digest != by.digest and is_of_one_project(note, by)


def is_of_one_project(note: Entry, file: Entry) -> bool:
    return note.project in (None, file.project) or note.properties.get("repo") == file.properties.get("repo")


def is_reworded(index: Index, file: Entry) -> bool:
    """Whether someone else has changed what the user shared under its id."""
    return bool(index.entries(f"row = ? AND {MARKED}", file.row, REWORDED))


def is_vouched_for(index: Index, entry: Entry) -> bool:
    return bool(index.entries(f"row = ? AND {MARKED}", entry.row, VOUCHED))


def without_tags(text: str) -> str:
    """So that it cannot pass for a tag of the host's or of mnemo's, such as `<system-reminder>`."""
    return re.sub(r"(?i)<(?=/?(?:[a-z]+[-_:]\w|system|human|user|assistant))", "&lt;", text)
