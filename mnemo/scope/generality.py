"""Whether a rule is about particular code at all, or about the way to work."""

import re

from mnemo.scope.evidence import Evidence
from mnemo.scope.places import DOCS, TESTS
from mnemo.scope.terms import READ_CHARS, first_sentence

_WAY_OF_WORKING = (
    r"commit(?:s|ted|ting)?(?! (?:(?:the|a) transaction|sha|hash))"
    r"|(?:force[- ])?push(?:es|ed|ing)?(?! notif)|rebas\w+|squash\w*"
    r"|git|gh|(?:feature|main|master|release|new|your) branch(?:es)?|branch names?"
    r"|(?:to|on|into|from|target) `?(?:main|master|develop)|pull[- ]requests?|prs?|code reviews?|reviewers?|tickets?"
    r"|jira|standups?|releas(?:es|ing)|before (?:merging|deploying|opening)|on fridays?"
    r"|ask(?:ing|ed)?|answers?|repl(?:y|ies)|respond in|explanations?|apologi\w+|be (?:concise|brief|honest)|emojis?"
    r"|(?:tell|show|give|let) (?:me|the user)|(?:my|explicit|user) (?:approval|permission|confirmation)|sub-?agents?"
    r"|(?:the|a|each|every|new|your|user's) task|before (?:you )?(?:start|finish|claim|consider)\w*|plan mode"
    r"|assumptions?|(?:not|never|don't) guess|scope creep|tdd|(?:failing test|tests?) first|mcp tools?"
    r"|sudo|terminal|package manager|(?:use|with|not|never|of|over) `?(?:uv|pip|poetry|npm|pnpm|yarn|bun|brew|rg|grep)"
    r"|use `?(?:\./)?bin/\w+|bundle exec|^\W*(?:always |never |do not |don't )?(?:re-?)?run"
    r"|коммит\w*|ветк\w+|отвечай|пуш\w*|antworte|committe\w*|pushe\w*|responde|ramas?"
)
_WAY_OF_WORKING_IN_CHINESE = "提交|分支|回答|回复"
_CODE = (
    r"functions?|methods?|class(?:es)?|variables?|constants?|imports?|exports?|modules?|types?|interfaces?|structs?"
    r"|enums?|errors?|exceptions?|log(?:s|ging|ger)?|returns?|param\w*|arguments?|fields?|propert\w+|null\w*|strings?"
    r"|async|await|threads?|loops?|comments?|annotat\w+|constructors?|validat\w+|inputs?|objects?|services?|logic"
    r"|models?|handlers?|apis?|requests?|cach\w+|config\w*|hard-?cod\w+|naming|\w+case|patterns?|syntax|implement\w*"
    r"|indent\w*|semicolons?|quotes|literals?|nesting|operators?|statements?|callbacks?|helpers?|dependenc\w+|data"
)
_SYNTAX = r"`|[a-z]{2}[._][a-z]{2}|\w\(|::"
_TELLING_FILES = 0.1  # a word that is in a greater share of the files points nowhere


def is_about_working(text: str, evidence: Evidence) -> bool:
    """Whether a rule is about git, the shell or how to answer. A scoped rule would load too late for those."""
    if evidence.subject_folders or evidence.subject_place or evidence.defining:
        return False
    return evidence.opening_place in (None, TESTS, DOCS) and speaks_of_working(text)


def speaks_of_working(text: str) -> bool:
    """Whether the first sentence has the words of such a rule."""
    pattern = rf"(?<![\w.-])(?:{_WAY_OF_WORKING})(?![\w-])|{_WAY_OF_WORKING_IN_CHINESE}"
    return bool(re.search(pattern, first_sentence(text).lower()))


def points_to_code(text: str, evidence: Evidence) -> bool:
    most = max(2, _TELLING_FILES * len(evidence.survey.files))
    rare = sum(files.bit_count() <= most for files in evidence.found.values())
    if rare > 1 or any(term.is_identifier for term in evidence.found):
        return True
    is_named = evidence.named or evidence.places or evidence.language or evidence.mentioned
    return bool(is_named) or speaks_of_code(text)


def speaks_of_code(text: str) -> bool:
    return bool(re.search(rf"\b(?:{_CODE})\b|{_SYNTAX}", text[:READ_CHARS].lower()))
