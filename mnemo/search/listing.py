"""Browsing without a query: every memory once, newest first."""

import heapq
from collections.abc import Iterator
from itertools import count, islice
from typing import Any, NamedTuple

from mnemo.search.answer import Hit
from mnemo.search.documents import INSTRUCTION
from mnemo.search.filters import Filters, first_day, narrowing
from mnemo.search.index import Entry
from mnemo.search.origins import origin_of
from mnemo.search.ranking import Origin
from mnemo.search.recall import Searcher
from mnemo.search.saved_rules import is_rule, saves_of
from mnemo.search.snippets import passage, snippet
from mnemo.search.standing import latest_version, standings

_PAGE = 200
_NEWEST_FIRST = "coalesce(date, modified) DESC, coalesce(id, '') DESC, row DESC"


class Listing(NamedTuple):
    hits: list[Hit]
    has_more: bool

    def to_json(self) -> dict[str, Any]:
        return {"results": [hit.to_json() for hit in self.hits], "more": self.has_more}


def list_memories(searcher: Searcher, filters: Filters, *, limit: int, offset: int = 0) -> Listing:
    """Superseded notes are left out. So are MOCs and the passages of instruction files, unless asked for by kind."""
    outside, rule_homes = _outside(searcher, filters)
    entries = heapq.merge(_notes(searcher, filters), outside, key=_age, reverse=True)
    hits: list[Hit] = []
    while len(hits) <= offset + limit and (page := list(islice(entries, min(offset + limit + 1, _PAGE)))):
        by_row = standings(searcher.index, page)
        strong = (entry for entry in page if by_row[entry.row].weight >= (filters.min_weight or 0))
        hits += (Hit(entry, 0.0, by_row[entry.row], "", ()) for entry in strong)
    shown = [_presented(searcher, hit, rule_homes) for hit in hits[offset : offset + limit]]
    return Listing(shown, len(hits) > offset + limit)


def _age(entry: Entry) -> tuple[str, str, int]:
    """Within a day, ids tell the order of saving."""
    return entry.date or entry.modified, entry.id or "", entry.row


def _notes(searcher: Searcher, filters: Filters) -> Iterator[Entry]:
    """A page at a time, so that a large vault is not read whole."""
    wanted, roles = narrowing(filters), "'note', 'moc'" if filters.kinds else "'note'"
    where = f"home = 'vault' AND role IN ({roles}) AND {wanted.sql} AND {searcher.visible.sql}"
    parameters, offset = (*wanted.parameters, *searcher.visible.parameters), 0
    for size in (_PAGE * 4**number for number in count()):
        rows = f"row IN (SELECT row FROM notes WHERE {where} ORDER BY {_NEWEST_FIRST} LIMIT ? OFFSET ?)"
        page = sorted(searcher.index.entries(rows, *parameters, size, offset), key=_age, reverse=True)
        yield from (note for note in page if searcher.as_corrected(latest_version(searcher.index, note)) is note)
        if len(page) < size:
            return
        offset += size


def _outside(searcher: Searcher, filters: Filters) -> tuple[list[Entry], dict[str, str]]:
    """What has no note, newest first; and by id, where each saved rule is."""
    index, wanted = searcher.index, narrowing(filters._replace(kinds=(), since=None))
    entries = searcher.find(f"home != 'vault' AND {wanted.sql}", *wanted.parameters)
    originals = [each for each in entries if "row_for" not in each.properties and searcher.main_home(each) is each]
    originals = [each for each in originals if searcher.as_corrected(each) is each]
    saves = saves_of(searcher, filter(is_rule, originals))
    originals = [saves[each.row].identify(each) if each.row in saves else each for each in originals]
    rule_homes = {str(each.id): each.home for each in originals if each.row in saves}
    identified = {each.digest for each in originals if each.id}
    since, kinds = first_day(filters.since) if filters.since else "", filters.kind_names

    def is_listed(entry: Entry) -> bool:
        is_a_copy = index.with_id(entry.id) if entry.id else entry.digest in identified
        is_a_copy = is_a_copy and not (entry.is_untrusted and entry.id)  # with its note's id, it may say otherwise
        is_of_kind = entry.kind in kinds if kinds else entry.kind != INSTRUCTION
        return is_of_kind and not is_a_copy and _age(entry)[0] >= since

    once: dict[str | None, Entry] = {}
    for entry in sorted(filter(is_listed, originals), key=lambda each: each.row not in saves):  # a rule before a copy
        once.setdefault(entry.id or entry.digest, entry)
    return sorted(once.values(), key=_age, reverse=True), rule_homes


def _presented(searcher: Searcher, hit: Hit, rule_homes: dict[str, str]) -> Hit:
    entry = hit.entry
    homes = [*searcher.homes(entry), rule_homes.get(entry.id or "", entry.home)]
    return hit._replace(
        entry=entry._replace(title=searcher.shown(entry.title)),
        standing=searcher.shown_standing(hit.standing),
        snippet=snippet(searcher.shown(passage(searcher.index.text(entry), ())), ()),
        homes=tuple(dict.fromkeys(homes)),
        is_of_another_project=origin_of(entry, searcher.project) is Origin.OTHER_PROJECT,
    )
