"""Whether each clause of an English text orders, reports or describes. Its words alone seldom tell."""

import re
from itertools import pairwise
from typing import NamedTuple

from mnemo.text.cues import CUES, IRREGULAR_PAST, VERBS
from mnemo.text.lexicon import word_set

_MAX_CLAUSES = 12
_COMMIT_TYPES = "feat|fix|chore|docs?|refactor|tests?|ci|build|perf|style|revert|release|wip"
# Each with a sign that it needs, so that a plain sentence waits for few patterns to compile.
_MARKS = {
    "commit type": (": ", rf"^(?:{_COMMIT_TYPES})(?:\([^)]*\))?!?: "),
    "area": (": ", r"^[a-z][\w./()-]*: "),
    "ticket": ("", r"\(#\d+\)$|^\[?[A-Za-z]+-\d+\]?"),
    "done": ("] ", r"^(?:[-*] )?\[[xX]\] "),
    "to do": ("[ ]", r"^(?:[-*] )?\[ \] "),
    "bullets": ("", r"^[-*] .*\s[-*] "),
    "bold label": ("**", r"^\W{0,3}\*\*[^*]{1,40}(?::\*\*|\*\* ?[:—–-])"),
    "bold claim": ("**", r"^\*\*[^*]*\w[.!]\*\*"),
    "shouting": ("", r"\b(?:MUST|NEVER|ALWAYS|NOT|DO|IMPORTANT|CRITICAL)\b"),
    "link": ("", r"\]\(|(?<!\S)@[\w.]+/"),
    "code": ("`", "`"),
    "bare folder": ("", r"(?<![`\w/.*])[\w./*-]*(?:/ |/\*|\*\.)"),
    "lines": ("\n", r"\n"),
}
_CLAUSE_END = re.compile(r"([.!?;:]) +|\s([—–→]|--?|->|\*)\s|—|\n|, (?=(?:so|then|but|never|always|don't|do not) )")
_ASIDE = re.compile(r" \([^()]*\)")
_WORD = re.compile(r"[\w§]+(?:['./-][\w§]+)*|,")
_LEADING = word_set("so then but and also just please first finally now instead otherwise only")
_CONDITIONS = word_set("if when whenever before after for in to on while once unless where inside with at during")
_SUBORDINATORS = _CONDITIONS | word_set("that which who so because as what how whether why until since from , and or")
_FINITE = word_set("is are was were has have had does did can will would could isn't aren't doesn't won't can't cannot")
_OBJECT_OPENERS = word_set("a an the all any every each it them this these your our its their new § only one both")
_MUST = word_set("must should shall mustn't shouldn't required forbidden banned mandatory prohibited preferred")
_BELONGS = word_set("go goes belong belongs live lives stay stays")
_INSTRUCTING = frozenset(["order", "ban", "must", "no", "always"])


class Clause(NamedTuple):
    mood: str
    verb: str
    words: list[str]


def mood_features(text: str) -> list[str]:
    marks = [name for name, (sign, pattern) in _MARKS.items() if sign in text and re.search(pattern, text)]
    clauses = clauses_of(text)
    if not clauses:
        return marks
    main = next((clause for clause in clauses if clause.mood != "label"), clauses[0])
    orders = [clause for clause in clauses if clause.mood in _INSTRUCTING]
    size = f"size {min(int(sum(len(clause.words) for clause in clauses) ** 0.5), 7)}"
    moods = ["^", *(clause.mood for clause in clauses), "$"]
    whole = [*marks, size, f"orders {min(len(orders), 3)}", f"plain {not marks}"]
    features = [*whole, *(f"main {main.mood} {each}" for each in ("", main.verb, *whole))]
    features += (f"{main.verb} {each}" for each in (size, f"plain {not marks}"))
    features += (f"{a} > {b}" for a, b in pairwise(moods))
    features += (f"has {clause.mood} {each}" for clause in clauses for each in ("", clause.verb))
    features += (f"{clause.mood} with {CUES[word]}" for clause in clauses for word in clause.words if word in CUES)
    features += (f"label {word}" for clause in clauses[:1] if clause.mood == "label" for word in clause.words)
    return [*features, " ".join(moods[:5])]


def clauses_of(text: str) -> list[Clause]:
    text = re.sub(r"`+[^`]*`+", "§", re.sub(r"\]\([^)]*\)|\*\*|__|^\W*\[.\]|\b[ei]\.[ge]\.", "", text))
    text, start = _ASIDE.sub("", text), 0
    clauses: list[Clause] = []
    for end in [*_CLAUSE_END.finditer(text), None]:
        words = _WORD.findall(text[start : end and end.start()].lower())
        is_label = end is not None and end[1] in (None, ":") and len(words) <= 4 and not clauses
        start = end.end() if end else start
        if words:
            mood, verb = _mood(words)
            is_label = is_label and (mood in ("phrase", "did", "does") or len(words) == 1)
            clauses.append(Clause("label", "", words) if is_label else Clause(mood, verb, words))
    return clauses[:_MAX_CLAUSES]


def _mood(words: list[str]) -> tuple[str, str]:
    words = _without_leading(words)
    if words[0] in _CONDITIONS:
        for at in (at + 1 for at, word in enumerate(words[:-1]) if word == ","):
            if (later := _main_mood(_without_leading(words[at:]))[0]) in _INSTRUCTING:
                return later, "if"
    return _main_mood(words)


def _without_leading(words: list[str]) -> list[str]:
    while words[1:] and (words[0] in _LEADING or (words[0].endswith("ly") and words[0] not in VERBS)):
        words = words[1:]
    return words


def _main_mood(words: list[str]) -> tuple[str, str]:
    first, second = words[0], "".join(words[1:2])
    if first in ("never", "don't", "avoid") or (first, second) == ("do", "not"):
        return ("describes", first) if is_third_person(second) or _is_past(second) else ("ban", first)
    if first == "always":
        return ("describes", first) if is_third_person(second) else ("always", "")
    if modal := next((word for word in words if word in _MUST), None):
        return "must", modal
    if first == "no":
        return "no", ""
    before_more = next((words[:at] for at, word in enumerate(words) if at and word in _SUBORDINATORS), words)
    if first.removeprefix("re-") in VERBS and (second in _OBJECT_OPENERS or not _has_finite_verb(before_more[1:])):
        return ("see", "") if first == "see" else ("order", first)
    if _is_past(first) or (is_third_person(first) and not _has_finite_verb(before_more[1:])):
        return "did" if _is_past(first) else "does", first
    if any(word in ("was", "were", "had", "did", "would", "could", "didn't", "wasn't") for word in words):
        return "reports", ""
    if verb := next((word for word in words[1:] if word in _BELONGS), None):
        return "belongs", verb
    if verb := next((word for word in words[1:] if word in _FINITE or is_third_person(word)), None):
        return "describes", verb
    if verb := next((b for a, b in pairwise(words) if b in VERBS and a.endswith("s") and a not in _FINITE), None):
        return "all do", verb
    return "reports" if any(map(_is_past, words[1:3])) else "phrase", ""


def _has_finite_verb(words: list[str]) -> bool:
    followed = (a for a, b in pairwise(words) if b in _OBJECT_OPENERS)
    return any(word in _FINITE for word in words) or any(map(is_third_person, followed))


def is_third_person(word: str) -> bool:
    return word.endswith("s") and (word[:-1] in VERBS or word[:-2] in VERBS or f"{word[:-3]}y" in VERBS)


def _is_past(word: str) -> bool:
    return word not in VERBS and (word.endswith("ed") or word in IRREGULAR_PAST)
