"""Scores an area for a rule with a linear model: `signs_of` gives its features and `FACTORS` their weights."""

import math
import re

from mnemo.scope.areas import SECONDARY, Area, name_of
from mnemo.scope.evidence import Evidence
from mnemo.scope.places import DOCS

_SUBJECT_CHARS = 24  # a place that is spoken of this early is what the rule is about

# In log-odds, for what the subject or the first sentence names. Authors scope whole files of rules, so the fit
# understates these.
_SUBJECT, _OPENING = 4.0, 2.0

# In log-odds, as scripts/training/fit_scopes.py prints them.
FACTORS = {
    "size": 0.1,  # the log of its share of the repository
    "size_squared": -0.8,
    "depth": -0.2,
    "is_language": -0.7,  # all the files of one language
    "is_several": -0.6,  # folders of one name
    "is_aside": -0.5,  # hidden, vendored or generated
    "is_source_root": -0.4,
    "text_share": -0.7,
    "purity": 0.7,  # the share of its commonest language
    "main_language": 0.4,  # the share of the repository's commonest one
    "stray_tests": -1.2,  # its share of tests, if the rule does not speak of them
    "stray_docs": -0.7,
    "words": 0.2,  # how much more often its files hold the rule's words than others do
    "best_word": 0.4,
    "best_identifier": 0.8,
    "defines": 0.6,
    "best_files": 0.8,
    "best_files_lift": 0.3,
    "namesakes": 1.0,
    "named": 0.4,  # the rule has the folder's name
    "named_as_subject": 0.5,
    "named_lift": 0.3,
    "in_place": 0.7,  # its share that lies in a place that the rule speaks of
    "covers_place": 0.3,
    "subject_place": 0.5,
    "in_language": 0.4,
    "holds_mentioned": 0.2,
}


def signs_of(area: Area, evidence: Evidence) -> dict[str, float]:
    members, count, areas = area.members, area.members.bit_count(), evidence.areas

    def share(files: int) -> float:
        return (members & files).bit_count() / count

    def cover(files: int) -> float:
        return (members & files).bit_count() / (files.bit_count() or 1)

    size = math.log(count / len(evidence.survey.files))
    folder = area.folders[0] if area.folders and not area.place else ""
    lifts = evidence.lifts(members)
    words = [lift for term, lift in lifts.items() if not term.is_identifier]
    identifiers = [lift for term, lift in lifts.items() if term.is_identifier]
    best_files = sum(weight for bit, weight in evidence.best_files.items() if bit & members)
    places = [(areas.of_place(place).members, at) for place, at in evidence.places.items()]
    naming = evidence.named.get(folder)
    return {
        "size": size,
        "size_squared": size * size / 10,
        "depth": min(folder.count("/") + bool(folder), 5),
        "is_language": area.folders == ("",),
        "is_several": len(area.folders) > 1 and not area.place,
        "is_aside": bool(re.search(SECONDARY, folder.lower())),
        "is_source_root": name_of(folder) in ("src", "app", "lib", "source"),
        "text_share": share(areas.text),
        "purity": max(map(share, areas.families.values()), default=0),
        "main_language": share(areas.main_language),
        "stray_tests": 0 if any("tests" in place.name for place in evidence.places) else share(evidence.tests) ** 2,
        "stray_docs": 0 if DOCS in evidence.places else share(evidence.docs),
        "words": sum(words) / math.sqrt(len(words) or 1),
        "best_word": max(words, default=0),
        "best_identifier": max(identifiers, default=0),
        "defines": cover(evidence.defining),
        "best_files": best_files,
        "best_files_lift": evidence.lift(members, best_files) if evidence.best_files else 0,
        "namesakes": share(evidence.namesakes) * cover(evidence.namesakes),
        "named": bool(naming),
        "named_as_subject": bool(naming and naming.is_subject),
        "named_lift": max(0, lifts.get(naming, 0)) if naming else 0,
        "in_place": max((share(place) for place, _ in places), default=0),
        "covers_place": max((share(place) * cover(place) for place, _ in places), default=0),
        "subject_place": max((share(place) * cover(place) for place, at in places if at < _SUBJECT_CHARS), default=0),
        "in_language": share(evidence.language),
        "holds_mentioned": cover(evidence.mentioned),
    }


def score_of(area: Area, evidence: Evidence) -> float:
    score = sum(sign * FACTORS[name] for name, sign in signs_of(area, evidence).items())
    if evidence.subject_folders and not evidence.subject_place:
        return score + _SUBJECT * any(area.members == evidence.survey.under(each) for each in evidence.subject_folders)
    if place := evidence.subject_place or evidence.opening_place:
        whole = evidence.areas.of_place(place).members
        if area.members == (whole & evidence.language or whole):  # "Go tests"
            return score + (_SUBJECT if evidence.subject_place else _OPENING)
    return score
