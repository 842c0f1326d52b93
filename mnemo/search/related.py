"""The notes that a text about to be saved repeats, contradicts or resembles, and the MOC that it belongs under."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from mnemo.errors import MnemoError
from mnemo.memory import Memory, Relation
from mnemo.projects import Project
from mnemo.relations.relation import COMPARED_CHARS, closeness, judge
from mnemo.search import ranking
from mnemo.search.database import AMONG
from mnemo.search.index import Entry, Index
from mnemo.search.matching import likeness_to, neighbours
from mnemo.search.origins import origin_of
from mnemo.search.queries import has_own_file
from mnemo.search.reader import topic_words
from mnemo.search.standing import lifecycle
from mnemo.search.untrusted import is_of_one_project, is_reworded
from mnemo.text import lexicon, products
from mnemo.text.keywords import is_general, name_key, number_forms, telling_stems
from mnemo.text.stemming import overlap
from mnemo.text.tags import named_products
from mnemo.text.triggers import triggers
from mnemo.text.wording import own_words
from mnemo.text.words import content_words, repeats_title
from mnemo.textfile import fold
from mnemo.vault.history import HEADING as HISTORY

if TYPE_CHECKING:
    from mnemo.search.likeness import Likeness

_CANDIDATES = 16
_JUDGED = 8
_LISTED = 5
_MAX_NAMESAKES = 3
_RELATED_FROM = 0.25
# The share of their telling words that related texts have in common, by whether that is 0, 1, 2, 3 or more words.
# Within a project a word keeps its sense, so less will do.
_SHARE_IN_ONE_PROJECT = (0.5, 0.33, 0.3, 0.25, 0.22)
_SHARE_ELSEWHERE = (0.8, 0.6, 0.45, 0.35, 0.3)
_SAME_SENTENCE_FROM = 0.6
_ALIKE_FROM = 0.35
_NAMESAKE_SCORE = 0.45  # short of what lets a correction take a note as its target
_MOC_BY_NEIGHBOUR_FROM = 0.4


class Match(NamedTuple):
    entry: Entry
    text: str
    relation: Relation
    score: float


def find_related(
    index: Index,
    text: str,
    project: Project | None = None,
    *,
    title: str = "",
    deep: bool = False,
    for_agent: bool = False,
    outside: Sequence[str] = (),
) -> list[Match]:
    """The notes related to a text, best first. `deep` also looks by meaning, if the sentence model is there.

    A note whose name is another spelling of `title` is listed whatever it says.
    Two repositories may rightly differ, so a note from another than `project` is at most related.
    In the sources named in `outside`, files that are no copies of notes count too, for a conflict or, if untrusted,
    a repeat.
    """
    opening, namesakes = text[:COMPARED_CHARS], _namesakes(index, title)
    likeness = _likeness(index, opening) if deep else None

    def is_comparable(entry: Entry) -> bool:
        hidden = (for_agent and entry.private) or lifecycle(entry).superseded_by
        is_note = entry.home == "vault" or (entry.source in outside and _stands_alone(index, entry))
        return is_note and entry.role == "note" and not hidden

    found = neighbours(index, opening, likeness, _CANDIDATES, is_comparable, also=namesakes)
    bodies = {entry.row: _without_history(index, entry) for entry in found}
    texts = {entry.row: _with_title(entry, bodies[entry.row]) for entry in found}
    candidates = []
    for entry, meaning in found.items():
        shared = closeness(texts[entry.row], text)
        candidates.append(ranking.Candidate(entry, ranking.Match(shared, shared, meaning), origin_of(entry, project)))
    search = ranking.Search(tokens=likeness.tokens if likeness else 0)
    ordered = [each.candidate.entry for each in ranking.rank(candidates, search)]
    said, matches = own_words(opening), []
    for entry in sorted(ordered, key=lambda each: each.row not in namesakes)[:_JUDGED]:
        old, alike = bodies[entry.row], likeness.of(entry.row) if likeness else None
        makes_a_claim = has_prose(old) or len(content_words(entry.title)) > 2
        relation, score = judge(texts[entry.row], text, alike) if makes_a_claim else ("related", 0.0)
        if project and is_from_another(entry, project):
            relation = "related"
        if entry.home != "vault" and relation != "conflict" and not (entry.is_untrusted and relation == "duplicate"):
            continue
        in_one_project = project is not None and entry.project == project.name
        if entry.row in namesakes:
            score = max(score, _NAMESAKE_SCORE)
        elif score < _RELATED_FROM or not (
            (alike or 0) >= _ALIKE_FROM
            or _shares_a_subject(said, texts[entry.row], relation, in_one_project=in_one_project)
        ):
            continue
        matches.append(Match(entry, old, relation, round(score, 2)))
    matches.sort(key=lambda match: (match.entry.row not in namesakes, -match.score, match.entry.path))
    return sorted(matches[:_LISTED], key=lambda match: (-match.score, match.entry.path))


def _stands_alone(index: Index, file: Entry) -> bool:
    if not file.is_untrusted:
        return not file.id and has_own_file(index, file)
    notes = [*index.marked(f"text:{file.digest}"), *([] if is_reworded(index, file) else index.marked(f"id:{file.id}"))]
    return not any(note.private or is_of_one_project(note, file) for note in notes)


def _namesakes(index: Index, title: str) -> set[int]:
    found = index.marked(f"name:{name_key(title)}") if title and title != "Untitled" else []
    # Many notes may be called `index`; they must leave room for a conflict.
    return {entry.row for entry in found[:_MAX_NAMESAKES]}


def has_prose(text: str) -> bool:
    """Whether a note has more than headings and embeds, which no text could repeat or contradict."""
    return any(map(str.isalnum, re.sub(r"(?m)!\[\[[^\[\]]*\]\]|^#+ .*", "", text)))


def _shares_a_subject(said: str, old: str, relation: Relation, *, in_one_project: bool) -> bool:
    """Whether two texts share enough telling words. Short ones would be close through "use", "file" or a trailer."""
    old = own_words(old)
    if relation != "related":  # the judge knows synonyms, so any word of their own will do
        return closeness(old, said) > 0
    ours, theirs = telling_stems(said), telling_stems(old)
    shared = ours & theirs
    if shared and closeness(old, said) >= _SAME_SENTENCE_FROM:
        return True
    weight = len(shared) - len(shared & _vague_stems()) / 2
    needed = (_SHARE_IN_ONE_PROJECT if in_one_project else _SHARE_ELSEWHERE)[min(int(weight), 4)]
    return overlap(ours, theirs) >= needed


@cache
def _vague_stems() -> frozenset[str]:
    """Stems that count for half, since half of all texts about code mention tests or a build."""
    return telling_stems(" ".join(lexicon.VAGUE_TOPICS))


def is_from_another(entry: Entry, project: Project) -> bool:
    theirs = entry.properties.get("repo") if entry.curated else None
    return bool(theirs) and project.in_git and theirs != project.identity and entry.project != project.name


def what_it_says(index: Index, entry: Entry) -> str:
    """A note's text without its history, and with its title if a person may have named the subject there alone."""
    return _with_title(entry, _without_history(index, entry))


