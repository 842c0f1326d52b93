"""Parses a short text into a claim: its subject, what it says of that, and what it denies."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from mnemo.relations.amounts import read_amount
from mnemo.relations.vocabulary import Piece, pieces
from mnemo.text import lexicon
from mnemo.text.words import is_han

# A label is a number that names a thing ("ticket 12"). A choice and a scope are members of a group in `meanings/`.
Sort = Literal["word", "name", "amount", "label", "choice", "scope"]

_BREAKS = frozenset(",;:.!?()—。\n")
_SUBJECT_PIECES = 10
_SILENT = frozenset(("not", "instead", "change", "break", "reason", "aux", "skip", "every"))
_PRESENT = ("is", "are", "must", "should", "get", "gets")
_CONCLUSIONS = ("so", "hence", "therefore", "thus", "why")
_ARTICLES = ("the", "a", "an", "our")


class Term(NamedTuple):
    key: str  # the same for words that mean the same
    sort: Sort
    group: str = ""  # an amount's measure, or the group of a choice or scope
    figure: str = ""
    weight: float = 1.0
    at: int = 0
    denied: bool = False
    in_subject: bool = False
    in_setting: bool = False  # after "for", "on", "when"…
    aside: bool = False  # in a reason or a later clause


class Claim(NamedTuple):
    terms: tuple[Term, ...]
    words: tuple[str, ...]  # every stem, in order
    tells_of_change: bool  # "now", "no longer", "moved"
    is_event: bool
    is_personal: bool  # its subject is one name, as in "Ana plays chess"
    roles: frozenset[str]  # of all its words
    clauses: int


@lru_cache(maxsize=10_000)  # `consolidate` and `compact` read each text to pair it, and again to judge it
def read_claim(text: str) -> Claim:
    found = pieces(text)
    verb = _main_verb(found)
    terms: list[Term] = []
    aside = False
    for start, end in _clauses(found):
        aside = aside or "reason" in found[start].roles or (start > verb and len(terms) > 3)
        terms += _clause_terms(found, start, end, verb, aside=aside)
    if verb and not any(term.sort == "amount" for term in terms):
        terms = [_place_as_amount(term, found) for term in terms]
    terms = _deny_rejected(terms, found)
    changed = any("change" in piece.roles or ("instead" in piece.roles and " " in piece.text) for piece in found)
    tense = found[verb].text if verb < len(found) else ""
    is_past = tense not in _PRESENT and (tense.endswith("ed") or any("past" in piece.roles for piece in found))
    return Claim(
        tuple(terms),
        tuple(piece.stem for piece in found if piece.text not in _BREAKS and piece.stem not in _ARTICLES),
        changed,
        is_past and not changed and all(term.key != "choose" for term in terms),
        _opens_with_a_person(text, found),
        frozenset(role for piece in found for role in piece.roles),
        sum(end - start > 1 for start, end in _clauses(found)),
    )


def _deny_rejected(terms: list[Term], found: list[Piece]) -> list[Term]:
    """Mark the alternatives that a conclusion rejects as denied: Maven in "Maven was too slow, so we use Gradle"."""
    turn = next((at for at, piece in enumerate(found) if piece.text in _CONCLUSIONS), len(found))
    winners = {term.group: term.key for term in terms if term.at > turn and term.sort == "choice" and not term.denied}
    return [
        term._replace(denied=True) if term.at < turn and winners.get(term.group, term.key) != term.key else term
        for term in terms
    ]


def _place_as_amount(term: Term, found: list[Piece]) -> Term:
    """Turn the number of a place into an amount: in "the printer is on floor 3" it is the claimed value."""
    if term.sort == "label" and not term.in_subject and "place" in found[term.at - 1].roles:
        return term._replace(key=f"number:{term.figure}", sort="amount", group="number")
    return term


def _opens_with_a_person(text: str, found: list[Piece]) -> bool:
    if (
        len(found) < 3
        or not (found[0].text.istitle() and found[0].text.isalpha())
        or found[0].meaning
        or found[0].roles
    ):
        return False
    name, following = found[0].text.lower(), found[1]
    if any(name in words for words in (lexicon.STOP_WORDS, lexicon.TOPICS, lexicon.PRODUCTS)):
        return False
    if name.endswith(("ing", "ion", "ment", "ed")) or following.text in ("are", "were", "have"):
        return False
    is_owner = text.startswith(("'s ", "’s "), len(name))
    return is_owner or following.text.endswith(("s", "ed", "ly")) or bool(following.roles & {"past", "feeling"})


def _main_verb(found: list[Piece]) -> int:
    """The position of the main verb, where the subject ends. It is 0 in an order such as "Use tabs"."""
    opening = found[:_SUBJECT_PIECES]
    if not opening or opening[0].roles & {"not", "skip"} or opening[0].stem in ("we", "i", "you", "use", "prefer"):
        return 0
    verbs: list[int] = []
    for at, piece in enumerate(opening):
        # "Plan A costs" has no article.
        follows_a_noun = at > 0 and (opening[at - 1].stem not in _ARTICLES or _is_spelled_as_name(found, at - 1))
        if piece.text in _BREAKS or piece.roles & {"break", "reason"}:
            if verbs:
                break
        elif "aux" in piece.roles or (" " in piece.text and piece.text.startswith(("is ", "are ", "has ", "have "))):
            return at
        elif follows_a_noun and ("verb" in piece.roles or piece.text.endswith("ed")):
            verbs.append(at)
    # In "the build cache expires", the verb is the one that agrees with a singular.
    agreeing = [at for at in verbs if found[at].text.endswith(("s", "ed"))]
    opens_with_verb = "verb" in found[0].roles or found[0].text.endswith("ed")
    return next(iter(agreeing or verbs), 0 if opens_with_verb else min(3, len(found) // 2 + 1))


def _clauses(found: list[Piece]) -> Iterator[tuple[int, int]]:
    start = 0
    for at, piece in enumerate(found):
        joins_a_denial = piece.stem == "and" and any("not" in each.roles for each in found[at + 1 : at + 4])
        if at > start and (piece.text in _BREAKS or piece.roles & {"break", "reason"} or joins_a_denial):
            yield start, at
            start = at
    if found:
        yield start, len(found)


def _clause_terms(found: list[Piece], start: int, end: int, verb: int, *, aside: bool) -> list[Term]:
    terms: list[Term] = []
    denials, rejecting, in_setting, at = 0, 0, False, start
    is_choice = False
    while at < end:
        piece = found[at]
        term, following = _term(found, at, verb)
        is_choice = is_choice or piece.meaning in ("choose", "like") or "change" in piece.roles
        is_second_best = piece.stem == "to" and any(each.stem == "prefer" for each in found[max(at - 4, 0) : at - 1])
        sets_aside = is_choice and (piece.stem in ("over", "from") or is_second_best)
        if denials and piece.stem == "without":  # "no merge without a review" asks for both
            denials -= 1
        elif "instead" in piece.roles or sets_aside or _denies_only_what_follows(found, at, start):
            rejecting = 3
        elif "not" in piece.roles or piece.meaning.startswith("!"):
            denials += 1
        elif piece.stem in ("to", "for", "in", "on", "with", "as", "and"):
            rejecting = 0
        # "Cannot exceed 5" states a limit, and "not until approved" a condition.
        if denials and ("unless" in piece.roles or (piece.meaning in ("limit", "minimum") and piece.stem != "limit")):
            denials -= 1
        if term:
            terms.append(Term(*term[:5], at, rejecting > 0, at < verb, in_setting, aside))
            rejecting = max(rejecting - 1, 0)
        elif piece.stem not in _ARTICLES:
            in_setting = "scoping" in piece.roles
        at = following
    return [term._replace(denied=not term.denied) for term in terms] if denials % 2 else terms


def _denies_only_what_follows(found: list[Piece], at: int, start: int) -> bool:
    """Whether a denial leaves the rest of its clause standing: "with no retries", "using Celery not RQ"."""
    if "not" not in found[at].roles:
        return False
    follows_a_choice = at - 2 >= start and found[at - 2].meaning in ("use", "choose") and not found[at - 1].roles
    return found[at - 1].stem == "with" or (follows_a_choice and found[at].text == "not")


def _term(found: list[Piece], at: int, verb: int) -> tuple[Term | None, int]:
    """The term that starts here, if any, and where to read on."""
    piece = found[at]
    if amount := read_amount(found, at):
        if at and amount.measure == "number" and _is_label(found, at, amount.end, verb):
            return Term(f"#{amount.value}", "label", figure=amount.figure), amount.end
        return Term(f"{amount.measure}:{amount.value}", "amount", amount.measure, amount.figure), amount.end
    meaning, lower = piece.meaning, piece.text.lower()
    if meaning.startswith(("=", "~")):
        sort: Sort = "choice" if meaning[0] == "=" else "scope"
        return Term(meaning, sort, meaning.partition(":")[0]), at + 1
    if meaning.startswith(("size*", "length*", "mass*")):  # "weights are in grams"
        return Term(meaning, "choice", meaning.partition("*")[0]), at + 1
    if meaning and "*" not in meaning and ("change" not in piece.roles or meaning == "own"):
        return Term(meaning.removeprefix("!"), "word"), at + 1
    is_filler = piece.roles & _SILENT or lower in lexicon.STOP_WORDS
    if (is_filler and not _is_spelled_as_name(found, at)) or not any(map(str.isalnum, lower)):
        return None, at + 1
    if is_han(lower):
        return Term(piece.stem, "word", weight=0.5 * len(lower.split())), at + 1
    return Term(piece.stem, "name" if _is_name(found, at, verb) else "word"), at + 1


def _is_spelled_as_name(found: list[Piece], at: int) -> bool:
    """Whether a capital makes a stop word a name, as in "plan A", "the US region" and "written in Go"."""
    piece = found[at]
    follows_a_word = at > 0 and found[at - 1].text not in _BREAKS
    is_emphasis = piece.roles & {"not", "instead"} or piece.text in ("I", "MUST", "ALWAYS", "ONLY", "ALL")
    return follows_a_word and piece.text[0].isupper() and piece.is_capitalised and not is_emphasis


def _is_label(found: list[Piece], at: int, end: int, verb: int) -> bool:
    before = found[at - 1]
    if before.text == "#":
        return True
    if "." in found[at].text or not found[at].text[0].isdigit():
        return False
    is_noun = before.text.isalpha() and before.text.lower() not in lexicon.STOP_WORDS
    is_product = before.meaning.startswith(("=", "~")) or before.text.lower() in lexicon.PRODUCTS
    names_the_subject = end <= verb and is_noun and before.meaning not in ("limit", "minimum", "version")
    return not is_product and ("numbered" in before.roles or names_the_subject)


def _is_name(found: list[Piece], at: int, verb: int) -> bool:
    text = found[at].text
    if (
        not text.isalpha()
        or text.lower() in lexicon.PRODUCTS
        or (at and found[at].is_capitalised and found[at - 1].text not in _BREAKS)
    ):
        return " " not in text
    # Any word has a capital at the start, so there only a lone subject that is no common noun counts.
    is_common = text.lower() in lexicon.TOPICS or text.endswith(("s", "ing")) or bool(found[at].roles)
    is_alone = verb == 1 or (
        verb == 2 and len(found) > 1 and (found[1].is_capitalised or bool(found[1].roles & _SILENT))
    )
    return at == 0 and (text.isupper() or (is_alone and text[0].isupper() and not is_common))
