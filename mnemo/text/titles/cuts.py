"""Every way to cut a long sentence down, each with its cost.

An ellipsis marks every cut after which the rest would not stand as a claim, or would claim more than the text did.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from mnemo.text.cues import VERBS
from mnemo.text.lexicon import STOP_WORDS, word_set
from mnemo.text.titles.clauses import (
    AUXILIARIES,
    CONDITIONS,
    CONJUNCTIONS,
    EXCEPTIONS,
    PREPOSITIONS,
    REASONS,
    SCENE_WORDS,
    SUBORDINATORS,
    Gap,
    denies,
    find_gaps,
    main_start,
    opens_clause,
    point_start,
)
from mnemo.text.titles.outline import CLAIM_WORDS, is_ideograph, outline, size

Cut = tuple[float, str]  # a cost, and the title or the mark that ends it

# What a cut costs, by what it leaves out.
_ASIDE = 1.0
_CLAUSE = 2.0
_DETAIL = 3.5  # a label, a call's arguments, the middle of a list
_PHRASE = 6.0
_MIDDLE = 9.0
_CONDITION = 10.0
_WORD = 14.0
_THIN = 3.0  # for each telling word that a title is short of

_SHORTEST_CLAIM_CHARS = 30
_SHORTEST_SCENE_CHARS = 12
_BRACKETED = r" \(\0+\)(?![\w(])|（\0+）"
_DASHED = r" (—|–|--) [^—–;]{1,160}? \1(?= )|, which [^,;]{1,80},(?= (?:is|are|was|has|must|should|\w+s) )"
_LIST_MIDDLE = r"(?:, (?!and |or )[^\s,;:]+(?: [^\s,;:]+){0,2}){2,}(?=, (?:and|or) )"
_DETERMINERS = word_set("the a an all every each")
_LIMITING = word_set("only confirmation approval permission except")
_WARNINGS = word_set("❌ bad wrong avoid forbidden rejected deprecated old myth anti-pattern antipattern")


def possible_cuts(claim: str, limit: int) -> Iterator[Cut]:
    for base, wording in _shorter_versions(claim):
        yield from ((base + cost, title) for cost, title in _cuts(wording, limit) if len(title) <= limit)


def _shorter_versions(claim: str) -> Iterator[Cut]:
    """The claim, and then versions without its asides, arguments, middle list items and label, each with its cost."""
    yield 0, claim
    for pattern, signs in ((_BRACKETED, (" (", "（")), (_DASHED, (" — ", " – ", " -- ", ", which "))):
        asides = list(re.finditer(pattern, outline(claim))) if any(sign in claim for sign in signs) else []
        for aside in reversed(asides[-6:]):
            words = claim[aside.start() : aside.end()].strip(" ()（）—–-").lower().split()
            limits = len(words) < 2 * CLAIM_WORDS and any(denies(word) or word in _LIMITING for word in words)
            if not limits and not CONDITIONS.intersection(words[:1]):
                claim = claim[: aside.start()] + claim[aside.end() :]
                yield _ASIDE, claim
    if "(" in claim and (brief := re.sub(r"(?<=\w)\([^()`]{24,}\)(?: -> [^`]+(?=`))?", "(…)", claim)) != claim:
        claim = brief
        yield _DETAIL, claim
    # A long list keeps its first items and its last, and so whatever is said of them.
    if claim.count(", ") > 2 and (items := re.search(_LIST_MIDDLE, outline(claim))):
        for comma in list(re.finditer(", ", items[0]))[1:8]:
            yield _DETAIL + 0.5, f"{claim[: items.start() + comma.start()]}, …{claim[items.end() + 1 :]}"
    if claim.endswith(('"', "”")) and (quote := re.search(r'(?:^|(?<=: ))["“]\0{60,}["”]$', outline(claim))):
        claim = claim[: quote.start()] + claim[quote.start() + 1 : -1].rstrip(".")  # so that it can be cut inside
        yield _ASIDE, claim
    if rest := _without_label(claim):
        yield _DETAIL, rest


def _without_label(claim: str) -> str | None:
    """What follows `Label: `, if that is a sentence which does not need it."""
    at = outline(claim).find(": ")
    label, rest = claim[: max(at, 0)].lower().split(), claim[at + 2 :]
    words = rest.lower().split()
    if not (words and 0 < len(label) <= CLAIM_WORDS + 1):
        return None
    has_subject = words[0] in _DETERMINERS or rest.startswith("`")
    stands_alone = (has_subject and AUXILIARIES.intersection(words)) or words[0] in ("if", "when")
    qualifies = any(word in SCENE_WORDS or word in _WARNINGS or denies(word) for word in label)
    is_name = claim.startswith("`")  # what the rest is said of
    return rest if stands_alone and not (qualifies or is_name) else None


def _cuts(claim: str, limit: int) -> Iterator[Cut]:
    gaps = find_gaps(claim)
    main = main_start(claim, gaps)
    point = point_start(claim, gaps, main)
    endings = {len(claim): (0.0, ""), **dict(_endings(claim, gaps, main, point, limit))}
    yield from ((cost, claim[:end] + mark) for end, (cost, mark) in endings.items())
    # Where the point or its exception comes too late to fit, what leads up to it gives way.
    shortest_openings = {point: main, main: _SHORTEST_SCENE_CHARS} if main else {point: 0}
    clause = takewhile(lambda gap: not gap.ends_clause, (gap for gap in gaps if gap.start > point))
    if exception := next((gap for gap in clause if gap.after in EXCEPTIONS), None):
        shortest_openings[exception.end] = point + _SHORTEST_CLAIM_CHARS
    for start, shortest in shortest_openings.items():
        openings = list(_openings(claim[:start], [gap for gap in gaps if gap.end < start], range(shortest + 1, limit)))
        for end, (cost, mark) in endings.items():
            if end > limit and 0 < end - start < limit and not mark:
                yield from ((cost + more, f"{opening} … {claim[start:end]}") for more, opening in openings)


def _openings(lead: str, gaps: list[Gap], lengths: range) -> Iterator[Cut]:
    """The starts of `lead` that can stand for all of it."""
    for at, gap in enumerate(gaps):
        is_too_early = gap.start not in lengths or at < 2
        if not is_too_early and not gap.dangles and not any(denies(each.after) for each in gaps[at:]):
            joins = gap.after in PREPOSITIONS or gap.after in SUBORDINATORS or gap.after in ("of", "to", "or", "and")
            yield _MIDDLE + (0 if gap.mark or joins else 5) + 3 * gap.before.endswith("ing"), lead[: gap.start]
    if not gaps and is_ideograph(lead[:1]):
        yield from ((_MIDDLE, lead[:end]) for end in range(8, len(lead), 8))


def _endings(claim: str, gaps: list[Gap], main: int, point: int, limit: int) -> Iterator[tuple[int, Cut]]:
    """Each place where the title may end."""
    words = claim.lower().split()
    telling = [size(word) / (2 if "`" in word else 1) * (word not in STOP_WORDS) for word in words]
    first = sum(gap.start <= main for gap in gaps)
    for at, gap in enumerate(gaps):
        if not 0 < gap.start - point < 2 * limit or gap.dangles or size(claim[point : gap.start][:40]) < 2:
            continue
        cost, mark = _ending(claim[main:].partition(" ")[0].lower(), gaps[first:at], gaps[at:])
        if _is_qualified(gaps[at:]):
            cost, mark = max(cost, _CONDITION), " …"
        said = sum(telling[: claim.count(" ", 0, gap.start) + 1])
        yield gap.start, (cost + _THIN * max(CLAIM_WORDS - 1 - said, 0), mark)


def _ending(opening: str, kept: list[Gap], dropped: list[Gap]) -> Cut:
    """The cost and closing mark of a cut between `kept` and `dropped`. `opening` is the main clause's first word."""
    gap = dropped[0]
    starts = [at for at, each in enumerate(kept) if each.ends_clause or each.mark == ":" or each.after in SUBORDINATORS]
    clause = kept[starts[-1] :] if starts else kept
    if gap.ends_clause:
        resumes = next((each.after for each in dropped[1:] if each.mark == gap.mark != ";"), "")
        return (_WORD, " …") if resumes in AUXILIARIES else (_CLAUSE, "")  # dashes around an aside, before the verb
    if starts and len(clause) < (2 if gap.mark else CLAIM_WORDS):  # a further clause has barely begun
        return _WORD + 3, " …"
    lacks_object = gap.mark == ":" and bool(kept) and kept[-1].before in AUXILIARIES and gap.before in VERBS
    lacks_goal = gap.after in ("to", "into") and any(each.after == "from" for each in clause)
    if lacks_object or lacks_goal:
        return _WORD + 3, " …"
    if opens_clause(dropped):
        return _CLAUSE + (gap.after not in REASONS), ""
    if gap.mark in (",", "、"):
        is_list = gap.after == "or" or any(each.mark == gap.mark for each in (*clause, *dropped[1:7]))
        adds = gap.after in STOP_WORDS or gap.after.endswith(("ed", "ly"))  # else it may stand between adjectives
        return (_PHRASE + 1, ", …") if is_list else (_PHRASE - 1, "") if adds else (_PHRASE + 3, ", …")
    if gap.mark:
        return _PHRASE + 1, " …"
    if gap.after in CONJUNCTIONS or gap.after in PREPOSITIONS:
        is_whole = _is_whole([each.after for each in clause], dropped, is_subordinate=bool(starts))
        if gap.after in CONJUNCTIONS:
            return (_PHRASE, "") if is_whole else (_PHRASE + 2, " …")
        # Without its phrase, `never run it in production` would forbid more than it did.
        forbids = any(denies(word) or word == "avoid" for word in (opening, *(each.after for each in kept)))
        is_whole = is_whole and not forbids and not gap.before.endswith(("ed", "ing"))
        is_whole = is_whole and not (gap.before in VERBS and any(each.after in ("let", "lets") for each in kept[-4:]))
        return (_PHRASE + 0.5 + bool(starts), "") if is_whole else (_PHRASE + 4, " …")
    if gap.after in ("that", "where", "or", "to", "as") or gap.after in CONDITIONS or gap.after.startswith("-"):
        return _PHRASE + 2, " …"
    return _WORD, " …"


def _is_whole(words: list[str], dropped: list[Gap], *, is_subordinate: bool) -> bool:
    """Whether the words of a clause seem to reach past its verb and object."""
    if len(words) < CLAIM_WORDS or AUXILIARIES.intersection(words[-2:]):
        return False
    if dropped[0].after == "and" and {"both", "between"}.intersection(words):
        return False
    if not is_subordinate or AUXILIARIES.intersection(words):
        return True
    rest = takewhile(lambda gap: not opens_clause([gap]), dropped)
    return any(word.endswith(("s", "ed")) for word in words) and not any(gap.after in AUXILIARIES for gap in rest)


def _is_qualified(dropped: list[Gap]) -> bool:
    """Whether a cut takes a condition, an exception or a denial from the clause that it leaves."""
    for at, gap in enumerate(dropped):
        starts_anew = (gap.mark not in ("", ",") and gap.after in ("if", "when")) or (gap.mark and gap.after == "while")
        if gap.after in CONDITIONS and not starts_anew:
            return True
        if opens_clause(dropped[at : at + 2]):
            break
        if denies(gap.after) and not gap.mark and at < 3 and dropped[0].after not in CONJUNCTIONS:
            return True
    return False
