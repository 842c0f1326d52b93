"""The router's features. A change here, or in the word lists used here, needs new weights."""

import re
import unicodedata
from itertools import pairwise
from zlib import crc32

from mnemo.classify.moods import is_third_person, mood_features
from mnemo.text.cues import CUES, IRREGULAR_PAST, VERBS
from mnemo.text.lexicon import ENGLISH, PRODUCTS, STOP_WORDS

BUCKETS = 131_071  # A prime; at one byte for each of eleven kinds the table takes 1.4 MB.
_GROUP_WEIGHTS = (1.2, 1.2, 0.8, 0.55, 1.1)
_HEAD_CHARS = 600
_TAIL_CHARS = 200
_SENTENCE_ENDS = frozenset(".!?;:。—\n")
_CLAUSE_ENDS = _SENTENCE_ENDS | {",", "and", "then", "so", "but"}
_ENGLISH_ENDINGS = ("ing", "ed", "ly", "ss", "s")
_OTHER_ENDINGS = (
    *("ться", "тся", "ть", "йте", "ите", "ем", "им", "ет", "ит", "ют", "ят", "ли", "ла", "ло", "л", "ай", "яй", "уй"),
    *("и", "ю", "mos", "ó", "é", "ndo", "ado", "ar", "an", "en", "te", "t", "a", "e"),
)
_KIN = {
    word: name
    for name, words in {
        "a": "an ein eine einen un una",
        "the": "der die das den dem el la los las",
        "is": "are ist sind es son 是",
        "was": "were",
        "this": """these those here это этот эту эти этого тут здесь сюда dieser diese dieses diesen hier
            este esta esto estos estas ese esa eso esos esas aquí 这 那""",
        "i": """i'm i've i'd me my я мне меня мой моя мои моё ich mir mich mein meine meinen meinem meiner bin hab
            yo mi mis soy estoy tengo 我""",
        "we": "we're we've our us мы нас нам наш наша наши wir uns unser unsere nos nosotros nuestro nuestra 我们",
        "you": "ты тебе тебя du dir dich tú te 你",
        "no": "нет никаких без kein keine keinen ohne sin nada",
        "only": "только nur solo 只",
        "in": "on at under inside into from by with for through via в на из через im auf mit über en con por para",
        "not": "isn't aren't doesn't wasn't didn't не nicht 不",
    }.items()
    for word in words.split()
}
_TOKEN = re.compile(r"```|`[^`\n]{1,80}`|https?://\S+|(?a:[\w*@~./-]{0,60}[./_][\w*./-]*[\w*/])|\w+(?:['-]\w+)*|\S|\n")


def feature_groups(text: str) -> list[tuple[set[int], float]]:
    """Hashed features in five groups (words, characters, grammar, outline, moods), each with its features' value."""
    text = _excerpt(text)
    tokens = _TOKEN.findall(text if text.isascii() else _split_chinese(text))
    words = [_word(token) for token in tokens]
    foreign = sum(
        not word.isascii() or (word in STOP_WORDS and word not in ENGLISH) for word in words if word.isalpha()
    )
    is_english = foreign <= sum(word in ENGLISH for word in words)
    classes = [_word_class(word, token, is_english) for word, token in zip(words, tokens, strict=True)]
    moods = mood_features(text) if is_english else _foreign_outline(classes)
    groups = (_word_grams(words), _character_grams(text), _grammar(classes), _outline(words, classes), moods)
    hashed = [
        {crc32(feature.encode(errors="replace"), seed) % BUCKETS for feature in group}
        for seed, group in enumerate(groups)
    ]
    return [(group, weight / len(group) ** 0.5) for group, weight in zip(hashed, _GROUP_WEIGHTS, strict=True) if group]


def _excerpt(text: str) -> str:
    """Both ends of the text. A final full stop and an opening capital are dropped: hasty notes lack them."""
    text = text.lstrip("\ufeff").strip()
    if len(text) > _HEAD_CHARS + _TAIL_CHARS:
        text = f"{text[:_HEAD_CHARS]} {text[-_TAIL_CHARS:]}"
    lines = unicodedata.normalize("NFKC", text).replace("’", "'").splitlines()
    text = "\n".join(" ".join(line.split()) for line in lines if line.strip())
    return (text[:1].lower() + text[1:]).removesuffix(".").removesuffix("。")


