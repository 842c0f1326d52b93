"""The words of a rule that are worth looking up in a repository."""

import re
from typing import NamedTuple

from mnemo.text.cues import VERBS
from mnemo.text.lexicon import STOP_WORDS, word_set
from mnemo.text.stemming import stem_prefix
from mnemo.text.words import has_humps

READ_CHARS = 2000
_MAX_TERMS = 20
_SUBJECT_WORDS = 3

# Every byte that is no letter or digit becomes a space, so that a term is found with one plain search.
PLAIN = bytes(ord(char.lower()) if char.isalnum() or not char.isascii() else 32 for char in map(chr, range(256)))

# Rules are made of these, whatever they are about.
_GENERIC_WORDS = word_set("""
add added adding allow always appropriate avoid based best better call change changes check clear code consider
correct create define directly doing ensure every example existing explicit explicitly file files first follow get good
include instead keep like make making necessary need needed needs new one ones place possible prefer proper properly
put redacted require required rule run running see set simple specific sure take thing things touch try two update
use used uses using want way well work write writing
""")
_ORDERS = word_set("always avoid add do don't keep make never no only pin prefer put run use write")
_BEFORE_ORDERS = r"\b(?:never|always|not|don't|must|should) $"
_PREDICATES = word_set("always are can cannot get go has have is live may must need needs never only shall should")
# What code that does the thing holds, where that is not the thing's name.
_SIGNS = {"log": (" log ", " logg", " tracing ", " console ", " slog ", " info ", " warn ")}


class Term(NamedTuple):
    shown: str  # as the rule has it
    key: str  # in lower case, without ending or punctuation
    is_identifier: bool
    is_subject: bool  # one of the rule's first words
    is_order: bool = False  # the verb of "never store", which names no folder

    @property
    def needles(self) -> tuple[bytes, ...]:
        """The byte strings to find in text translated with PLAIN. A short word must start a word there."""
        signs = _SIGNS.get(self.key) or (f" {self.key}" if len(self.key) < 5 else self.key,)
        return tuple(sign.encode() for sign in signs)


def first_sentence(text: str) -> str:
    """The first sentence of a rule. Later ones mostly explain."""
    return re.split(r"[.;]\s| [—–] ", text[:READ_CHARS], maxsplit=1)[0]


def sentence_subject(text: str) -> str:
    """The subject of the first sentence, such as `Backends` in "Backends must be idempotent". Empty for an order."""
    opening = r"\W*(?:(?i:all|every|each|the|our|any|new) )*((?:[\w-]+ )??[\w-]+)[*_]* (\w+)"
    for size in (opening, opening.replace("??", "")):
        if not (found := re.match(size, text)) or found[1].split()[0].lower() in _ORDERS:
            break
        if found[2].lower() in _PREDICATES or (found[1].endswith("s") and found[2] in VERBS | _ORDERS):
            return found[1]
    return ""


def rule_terms(text: str) -> list[Term]:
    """The terms to search a repository for, identifiers first. Paths are left to `stated`."""
    text = re.sub(r"\w+://\S+|(?<!\S)\S*/\S*\.\w+\S*", " ", text[:READ_CHARS])
    found: dict[str, Term] = {}
    in_code, counted = False, 0
    for piece in re.finditer(r"`+|[^\W\d]\w*(?:'\w+)?", text):
        word = piece[0].strip("_").removesuffix("'s")
        if word.startswith("`"):
            in_code = not in_code
        elif len(word) > 2 and word.isascii() and (in_code or word.lower() not in STOP_WORDS):
            is_compound = "_" in word or has_humps(word)
            is_name = word.istitle() and bool(re.search(r"[a-z,] $", text[max(piece.start() - 2, 0) : piece.start()]))
            if is_compound or in_code or word.lower() not in _GENERIC_WORDS:
                key = word.lower().replace("_", " ") if is_compound or in_code else stem_prefix(word)
                before = text[max(piece.start() - 12, 0) : piece.start()].lower()
                is_order = word.lower() in VERBS and bool(re.search(_BEFORE_ORDERS, before))
                term = Term(word, key, is_compound or in_code or is_name, counted < _SUBJECT_WORDS, is_order)
                found.setdefault(key, term)
                counted += 1
    for code in re.findall(r"`([^`\n]+)`", text):
        for chain in re.findall(r"[A-Za-z_]\w+(?:\.|::|->|-| )[A-Za-z_]\w+", code)[:2]:
            key = chain.encode(errors="replace").translate(PLAIN).decode()
            found.setdefault(key, Term(chain, key, True, False))
    return sorted(found.values(), key=lambda term: not term.is_identifier)[:_MAX_TERMS]