def _with_title(entry: Entry, text: str) -> str:
    return text if entry.curated or repeats_title(text, entry.title) else f"{entry.title}\n{text}"


def _without_history(index: Index, entry: Entry) -> str:
    return index.text(entry)[: COMPARED_CHARS + 1].partition(f"\n{HISTORY}\n")[0]


def _likeness(index: Index, text: str) -> "Likeness | None":
    with suppress(MnemoError, sqlite3.OperationalError):  # a broken model or a busy cache must not cost the save
        return likeness_to(index, text)
    return None


def best_moc(index: Index, memory: Memory, nearby: Mapping[str, float]) -> str | None:
    """The MOC to file a memory under: one that its text names, else one that a close neighbour is filed under."""
    words = set(topic_words(" ".join([memory.title, *memory.tags, own_words(memory.text)])))
    marks = [f"moc:{word}" for word in words]
    scores: dict[str, float] = {}
    for moc in index.entries(f"row IN (SELECT row FROM marks WHERE mark {AMONG})", marks):
        name = set(topic_words(moc.title))
        if name <= words and _is_topical(moc, memory) and not _is_passing_word(moc.title, memory):
            scores[moc.path] = len(name) + len(name & set(topic_words(memory.title))) / 2
    for path, score in nearby.items():
        if score >= _MOC_BY_NEIGHBOUR_FROM and (neighbour := index.entry(path)):
            linked = "key IN (SELECT key FROM links WHERE row = ?) AND role = 'moc'"
            for moc in index.entries(linked, neighbour.row):
                if _is_topical(moc, memory):
                    scores[moc.path] = scores.get(moc.path, 0) + score / 2
    return max(sorted(scores), key=scores.__getitem__, default=None)


def _is_passing_word(name: str, memory: Memory) -> bool:
    """Whether the text only happens to hold a MOC's name: "go" as a verb, or "events" in a text about code."""
    words = [word for word in content_words(name) if word != "moc"]
    forms = set(number_forms(words[0])) if len(words) == 1 else set()
    if not forms or forms & set(memory.tags):
        return False
    if words[0] in products.ALSO_WORDS:
        return not any(words[0] in spellings for spellings in named_products(memory.text))
    if not (is_general(words[0]) or forms & lexicon.EVERYDAY_TOPICS):
        return False
    is_about_code = not forms & lexicon.TOPICS and bool(triggers(memory.text, ""))
    return is_about_code or not forms & set(content_words(memory.title))


def _is_topical(moc: Entry, memory: Memory) -> bool:
    """Whether a MOC is public and about a topic. A project's MOC takes only the notes that no topic claims."""
    is_for_a_project = moc.project and fold(moc.title).startswith(fold(moc.project))
    return not (moc.private or is_for_a_project or fold(moc.title) == fold(memory.project.name))
