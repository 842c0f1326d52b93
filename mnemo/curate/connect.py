"""Notes that belong together and are not linked yet."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.search import queries
from mnemo.search.chunks import prose
from mnemo.search.index import Entry, Index
from mnemo.search.keyword import rarest
from mnemo.search.matching import likeness_to, neighbours
from mnemo.search.ranking import Candidate, Match, Meaning, Search, rank
from mnemo.search.recall import Searcher
from mnemo.search.show import backlinks
from mnemo.search.standing import lifecycle
from mnemo.text.stemming import stem_set, stems
from mnemo.text.words import content_words
from mnemo.vault.appending import add_link_lines
from mnemo.vault.canvas import refuse_canvas
from mnemo.workspace import Workspace

_READ_CHARS = 3000
_CANDIDATES = 40
_ALIKE_FROM = 0.45
_OVERLAP_FROM = 0.07
_WORTH_FROM = 0.3  # for shared words and tags alone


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
    targets = queries.link_targets(index, note)
    linked = {note.path, *backlinks(searcher, note), *(index.resolve(target, note.path) for target in targets)}

    def may_be_linked(other: Entry) -> bool:
        hidden = (searcher.for_agent and other.private) or lifecycle(other).superseded_by
        return other.home == "vault" and other.role == "note" and other.path not in linked and not hidden

    likeness = likeness_to(index, text)
    key_words = rarest(index, list(dict.fromkeys(content_words(text))))
    candidates, reasons = [], {}
    for other, meaning in neighbours(index, text, likeness, _CANDIDATES, may_be_linked).items():
        candidate, reasons[other.row] = _compared(index, note, text, key_words, other, meaning)
        candidates += [candidate] if reasons[other.row] else []
    suggestions = []
    for ranked in rank(candidates, Search(tokens=likeness.tokens if likeness else 0))[:limit]:
        other, score = ranked.candidate.entry, round(min(ranked.score / (2 if likeness else 1), 1.0), 2)
        suggestions.append(Suggestion(other.path, other.title, score, searcher.shown("; ".join(reasons[other.row]))))
    return suggestions


class Linked(NamedTuple):
    change_id: str
    added: list[str]


def add_links(workspace: Workspace, note: Entry, paths: Sequence[str], *, dry_run: bool = False) -> Linked:
    """Add links to the note's links section. The other notes see them as backlinks."""
    refuse_canvas(note.path)
    index = workspace.index()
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
            plan.write(index.root / note.path, add_link_lines(text, lines, workspace.config))
        return missing

    return Linked(change.id, change.apply(planner, index.root))


def _compared(
    index: Index, note: Entry, text: str, key_words: list[str], other: Entry, meaning: Meaning | None
) -> tuple[Candidate, list[str]]:
    """Another note as a candidate, and the reasons to link to it, if there are enough."""
    other_text = f"{other.title}\n{index.text(other)[: 4 * _READ_CHARS]}"
    naming = {"this note names it": (text, other.title), "it names this note": (other_text, note.title)}
    reasons = [reason for reason, pair in naming.items() if _mentions(*pair)][:1]
    is_named, words = bool(reasons), 0.0
    if meaning and meaning.whole >= _ALIKE_FROM:
        reasons.append("close in meaning")
    is_enough = bool(reasons)
    their_stems = stem_set(other_text)
    shared = [word for word in key_words if their_stems.issuperset(stems([word]))]
    # A long note shares a few words with almost anything.
    overlap = len(shared) / math.sqrt(max(len(key_words) * len(their_stems), 1))
    if len(shared) > 1 and overlap >= _OVERLAP_FROM:
        reasons.append(f"both mention {', '.join(shared[:4])}")
        words += 0.15 + min(1.5 * overlap, 0.6)
    tags = set(index.tags_of(note)) & set(index.tags_of(other))
    if telling := [tag for tag, uses in index.tag_counts(sorted(tags)).items() if uses < max(index.size() / 10, 10)]:
        reasons.append(f"both tagged #{' #'.join(telling[:3])}")
        words += 0.1 * min(len(telling), 3)
    candidate = Candidate(other, Match(words, words, meaning), is_named=is_named)
    return candidate, reasons if is_enough or words >= _WORTH_FROM else []


def _mentions(text: str, title: str) -> bool:
    # One lower-case word in passing is no mention of the note that happens to bear it.
    flags = re.IGNORECASE if " " in title else re.NOFLAG
    return len(title) > 3 and bool(re.search(rf"(?<!\w){re.escape(title)}(?!\w)", text, flags))
