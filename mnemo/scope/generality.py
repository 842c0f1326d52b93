"""Whether a rule is about code at all, or about the way to work."""

import re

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


def is_about_working(text: str) -> bool:
    """As a rule on git, reviews, the shell or how to answer is. No file is opened for those, so none could load it."""
    return bool(re.search(rf"(?<![\w.-])(?:{_WAY_OF_WORKING})(?![\w-])", text.lower())) or "提交" in text


def speaks_of_code(text: str) -> bool:
    return bool(re.search(rf"\b(?:{_CODE})\b", text.lower()))
