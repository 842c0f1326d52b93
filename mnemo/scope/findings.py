"""Gathers what a repository shows about a rule, for `choices` to weigh."""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from mnemo.git.listing import listing
from mnemo.projects import Project
from mnemo.scope.evidence import Evidence
from mnemo.scope.exceptions import exempt_files, split_exceptions
from mnemo.scope.hints import Hints, RuleHint, changed_files, similar_rule_files
from mnemo.scope.roles import touched_names
from mnemo.scope.stated import Stated, stated_scope
from mnemo.scope.survey import Survey, files_defining, files_using
from mnemo.scope.terms import READ_CHARS, rule_terms

_GIT_SECONDS = 0.4  # for what only improves the guess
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
    touched: list[str]  # the files that define what follows "when you touch"
    exempt: int


def look_up(text: str, project: Project) -> Findings:
    claim, exceptions = split_exceptions(text[:READ_CHARS])
    top, terms = project.worktree, rule_terms(claim)
    touched = touched_names(claim)
    names = [term.shown for term in terms if term.is_identifier and term.shown in touched]
    with ThreadPoolExecutor(3) as pool:  # git works while the rest is read
        changing = pool.submit(changed_files, project, _GIT_SECONDS)
        defining = pool.submit(files_defining, top, names, 2 * _GIT_SECONDS)
        files = [path for path in listing(top).files if not is_instructions(path)]
        using = pool.submit(files_using, top, files, terms, _GIT_SECONDS)
        stated, alike = stated_scope(text, project), similar_rule_files(text, project)
        changed = [path for path in changing.result() if not is_instructions(path)]
        named = [glob.removeprefix("/") for glob in (*stated.governed, *stated.mentioned)]
        survey = Survey(top, files, terms, [*named, *changed, *using.result(), *defining.result()])
    evidence = Evidence(claim, terms, survey, survey.matching([*stated.mentioned, *stated.governed]))
    return Findings(
        stated,
        evidence,
        Hints(project, survey, changed, alike),
        holder=next((hint for hint in alike if hint.holds_it), None),
        touched=survey.paths(survey.among(defining.result()) & ~evidence.tests),
        exempt=survey.among(exempt_files(exceptions, survey.files)),
    )


def is_instructions(path: str) -> bool:
    return (path.endswith(".md") or path[0] == "." or "/." in path) and bool(_INSTRUCTIONS.search(path))
