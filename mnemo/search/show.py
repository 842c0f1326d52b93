"""One note in full, with what links to it."""

import json
from typing import Any, NamedTuple

from mnemo.search.index import Entry
from mnemo.search.recall import Searcher
from mnemo.search.refs import file_of
from mnemo.search.standing import Standing, standing_of
from mnemo.textfile import read_text
from mnemo.vault.markdown import replace_links
from mnemo.vault.resolve import choose, link_key


class Shown(NamedTuple):
    entry: Entry
    text: str
    standing: Standing
    backlinks: list[str]
    properties: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        entry, standing = self.entry, self.standing
        return {
            **entry.to_json(),
            "home": entry.home,
            "text": self.text,
            "properties": self.properties,
            "weight": standing.weight,
            "confidence": standing.confidence,
            "layer": standing.layer,
            "validations": standing.stored.validations,
            "anchored": standing.stored.anchored,
            "supersedes": standing.stored.supersedes,
            "superseded_by": standing.stored.superseded_by,
            "conflicts_with": list(standing.conflicts),
            "memory_type": standing.memory_type,
            "valid_until": standing.valid_until,
            "draft": standing.draft,
            "expired": standing.expired,
            "stale": standing.stale,
            "backlinks": self.backlinks,
        }


def show(searcher: Searcher, entry: Entry) -> Shown:
    is_a_file = entry.path.lower().endswith((".md", ".canvas"))
    text = read_text(file_of(searcher, entry)) if is_a_file else searcher.index.text(entry)
    properties = entry.properties
    if searcher.for_agent:
        from mnemo.routing.secrets import masked

        text, properties = _without_private_names(searcher, entry, text), masked(properties)[0]
        properties.pop("conflicts_with", None)  # it may hold a private note's path
    standing, linking = standing_of(searcher.index, entry), backlinks(searcher, entry)
    return Shown(entry._replace(title=searcher.shown(entry.title)), searcher.shown(text), standing, linking, properties)


def _without_private_names(searcher: Searcher, entry: Entry, text: str) -> str:
    """A note's name states its claim, so even a MOC's list would give a private one away."""
    index = searcher.index
    linked = index.entries("private AND key IN (SELECT key FROM links WHERE row = ?)", entry.row)
    keys = {link_key(each.path) for each in linked}
    text = replace_links(text, lambda link: "[private]" if link_key(link.target) in keys else None) if keys else text
    for each in linked:
        text = text.replace(each.path, "[private]")
    return text


def backlinks(searcher: Searcher, entry: Entry) -> list[str]:
    if entry.home != "vault":
        return []
    index, namesakes = searcher.index, searcher.index.named(entry.path)
    links = index.rows(
        "SELECT row, path, target FROM links JOIN files USING (row) WHERE links.key = ?", link_key(entry.path)
    )
    rows = [row for row, path, target in links if row != entry.row and choose(target, path, namesakes) == entry.path]
    linking = searcher.find("row IN (SELECT value FROM json_each(?)) AND role != 'template'", json.dumps(rows))
    return sorted(each.path for each in linking)
