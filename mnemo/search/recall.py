"""Finding memories by word and by meaning."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from mnemo.errors import MnemoError
from mnemo.projects import Project
from mnemo.search import keyword, model, queries, untrusted
from mnemo.search.answer import Answer, Hit
from mnemo.search.database import AMONG
from mnemo.search.documents import Source
from mnemo.search.filters import Condition, Filters, condition
from mnemo.search.handshake import beacon
from mnemo.search.index import MARKED, Entry, Index
from mnemo.search.matching import CATCH_UP_SECONDS, as_far_as_understood, best_matches, is_unknown_name, search_in
from mnemo.search.origins import origin_of
from mnemo.search.outside import refresh_outside
from mnemo.search.ranking import Candidate, Match, Origin, Ranked, rank
from mnemo.search.schema import UNTRUSTED
from mnemo.search.snippets import passage, snippet
from mnemo.search.standing import Standing, latest_version, standings
from mnemo.search.terms import query_terms, storable
from mnemo.search.uses import count_uses
from mnemo.textfile import fold, size_label

if TYPE_CHECKING:
    from mnemo.search.likeness import Likeness

MAX_QUERY_BYTES = 4096

_SHORTLIST = 60  # rows, of which a memory with its copies has up to three
_WATCHED_CATCH_UP_SECONDS = 0.05


class Searcher:
    """Searches a vault and what one project keeps outside it.

    `for_agent` leaves out private notes and masks secrets. The memories of `project` come before other notes.
    """

    def __init__(
        self, index: Index, sources: Iterable[Source], *, for_agent: bool = False, project: Project | None = None
    ) -> None:
        self.index = index
        self.project = project
        self.for_agent = for_agent
        self._model_works = True
        sources = list(sources)
        self._sources = refresh_outside(index, sources)
        self.has_untrusted = any(source.checkout for source in sources)
        self.visible = condition(Filters(), self._sources, for_agent=for_agent)

    def recall(
        self,
        query: str,
        filters: Filters = Filters(),  # noqa: B008
        *,
        limit: int = 10,
        keyword_only: bool = False,
        everything: bool = False,
    ) -> Answer:
        """Search. With `everything`, superseded notes are returned too and weight counts for nothing."""
        search = partial(self._search, _checked(query), filters, limit, keyword_only, everything)
        return self.index.undisturbed(search)

    def _search(self, query: str, filters: Filters, limit: int, keyword_only: bool, everything: bool) -> Answer:
        terms, allowed = query_terms(query), condition(filters, self._sources, for_agent=self.for_agent)
        counted = keyword.count_terms(self.index, terms)
        warnings: list[str] = []
        likeness = None if keyword_only else self._likeness(query, counted, warnings)
        likeness, is_a_guess = as_far_as_understood(likeness, query, counted)
        is_a_guess = is_a_guess or is_unknown_name(query, counted)
        search = search_in(self.index, likeness)._replace(is_a_look_up=len(query.split()) <= 2)
        named = {entry.row for entry in self.marked(f"title:{fold(query.strip())}")}
        wanted = max(4 * limit, _SHORTLIST)
        while True:
            matches = best_matches(self.index, counted, likeness, allowed, wanted)
            candidates = self._candidates(matches, named, allowed, filters, everything)
            # For `everything`, weight and conflicts count for nothing.
            ranked = rank((each._replace(standing=None) if everything else each for each in candidates), search)
            # Copies, superseded notes and a filter on weight may have left too few.
            if len(ranked) >= limit or len(matches) < wanted // 3:
                break
            wanted *= 8
        standing = {each.entry.row: each.standing for each in candidates if each.standing}
        listed = [each for each in ranked if each.is_worth_a_look][:limit]
        hits = [self._hit(each, standing[each.candidate.entry.row], terms, is_a_guess) for each in listed]
        if not hits and any(filters) and not queries.any_note(self.index, allowed):
            warnings.append("no note at all passes the filters; check their spelling")
        mode = "hybrid" if not keyword_only and model.is_ready(self.index.config) and self._model_works else "keyword"
        return Answer(mode, hits, warnings)

    def count_use(self, answers: Sequence[Answer]) -> None:
        """Count a use of each answer's best hit, unless it is weak. Call this once the answers have been given."""
        count_uses(self.index.root, [hit.entry for answer in answers for hit in answer.hits[:1] if not hit.weak])

    def find(self, where: str, *parameters: object) -> list[Entry]:
        """Entries that this searcher may see."""
        return self.index.entries(f"({where}) AND {self.visible.sql}", *parameters, *self.visible.parameters)

    def marked(self, mark: str) -> list[Entry]:
        return self.find(MARKED, mark)

    def in_file(self, path: str) -> list[Entry]:
        """A vault note, or all the memories in a file outside the vault."""
        return self.find(f"source {AMONG} AND path = ?", ["", *self._sources], path)

    def shown(self, text: str) -> str:
        """Stored text as this searcher's caller may see it."""
        if not self.for_agent:
            return text
        from mnemo.masking.secrets import mask

        if "]" in text or text.count("-") > 3:
            from mnemo.search.privacy import without_private_names

            text = without_private_names(self.index, text)
        return mask(text)[0]

    def shown_standing(self, standing: Standing) -> Standing:
        """The standing without the ids of notes that this searcher's caller may not see."""
        stored = standing.stored
        stored = stored._replace(
            supersedes=stored.supersedes and self.shown(stored.supersedes),
            superseded_by=stored.superseded_by and self.shown(stored.superseded_by),
            parents=[*map(self.shown, stored.parents)],
        )
        return standing._replace(stored=stored, conflicts=[*map(self.shown, standing.conflicts)])

    def _likeness(self, query: str, counted: list[keyword.Term], warnings: list[str]) -> "Likeness | None":
        if not model.is_ready(self.index.config):
            return None
        from mnemo.search.vectors import vectors_for

        try:
            vectors = vectors_for(self.index)
            # A watcher is working through any backlog already.
            seconds = _WATCHED_CATCH_UP_SECONDS if beacon(self.index.root).exists() else CATCH_UP_SECONDS
            if left := vectors.update(self.index, seconds):
                warnings.append(f"{left:,} notes are not yet searchable by meaning; run `mnemo index --semantic`")
            return vectors.likeness(self.index, query, keyword.emphasis(self.index, counted))
        except MnemoError as error:
            self._model_works = False
            warnings.append(str(error))
            return None

    def _candidates(
        self, matches: dict[int, Match], named: set[int], allowed: Condition, filters: Filters, everything: bool
    ) -> list[Candidate]:
        """Each match as the entry that stands for it: its vault note, or its successor."""
        found = []
        for matched in self.index.by_rows(matches).values():
            main = self.main_home(matched)
            current = main if everything else self.as_corrected(latest_version(self.index, main))
            if current is matched or self.index.entries(f"row = ? AND {allowed.sql}", current.row, *allowed.parameters):
                replaces = main.path if current is not main and not (self.for_agent and main.private) else None
                origin = origin_of(current, self.project)
                found.append(Candidate(current, matches[matched.row], origin, matched.row in named, replaces=replaces))
        by_row = standings(self.index, [each.entry for each in found])
        strong = (each for each in found if by_row[each.entry.row].weight >= (filters.min_weight or 0))
        return [each._replace(standing=by_row[each.entry.row]) for each in strong]

    def main_home(self, entry: Entry) -> Entry:
        """The original of an entry: the vault note for a copy, and the topic file for an index row."""
        if entry.home == "vault":
            return entry
        if topic := entry.properties.get("row_for"):
            entry = self.index.entry(topic, entry.source) or entry
        original = self.index.with_id(entry.id) if entry.id else None
        if entry.is_untrusted:
            if original and original.digest != entry.digest and untrusted.is_reworded(self.index, entry):
                original = None
            alike = self.index.marked(f"text:{entry.digest}")
            return original or next((each for each in alike if untrusted.is_of_one_project(each, entry)), entry)
        alike = self.index.marked(f"text:{entry.digest}") if not original and entry.kind != "rule" else []
        return original or next(iter(alike), entry)

    def as_corrected(self, entry: Entry) -> Entry:
        """The entry itself, unless it says what the user shared and someone has corrected in the repository since."""
        found = self.marked(f"revises:{entry.digest}") if self.has_untrusted and not entry.is_untrusted else []
        correction = next((each for each in found if untrusted.may_be_corrected(entry, each)), None)
        return latest_version(self.index, self.main_home(correction)) if correction else entry

    def untrusted(self) -> list[Entry]:
        """What came with the repository, and is no copy of a note that the user has for it."""
        found = self.find("home != 'vault' AND instr(properties, ?)", UNTRUSTED) if self.has_untrusted else []
        return [entry for entry in found if entry.is_untrusted and self.main_home(entry) is entry]

    def homes(self, entry: Entry) -> list[str]:
        copies = self.marked(f"id:{entry.id.lower()}") if entry.id else []
        if self.has_untrusted:
            copies = [each for each in copies if not entry.is_untrusted or each.digest == entry.digest]
            copies += (each for each in self.marked(f"text:{entry.digest}") if each.is_untrusted)
        return list(dict.fromkeys([entry.home, *(copy.home for copy in copies)]))

    def _hit(self, ranked: Ranked, standing: Standing, terms: Sequence[str], is_a_guess: bool) -> Hit:
        entry = ranked.candidate.entry
        return Hit(
            entry._replace(title=self.shown(entry.title)),
            ranked.score,
            self.shown_standing(standing),
            # Masked before it is cut, since half a secret is not recognised.
            snippet(self.shown(passage(self.index.text(entry), terms)), terms),
            tuple(self.homes(entry)),
            weak=ranked.is_weak or is_a_guess,
            is_of_another_project=ranked.candidate.origin is Origin.OTHER_PROJECT,
            replaces=ranked.candidate.replaces,
        )


def _checked(query: object) -> str:
    if not isinstance(query, str) or not query.strip():
        raise MnemoError("there is no query; give a question or a few words to look for")
    query = storable(query[: MAX_QUERY_BYTES + 1]).replace("\0", " ")
    if len(query.encode()) > MAX_QUERY_BYTES:
        raise MnemoError(f"the query is over the limit of {size_label(MAX_QUERY_BYTES)}; shorten it")
    return query
