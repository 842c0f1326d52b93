"""Comparing indexes."""

from unittest import mock

from mnemo.config import Config
from mnemo.search import database, schema
from mnemo.search.index import Index


def contents(index):
    """Everything that an index knows, by path instead of by row number."""
    columns = {
        "notes": schema.NOTE_COLUMNS,
        "tags": ["tag"],
        "marks": ["mark"],
        "links": ["number", "links.key", "target", "line", "embed", "listed"],
        "words": schema.Words._fields,
    }
    found = {"files": sorted(index.rows("SELECT path, key FROM files")), "size": index.size()}
    for table, names in columns.items():
        row = "words.rowid" if table == "words" else f"{table}.row"
        query = f"SELECT path, {', '.join(names)} FROM {table} LEFT JOIN files ON files.row = {row}"
        found[table] = sorted(index.rows(query), key=repr)
    return found


def rebuilt(root):
    """The contents of an index made from nothing, in one process."""
    in_memory = database.connect(None, schema.TABLES, "")
    with mock.patch.object(database, "connect", return_value=in_memory):
        index = Index(root, Config())
    with mock.patch("mnemo.search.parallel.in_order", map):
        index.scan()
    return contents(index)