def _split_chinese(text: str) -> str:
    """Put spaces around each Chinese cue word, and around every other ideograph."""
    pieces, at = [], 0
    while at < len(text):
        if "\u3400" <= text[at] <= "\u9fff":
            word = next((text[at : at + size] for size in (3, 2) if text[at : at + size] in CUES), text[at])
            pieces.append(f" {word} ")
            at += len(word)
        else:
            pieces.append(text[at])
            at += 1
    return "".join(pieces)


def _word(token: str) -> str:
    """The token in lowercase, or a stand-in for an address, path, number or piece of code."""
    if token.startswith(("http://", "https://")):
        return "<url>"
    body = token.strip("`")
    if len(body) > 1:
        if body[0].isdigit():
            return "<version>" if "." in body else "<number>"
        if "*" in body or body.endswith("/"):
            return "<glob>"
        if "/" in body or "." in body:
            return "<path>"
        if "_" in body or body != token:
            return "<code>"
    return "<number>" if token.isdigit() else token.lower()


def _word_class(word: str, token: str, is_english: bool) -> str:
    """A rough part of speech, which carries over to words that training never saw."""
    if word in CUES or word in _KIN:
        return CUES.get(word) or _KIN[word]
    if word in STOP_WORDS or not word[0].isalpha():
        return word
    if len(word) == 1:
        return word if word in "了的是在都会就才" else "x-"
    if word in PRODUCTS and word not in VERBS:
        return "<product>"
    if not token[1:].islower():
        return "<code>"
    ending = next((end for end in (_ENGLISH_ENDINGS if is_english else _OTHER_ENDINGS) if word.endswith(end)), "")
    if token[0].isupper() and word not in VERBS:
        return "X-"
    if not is_english:
        return f"x-{ending}-"
    if word in VERBS:
        return "v-"
    if ending == "ed" or word in IRREGULAR_PAST:
        return "PAST"
    if ending == "s" and is_third_person(word):
        return "v-s"
    return f"x-{ending}"


def _word_grams(words: list[str]) -> list[str]:
    stems = [f"{word[:5]}-" for word in words if len(word) > 4 and word[0] != "<"]
    return [*words, *stems, *(f"{a} {b}" for a, b in pairwise(["^", *words, "$"]))]


def _character_grams(text: str) -> list[str]:
    padded = f" {text.lower()} "
    return [padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1)]


def _grammar(classes: list[str]) -> list[str]:
    padded = ["^", *classes, "$"]
    features = [" ".join(padded[at : at + size]) for size in (2, 3) for at in range(len(padded) - size + 1)]
    marked = [name for name in padded if not name.startswith(("x-", "X-"))]
    return features + [f"{a}~{b}" for at, a in enumerate(marked) for b in marked[at + 1 : at + 3]]


def _outline(words: list[str], classes: list[str]) -> list[str]:
    """How the text and its clauses open, how it ends, how long it is, and which cues it has."""
    features = [f"length {int(len(words) ** 0.5 * 1.5)}"]
    features += [f"first {' '.join(words[:size])}" for size in (1, 2)]
    features += [f"opens {' '.join(classes[:size])}" for size in (1, 2, 3)]
    features += [f"ends {' '.join(classes[-size:])}" for size in (1, 2)]
    features.append(f"sentences {min(4, sum(word in _SENTENCE_ENDS for word in words[:-1]))}")
    features += [f"clause {a} {b}" for a, b in zip(words, classes[1:], strict=False) if a in _CLAUSE_ENDS]
    cues = {name for name in classes if name[0] == "<" or name.isupper() or name in ("i", "we", "you", "this", "?")}
    return [*features, *cues, *(f"{classes[0]} with {cue}" for cue in cues)]


def _foreign_outline(classes: list[str]) -> list[str]:
    """The features that replace moods in other languages, so that their cues get weights of their own."""
    return ["foreign", *(f"foreign {name}" for name in classes if name.isupper()), f"foreign first {classes[0]}"]
