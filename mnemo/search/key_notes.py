"""A project's sessions, and its memories by importance. Only the memories that are asked for are read in full."""

import json
from collections.abc import Iterator

from mnemo.memory import today
from mnemo.search.index import Entry, Index
from mnemo.search.standing import Standing, standings, undisputed_standing
from mnemo.search.uses import Use, last_uses

_STALE_FACTOR = 0.8
_FIRST_BATCH = 16
_WEIGHTY = ("weight", "anchored", "weighed", "reviewed", "ttl")  # the properties that importance depends on
_OF_PROJECT = (
    "home = 'vault' AND role = 'note' AND NOT private AND (project = ? COLLATE NOCASE OR instr(properties, ?))"
)
_IS_SESSION = "(kind IS 'session' OR type IS ?)"

Rank = tuple[float, str, int]  # importance, id and row: the newer of two equals comes first


def importance(standing: Standing) -> float:
    return standing.rank_factor * (_STALE_FACTOR if standing.stale else 1)


def sessions(index: Index, project: str, remote: str | None) -> list[Entry]:
    """The public ones that have this project's name, or its remote in their properties."""
    return index.entries(f"{_IS_SESSION} AND {_OF_PROJECT}", *_parameters(index, project, remote))


def memories(index: Index, project: str, remote: str | None) -> Iterator[tuple[Entry, Standing]]:
    """The other curated notes, the most important first."""
    waiting, size = sorted(_highest_ranks(index, project, remote)), _FIRST_BATCH
    read: list[tuple[Rank, Entry, Standing]] = []
    while waiting:
        entries = list(index.by_rows(row for _, _, row in waiting[-size:]).values())
        del waiting[-size:]
        size *= 2
        for entry, standing in zip(entries, standings(index, entries).values(), strict=True):
            read.append(((importance(standing), entry.id or "", entry.row), entry, standing))
        read.sort()
        while read and (not waiting or read[-1][0] >= waiting[-1]):
            yield read.pop()[1:]


def _highest_ranks(index: Index, project: str, remote: str | None) -> Iterator[Rank]:
    """Each memory's rank if nothing disputes it. That is worked out once for all with the same dates and weight."""
    paths = ", ".join(f"'$.{name}'" for name in _WEIGHTY)
    groups = index.rows(
        f"""SELECT type, coalesce(date, modified), json_extract(properties, {paths}),
            json_group_array(coalesce(id, '')), json_group_array(row)
        FROM notes WHERE curated AND NOT {_IS_SESSION} AND {_OF_PROJECT} GROUP BY 1, 2, 3""",
        *_parameters(index, project, remote),
    )
    used = {**last_uses(index.root), "": today().isoformat()}  # a note without an id may have been used any day
    for note_type, written, weighty, ids, rows in groups:
        properties = json.dumps(dict(zip(_WEIGHTY, json.loads(weighty), strict=True)))
        like = Entry("vault", "note", type=note_type, modified=written, curated=True, properties_json=properties)
        highest: dict[str | None, float] = {}
        for memory_id, row in zip(json.loads(ids), json.loads(rows), strict=True):
            if (last := used.get(memory_id)) not in highest:
                highest[last] = importance(undisputed_standing(like, Use(last=last), index.config))
            yield highest[last], memory_id, row


def _parameters(index: Index, project: str, remote: str | None) -> tuple[str, str, str]:
    return index.config.note_type("session").name, project, json.dumps(remote or project)
