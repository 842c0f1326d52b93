"""The scopes to offer for a rule that was given none, best first."""

from collections.abc import Sequence

from mnemo.git.listing import listing
from mnemo.hosts.claude import globs
from mnemo.hosts.glob_forms import Forms
from mnemo.memory import ScopeChoice
from mnemo.projects import Project
from mnemo.scope.areas import Area
from mnemo.scope.findings import Findings, look_up
from mnemo.scope.generality import is_about_working, points_to_code
from mnemo.scope.ranking import Option, members_of, ranked
from mnemo.scope.reasons import general_reason, reason_for
from mnemo.scope.signs import score_of
from mnemo.scope.stated import is_file_type

MAX_CHOICES = 3
_MAX_DEFINITIONS = 3


def scope_choices(text: str, project: Project) -> tuple[ScopeChoice, ...]:
    """Up to three scopes for a rule, best first. A choice with no globs is always on."""
    findings = look_up(text, project)
    evidence, hints = findings.evidence, findings.hints
    known = listing(project.worktree)
    forms = Forms(project.worktree)

    def choice(scope: Sequence[str], why: str) -> ScopeChoice:
        paths = forms.for_writing(scope)
        count = sum(1 for _ in globs.matching(paths, known.with_submodules)) if paths else len(known.files)
        return ScopeChoice(paths, count, why if count or not paths else f"{why}, though git tracks none of it")

    def inferred(option: Option) -> ScopeChoice:
        written = hints.existing_scope(members_of(option))
        paths = written.globs if written else [glob for area in option for glob in evidence.areas.globs(area)]
        reasons = dict.fromkeys(reason_for(area, evidence, hints) or general_reason(area, evidence) for area in option)
        return choice(list(dict.fromkeys(paths)), "; ".join(reasons))

    if findings.holder:
        return (choice(findings.holder.paths, f"{findings.holder.name} has it already"),)
    scores = _area_scores(findings)
    if named := _named(text, findings):
        first = Area(evidence.survey.matching(named[0]), (), globs=named[0])
        found = [choice(*named), *map(inferred, ranked(scores, MAX_CHOICES, (first,))[1:])]
        if named[0] == findings.stated.governed and not findings.stated.is_whole and scores:
            wider = ranked(scores, 1)[0]
            found.insert(0, inferred((*wider, first) if first.members & ~members_of(wider) else wider))
    elif is_about_working(text, evidence):
        found = [choice((), "it is about the way to work, not about particular code")]
        if evidence.places or evidence.named:
            found += map(inferred, ranked(scores, 1))
    else:
        options = ranked(scores, MAX_CHOICES)
        found = list(map(inferred, options))
        if not (options and _has_evidence(text, options[0], findings)):
            found.insert(0, choice((), "nothing ties it to particular code"))
    distinct: dict[tuple[str, ...], ScopeChoice] = {}
    for each in found:
        distinct.setdefault(each.paths, each)
    return tuple(distinct.values())[:MAX_CHOICES]


def _area_scores(findings: Findings) -> dict[Area, float]:
    evidence, hints = findings.evidence, findings.hints
    areas = {area.members: area for area in (*evidence.candidates(hints.folders), *hints.areas)}.values()
    governed = (area for area in areas if 2 * (area.members & findings.exempt).bit_count() < area.members.bit_count())
    return {area: score_of(area, evidence) + hints.score_of(area) for area in governed}


def _named(text: str, findings: Findings) -> tuple[tuple[str, ...], str] | None:
    """The scope that the rule states outright, and the reason to show. "Go tests" does not state all of Go."""
    governed = findings.stated.governed
    is_language = all(map(is_file_type, governed)) and not any(glob[1:] in text for glob in governed)
    if governed and not (is_language and findings.evidence.opening_place):
        return governed, "the rule names it"
    if 0 < len(findings.touched) <= _MAX_DEFINITIONS:
        return tuple(globs.escape(f"/{path}") for path in findings.touched), "it defines what the rule is about"
    return None


def _has_evidence(text: str, best: Option, findings: Findings) -> bool:
    if findings.stated.missing:  # it is about code that is not there, for which the bulk of the rest is no stand-in
        return any(reason_for(area, findings.evidence, findings.hints) for area in best)
    return findings.hints.has_similar_rules or points_to_code(text, findings.evidence)
