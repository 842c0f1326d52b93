"""Spotting the decisions in an agent's message, in English.

A missed decision costs little and a wrong one wastes a review, so a sentence must commit to a choice, and all but the
plainest wordings must also name what was turned down, or why.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemo.text.titles import one_line

_MAX_DECISIONS = 5
_MAX_SENTENCE = 500  # which also bounds the time that any pattern can take
_PART = 120

_WHO = (
    r"(?:\b(?:I|we)(?:'ll|'ve|'m|'re| will| have| am| are)?(?: going to)?"
    r"(?: (?:also|then|now|just|therefore|ultimately|finally|deliberately|intentionally|instead))? |\blet's |^"
    r"|(?<=but )(?=went|chose|picked|opted|settled|decided))"
)
# Enough by themselves.
_DECLARED = (
    rf"{_WHO}(?:decided (?:on |to (?:use |go with )?|that |(?=against |not ))|settled on |agreed (?:on|to use) "
    r"|standardi[sz](?:e|ed|ing) on |chosen? (?:to use |to )?|opt(?:ed|ing) (?:for |to use |to ))"
    r"|^(?:(?:design|final|key|architecture) )?decision(?: made)? ?[:—–] ?(?:we'll |we |I'll )?(?:use |go with )?"
)
# These need an alternative or a reason.
_CHOSEN = (
    r"(?:went|gone|go|going|stick|sticking|stuck|stay|stayed|staying) with|picked|adopted|landed on|ended up using"
    r"|use|used|using|(?:switch|switched|switching|migrated)(?: over)? to"
)
# These tell of any work at all, so they need both.
_BUILT = (
    r"keep|kept|keeping|store|stored|storing|put|made|make|implemented|built|wrote|added|moved|model+ed|model|left"
    r"|pinned|placed|run|return|handled?"
)
_SWAPPED = (
    r"(?:(?:switch(?:ed|ing)?|migrated|moved)(?: [\w-]+){0,3}? from (?P<old>.+?) to "
    r"|(?:replaced?|replacing|swapped(?: out)?|dropped) (?P<gone>.+?) (?:with|for|in favou?r of) )"
)
_VERB = (
    rf"(?P<declared>{_DECLARED})|{_WHO}(?:(?P<swapped>{_SWAPPED})|(?P<chosen>{_CHOSEN}) |(?P<built>{_BUILT}) )"
    r"|\bnow uses "
)
_INSTEAD = r"(?:rather than|instead of|in place of|as opposed to)"
_ALTERNATIVE = rf",? \(?{_INSTEAD} |(?:, | \(|,? and )not (?!only|just|yet)"
_OVER = r"| over (?!https?\b|tls|ssh|tcp|time|to |all |each |every |the (?:wire|network|whole|last|list)|\d)"
_REASON = (
    r",? \(?(?:mainly |mostly |partly )?(?:because|since(?! (?:then|last|yesterday|v?\d))|given(?: that)?|due to"
    r"|so that|as(?= (?:it|they|that|this|we|there)\b)|so(?= (?!far|I\b))"
    r"|(?=to (?:avoid|keep|prevent|reduce|match|stay)\b|for (?:its|their|simplicity|speed|consistency)\b)) ?"
    r"|(?:: | [—–-] |—|; )(?=\w)| \((?=(?:\S+ ){4})"
)
# Before the verb: it is a supposition, someone else's word or an example.
_UNCOMMITTED = (
    r"\b(?:if|unless|whether|once|when(?:ever)?|until|should|could|would|might|maybe|perhaps|probably|either|suppose"
    r"|option|alternatively|otherwise|example|e\.g|recommend|suggest|propose|think|said|says|reads|asked|why|what|how"
    r"|earlier|previously|originally|initially|at first|before|sorry|apolog\w+|mistake\w*|accident\w*|bug|wrong\w*)\b"
)
# Anywhere: it is still open, was a slip, or concerns only the work in hand.
_PASSING = (
    r"\b(?:if you|unless you|let me|want me|your call|for now|for the moment|temporar(?:y|ily)|this (?:time|run|once)"
    r"|by (?:mistake|accident)|my (?:mistake|bad|fault)|which (?:was wrong|caused|broke)|you (?:asked|requested)"
    r"|to (?:check|see|look|find|search|inspect|read|view|confirm|verify|reproduce|debug|investigate|locate|list"
    r"|explore|compare|start (?:with|by)|stop here|wait|ask)"
    r"|(?:grep|ripgrep|rg|sed|awk|cat|curl|ls)\b(?!-)|(?:read|edit|write|bash|glob|search|task) tool|sub-?agent"
    r"|you(?:'re| are) right|good catch|explore agent"
    r"|(?:the|a) wrong|your (?:example|suggestion|message)|git (?:log|blame|diff|stash|status|show|bisect)|to trace"
    r"|to (?:the )?\S+ (?:branch|directory)|^decision\W+(?:pending|needed|required|tbd|none|yours|up to)"
    r"|(?:this|the|my) (?:summary|answer|explanation|reply))\b"
)
_VAGUE = r"(?:it|that|this|them|those|these|both|the (?:first|second|latter|former|same)(?: one| option)?|option \w+)"


class Decision(NamedTuple):
    text: str
    choice: str
    alternatives: list[str]
    reason: str | None


def find_decisions(message: str) -> list[Decision]:
    found: list[Decision] = []
    for sentences in _paragraphs(message):
        for sentence, following in zip(sentences, [*sentences[1:], ""], strict=True):
            if decision := _decision(sentence):
                found.append(_with_reason(decision, following))
            if len(found) == _MAX_DECISIONS:
                return found
    return found


def _paragraphs(message: str) -> Iterator[list[str]]:
    """The sentences of each line of prose, which leaves out code, quotations, tables, headings and open tasks."""
    fence = None
    for raw in message.splitlines():
        line = raw.strip()
        if fence:
            fence = None if line.startswith(fence) and not line.strip(fence[0]) else fence
        elif line.startswith(("```", "~~~")):
            fence = line[: len(line) - len(line.lstrip(line[0]))]
        elif line and not line.startswith((">", "|", "#", "//", "- [ ]")):
            line = re.sub(r"^(?:[-*+•]|\d+[.)]) (?:\[x\] )?", "", " ".join(line.replace("**", "").split()))
            yield re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) (?=[^a-z])", line)


def _decision(sentence: str) -> Decision | None:
    if len(sentence) > _MAX_SENTENCE or sentence.endswith(("?", ":")):
        return None
    plain = sentence.replace("’", "'").rstrip(".!")
    verb = _search(_VERB, plain)
    if not verb or not _is_committed(plain, verb):
        return None
    before, rest = plain[: verb.start()], plain[verb.end() :]
    claim, reason = _split(_REASON, rest)
    choice, others = _split(_ALTERNATIVE + (_OVER if verb["declared"] or verb["chosen"] else ""), claim)
    if opening := _search(rf"{_INSTEAD} ([^,]+),", before):
        others = opening[1]
    if cause := _search(r"^(?:because|since|given(?: that)?) (.+),|^(.+?),? so $", before):
        reason = reason or cause[1] or cause[2]
    others = others or verb["old"] or verb["gone"] or ""
    if verb["declared"]:
        is_enough = True
    elif verb["chosen"] and verb["chosen"].lower().startswith("us"):
        # "Used X to do Y" and "Used 41% of Z" report on the work, whatever reason follows.
        is_enough = bool(others or (reason and verb.start("chosen") and not _search(r"^\d| to \w", choice)))
    elif verb["chosen"]:
        is_enough = bool(others or reason)
    else:
        is_enough = bool(others and reason)
    if not is_enough or not choice or re.fullmatch(_VAGUE, choice.lower().removesuffix(" instead")):
        return None
    if verb["built"]:  # "stored X in Y" means nothing without its verb
        choice = f"{verb['built']} {choice}"
    alternatives = [_tidy(each) for each in re.split(r",? or |, (?!which|and)", _split(r", (?:which|and) ", others)[0])]
    return Decision(sentence, _tidy(choice), [each for each in alternatives[:5] if each], _tidy(reason, 300) or None)


def _is_committed(plain: str, verb: re.Match[str]) -> bool:
    before = plain[: verb.start()]
    if before.endswith("but ") and not _search(r"^(?:I|we)\b", verb[0]) and not _search(r"^(?:I|we)\b", before):
        return False  # someone else's choice
    if before.count('"') % 2 or before.count("`") % 2 or before.count("“") > before.count("”"):
        return False
    # With no subject, a bare verb is advice to the reader, and "Using X…" opens an explanation.
    if not verb.start() and _search(r"^(?:use|using|chosen|go|stick|stay|switch|replace|keep|store|make|put|run|model"
                                    r"|return|handle|keeping|storing|switching|replacing)\b", plain):  # fmt: skip
        return False
    # "We use X" and "I'm using X" describe how things already are.
    if _search(r"^(?:I|we) (?:use|keep|store|run|return|make|handle)\b|^we(?:'re| are) using", verb[0]):
        return False
    return not _search(_UNCOMMITTED, before.rpartition(", but ")[2]) and not _search(_PASSING, plain)


def _with_reason(decision: Decision, following: str) -> Decision:
    """Take a decision's reason from the following sentence, if it has none of its own."""
    if decision.reason or len(following) > _MAX_SENTENCE or following.endswith("?"):
        return decision
    if not _search(r"^(?:it|they|that way|th(?:is|at) (?:keeps|avoids|lets|means|gives)|the reason)\b", following):
        return decision
    return decision._replace(text=f"{decision.text} {following}", reason=_tidy(following, 300))


def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE)


def _split(pattern: str, text: str) -> tuple[str, str]:
    match = _search(pattern, text)
    return (text[: match.start()], text[match.end() :]) if match else (text, "")


def _tidy(part: str, limit: int = _PART) -> str:
    part = part.strip(" ,.;").removesuffix(" instead").removesuffix(" here")
    if part.count("(") < part.count(")"):
        part = part.rpartition(")")[0]
    return one_line(part.replace("`", ""), limit)
