"""UserPromptSubmit: up to three memories that match the prompt strongly, by words alone; otherwise silence.

A long prompt shares some words with any long note. So each sentence is compared by itself, and only with a note's
title and opening, which say what it is about.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemo.backends import registry
from mnemo.hooks.events import Call
from mnemo.hooks.quoting import marked_as_notes, memory_line
from mnemo.search import queries
from mnemo.search.index import Entry, Index
from mnemo.search.recall import Searcher
from mnemo.search.snippets import snippet
from mnemo.search.standing import latest_version, lifecycle, standing_of
from mnemo.search.terms import query_terms, quoted
from mnemo.search.time_limited import time_limited_index
from mnemo.text.lexicon import STOP_WORDS
from mnemo.text.stemming import stems
from mnemo.workspace import Workspace

_MAX_MEMORIES = 3
_LINE_CHARS = 320
_END_CHARS = 2000  # of a longer prompt only the ends are read: its middle is pasted material
_PASSAGE_WORDS = 40
_MAX_TERMS = 100
_CANDIDATES = 24
_COMMON_FROM = 150  # notes
_OPENING_CHARS = 300
_SHOWN_FROM_CHARS = 8000
# What any request may say, whatever it is about.
_REQUEST_TEXT = """
add also anything back change check code continue create done everything explain file files fix get give go good great
help just know let like look looks make need new next now ok okay one please really remind run see show something sure
take tell thank thanks thing things think try update use used using want way work works write yes
"""
_IGNORED = frozenset(_REQUEST_TEXT.split()).union(STOP_WORDS)


class _Match(NamedTuple):
    entry: Entry
    words: list[str]  # those that the prompt and the note share


def respond(call: Call) -> str:
    prompt = call.text("prompt").strip()
    passages = [] if prompt.startswith("/mnemo:") else list(_passages(prompt))
    if not passages:
        return ""
    workspace = Workspace(call.vault, cwd=call.cwd, config=call.config)
    project = workspace.project
    lines: dict[str, str] = {}
    with time_limited_index(call.config, call.vault) as index:
        searcher = Searcher(index, registry.sources(workspace), for_agent=True)
        for match in _strong_matches(searcher, passages):
            entry = latest_version(index, searcher.main_home(match.entry))
            stands = not (entry.private or lifecycle(entry).superseded_by)
            # Until the vault is read, a copy's own note may turn out to be private or corrected.
            if stands and (entry.home == "vault" or not index.unread) and len(lines) < _MAX_MEMORIES:
                text = snippet(searcher.shown(index.text(entry)[:_SHOWN_FROM_CHARS]), match.words)
                line = memory_line(entry, standing_of(index, entry), text, _LINE_CHARS, project.name)
                lines.setdefault(entry.digest or entry.path, line)
    return marked_as_notes(lines.values())


def _passages(prompt: str) -> Iterator[list[str]]:
    """The key words of each sentence, from both ends inwards, since a request comes first or last."""
    if len(prompt) > 2 * _END_CHARS:
        prompt = f"{prompt[:_END_CHARS]}\n{prompt[-_END_CHARS:]}"
    sentences = re.split(r"[.!?]\s|[\n。！？]", prompt)
    known: set[str] = set()
    for at in sorted(range(len(sentences)), key=lambda at: min(at, len(sentences) - 1 - at)):
        if len(known) >= _MAX_TERMS:
            return
        terms = _key_words(sentences[at])
        for start in range(0, min(len(terms), _MAX_TERMS), _PASSAGE_WORDS):
            passage = terms[start : start + _PASSAGE_WORDS]
            if len(passage) > 1:
                known.update(passage)
                yield passage


def _key_words(text: str) -> list[str]:
    return [term for term in query_terms(text) if " " not in term and term not in _IGNORED]


def _strong_matches(searcher: Searcher, passages: list[list[str]]) -> list[_Match]:
    """Find the notes that match a passage strongly, the strongest first."""
    asked = [dict(zip(stems(passage), passage, strict=False)) for passage in passages]
    matches = []
    for entry in queries.visible_notes(searcher, _candidates(searcher.index, passages)):
        title = set(stems(_key_words(entry.title)))
        opening = title.union(stems(_key_words(searcher.index.text(entry)[:_OPENING_CHARS])))
        strength, best = max(
            (_strength(set(words), title, opening, is_alone=len(asked) == 1), at) for at, words in enumerate(asked)
        )
        if strength:
            shared = [word for stem, word in asked[best].items() if stem in opening]
            matches.append((strength, _Match(entry, shared)))
    return [match for _, match in sorted(matches, key=lambda pair: -pair[0])]


def _candidates(index: Index, passages: list[list[str]]) -> list[int]:
    """The rows with the most of one passage's words, above all in their titles."""
    terms = {term for passage in passages for term in passage}
    in_title = {term: _rows_unless_common(index, f"title: {quoted(term)}") for term in terms}
    anywhere = {term: _rows_unless_common(index, quoted(term)) for term in terms}
    best: dict[int, float] = {}
    for passage in passages:
        scores: dict[int, float] = {}
        for term in passage:
            for row in in_title[term]:
                scores[row] = scores.get(row, 0) + 1 + len(in_title[term]) ** -0.5
        for term in passage:
            for row in scores.keys() & anywhere[term]:
                scores[row] += 1
        best.update({row: score for row, score in scores.items() if score > best.get(row, 0)})
    return sorted(best, key=best.__getitem__, reverse=True)[:_CANDIDATES]


def _rows_unless_common(index: Index, query: str) -> list[int]:
    """The rows that match, or none if so many do that it tells nothing."""
    rows = queries.matching_rows(index, query, _COMMON_FROM)
    return rows if len(rows) < _COMMON_FROM else []


def _strength(asked: set[str], title: set[str], opening: set[str], *, is_alone: bool) -> float:
    """Zero unless the note has most of what a sentence says, or the sentence most of what the note is called."""
    shared, named = len(asked & opening), len(asked & title)
    # Two words in common are telling in a short prompt, and chance in a long one.
    if shared < (2 if is_alone and len(asked) <= 3 else 3) or not named:
        return 0
    of_sentence, of_title = shared / len(asked), named / len(title)
    is_strong = of_sentence >= 0.6 or (named >= 3 and of_title >= 0.5) or (shared >= 4 and of_sentence >= 0.4)
    return shared + of_sentence + of_title if is_strong else 0
