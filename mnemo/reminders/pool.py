"""The notes that may be shown unasked in one project."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mnemo.projects import NO_PROJECT, Project
from mnemo.search import queries
from mnemo.search.index import Entry
from mnemo.search.origins import belongs_to
from mnemo.search.recall import Searcher
from mnemo.search.standing import latest_version, lifecycle
from mnemo.search.time_limited import TimeLimitedIndex
from mnemo.search.untrusted import is_vouched_for
from mnemo.text.words import repeats_title
from mnemo.vault.note import listed_files

_READ_CHARS = 20_000
_SHORT_CHARS = 1500


class Reminder(NamedTuple):
    entry: Entry
    strength: float
    words: Sequence[str]  # where to cut an excerpt from a long note
    file: str | None = None  # that it is about, from the top of the checkout


class Candidate(NamedTuple):
    entry: Entry
    text: str  # with its title
    is_ours: bool  # if not, it names no project

    def lines_with(self, is_wanted: Callable[[str], bool]) -> str:
        """A long note without the lines that cannot matter, since reading them closely takes time."""
        if len(self.text) <= _SHORT_CHARS:
            return self.text
        return "\n".join(line for line in self.text.split("\n") if "```" in line or is_wanted(line))


class Pool:
    """Nothing private or from another project, and no session note, which touches on everything."""

    def __init__(self, index: TimeLimitedIndex, searcher: Searcher, project: Project) -> None:
        self.index, self.searcher, self.project = index, searcher, project

    def ours_with(self, phrases: Iterable[str], limit: int) -> list[int]:
        """The rows of this project that match best."""
        return queries.best_rows(self.index, phrases, limit, self._names)

    def others_with(self, phrases: Iterable[str], limit: int) -> list[int]:
        """The same among the notes of no project, which may be many and long."""
        return queries.best_rows(self.index, phrases, limit, ["", NO_PROJECT])

    def mentions(self, names: Iterable[str]) -> list[tuple[int, str]]:
        return queries.mentions_of(self.index, names, [*self._names, "", NO_PROJECT])

    @cached_property
    def _names(self) -> list[str]:
        return [self.project.name, *queries.project_names(self.index, self.project.identity)]

    def candidates(self, rows: Iterable[int], *, with_superseded: bool = False) -> Iterator[Candidate]:
        """Each memory once, as its vault note if it has one."""
        seen = set()
        found = sorted(queries.visible_notes(self.searcher, rows), key=lambda entry: entry.home != "vault")
        for matched in found:
            if (matched.id or matched.row) in seen and matched.home != "vault":
                continue
            entry = self.searcher.as_corrected(self.searcher.main_home(matched))
            if matched.is_untrusted and belongs_to(entry, self.project) is False:  # saved in another clone
                entry = matched
            elif matched.is_untrusted and matched.digest == entry.digest and "files" not in entry.properties:
                # A shared correction lists the files of what it corrected.
                files = {"files": listed_files(matched.properties)}
                entry = entry._replace(properties_json=json.dumps(entry.properties | files))
            is_new = entry.row not in seen
            seen.update([entry.row, entry.id or entry.row])
            if is_new and self._may_show(entry) and (with_superseded or not lifecycle(entry).superseded_by):
                text = self.index.text(entry)[:_READ_CHARS]
                text = text if repeats_title(text, entry.title) else f"{entry.title}\n{text}"
                yield Candidate(entry, text, bool(belongs_to(entry, self.project)))

    def successor(self, entry: Entry) -> Entry | None:
        """The memory that stands in its place today, which may be itself."""
        latest = self.searcher.as_corrected(latest_version(self.index, entry))
        return latest if self._may_show(latest) and not lifecycle(latest).superseded_by else None

    def _may_show(self, entry: Entry) -> bool:
        is_session = entry.kind == "session" or entry.type == self.index.config.note_type("session").name
        # Until the vault is read, a copy's own note may turn out to be private or corrected.
        is_known = entry.home == "vault" or is_strangers(self.index, entry) or not self.index.unread
        is_note = entry.role == "note" and not is_session
        return is_note and is_known and not entry.private and belongs_to(entry, self.project) is not False


def is_strangers(index: TimeLimitedIndex, entry: Entry) -> bool:
    """Whether it came with the repository, and is no copy of a note of the user's."""
    return entry.is_untrusted and not is_vouched_for(index, entry)
