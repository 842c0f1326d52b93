"""The clauses of a sentence, as far as its small words and punctuation tell."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.text.lexicon import STOP_WORDS, word_set
from mnemo.text.titles.outline import CLAIM_WORDS, outline

AUXILIARIES = word_set("""
is are was were has have had must should shall can cannot could will would may might does did needs requires gets
ist sind muss müssen darf soll wird werden es son está debe deben должен должна должны
""")
REASONS = word_set("""
because since so which bc cuz b/c causing meaning making whereas weil damit porque потому поскольку чтобы поэтому
""")
EXCEPTIONS = word_set("unless until except without only but außer aber salvo pero кроме но")
CONDITIONS = EXCEPTIONS | word_set("if when whenever while though although wenn si если")
SUBORDINATORS = REASONS | CONDITIONS | word_set("that where who whose what whether how why as before after once")
PREPOSITIONS = word_set("""
in on at for with by from after before during via using through across under inside within behind against plus
в на для при с после mit für bei en con para por
""")
CONJUNCTIONS = word_set("and и und y")
# A clause that opens with one of these sets the scene; the claim comes after it.
SCENE_WORDS = word_set("""
when whenever if after before while although though during in on for at as since because once until unless according
despite with without from under by to given когда если после перед при в на для чем
wenn falls nach beim bei im für je cuando si después antes al en para tras según cuanto
""")
_SCENE_ADVERBS = word_set("previously currently now however instead otherwise")
_SCENE_OPENINGS = ("the more ", "the less ", "the longer ", "the bigger ", "如果", "当", "在", "由于", "因为", "虽然")
_NEGATIONS = word_set("""
not never no nothing cannot dont doesnt isnt cant wont не нет нельзя никогда nicht nie niemals kein keine keinen nunca
jamás
""")
_FOREIGN_NEGATION = r"不|没|禁止|无法|切勿|\b(?:не|nicht|nunca)\b"
_CLAUSE_OPENERS = word_set("it it's its we i they you this that's there then never always don't do use")
_EXAMPLE_OPENERS = word_set("e.g. i.e. including especially")
_TWO_WORD_OPENERS = frozenset(["due to", "in order", "such as", "for example", "rather than", "instead of"])
_PURPOSES = word_set("""
avoid prevent ensure keep make catch get allow let stop reduce save dodge preserve confirm see check match support
""")
_BEFORE_INFINITIVES = word_set("need needs how tries try tried fails fail failed want wants way able have has used")
_MAY_END = word_set("off it them up down out nothing nicht nie now too again here there all both once yet first only")
_NEEDS_MORE = word_set("""
using use uses used run runs new following follows pattern like called named include includes including contains means
depends based relies need needs requires such e.g. i.e. due according compared rather instead between
""")
_GAP = re.compile(r"[,;:] |[，；：、]| [—–-]{1,2} |—| (?:→|->|=>|&&|\|\|?) | ")
_AFTER_LABELS = (":", "：", "—", "–", "-", "→", "->")


class Gap(NamedTuple):
    """A place between two words."""

    start: int
    end: int
    mark: str  # the punctuation there, if any
    before: str  # the words on either side, in lower case
    after: str

    @property
    def ends_clause(self) -> bool:
        return self.mark in (";", "；", "—", "–", "-", "--")

    @property
    def dangles(self) -> bool:
        """Whether the word before it calls for more."""
        if self.mark == ";":
            return False
        may_end = self.before in _MAY_END and (self.mark or self.after in SUBORDINATORS)
        return not self.before or self.before in _NEEDS_MORE or (self.before in STOP_WORDS and not may_end)


def find_gaps(claim: str) -> list[Gap]:
    """The gaps between a claim's words, outside code, quotes and brackets."""
    shown = outline(claim)
    words = [word.lower() for word in _GAP.split(shown)]
    return [Gap(*gap.span(), gap[0].strip(), words[at], words[at + 1]) for at, gap in enumerate(_GAP.finditer(shown))]


def denies(word: str) -> bool:
    return word in _NEGATIONS or word.endswith(("n't", "n’t"))


def main_start(claim: str, gaps: list[Gap]) -> int:
    """Where the claim proper starts: after any label or scene."""
    start = 0
    for gap in (gap for gap in gaps if gap.mark):
        clause = claim[start : gap.start]
        words = clause.lower().split()
        is_citation = sum(word.islower() for word in clause.split()) * 3 <= len(words)
        has_verb = any(word in AUXILIARIES or denies(word) for word in words)
        is_label = not start and not has_verb and (len(words) <= CLAIM_WORDS or is_citation)
        sets_scene = SCENE_WORDS.intersection(words[:1]) or clause.lower().startswith(_SCENE_OPENINGS)
        sets_scene = sets_scene or clause.lower() in _SCENE_ADVERBS
        if gap.mark == "," and gap.after in REASONS:
            break
        if (is_label and gap.mark in _AFTER_LABELS) or (sets_scene and gap.mark in (*_AFTER_LABELS, ",", "，")):
            start = gap.end
        elif gap.mark != "," or not is_citation:
            break
    return start


def point_start(claim: str, gaps: list[Gap], main: int) -> int:
    """Where the main clause's verb or negation starts, which a title must reach. `main` if no word tells."""
    opening, in_relative_clause = claim[main:].lower().partition(" ")[0], False
    if denies(opening) or opening in AUXILIARIES:
        return main
    for gap in (gap for gap in gaps if gap.start > main):
        is_verb = gap.after in AUXILIARIES or gap.after.endswith(("n't", "n’t")) or gap.after == "never"
        explains = (gap.after in REASONS or gap.after in CONDITIONS) and gap.after not in ("which", "only")
        is_second = (gap.mark and gap.after in ("and", "or")) or (is_verb and gap.before in ("and", "or", "to"))
        if gap.ends_clause or gap.mark == ":" or explains or is_second:
            break
        is_main_verb = not in_relative_clause or gap.after in ("must", "should", "shall")
        if is_verb and is_main_verb and gap.before not in SUBORDINATORS:
            return gap.end
        in_relative_clause = in_relative_clause or gap.after in SUBORDINATORS
    negation = None if claim.isascii() or " the " in claim else re.compile(_FOREIGN_NEGATION).search(claim, main)
    if negation and not any(gap.mark for gap in gaps if main < gap.start < negation.start()):
        return negation.start()
    return main


def opens_clause(gaps: Sequence[Gap]) -> bool:
    """Whether what follows the first of these gaps only explains the claim or adds to it."""
    gap, following = gaps[0], gaps[1].after if len(gaps) > 1 else ""
    if gap.ends_clause or gap.mark in (":", "：", "，") or gap.after in _EXAMPLE_OPENERS:
        return True
    if gap.after == "while":
        return bool(gap.mark)
    if gap.after == "like":
        return gap.before.endswith("s") and gap.before not in ("looks", "works", "behaves", "acts", "seems", "feels")
    if gap.after in REASONS:
        return following not in ("far", "many", "much", "long")
    if gap.after == "to":
        return following in _PURPOSES and gap.before not in _BEFORE_INFINITIVES
    if gap.after == "and":
        return following in _CLAUSE_OPENERS or following in AUXILIARIES or (bool(gap.mark) and following == "the")
    is_list_item = following in ("and", "or") or (len(gaps) > 1 and gaps[1].mark)
    if gap.mark == "," and (gap.after in _CLAUSE_OPENERS or (gap.after.endswith("ing") and not is_list_item)):
        return True
    return f"{gap.after} {following}" in _TWO_WORD_OPENERS
