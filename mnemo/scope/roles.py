"""Whether a path in a rule is the code that it governs, or only its remedy, an example or a tool."""

import re

from mnemo.scope.mentions import Mention, is_glob

_CLAUSE_END = r"[.;!?](?:\s|$)|\s[—–→]\s|\s--?\s|\n|, (?:then |and |but |so )?(?=(?:{verbs})\b)"
_TOUCH = r"(?:touch|edit|chang|modif|updat|add|work|writ|renam|delet|remov)"
_CONDITION = rf"\b(?:when(?:ever)?|if|after|before|while)\b(?: \w+){{0,2}} {_TOUCH}|\bchanges? (?:to|in)\b"
_PROHIBITION = r"\W*(?:never|do \W*not|don't|no|nothing|avoid)\b|.*\b(?:nothing|must \W*(?:not|never))\b"
# What one does to another file, on account of the code at hand.
_REMEDIES = (
    "add|append|call|check|configure|consult|copy|create|declare|define|document|edit|export|extend|follow|import"
    "|include|list|look|mirror|read|refer|regenerate|register|reuse|review|run|rerun|update|use"
)
_POINTS_AWAY = (
    r"\b(?:e\.g\.,?|i\.e\.,?|such as|like|for example,?|example:?|per|from|via|through|outside(?: of)?|except(?: in)?"
    r"|(?:as|defined|described|documented|shown|declared|listed|registered|updated|enforced) (?:in|by)"
    r"|(?:helper|function|wrapper|util|utilit|class|macro|fixture|template|constant|hook|client|factor|builder|logger"
    r"|pattern|guide|script)\w* (?:in|at))(?: the)?$"
)
_IS_DESTINATION = r"\b(?:goes|go|belongs?|lives?) (?:in|into|under|to)$"
_WHERE_THINGS_BELONG = (
    r"(?:\b(?:go(?:es)?|belongs?|lives?|be|placed|kept|stored|registered|defined)"
    r"|^\W*(?:always )?(?:put|place|define|declare|register|create|add|keep|store)\b[^.;]*) (?:in|into|under|to)"
    r"(?: both| the)?$|(?:放|放在|走|到|属于|更新)$"
)
_PLAIN_OPENING_CHARS = 60
_RUN = r"(?:re-?)?run(?:ning)?|execut(?:e|ing)|invoke|see|запус[кт]\w*|выполн\w*|см\.|siehe|ejecut\w*|corre|véase"
_TOOLS = r"python3?|bash|sh|node|ruby|source|npx|pytest|-[a-z]"
_BY_MEANS = r"(?:(?<!\w)(?:use|using|via|with|through|call|через|используй\w*|mit|über|con|usa|mediante)|用|通过)$"


def continues_list(mention: Mention, previous: Mention) -> bool:
    """Whether a mention continues a list with the previous one, and so has the same role."""
    gap = mention.start - previous.start - len(previous.word)
    return 0 < gap < 16 and bool(re.fullmatch(r"(?i)[`*]*(?:,|,? and|,? or| /| \+) [`*]*", mention.before[-gap:]))


def is_governed(mention: Mention, *, in_first_sentence: bool) -> bool:
    """Whether the rule applies to this path. After the first sentence, only wording like "when you change" counts."""
    if _is_run_or_cited(mention):
        return False
    clause = re.split(_CLAUSE_END.format(verbs=_REMEDIES), mention.before.lower().replace("e.g.", "like"))[-1]
    bare = clause.rstrip(" `\"'*_")
    is_aside = bare.count("(") > bare.count(")") and bare.strip("(") != ""
    if is_aside or bare.endswith(("[", "](", "mdc:")) or re.search(_POINTS_AWAY, bare):
        return False
    if re.search(_CONDITION, clause) or (in_first_sentence and re.match(_PROHIBITION, clause)):
        return True
    if not in_first_sentence:
        return bool(re.search(rf"\b(?:never|not|don't)\W+(?:\w+ )?{_TOUCH}\w*$", bare))
    if not _names_a_file(mention.word):
        return not (mention.word.count("*") and re.match(r"\W*(?:always )?(?:check|review|read)\b", clause))
    # A label or a line number says where something is, and a description after a dash what it is.
    locates = bare.endswith(":") or re.match(r"[`*]*\s(?:[—–]|--?)\s|:\d[\d-]*`", mention.after)
    is_remedy = re.match(rf"\W*(?:always |also |then )?(?:{_REMEDIES})\b", clause) and not _is_used_there(bare)
    return not (locates or is_remedy or re.search(_IS_DESTINATION, bare))


def is_all_it_governs(mention: Mention) -> bool:
    """Whether the rule applies to this path alone.

    A rule on where things belong is broken elsewhere, and a file deep in a long sentence is named in passing.
    """
    before = mention.before.lower().rstrip(" `\"'*_")
    if re.search(_CONDITION, before):
        return True
    if re.search(_WHERE_THINGS_BELONG, before) and not re.match(_PROHIBITION, before):
        return False
    is_in_passing = mention.start > _PLAIN_OPENING_CHARS or re.match(
        r"[`*]* (?:[a-z]+ )?(?:for|if|when)\b", mention.after
    )
    return not (_names_a_file(mention.word) and is_in_passing)


def touched_names(text: str) -> set[str]:
    """The names in "when you touch Courier" and "after changes to `Plan` or `Change`"."""
    changing = _CONDITION.replace("|add", "").replace("|writ", "")  # "when you add a Backend" is about new ones
    listed = r"`?\w+(?:\(\))?`?(?:(?:,|,? or|,? and) `?[A-Z]\w+`?)*"
    pattern = rf"(?i:{changing})\w* (?:to |in |on )?(?:the |any |a )?({listed})"
    return {name for names in re.findall(pattern, text) for name in re.findall(r"\w+", names)}


def _is_used_there(clause: str) -> bool:
    """Whether a clause is like "use Decimal in", where the path is governed, and not like "use `round_up` in"."""
    return bool(re.match(r"\W*(?:always )?use (?!the\b)[^`(_]+ in$", clause))


def _names_a_file(word: str) -> bool:
    name = word.rpartition("/")[2]
    return not is_glob(word) and ("." in name[1:] or (name[:1].isupper() and "/" not in word)) and name[0] != "."


def _is_run_or_cited(mention: Mention) -> bool:
    before, word = mention.before.rstrip(" `\"'("), mention.word
    if mention.in_command or re.search(rf"(?:(?<!\S)(?:{_TOOLS})|(?i:(?<!\w)(?:{_RUN}))|运行|执行|参见)$", before):
        return True
    if re.match(r"[`\"']? (?:ausführen|aus\b|laufen|starten)", mention.after):
        return True
    is_file = not word.endswith("/") and not is_glob(word)
    return is_file and bool(re.search(_BY_MEANS, before, re.IGNORECASE))
