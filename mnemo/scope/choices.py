"""The scopes to offer for a rule that was given none, best first."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from mnemo.hosts import globs
from mnemo.memory import ScopeChoice
from mnemo.projects import Project
from mnemo.scope.areas import Area
from mnemo.scope.evidence import Evidence
from mnemo.scope.generality import why_always_on
from mnemo.scope.hints import Hints, RuleHint, changed_files, like_rule_files
from mnemo.scope.ranking import Option, ranked
from mnemo.scope.reasons import reason_for
from mnemo.scope.repo_files import listing
from mnemo.scope.roles import touched_names
from mnemo.scope.signs import score_of
from mnemo.scope.stated import Stated, stated_scope
from mnemo.scope.survey import Survey, files_using
from mnemo.scope.terms import rule_terms

MAX_CHOICES = 3
_GIT_SECONDS = 0.4  # for what only improves the guess
_MAX_DEFINITIONS = 3
# They speak of every subject, and a rule is not about them.
_INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:\.(?:claude|cursor|codex|windsurf|agents)/|\.github/(?:instructions/|copilot-)"
    r"|(?:CLAUDE|AGENTS|GEMINI)(?:\.\w+)?\.md$)"
)


class Findings(NamedTuple):
    stated: Stated
    evidence: Evidence
    hints: Hints
    holder: RuleHint | None  # the rule file that has the rule already


def scope_choices(text: str, project: Project) -> tuple[ScopeChoice, ...]:
    """Each glob matches a file of the repository. A choice with no globs is always on."""
    findings = look_up(text, project)
    evidence, hints = findings.evidence, findings.hints
    areas = {area.members: area for area in (*evidence.candidates(hints.folders), *hints.areas)}.values()
    scores = {area: score_of(area, evidence) + hints.score_of(area) for area in areas}
    files = listing(project.worktree).files

    def choice(paths: Sequence[str], why: str) -> ScopeChoice:
        return ScopeChoice(tuple(paths), sum(1 for _ in globs.matching(paths, files)) if paths else len(files), why)

    def inferred(option: Option) -> ScopeChoice:
        paths = dict.fromkeys(glob for area in option for glob in evidence.areas.globs(area))
        reasons = dict.fromkeys(reason_for(area, evidence, hints) for area in option)
        return choice(list(paths), "; ".join(reasons))

    if not (settled := _settled(text, findings, bool(scores))):
        return tuple(map(inferred, ranked(scores, MAX_CHOICES)))
    paths, why = settled
    if findings.holder:
        return (choice(paths, why),)
    if not paths:
        return (choice((), why), *map(inferred, ranked(scores, MAX_CHOICES - 1)))
    first = Area(evidence.survey.matching(paths), (), globs=paths)
    return (choice(paths, why), *map(inferred, ranked(scores, MAX_CHOICES, (first,))[1:]))


def look_up(text: str, project: Project) -> Findings:
    top, terms = project.worktree, rule_terms(text)
    with ThreadPoolExecutor(2) as pool:  # git works while the rest is read
        changing = pool.submit(changed_files, project, _GIT_SECONDS)
        files = [path for path in listing(top).files if not _is_instructions(path)]
        using = pool.submit(files_using, top, files, terms, _GIT_SECONDS)
        stated, alike = stated_scope(text, project), like_rule_files(text, project)
        changed = [path for path in changing.result() if not _is_instructions(path)]
        named = [glob.removeprefix("/") for glob in (*stated.governed, *stated.mentioned)]
        survey = Survey(top, files, terms, [*named, *changed, *using.result()])
    evidence = Evidence(text, terms, survey, survey.matching(stated.mentioned))
    holder = next((hint for hint in alike if hint.holds_it), None)
    return Findings(stated, evidence, Hints(project, survey, changed, alike), holder)


def _is_instructions(path: str) -> bool:
    return (path.endswith(".md") or path[0] == "." or "/." in path) and bool(_INSTRUCTIONS.search(path))


def _settled(text: str, findings: Findings, has_areas: bool) -> tuple[tuple[str, ...], str] | None:
    """The first choice and its reason, where that is not a matter of weighing."""
    survey = findings.evidence.survey
    if findings.holder:
        return findings.holder.paths, f"{findings.holder.name} has it already"
    touched = touched_names(text)
    defined = {term.shown: members for term, members in survey.defining.items() if term.shown in touched and members}
    homes = [path for members in defined.values() for path in survey.paths(members & ~findings.evidence.tests)]
    homes = list(dict.fromkeys(globs.escape(f"/{path}") for path in homes))
    if findings.stated.governed:
        return findings.stated.governed, "the rule names it"
    if 0 < len(homes) <= _MAX_DEFINITIONS:
        return tuple(homes), f"defines {', '.join(defined)}"
    if not has_areas:
        return (), "the repository has no code to tie it to"
    why = why_always_on(text, findings.evidence, has_like_rules=findings.hints.has_like_rules)
    return ((), why) if why else None
