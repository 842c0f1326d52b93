"""Where a memory came from and what became of it."""

from typing import Any, NamedTuple

from mnemo.search.index import Entry
from mnemo.search.recall import Searcher
from mnemo.search.show import show
from mnemo.search.standing import Standing, latest_version
from mnemo.vault.history import Event, read_history


class Version(NamedTuple):
    entry: Entry
    standing: Standing
    history: list[Event]
    depth: int  # 0 for the current memory, 1 for those that it replaced, and so on
    asked_for: bool

    def to_json(self) -> dict[str, Any]:
        entry, stored = self.entry, self.standing.stored
        return {
            **entry.marking,
            "id": entry.id,
            "path": entry.path,
            "title": entry.title,
            "date": entry.date or entry.modified,
            "depth": self.depth,
            "weight": self.standing.weight,
            "supersedes": stored.supersedes,
            "superseded_by": stored.superseded_by,
            "parents": list(stored.parents),
            "history": [event._asdict() for event in self.history],
        }


def lineage(searcher: Searcher, entry: Entry) -> list[Version]:
    """The whole tree, depth first, from the memory that stands today."""
    current = latest_version(searcher.index, entry)
    waiting = [(entry if searcher.for_agent and current.private else current, 0)]
    versions: dict[int, Version] = {}
    while waiting:
        each, depth = waiting.pop()
        if each.row in versions:
            continue
        shown = show(searcher, each)
        versions[each.row] = Version(
            shown.entry, shown.standing, read_history(shown.text), depth, each.row == entry.row
        )
        earlier = searcher.marked(f"before:{each.id.lower()}") if each.id else []
        waiting += [(one, depth + 1) for one in sorted(earlier, key=lambda one: (one.date or "", one.id or ""))]
    return list(versions.values())
