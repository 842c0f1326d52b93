"""One note in full, with what links to it."""

from typing import Any, NamedTuple

from mnemo.memory import PRIVATE_NAME
from mnemo.search.database import AMONG
from mnemo.search.index import Entry
from mnemo.search.recall import Searcher
from mnemo.search.standing import Standing, lifecycle, standing_of
from mnemo.textfile import read_text
from mnemo.vault.canvas import Canvas, read_canvas
from mnemo.vault.resolve import choose, link_key


class Shown(NamedTuple):
    entry: Entry
    text: str
    standing: Standing
    backlinks: list[str]
    properties: dict[str, Any]
    corrected_in: str | None = None  # the path of what recall gives in its place, from the repository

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
            **({"corrected_in": self.corrected_in} if self.corrected_in else {}),
        }


def show(searcher: Searcher, entry: Entry) -> Shown:
    is_a_file = entry.path.lower().endswith((".md", ".canvas")) and not entry.is_untrusted
    # The path of an entry from outside the vault is absolute.
    text = read_text(searcher.index.root / entry.path) if is_a_file else searcher.index.text(entry)
    if entry.role == "canvas":
        text = _canvas_text(searcher, read_canvas(text))
    properties = entry.properties
    if searcher.for_agent:
        from mnemo.masking.secrets import masked

        properties = {key: _shown(searcher, value) for key, value in masked(properties)[0].items()}
        # A note with no id is referred to by its path, which may be a private one's.
        for reference in (*lifecycle(entry).conflicts_with, lifecycle(entry).superseded_by or ""):
            if (other := searcher.index.entry(reference)) and other.private:
                text = text.replace(reference, PRIVATE_NAME)
                properties = {key: value for key, value in properties.items() if reference not in str(value)}
    standing, linking = searcher.shown_standing(standing_of(searcher.index, entry)), backlinks(searcher, entry)
    corrected = searcher.as_corrected(entry)
    titled, corrected_in = (
        entry._replace(title=searcher.shown(entry.title)),
        corrected.is_untrusted and corrected != entry,
    )
    return Shown(titled, searcher.shown(text), standing, linking, properties, corrected.path if corrected_in else None)


def _canvas_text(searcher: Searcher, canvas: Canvas) -> str:
    """Its cards as Markdown, in which secrets and links to private notes can be told, as they cannot in JSON."""

    def card(path: str) -> str:
        is_hidden = searcher.for_agent and (entry := searcher.index.entry(path)) and entry.private
        return f"- {PRIVATE_NAME}" if is_hidden else f"- [[{path}]]"

    return "\n\n".join(filter(None, [canvas.text, "\n".join(map(card, canvas.files))]))


def _shown(searcher: Searcher, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shown(searcher, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shown(searcher, item) for item in value]
    return searcher.shown(value) if isinstance(value, str) else value


def backlinks(searcher: Searcher, entry: Entry) -> list[str]:
    if entry.home != "vault":
        return []
    index, namesakes = searcher.index, searcher.index.named(entry.path)
    links = index.rows(
        "SELECT row, path, target FROM links JOIN files USING (row) WHERE links.key = ?", link_key(entry.path)
    )
    rows = [row for row, path, target in links if row != entry.row and choose(target, path, namesakes) == entry.path]
    return sorted(each.path for each in searcher.find(f"row {AMONG} AND role != 'template'", rows))
