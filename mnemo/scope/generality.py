"""Whether a rule is about code at all, or about the way to work."""

import re

from mnemo.scope.evidence import Evidence
from mnemo.scope.terms import READ_CHARS

_WAY_OF_WORKING = (
    r"commit(?:s|ted|ting)?(?! (?:the|a) transaction)|(?:force[- ])?push(?:es|ed|ing)?(?! notif)|rebas\w+|squash\w*|git"
    r"|(?:feature|main|master|release|new|your) branch(?:es)?|branch names?|(?:to|on|into|from) (?:main|master)"
    r"|pull requests?|prs?|code reviews?|reviewers?|tickets?|jira|standups?|slack"
    r"|ask(?:ing)?|answers?|repl(?:y|ies)|respond in|explain|apologi\w+|concise|brief(?:ly)?|emojis?|tell (?:me|the user)"
    r"|(?:my|explicit|user) (?:approval|permission|confirmation)|sub-?agents?|(?:the|a|each) task|before (?:you )?start\w*"
    r"|sudo|terminal|package manager|(?:use|with|not|never|of|over) `?(?:uv|pip|poetry|npm|pnpm|yarn|bun|brew|rg|grep)"
    r"|коммит\w*|ветк\w+|отвечай|antworte|responde"
)
_CODE = (
    r"functions?|methods?|class(?:es)?|variables?|constants?|imports?|exports?|modules?|types?|interfaces?|structs?"
    r"|enums?|errors?|exceptions?|log(?:s|ging|ger)?|returns?|param\w*|arguments?|fields?|propert\w+|null\w*|strings?"
    r"|async|await|threads?|loops?|comments?|annotat\w+|constructors?|validat\w+|inputs?|objects?|services?|logic"
    r"|models?|handlers?|apis?|requests?|cach\w+|config\w*|hard-?cod\w+|naming|\w+case|patterns?|syntax|implement\w*"
)


def why_always_on(text: str, evidence: Evidence) -> str | None:
    """A scoped rule loads when a file is opened, which is too late for one on git, the shell or how to answer."""
    lowered = text[:READ_CHARS].lower()
    has_names = any(term.is_identifier for term in evidence.found)
    is_subject = any(term.is_subject for term in evidence.named.values())
    opening = re.split(r"[.;:]\s| [—–] ", lowered, maxsplit=1)[0]
    if re.search(rf"(?<![\w.-])(?:{_WAY_OF_WORKING})(?![\w-])|提交", opening) and not (is_subject or evidence.defining):
        return "the rule is about the way to work, not about particular code"
    is_pointed = has_names or evidence.named or evidence.places or evidence.language or evidence.mentioned
    if not (is_pointed or evidence.best_files or re.search(rf"\b(?:{_CODE})\b", lowered)):
        return "nothing ties the rule to particular code"
    return None
