"""What speaks for each area being the one that a rule governs."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.scope.areas import ASIDE, Area, Areas, name_of, union
from mnemo.scope.languages import languages_named
from mnemo.scope.places import DOCS, TESTS, places_spoken_of
from mnemo.scope.survey import Survey
from mnemo.scope.terms import READ_CHARS, Term, stem

_STEADYING_FILES = 4  # an area counts as if it had this many more files that are like the whole repository
_SUBJECT_CHARS = 24
_MAX_FAVOURED = 60
_BEST_FILES = 12


class Signs(NamedTuple):
    """What is known of one area. Each is multiplied by its factor in `ranking.FACTORS`."""

    size: float
    size_squared: float
    depth: float
    is_language: float  # all of one language's files
    is_by_language: float
    is_several: float
    is_place: float
    code_share: float
    text_share: float
    stray_tests: float  # its share of tests, if the rule does not speak of them
    stray_docs: float
    is_aside: float  # hidden, vendored, generated
    words: float  # how much more often its files hold the rule's words than others do
    identifiers: float
    identifiers_inside: float  # the share of their uses that it holds
    best_word: float
    best_identifier: float
    lacks_words: float
    lacks_identifiers: float
    best_files: float
    best_files_lift: float
    words_inside: float
    named_files: float
    has_src: float
    purity: float
    named_lift: float
    main_language: float
    defines: float
    named: float  # the rule has the folder's name
    named_as_subject: float
    named_parent: float
    in_place: float  # its share that lies in a place that the rule speaks of
    covers_place: float
    subject_place: float
    in_language: float
    holds_mentioned: float
    near_mentioned: float


class Evidence:
    def __init__(self, text: str, terms: Sequence[Term], survey: Survey, mentioned: int) -> None:
        self.survey, self.areas, self.mentioned = survey, Areas(survey), mentioned
        spoken = places_spoken_of(text[:READ_CHARS])
        self.places = {place: at for place, at in spoken.items() if self.areas.of_place(place).members}
        self.language = union(survey.by_extension.get(each, 0) for each in languages_named(text[:READ_CHARS]))
        self.named = self._named_folders(terms)
        self._tests, self._docs = (self.areas.of_place(place).members for place in (TESTS, DOCS))
        self._docs |= self.areas.families.get("md mdx rst adoc qmd", 0)
        self._speaks_of_tests = any("tests" in place.name for place in self.places)
        # Docs talk about everything, so words are weighed in them only for a rule that is about them.
        self._read = survey.read if DOCS in self.places else survey.read & ~self._docs or survey.read
        self.found = {term: members for term in terms if (members := survey.holding[term] & self._read)}
        total = self._read.bit_count()
        self._rates = [(term, members, members.bit_count() / total) for term, members in self.found.items()]
        self._best = self._best_files()
        self._main = max((m & self.areas.code for m in self.areas.families.values()), key=int.bit_count, default=0)
        keys = {stem(term.shown) for term in terms}
        self._namesakes = (
            survey.among(
                p
                for p in survey.files
                if keys & {stem(w) for w in re.findall(r"[A-Z]?[a-z]+", p.rpartition("/")[2].partition(".")[0])[-1:]}
            )
            & self._read
        )
        self._defining = union(survey.defining.values()) & self.areas.code

    def candidates(self) -> list[Area]:
        rare = union(members for members in self.found.values() if members.bit_count() <= 5) | self.mentioned
        holders = (path.rpartition("/")[0] for path in self.survey.paths(rare))
        favoured = list(dict.fromkeys([*self.named, *filter(None, holders)]))[:_MAX_FAVOURED]
        return self.areas.candidates(favoured, self.places)

    def lifts(self, members: int) -> list[tuple[Term, float]]:
        """For each term, the log of how much likelier it is here, were half of a rule's words taken from its area."""
        read = (members & self._read).bit_count() + _STEADYING_FILES
        return [
            (term, math.log(0.5 + 0.5 * ((members & holding).bit_count() / rate + _STEADYING_FILES) / read))
            for term, holding, rate in self._rates
        ]

    def signs(self, area: Area) -> Signs:
        members, count = area.members, area.members.bit_count()
        size = math.log(count / len(self.survey.files))

        def share(of: int) -> float:
            return (members & of).bit_count() / count

        def cover(of: int) -> float:
            return (members & of).bit_count() / (of.bit_count() or 1)

        lifts = self.lifts(members)
        words = [lift for term, lift in lifts if not term.is_identifier]
        identifiers = [lift for term, lift in lifts if term.is_identifier]
        inside = [cover(holding) for term, holding in self.found.items() if term.is_identifier]
        places = [(self.areas.of_place(place).members, at) for place, at in self.places.items()]
        naming = self.named.get(area.folders[0]) if area.folders and not area.place else None
        first = area.folders[0] if area.folders else ""
        return Signs(
            size=size,
            size_squared=size * size / 10,
            depth=0 if area.place else min(first.count("/") + bool(first), 5),
            is_language=area.folders == ("",),
            is_by_language=bool(area.extensions),
            is_several=len(area.folders) > 1 and not area.place,
            is_place=bool(area.place),
            code_share=share(self.areas.code),
            text_share=share(union(self.areas.families.values())),
            stray_tests=0 if self._speaks_of_tests else share(self._tests) ** 2,
            stray_docs=0 if DOCS in self.places else share(self._docs),
            is_aside=not area.place and bool(re.search(ASIDE, first.lower())),
            words=sum(words) / math.sqrt(len(words) or 1),
            identifiers=sum(identifiers) / math.sqrt(len(identifiers) or 1),
            identifiers_inside=sum(inside) / (len(inside) or 1),
            best_word=max(words, default=0),
            best_identifier=max(identifiers, default=0),
            lacks_words=sum(not holding & members for term, holding in self.found.items() if not term.is_identifier)
            / (len(words) or 1),
            lacks_identifiers=sum(not holding & members for term, holding in self.found.items() if term.is_identifier)
            / (len(identifiers) or 1),
            best_files=(best := sum(weight for bit, weight in self._best if bit & members)),
            best_files_lift=math.log(
                0.5 + 0.5 * best * (self._read.bit_count() + 4) / ((members & self._read).bit_count() + 4)
            )
            if self._best
            else 0,
            words_inside=sum(cover(holding) for term, holding in self.found.items() if not term.is_identifier)
            / (len(words) or 1),
            named_files=share(self._namesakes) * cover(self._namesakes),
            has_src=name_of(first) in ("src", "app", "lib", "source"),
            purity=max(share(f) for f in self.areas.families.values()),
            named_lift=max(0, dict(lifts).get(naming, 0)) if naming else 0,
            main_language=share(self._main),
            defines=cover(self._defining),
            named=bool(naming),
            named_as_subject=bool(naming and naming.is_subject),
            named_parent=not area.place and any(first.startswith(f"{folder}/") for folder in self.named),
            in_place=max((share(place) for place, _ in places), default=0),
            covers_place=max((share(place) * cover(place) for place, _ in places), default=0),
            subject_place=max((share(place) * cover(place) for place, at in places if at < _SUBJECT_CHARS), default=0),
            in_language=share(self.language),
            holds_mentioned=cover(self.mentioned),
            near_mentioned=cover(self.mentioned) * -size / 3,
        )

    def _best_files(self) -> list[tuple[int, float]]:
        """The files that hold most of the rule's rare terms, with weights that add up to one."""
        scores: Counter[int] = Counter()
        for term, members, rate in self._rates:
            weight = -math.log(rate) * (1.5 if term.is_identifier else 1)
            if rate < 0.4:
                scores.update({at: weight for at, bit in enumerate(reversed(f"{members:b}")) if bit == "1"})
        for at in scores:
            scores[at] /= 1 + self.survey.sizes[self.survey.files[at]] / 32000
        best = scores.most_common(_BEST_FILES)
        total = sum(score**2 for _, score in best)
        return [(1 << at, score**2 / total) for at, score in best]

    def _named_folders(self, terms: Sequence[Term]) -> dict[str, Term]:
        """`Shop.ViewModels` and `shop-billing` are named by their last word."""
        by_stem = {stem(term.shown.replace("_", "")): term for term in reversed(terms)}
        found = {}
        for name, folders in self.areas.by_name.items():
            last = re.split(r"[^a-z0-9]+", name.strip("_"))[-1]
            if term := by_stem.get(stem(last)) or by_stem.get(stem(re.sub(r"[_-]", "", name))):
                found.update(dict.fromkeys(folders, term))
        return found
