"""Finding memories by word and by meaning, and putting them in order."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from mnemo.errors import MnemoError
from mnemo.search import keyword, model, untrusted
from mnemo.search.database import AMONG
from mnemo.search.documents import INSTRUCTION, Source
from mnemo.search.filters import Condition, Filters, condition
from mnemo.search.handshake import beacon
from mnemo.search.index import MARKED, Entry, Index
from mnemo.search.outside import refresh_outside
from mnemo.search.schema import UNTRUSTED
from mnemo.search.snippets import passage, snippet
from mnemo.search.standing import Standing, latest_version, standings
from mnemo.search.terms import query_terms, storable
from mnemo.search.uses import count_uses
from mnemo.textfile import fold, size_label

if TYPE_CHECKING:
    from mnemo.search.vectors import Likeness

MAX_QUERY_BYTES = 4096

_KEYWORD_SHARE = 0.25  # beside a likeness of 0 to 1
_MIN_COVERAGE = 0.12  # one telling word of eight
_SURE_COVERAGE = 0.5  # enough by itself, whatever the model thinks
_BESIDE_A_MATCH = 0.7
_ROLE_FACTORS = {"moc": 0.3, "hub": 0.2}
_NAMED = 1.3  # the query is the note's title
_ABOVE_THE_DISPUTED = 1.1
_CATCH_UP_SECONDS = 2.0
_WATCHED_CATCH_UP_SECONDS = 0.05


class Hit(NamedTuple):
    entry: Entry
    score: float
    standing: Standing
    snippet: str
    homes: tuple[str, ...]  # every place where it lives
    coverage: float  # the share of the query's words that it has
    replaces: str | None = None  # the path of the superseded note that matched

    @property
    def line(self) -> int | None:
        """Where a rule or a passage of instructions starts in its file."""
        is_an_item = self.entry.home != "vault" and self.entry.kind in ("rule", INSTRUCTION)
        return self.entry.properties.get("line") if is_an_item else None

    def to_json(self) -> dict[str, Any]:
        entry, standing = self.entry, self.standing
        return {
            **entry.to_json(),
            "score": round(self.score, 3),
            "weight": standing.weight,
            "layer": standing.layer,
            "stale": standing.stale,
            "snippet": self.snippet,
            "line": self.line,
            "home": entry.home,
            "homes": list(self.homes),
            "project": entry.project,
            "confidence": standing.confidence,
            "draft": standing.draft,
            "expired": standing.expired,
            "contradicted": standing.contradicted,
            "superseded_by": standing.stored.superseded_by,
            "replaces": self.replaces,
        }


class Answer(NamedTuple):
    mode: str  # keyword or hybrid
    hits: list[Hit]
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"mode": self.mode, "results": [hit.to_json() for hit in self.hits], "warnings": self.warnings}


class _Candidate(NamedTuple):
    row: int
    relevance: float
    coverage: float


class Searcher:
    """Searches a vault and what one project keeps outside it.

    `for_agent` leaves out private notes and masks secrets.
    """

    def __init__(self, index: Index, sources: Iterable[Source], *, for_agent: bool = False) -> None:
        self.index = index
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
        # Weight is known only afterwards, so a filter on it needs every match.
        wanted = 10**9 if filters.min_weight else max(4 * limit, 40)
        counted = keyword.count_terms(self.index, terms)
        matches = keyword.score(self.index, counted, allowed, wanted)
        warnings: list[str] = []
        likeness = None if keyword_only else self._likeness(query, counted, warnings)
        if likeness:
            candidates = self._fused(matches, likeness, allowed, wanted)
        else:
            candidates = [_Candidate(row, *hit) for row, hit in matches.items() if hit.coverage >= _MIN_COVERAGE]
        named = {entry.row for entry in self.marked(f"title:{fold(query.strip())}")}
        candidates = [
            each._replace(relevance=each.relevance * _NAMED) if each.row in named else each for each in candidates
        ]
        candidates.sort(key=lambda candidate: (-candidate.relevance, -candidate.row))
        hits = self._ranked(candidates, allowed, filters.min_weight or 0, limit, everything)
        mode = "hybrid" if not keyword_only and model.is_ready(self.index.config) and self._model_works else "keyword"
        return Answer(mode, [self._presented(hit, terms) for hit in hits], warnings)

    def count_use(self, answers: Sequence[Answer]) -> None:
        """Count a use of each answer's best hit. Call this once the answers have been given."""
        count_uses(self.index.root, [answer.hits[0].entry for answer in answers if answer.hits])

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
            seconds = _WATCHED_CATCH_UP_SECONDS if beacon(self.index.root).exists() else _CATCH_UP_SECONDS
            if left := vectors.update(self.index, seconds):
                warnings.append(f"{left:,} notes are not yet searchable by meaning; run `mnemo index --semantic`")
            if not any(term.notes for term in counted) and vectors.embedder.is_gibberish(query):
                return None
            return vectors.likeness(self.index, query, keyword.emphasis(self.index, counted))
        except MnemoError as error:
            self._model_works = False
            warnings.append(str(error))
            return None

    def _fused(
        self, matches: dict[int, keyword.KeywordHit], likeness: "Likeness", allowed: Condition, wanted: int
    ) -> list[_Candidate]:
        # The more notes there are, the nearer the nearest of the unrelated ones comes.
        convincing = 0.12 + 0.05 * math.log10(max(self.index.size(), 100))
        # Once something is convincing the query is about this vault, and weaker matches are worth a look too.
        lowest = convincing * (_BESIDE_A_MATCH if any(likeness.nearest(convincing, 1)) else 1)
        rows = {row for row, hit in matches.items() if hit.coverage >= _MIN_COVERAGE}
        near: list[int] = []
        permitted = f"SELECT row FROM notes WHERE row {AMONG} AND {allowed.sql}"
        for page in likeness.nearest(lowest, 200):
            near += self.index.column(permitted, page, *allowed.parameters)
            if len(near) >= wanted:
                break
        embedded, waiting = [], []
        for row in sorted(rows.union(near)):
            score, coverage = matches.get(row, (0.0, 0.0))
            # A note with every word of the query is what someone who typed an identifier wants.
            by_words, meaning = _KEYWORD_SHARE * score * (1 + coverage**4), likeness.of(row)
            if meaning is None:  # suppose that it is about as near as its words are
                waiting.append(_Candidate(row, by_words + coverage / 2, coverage))
            elif meaning >= lowest or coverage >= _SURE_COVERAGE:
                embedded.append(_Candidate(row, by_words, coverage))
        if not embedded:
            return waiting
        scores = likeness.fused([each.row for each in embedded], [each.relevance for each in embedded])
        return waiting + [each._replace(relevance=score) for each, score in zip(embedded, scores, strict=True)]

    def _ranked(
        self, candidates: list[_Candidate], allowed: Condition, min_weight: float, limit: int, everything: bool
    ) -> list[Hit]:
        best: dict[str, Hit] = {}
        page = max(4 * limit, 40)
        for at in range(0, len(candidates), page):
            found = list(self._memories(candidates[at : at + page], allowed, everything))
            standing_by_row = standings(self.index, [entry for _, entry, _ in found])
            for candidate, entry, replaces in found:
                standing = standing_by_row[entry.row]
                factor = 1.0 if everything else standing.rank_factor
                if entry.role in _ROLE_FACTORS:  # being short, it matches strongly; that must not count
                    factor *= _ROLE_FACTORS[entry.role] / max(candidate.relevance, 1)
                hit = Hit(entry, candidate.relevance * factor, standing, "", (), candidate.coverage, replaces)
                identity = entry.path if entry.home == "vault" else entry.id or entry.digest or entry.path
                if entry.kind == "rule" and entry.digest:  # a note may have stayed beside the rule that it became
                    identity = entry.digest
                if standing.weight >= min_weight and (identity not in best or hit.score > best[identity].score):
                    best[identity] = hit
            scores = sorted((hit.score for hit in best.values()), reverse=True)
            # Read on only if filters or demotions have left the list short or weak.
            if len(scores) >= limit and scores[limit - 1] >= candidates[at : at + page][-1].relevance * 0.8:
                break
        hits = best.values() if everything else _corrections_first(best.values())
        return sorted(hits, key=lambda hit: (-hit.score, hit.entry.path))[:limit]

    def _memories(
        self, candidates: list[_Candidate], allowed: Condition, everything: bool
    ) -> Iterator[tuple[_Candidate, Entry, str | None]]:
        """Each match as the entry that stands for it: its vault note, or its successor."""
        entries = self.index.by_rows(candidate.row for candidate in candidates)
        for candidate in candidates:
            matched = entries.get(candidate.row)
            if matched is None:  # another process has just read it again
                continue
            main = self.main_home(matched)
            current = main if everything else self.as_corrected(latest_version(self.index, main))
            if current is matched or self.index.entries(f"row = ? AND {allowed.sql}", current.row, *allowed.parameters):
                is_hidden = self.for_agent and main.private
                yield candidate, current, main.path if current is not main and not is_hidden else None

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

    def _presented(self, hit: Hit, terms: Sequence[str]) -> Hit:
        entry, homes = hit.entry, tuple(self.homes(hit.entry))
        # Masked before it is cut, since half a secret is not recognised.
        excerpt = snippet(self.shown(passage(self.index.text(entry), terms)), terms)
        entry, standing = entry._replace(title=self.shown(entry.title)), self.shown_standing(hit.standing)
        return hit._replace(entry=entry, standing=standing, snippet=excerpt, homes=homes)


def _corrections_first(hits: Collection[Hit]) -> Iterator[Hit]:
    """Lift a note above the older one that it disputes, if it has as much of the query."""
    disputed = [hit for hit in hits if hit.standing.is_challenged]
    for hit in hits:
        older = (each for each in disputed if hit.entry.id in each.standing.conflicts and hit.coverage >= each.coverage)
        lifted = max((each.score * _ABOVE_THE_DISPUTED for each in older), default=0)
        yield hit._replace(score=lifted) if lifted > hit.score and not hit.standing.is_challenged else hit


def _checked(query: object) -> str:
    if not isinstance(query, str) or not query.strip():
        raise MnemoError("there is no query; give a question or a few words to look for")
    query = storable(query[: MAX_QUERY_BYTES + 1]).replace("\0", " ")
    if len(query.encode()) > MAX_QUERY_BYTES:
        raise MnemoError(f"the query is over the limit of {size_label(MAX_QUERY_BYTES)}; shorten it")
    return query
