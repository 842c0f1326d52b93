"""The words that matter in a memory: named things, topical tags and recall triggers."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from mnemo.routing import lexicon
from mnemo.routing.lexicon import STOP_WORDS

__all__ = ["STOP_WORDS", "content_words", "entities", "suggest_tags", "triggers"]

_MAX_ENTITIES = 5
_MAX_TAGS = 4
_MAX_TRIGGERS = 6
_READ_CHARS = 4000

_WORD_ENDINGS = (
    "tion", "sion", "ment", "ness", "ity", "ing", "ed", "ly", "able", "ible", "ive", "ous", "ful", "less", "ize",
    "izer", "ator", "ical", "ional", "ance", "ency", "body", "ción",
)  # fmt: skip
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


class _Token(NamedTuple):
    text: str
    gap: str  # What stands between the token before and this one.
    opens_sentence: bool


def content_words(text: str) -> list[str]:
    """The casefolded words of `text`, in order, without stop words."""
    words = _WORD.findall(text.replace("REDACTED", " ").replace("’", "'").casefold())
    stems = (word.removesuffix("'s") for word in words)
    return [word for word in stems if word not in STOP_WORDS]


def telling_stems(text: str) -> frozenset[str]:
    """The stems of the words that say what a text is about."""
    from mnemo.routing.stemming import stems

    words = {word for word in content_words(text) if not word.isdigit()}
    return frozenset(stems([word for word in words if not is_general(word)]))


@lru_cache(maxsize=4096)
def is_general(word: str) -> bool:
    """Whether a lower-case word could stand in a text on any subject."""
    if (len(word) < 2 and word.isascii()) or word in STOP_WORDS:
        return True
    lists = (lexicon.NOT_TOPICS, lexicon.CODE_WORDS, lexicon.CALENDAR)
    return word not in lexicon.TOPICS and any(form in words for form in _base_forms(word) for words in lists)


def is_ordinary(word: str) -> bool:
    """Whether a lower-case word belongs to the language, so that a capital does not make it a name."""
    lists = (lexicon.TOPICS, lexicon.EVERYDAY_TOPICS, lexicon.KEYWORDS, lexicon.NOT_NAMES, _ordinary_words())
    if is_general(word) or any(form in words for form in _base_forms(word) for words in lists):
        return True
    return len(word) > 6 and word.removesuffix("s").endswith(_WORD_ENDINGS)


@cache
def _ordinary_words() -> frozenset[str]:
    with open(os.path.join(os.path.dirname(__file__), "ordinary-words.txt"), encoding="utf-8") as file:
        return frozenset(file.read().split())


def _base_forms(word: str) -> list[str]:
    stem = word[:-2] if word.endswith(("ed", "ly")) else word[:-3] if word.endswith("ing") else ""
    return [*number_forms(word), stem, stem + "e"] if len(stem) > 2 else number_forms(word)


def name_key(name: str) -> str:
    """What the spellings of one name share: `build-cache`, `Build Caches` and `BuildCache`, but not `1.2` and `12`."""
    if not name.isascii():  # only Latin accents go: in other scripts a mark makes another word
        name = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", name))
    parts = [part for part in re.split(r"[\s_.,:;!?'’`\"()/·∕—–-]+", name.casefold()) if part]
    parts = parts[1:] if parts[1:] and parts[0] in ("the", "a", "an") else parts
    key = "".join(f".{b}" if a[-1:].isdigit() and b[0].isdigit() else b for a, b in pairwise(["", *parts]))
    # Enough of the ending goes for singular and plural to meet: `caches` and `cache`, `retries` and `retry`.
    return re.sub(r"(?:ies|ie|y)$", "y", key).removesuffix("s").removesuffix("e").removesuffix("s") if key[4:] else key


def entities(text: str) -> list[str]:
    """The products, technologies, people and record numbers that `text` names, in order."""
    return _unique(_names(_tokens(text)))[:_MAX_ENTITIES]


def suggest_tags(text: str, known: Callable[[Collection[str]], Mapping[str, int]]) -> list[str]:
    """Up to four topical tags: the text's own #tags, then those the vault uses, then its main terms.

    `known` returns, of the lowercase candidates that it is given, those in use, with their counts.
    """
    terms = _terms(text)
    tokens = [token._replace(text=_as_tag(token.text)) for token in _tokens(text)]
    tokens = [token if _can_be_tag(token.text) else token._replace(text="") for token in tokens]
    pairs = [f"{a.text}-{b.text}" for a, b in pairwise(tokens) if a.text and b.text and b.gap == " "]
    words = [token.text for token in tokens if token.text and token.text not in lexicon.NOT_TOPICS]
    candidates = _unique([*pairs, *map(_as_tag, terms), *words, *_han_pieces(text)])
    forms = {candidate: number_forms(candidate) for candidate in candidates}
    counts = known({form for group in forms.values() for form in group})
    used = [max(group, key=lambda form: counts.get(form, 0)) for group in forms.values()]
    used = sorted((tag for tag in used if tag in counts), key=lambda tag: ("-" not in tag, -counts[tag]))

    tags = _unique(re.findall(r"(?<!\S)#([^\W\d][\w/-]*)", _prose(text).lower()))
    tags = [tag for tag in tags if not re.fullmatch(r"[0-9a-f]{6}|(?=.*\d)[0-9a-f]{3,8}|fff|include|define", tag)]
    del tags[_MAX_TAGS:]
    # New tags stop at three, so that a vault does not fill with tags used once.
    for choices, limit in ((used, _MAX_TAGS), (map(_as_tag, terms), 3), (_nouns(_tokens(text)), 2)):
        for tag in choices:
            if len(tags) < limit and _can_be_tag(tag) and not any(_overlap(tag, other) for other in tags):
                tags.append(tag)
    return tags


def triggers(text: str, title: str) -> list[str]:
    """The identifiers, error names, files and key terms that should make an agent open this memory."""
    text = text[:_READ_CHARS]
    spans = [span.strip() for span in re.findall(r"`([^`\n]{2,40})`", text)]
    words = re.findall(r"[A-Za-z0-9_@./*$-]+", re.sub(r"https?://\S+", " ", text))
    code = [word for word in (word.rstrip(".-") for word in words) if _is_identifier(word)]
    found: list[str] = []
    for term in [*spans, *code, *entities(text), *_terms(text), *_nouns(_tokens(title))[:2]]:
        repeats = any(term.casefold() in other.casefold() for other in found)
        if term and len(term) <= 48 and "REDACTED" not in term and not repeats:
            found.append(term)
    return found[:_MAX_TRIGGERS] or list(dict.fromkeys(content_words(text)))[:3]


def _prose(text: str) -> str:
    """The start of the text, with a semicolon in place of code, addresses and masked secrets."""
    text = text[:_READ_CHARS].replace("’", "'").replace("[REDACTED]", ";").replace("REDACTED", ";")
    return re.sub(r"(?s:```.*?(?:```|\Z))|`[^`\n]*`|https?://\S+", ";", text)


def _tokens(text: str) -> list[_Token]:
    prose, end = _prose(text), 0
    tokens: list[_Token] = []
    spaced = prose if prose.isascii() else "".join("·" if _is_han(char) else char for char in prose)
    for match in re.finditer(r"[.@/$~-]*\w[\w.@/\\'+#=-]*\(?", spaced):
        word = match.group().rstrip(".'-").removesuffix("'s")
        gap = spaced[end : match.start()]
        opens = not tokens or any(mark in gap for mark in '.!?:\n"“«—|')
        tokens.append(_Token(word, gap, opens and "·" not in gap))
        end = match.start() + len(word)
    return tokens


def _names(tokens: list[_Token]) -> Iterator[str]:
    words = [token.text.lower() for token in tokens]
    is_german = sum(word in lexicon.GERMAN for word in words) > sum(word in lexicon.ENGLISH for word in words)
    lowercase = {token.text for token in tokens if token.text.islower()}
    at = 0
    while at < len(tokens):
        end = at
        while end < len(tokens) and _is_capitalised(tokens[end].text) and (end == at or tokens[end].gap == " "):
            end += 1
        run, after = tokens[at:end], words[end] if end < len(words) else ""
        if len(run) > 1 and run[0].opens_sentence and not _starts_name(run, lowercase):
            run = run[1:]
        name = " ".join(token.text for token in run)
        is_subject = after in lexicon.NAME_VERBS or not (after in STOP_WORDS or after in lexicon.NOT_TOPICS)
        is_lone_name = len(run) == 1 and _is_lone_name(run[0], after, is_german) and name.lower() not in lowercase
        is_full_name = len(run) == 2 and after in lexicon.NAME_VERBS if is_german else 1 < len(run) <= 3
        if not run and words[at] in lexicon.PRODUCTS and words[at] not in lexicon.ALSO_WORDS:
            yield lexicon.PRODUCTS[words[at]]
        elif name.lower() in lexicon.PRODUCTS:
            if not (run[0].opens_sentence and name.lower() in lexicon.ALSO_WORDS and not is_subject):
                yield lexicon.PRODUCTS[name.lower()]
        elif is_lone_name or is_full_name:
            yield name
        else:
            yield from (lexicon.PRODUCTS[token.text.lower()] for token in run if token.text.lower() in lexicon.PRODUCTS)
        at = max(end, at + 1)


def _starts_name(run: list[_Token], lowercase: Collection[str]) -> bool:
    """Whether the first word of a sentence belongs to the name after it: "Priya Nair", but not "Use Redis"."""
    first, second = run[0].text.lower(), run[1].text.lower()
    if f"{first} {second}" in lexicon.PRODUCTS:
        return True
    ordinary = first in lowercase or first in lexicon.TOPICS or not _may_be_noun(first)
    return not ordinary and second not in lexicon.PRODUCTS


def _is_capitalised(word: str) -> bool:
    lower = word.lower()
    if word.islower() or lower in STOP_WORDS or _is_date_word(lower):
        return False
    if lower in lexicon.PRODUCTS or _is_record(word):
        return True
    plain = word.replace("-", "").replace("'", "").isalpha() and not _is_identifier(word)
    return plain and all(part[:1].isupper() for part in word.split("-")) and not word.removesuffix("s").isupper()


def _is_lone_name(token: _Token, after: str, is_german: bool) -> bool:
    word = token.text.lower()
    if _is_record(token.text):
        return True
    is_class = token.text.endswith(lexicon.CLASS_ENDINGS)
    if is_class or word in lexicon.NOT_TOPICS or any(form in lexicon.TOPICS for form in number_forms(word)):
        return False
    if token.opens_sentence or is_german:
        return after in lexicon.PERSON_VERBS and not word.endswith(("ing", "body", "one"))
    return len(word) > 2


def _is_record(word: str) -> bool:
    prefix, _, number = word.partition("-")
    standard = prefix in ("UTF", "SHA", "AES", "ISO", "RSA", "UTC", "GMT")
    return (
        len(prefix) > 1 and prefix.isalpha() and prefix.isupper() and number.replace("-", "").isdigit() and not standard
    )


def _is_identifier(word: str) -> bool:
    if len(word) < 3 or word.lower() in lexicon.PRODUCTS or word in ("e.g", "i.e", "and/or", "z.B"):
        return False
    pattern = r"^--?[a-z]|^\.[a-z]|[A-Za-z]_|_[A-Za-z]|[\w*]\.[A-Za-z]|[a-z]/|^[a-z]+[A-Z]|^E[A-Z]{5,}$|^[A-Z]+-?\d{3}"
    is_error = word.endswith(("Error", "Exception", "Warning")) and word not in ("Error", "Exception", "Warning")
    humps = sum(a.islower() and b.isupper() for a, b in pairwise(word))
    return is_error or humps > 1 or re.search(pattern, word) is not None


def _terms(text: str) -> list[str]:
    """Names and likely nouns, the most topical first."""
    tokens = _tokens(text)
    scores: Counter[str] = Counter()
    for name in _names(tokens):
        if not _is_record(name):
            scores[name.lower()] += 8 if name.lower() in lexicon.PRODUCTS else 3
    nouns, before = set(_nouns(tokens)), ""
    for token in tokens:
        word = token.text.lower()
        singular = next((form for form in number_forms(word) if form in lexicon.TOPICS), None)
        if singular and _can_be_tag(singular):
            scores[singular] += 1 if singular in scores else 5
        elif word in nouns:
            marked = before in lexicon.DETERMINERS or (token.text[0].isupper() and not token.opens_sentence)
            scores[word] += 2 if marked else 1
        before = word
    for piece in _han_pieces(text):
        if piece in lexicon.TOPICS:
            scores[piece] += 5
    return [term for term, score in scores.most_common(12) if score > 1]


def _nouns(tokens: list[_Token]) -> list[str]:
    """Words that are likely nouns, judged by their ending and their neighbours."""
    words = ["", *(token.text.lower() for token in tokens), ""]
    gaps = [*(token.gap for token in tokens[1:]), ""]
    nouns = []
    for token, before, word, after, gap in zip(tokens, words, words[1:], words[2:], gaps, strict=False):
        is_verb = before in lexicon.BEFORE_VERBS or (gap == " " and after in lexicon.AFTER_VERBS)
        is_word = word.replace("-", "").isalpha() and len(word) > 3 and not _is_identifier(token.text)
        if is_word and not is_verb and _may_be_noun(word):
            nouns.append(word)
    return nouns


def _may_be_noun(word: str) -> bool:
    if word in STOP_WORDS or _is_date_word(word) or word.endswith(lexicon.NOT_NOUN_ENDINGS):
        return False
    return not any(form in lexicon.NOT_TOPICS for form in number_forms(word))


def _is_date_word(word: str) -> bool:
    return word in lexicon.CALENDAR or word.removesuffix("s") in lexicon.CALENDAR


def _as_tag(term: str) -> str:
    return term.lower().replace("c++", "cpp").replace("c#", "csharp").replace(".js", "js").replace(" ", "-")


def _can_be_tag(tag: str) -> bool:
    plain = tag.replace("-", "").isalnum() and tag[0].isalpha()
    return plain and 2 <= len(tag) <= 30 and tag not in STOP_WORDS and not _is_date_word(tag)


def number_forms(word: str) -> list[str]:
    """The word, then its English singular or plural."""
    if word.endswith("ies"):
        return [word, word[:-3] + "y", word[:-1]]
    if word.endswith(("sses", "xes", "ches", "shes")):
        return [word, word[:-1], word[:-2]]
    if word.endswith(("ss", "x", "ch", "sh")):
        return [word, word + "es"]
    if word.endswith("s"):
        return [word, word[:-1]]
    return [word, word + "s", word[:-1] + "ies"] if word.endswith("y") else [word, word + "s"]


def _overlap(tag: str, other: str) -> bool:
    if _is_han(tag[0]):
        return tag in other or other in tag
    return any(f"-{form}-" in f"-{b}-" for a, b in ((tag, other), (other, tag)) for form in number_forms(a))


def _han_pieces(text: str) -> list[str]:
    """Chinese has no spaces, so any two to four characters in a row may be a word."""
    head = text[:400]
    pieces = (head[at : at + size] for at in range(len(head)) if _is_han(head[at]) for size in (4, 3, 2))
    return [piece for piece in pieces if len(piece) > 1 and all(map(_is_han, piece))]


def _is_han(char: str) -> bool:
    return "\u3400" <= char <= "\u9fff"


def _unique(items: Iterator[str] | list[str]) -> list[str]:
    return list(dict.fromkeys(items))
