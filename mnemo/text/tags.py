"""Finds candidate tags in a text: its own `#tags`, the products that it names, and its subjects."""

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise

from mnemo.text import lexicon, products
from mnemo.text.entities import find_entities
from mnemo.text.keywords import is_general, number_forms
from mnemo.text.lexicon import word_set
from mnemo.text.wording import own_words, without_code
from mnemo.text.words import is_han, split_words
from mnemo.vault.links import scan

_MAX_WRITTEN = 20
_OPENING_WORDS = 25
_DIRECTIVES = word_set("include define undef if ifdef ifndef elif else endif pragma region endregion")
_HEX_WORDS = word_set("e2e b2b b2c d2c 2fa add bad bed cafe dead decade facade face feed fee")


def written_tags(text: str) -> list[str]:
    """The text's own `#tags`, without issue numbers, colours, directives, selectors and chat channels."""
    if "#" not in text:
        return []
    possible = list(filter(_may_be_tag, scan("\n" + text).tags))[:_MAX_WRITTEN]
    return [tag for tag in possible if not _is_something_else(tag, text)]


def _may_be_tag(tag: str) -> bool:
    is_number_or_colour = re.fullmatch(r"\d.*|[0-9a-f]{3,4}|[0-9a-f]{6,40}|l\d+(?:-l?\d+)?|[a-z]+-\d+", tag)
    is_yearly = re.fullmatch(r"[a-z]+-20\d\d", tag)
    return len(tag) > 1 and tag not in _DIRECTIVES and (tag in _HEX_WORDS or bool(is_yearly) or not is_number_or_colour)


def _is_something_else(tag: str, text: str) -> bool:
    mark = f"#{re.escape(tag)}"
    as_place = rf"\b(?:in|into|to|via|join|channel|slack|selector|id) {mark}(?![\w/-])"
    as_part = rf"{mark}(?: ?[{{>(=]| (?:channel|div|element|anchor|selector|field)\b| [<\"])"
    as_directive = rf"^ *{mark} \w" if tag in ("error", "warning", "import", "line", "nullable") else "(?!)"
    return bool(re.search(f"{as_place}|{as_part}|{as_directive}", text, re.IGNORECASE | re.MULTILINE))


def named_products(text: str) -> list[list[str]]:
    """For each product that the text names, the tags that may stand for it; the first is for a vault that has none."""
    tags = (products.tag_for(entity.name) for entity in find_entities(text) if entity.is_product)
    return [list(dict.fromkeys([tag, tag.replace("-", ""), *_spellings()[tag]])) for tag in tags]


def is_product_tag(tag: str) -> bool:
    """Whether mnemo gives this tag for a product in a vault that has none for it."""
    return tag in _spellings()


@cache
def _spellings() -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for spelling, name in products.NAMES.items():
        spellings.setdefault(products.tag_for(name), []).append(spelling.replace(".", "-").replace(" ", "-"))
    return spellings


@lru_cache(maxsize=4)
def subjects(text: str) -> tuple[str, ...]:
    """The words and pairs of words that the text opens with or comes back to, spelled as tags. Pairs come first."""
    prose = without_code(own_words(text)).strip()
    words = split_words(prose)
    # A shouted word is stress, not a subject.
    lower = ["" if word.text.isupper() and len(word.text) > 4 else word.text.lower() for word in words]
    ends = (at for at, word in enumerate(words) if at > 2 and re.search(r"[.!?]\s|\n\s*[\n*-]", word.gap))
    opening = min(next(ends, len(words)), _OPENING_WORDS)
    pairs = [
        (at, f"{first}-{second}")
        for at, (first, second) in enumerate(pairwise(lower))
        if first and second and words[at + 1].gap == " " and not {first, second} & lexicon.STOP_WORDS
    ]
    nouns = [
        (at, word)
        for at, (before, word, after) in enumerate(zip(["", *lower], lower, [*lower[1:], ""], strict=False))
        if before not in lexicon.BEFORE_VERBS and not (words[at].opens_sentence and after in lexicon.AFTER_VERBS)
    ]
    # Whether "go" or "spring" is a product has been decided already.
    nouns = [(at, word) for at, word in nouns if not is_general(word) and word not in products.NAMES]
    terms = [(at, term) for at, term in (*pairs, *nouns) if term.replace("-", "").isalnum() and term[0].isalpha()]
    uses = Counter(term for _, term in terms)
    found = [term for at, term in terms if at < opening or sum(uses[form] for form in number_forms(term)) > 1]
    return tuple(dict.fromkeys([*found, *_han_pieces(prose)]))


def _han_pieces(text: str) -> list[str]:
    """Every run of two to four Chinese characters in the first sentence, since any of them may be a word."""
    head = "" if text.isascii() else text[:400].partition("。")[0]
    pieces = (head[at : at + size] for at in range(len(head)) if is_han(head[at]) for size in (4, 3, 2))
    return [piece for piece in pieces if len(piece) > 1 and all(map(is_han, piece))]
