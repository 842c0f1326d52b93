"""Notes that belong together and are not linked yet."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.markdown.sections import append_to_section
from mnemo.search import model, queries
from mnemo.search.chunks import prose
from mnemo.search.index import Entry, Index
from mnemo.search.keyword import likely_neighbours, rarest
from mnemo.search.recall import Searcher
from mnemo.search.show import backlinks
from mnemo.search.standing import lifecycle
from mnemo.search.terms import query_terms
from mnemo.text.stemming import stem_set, stems
from mnemo.text.words import content_words
from mnemo.vault.history import HEADING as HISTORY
from mnemo.workspace import Workspace

_READ_CHARS = 3000
_CANDIDATES = 40
_ALIKE_FROM = 0.45
_OVERLAP_FROM = 0.07
_WORTH_FROM = 0.3


class Suggestion(NamedTuple):
    path: str
    title: str
    score: float
    reason: str


def suggest_links(searcher: Searcher, note: Entry, limit: int) -> list[Suggestion]:
    if note.home != "vault":
        raise MnemoError(f"{note.path} is not in the vault, so it cannot have links; give a note")
    index = searcher.index
    text = f"{note.title}\n{prose(index.text(note)[: 4 * _READ_CHARS])[:_READ_CHARS]}"
    alike = _alike(index, text)
    rows = {*likely_neighbours(index, query_terms(text), _CANDIDATES), *alike}
    targets = queries.link_targets(index, note)
    linked = {note.path, *backlinks(searcher, note), *(index.resolve(target, note.path) for target in targets)}
    key_words = rarest(index, list(dict.fromkeys(content_words(text))))
    suggestions = []
    for other in index.by_rows(rows).values():
        hidden = (searcher.for_agent and other.private) or lifecycle(other).superseded_by
        if other.home == "vault" and other.role == "note" and other.path not in linked and not hidden:
            reasons = _reasons(index, note, text, key_words, other, alike.get(other.row))
            score = round(min(sum(reasons.values()), 1.0), 2)
            if score >= _WORTH_FROM:
                suggestions.append(Suggestion(other.path, other.title, score, searcher.shown("; ".join(reasons))))
    return sorted(suggestions, key=lambda each: (-each.score, each.path))[:limit]


class Linked(NamedTuple):
    change_id: str
    added: list[str]


def add_links(workspace: Workspace, note: Entry, paths: Sequence[str], *, dry_run: bool = False) -> Linked:
    """Add links to the note's links section. The other notes see them as backlinks."""
    index, heading = workspace.index(), workspace.config.links_section
    change = workspace.change("connect", note.title, subject=note.id or "", dry_run=dry_run)
    # No link can reach a name with these characters.
    links = {
        path: f"[[{index.link_name(path)}]]"
        for path in paths
        if index.entry(path) and not re.search(r"[#|^\[\]]", path)
    }

    def planner(plan: Plan) -> list[str]:
        text = plan.read(index.root / note.path)
        missing = [path for path, link in links.items() if text is not None and link not in text]
        if text is not None and missing:
            lines = "\n".join(f"- {links[path]}" for path in missing)
            plan.write(index.root / note.path, append_to_section(text, heading, lines, before=HISTORY))
        return missing

    return Linked(change.id, change.apply(planner, index.root))


def _alike(index: Index, text: str) -> dict[int, float]:
    if not model.is_ready(index.config):
        return {}
    from mnemo.search.vectors import vectors_for

    vectors = vectors_for(index)
    vectors.update(index, seconds=2)
    likeness = vectors.likeness(index, text)
    if likeness is None:
        return {}
    return {row: likeness.of(row) or 0.0 for row in next(likeness.nearest(_ALIKE_FROM, _CANDIDATES), [])}


def _reasons(
    index: Index, note: Entry, text: str, key_words: list[str], other: Entry, likeness: float | None
) -> dict[str, float]:
    """List the reasons to link two notes, each with what it adds to the score."""
    other_text = f"{other.title}\n{index.text(other)[: 4 * _READ_CHARS]}"
    reasons = {}
    if _mentions(text, other.title):
        reasons["this note names it"] = 0.5
    elif _mentions(other_text, note.title):
        reasons["it names this note"] = 0.5
    if likeness:
        reasons["close in meaning"] = likeness - 0.15
    their_stems = stem_set(other_text)
    shared = [word for word in key_words if their_stems.issuperset(stems([word]))]
    # A long note shares a few words with almost anything.
    overlap = len(shared) / math.sqrt(max(len(key_words) * len(their_stems), 1))
    if len(shared) > 1 and overlap >= _OVERLAP_FROM:
        reasons[f"both mention {', '.join(shared[:4])}"] = 0.15 + min(1.5 * overlap, 0.6)
    tags = set(index.tags_of(note)) & set(index.tags_of(other))
    if telling := [tag for tag, uses in index.tag_counts(sorted(tags)).items() if uses < max(index.size() / 10, 10)]:
        reasons[f"both tagged #{' #'.join(telling[:3])}"] = 0.1 * min(len(telling), 3)
    return reasons


def _mentions(text: str, title: str) -> bool:
    # One lower-case word in passing is no mention of the note that happens to bear it.
    flags = re.IGNORECASE if " " in title else re.NOFLAG
    return len(title) > 3 and bool(re.search(rf"(?<!\w){re.escape(title)}(?!\w)", text, flags))
