"""Every link of the vault, resolved."""

from collections import defaultdict
from typing import NamedTuple

from mnemo.search import queries
from mnemo.search.index import Entry, Index
from mnemo.vault.resolve import choose


class Mention(NamedTuple):
    """A link that leads nowhere."""

    source: Entry
    target: str
    key: str
    line: int
    embed: bool
    listed: bool  # it stands in the links section


class Graph(NamedTuple):
    paths_by_key: dict[str, list[str]]  # every file, under its `link_key`
    outgoing: dict[str, set[str]]  # by path; a note's links to itself are left out
    incoming: dict[str, set[str]]
    broken: list[Mention]


def read_graph(index: Index, entries: list[Entry]) -> Graph:
    """The links of `entries`, to any file of the vault."""
    paths_by_key: dict[str, list[str]] = defaultdict(list)
    outgoing: dict[str, set[str]] = defaultdict(set)
    incoming: dict[str, set[str]] = defaultdict(set)
    broken = []
    for key, path in queries.all_files(index):
        paths_by_key[key].append(path)
    by_row = {entry.row: entry for entry in entries}
    for row, key, target, line, embed, listed in queries.all_links(index):
        if source := by_row.get(row):
            found = _leads_to(target, source.path, paths_by_key.get(key))
            if not found:
                broken.append(Mention(source, target, key, line, bool(embed), bool(listed)))
            elif found != source.path:
                outgoing[source.path].add(found)
                incoming[found].add(source.path)
    return Graph(dict(paths_by_key), dict(outgoing), dict(incoming), broken)


def _leads_to(target: str, source: str, candidates: list[str] | None) -> str | None:
    if not candidates:
        return None
    # Nearly every link is the bare name or the exact path of the only note that is so called.
    only = candidates[0]
    if len(candidates) == 1 and (only == f"{target}.md" or ("/" not in target and only.endswith(".md"))):
        return only
    return choose(target, source, candidates)
