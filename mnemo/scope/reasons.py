"""Why an area is offered, in a few words."""

from mnemo.scope.areas import Area
from mnemo.scope.evidence import Evidence
from mnemo.scope.hints import Hints

_TELLING_LIFT = 0.3
_MAX_WORDS = 3


def reason_for(area: Area, evidence: Evidence, hints: Hints) -> str:
    members = area.members
    reasons = [_plainest(area, evidence), hints.reason_for(area)]
    if any(reasons):
        return ", and ".join(filter(None, reasons))
    if 2 * (members & evidence.areas.main_language).bit_count() > evidence.areas.main_language.bit_count():
        return "most of the project's code"
    return "one of the project's main parts"


def _plainest(area: Area, evidence: Evidence) -> str | None:
    members, half = area.members, area.members.bit_count() / 2
    if area.folders and not area.place and (naming := evidence.named.get(area.folders[0])):
        return f"the rule speaks of “{naming.shown}”"
    for place in sorted(evidence.places, key=evidence.places.__getitem__):
        if (members & evidence.areas.of_place(place).members).bit_count() > half:
            return f"the rule is about {place.name}"
    lifts = evidence.lifts(members)
    telling = sorted((term for term in lifts if lifts[term] >= _TELLING_LIFT), key=lambda term: -lifts[term])
    if defined := [term.shown for term in telling if evidence.survey.defining[term] & members]:
        return f"defines {', '.join(defined[:_MAX_WORDS])}"
    if telling:
        shown = ", ".join(f"“{term.shown}”" for term in telling[:_MAX_WORDS])
        return f"{shown} {'are' if telling[1:] else 'is'} found most there"
    if members & evidence.mentioned:
        return "it holds a file that the rule mentions"
    return "the rule is about this language" if (members & evidence.language).bit_count() > half else None
