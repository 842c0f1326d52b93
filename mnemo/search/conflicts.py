"""Pairs of notes that disagree and are not settled."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.search.index import Entry, Index
from mnemo.vault.lifecycle import read_lifecycle


class Conflict(NamedTuple):
    new: Entry  # the note that carries the flag
    old: Entry


def open_conflicts(index: Index, *, for_agent: bool = False, among: Sequence[Entry] | None = None) -> list[Conflict]:
    """Oldest first; with `among`, those that involve these notes. One ends when either note is superseded or gone."""
    flagged = "row IN (SELECT row FROM marks WHERE mark >= 'conflict:' AND mark < 'conflict;' AND {})"
    if among is None:
        notes = index.entries(f"{flagged.format('TRUE')} AND home = 'vault' ORDER BY id")
    else:
        marks = [f"conflict:{reference.lower()}" for entry in among for reference in (entry.reference, entry.path)]
        involved = "(row IN (SELECT value FROM json_each(?)) OR mark IN (SELECT value FROM json_each(?)))"
        rows = [entry.row for entry in among]
        notes = index.entries(f"{flagged.format(involved)} AND home = 'vault'", json.dumps(rows), json.dumps(marks))
    found = []
    for new in notes:
        for reference in read_lifecycle(new.properties).conflicts_with:
            old = index.referred_to(reference)
            if old and old.row != new.row and all(_is_open(each, for_agent) for each in (new, old)):
                found.append(Conflict(new, old))
    return found


def _is_open(entry: Entry, for_agent: bool) -> bool:
    return not (for_agent and entry.private) and not (entry.curated and read_lifecycle(entry.properties).superseded_by)
