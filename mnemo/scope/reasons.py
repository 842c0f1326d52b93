"""Why an area is offered, in a few words."""

from mnemo.scope.areas import Area
from mnemo.scope.evidence import Evidence
from mnemo.scope.hints import Hints
from mnemo.scope.languages import language_of
from mnemo.scope.survey import extension_of

_TELLING_LIFT = 0.4
_MAX_WORDS = 3


def reason_for(area: Area, evidence: Evidence, hints: Hints) -> str | None:
    """The reason to show for an area, or None if nothing in the rule or its circumstances points to it."""
    return ", and ".join(filter(None, [_main_reason(area, evidence), hints.reason_for(area)])) or None


def general_reason(area: Area, evidence: Evidence) -> str:
    if 2 * (area.members & evidence.areas.code).bit_count() > evidence.areas.code.bit_count():
        return "most of the project's code"
    return "one of the project's main parts"


def _main_reason(area: Area, evidence: Evidence) -> str | None:
    members, half = area.members, area.members.bit_count() / 2
    if area.folders and not area.place and (naming := evidence.named.get(area.folders[0])):
        return f"the rule speaks of “{naming.shown}”"
    for place in sorted(evidence.places, key=evidence.places.__getitem__):
        if (members & evidence.areas.of_place(place).members).bit_count() > half:
            return f"the rule is about {place.name}"
    lifts = evidence.lifts(members)
    telling = sorted((term for term in lifts if lifts[term] >= _TELLING_LIFT), key=lambda term: -lifts[term])
    definitions = members & evidence.defining & ~evidence.tests
    if defined := [term.shown for term in telling if evidence.survey.defining[term] & definitions]:
        return f"defines {', '.join(defined[:_MAX_WORDS])}"
    if telling:
        shown = ", ".join(f"“{term.shown}”" for term in telling[:_MAX_WORDS])
        return f"{shown} {'are' if telling[1:] else 'is'} found most there"
    if members & evidence.mentioned:
        return "it holds a file that the rule mentions"
    if (members & evidence.language).bit_count() > half:
        extension = extension_of(evidence.survey.paths(members & evidence.language)[0])
        return f"the rule is about {language_of(extension)}"
    return None
