"""Where a rule's words occur in a repository: the files, folders, places and languages that they point to."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from mnemo.scope.areas import Area, Areas, union
from mnemo.scope.languages import DOCS_FAMILY, languages_named
from mnemo.scope.places import DOCS, TESTS, Place, mentioned_places
from mnemo.scope.survey import Survey
from mnemo.scope.terms import Term, first_sentence, sentence_subject
from mnemo.text.stemming import stem_prefix

_SMOOTHING_FILES = 4  # an area counts as if it had this many more files that are like the whole repository
_MAX_FAVOURED = 60
_BEST_FILES = 12
_RARE_FILES = 5
_LAST_WORD = re.compile(r"[A-Z]?[a-z]+$").search


class Evidence:
    """Sets of files are bit masks, as in `Survey`. `mentioned` are the files that the rule names by path."""

    def __init__(self, text: str, terms: Sequence[Term], survey: Survey, mentioned: int) -> None:
        self.survey, self.areas, self.mentioned = survey, Areas(survey), mentioned
        self._terms = terms
        spoken = mentioned_places(text)
        self.places = {place: at for place, at in spoken.items() if self.areas.of_place(place).members}
        self.language = union(survey.by_extension.get(each, 0) for each in languages_named(text))
        self.tests = self.areas.of_place(TESTS).members
        self.docs = self.areas.of_place(DOCS).members | self.areas.families.get(DOCS_FAMILY, 0)
        # Docs talk about everything, so words are weighed in them only for a rule that is about them.
        self._read = survey.read if DOCS in self.places else survey.read & ~self.docs or survey.read
        self.found = {term: members for term in terms if (members := survey.holding[term] & self._read)}
        self.defining = union(survey.defining.values()) & self.areas.code
        subject = sentence_subject(text)
        self.subject_folders = [folder for folder, term in self.named.items() if term.shown in subject.split()[-1:]]
        self.subject_place = self._narrowest(subject)
        self.opening_place = self._narrowest(first_sentence(text))

    def _narrowest(self, words: str) -> Place | None:
        exact = [place for place in mentioned_places(words) if place in self.places and not place.is_loose]
        return min(exact, key=lambda place: self.areas.of_place(place).members.bit_count(), default=None)

    def candidates(self, also: Sequence[str] = ()) -> list[Area]:
        """The repository's main areas, the folders that the rule points to, and the folders `also`."""
        rare = union(members for members in self.found.values() if members.bit_count() <= _RARE_FILES)
        holders = (path.rpartition("/")[0] for path in self.survey.paths(rare | self.mentioned))
        favoured = dict.fromkeys(folder for folder in (*also, *self.named, *holders) if folder)
        return self.areas.candidates(list(favoured)[:_MAX_FAVOURED], self.places)

    def lift(self, members: int, share: float) -> float:
        """The log of how much more common something is in an area than overall, smoothed towards 0.

        `share` is the part of its occurrences that lie in the area.
        """
        read = (members & self._read).bit_count() + _SMOOTHING_FILES
        return math.log(0.5 + 0.5 * (share * self._read.bit_count() + _SMOOTHING_FILES) / read)

    def lifts(self, members: int) -> dict[Term, float]:
        return {
            term: self.lift(members, (members & holding).bit_count() / holding.bit_count())
            for term, holding in self.found.items()
        }

    @cached_property
    def best_files(self) -> dict[int, float]:
        """The files that hold most of the rule's rare terms, with weights that add up to one."""
        scores: Counter[int] = Counter()
        for term, members in self.found.items():
            if (rate := members.bit_count() / self._read.bit_count()) < 0.4:
                weight = -math.log(rate) * (1.5 if term.is_identifier else 1)
                scores.update({at: weight for at, bit in enumerate(reversed(f"{members:b}")) if bit == "1"})
        sizes, files = self.survey.sizes, self.survey.files
        best = sorted(((score / (1 + sizes[files[at]] / 32000), at) for at, score in scores.items()), reverse=True)
        total = sum(score**2 for score, _ in best[:_BEST_FILES])
        return {1 << at: score**2 / total for score, at in best[:_BEST_FILES]}

    @cached_property
    def namesakes(self) -> int:
        """Files whose name ends in one of the rule's words, as `OrderController.cs` and `user_service.py` may."""
        stems = {stem_prefix(term.shown) for term in self._terms}
        endings = {path: _LAST_WORD(path.rpartition("/")[2].partition(".")[0]) for path in self.survey.files}
        fitting = {word for word in {ending[0] for ending in endings.values() if ending} if stem_prefix(word) in stems}
        return self.survey.among(path for path, ending in endings.items() if ending and ending[0] in fitting)

    @cached_property
    def named(self) -> dict[str, Term]:
        """The folders that the rule names. `Shop.ViewModels` and `shop-billing` are named by their last word."""
        by_stem = {
            stem_prefix(term.shown.replace("_", "")): term for term in reversed(self._terms) if not term.is_order
        }
        found = {}
        for name, folders in self.areas.by_name.items():
            last = re.split(r"[^a-z0-9]+", name.strip("_"))[-1]
            if term := by_stem.get(stem_prefix(last)) or by_stem.get(stem_prefix(re.sub(r"[_-]", "", name))):
                found.update(dict.fromkeys(folders, term))
        return found
