"""A rule's id, title and date. Its file keeps none of them, but the journal does."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from mnemo.changes import journal
from mnemo.hosts.instructions import item_key
from mnemo.hosts.saved_items import saved_item
from mnemo.search.index import Entry
from mnemo.search.recall import Searcher
from mnemo.textfile import fold


class SavedRule(NamedTuple):
    id: str
    title: str
    date: str
    text: str
    change: journal.Logged
    step: Mapping[str, Any]  # that put it in its file

    def is_called(self, ref: str) -> bool:
        return bool(self.change._replace(subject=self.id).is_called(ref)) or fold(self.title) == fold(ref)

    def identify(self, rule: Entry) -> Entry:
        return rule._replace(id=self.id, date=self.date, kind="rule")


def is_rule(entry: Entry) -> bool:
    """Whether it is an item of a rule file, or one that was saved into CLAUDE.md or AGENTS.md."""
    if entry.home == "vault" or entry.kind not in ("rule", None):
        return False
    return "line" in entry.properties or os.path.basename(entry.path).startswith(("CLAUDE", "AGENTS"))


def saves_of(searcher: Searcher, rules: Iterable[Entry]) -> dict[int, SavedRule]:
    """By row, the latest save or move of each of these rules. One that was written by hand has none."""
    by_key = _by_key(searcher, rules)
    found: dict[int, SavedRule] = {}
    for saved in _standing_saves() if by_key else ():
        for rule in _placed_by(saved, by_key):
            found.setdefault(rule.row, saved)
    return found


def find_rule(searcher: Searcher, ref: str) -> Entry | None:
    """The rule that was saved with this id or title."""
    called = [saved for saved in _standing_saves() if saved.is_called(ref)]
    by_key = _by_key(searcher, filter(is_rule, searcher.find("home != 'vault'") if called else ()))
    return next((saved.identify(rule) for saved in called for rule in reversed(_placed_by(saved, by_key))), None)


def note_and_rule(searcher: Searcher, entry: Entry) -> tuple[Entry | None, Entry | None]:
    """A memory's note and its item, given either. Only a rule that has kept its note has both."""
    if not is_rule(entry):
        is_kept = entry.kind == "rule" and entry.id and searcher.index.path_of(entry.id) == entry.path
        return entry, find_rule(searcher, str(entry.id)) if is_kept else None
    saved = saves_of(searcher, [entry]).get(entry.row)
    note = searcher.index.with_id(saved.id) if saved else None
    return note, saved.identify(entry) if saved else entry


def _standing_saves() -> Iterator[SavedRule]:
    """Newest first, without the places that a rule was moved out of."""
    left = set()
    for change in reversed(journal.entries()):
        for step in reversed(change.steps) if not change.undone else ():
            home = step.get("backend"), step["subject"]
            if step["event"] == journal.LEFT:
                left |= {home, (None, step["subject"])}
            elif home not in left and (text := saved_item(step)) and not step["root"]:
                title, date = step.get("title") or change.summary, step.get("date") or change.at[:10]
                yield SavedRule(step["subject"] or change.id, title, date, text, change, step)


def _by_key(searcher: Searcher, rules: Iterable[Entry]) -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for rule in rules:
        found[item_key(searcher.index.text(rule))].append(rule)
    return found


def _placed_by(saved: SavedRule, by_key: Mapping[str, list[Entry]]) -> list[Entry]:
    # A line in CLAUDE.md that copies a note is no rule.
    same = [rule for rule in by_key.get(item_key(saved.text), ()) if rule.kind or "note" not in saved.step]
    # Its file may have been renamed; but another project's equal rule is not this one.
    return [rule for rule in same if rule.path == saved.step["path"] or not os.path.lexists(saved.step["path"])]
