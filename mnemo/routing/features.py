"""What the router sees of a text. Training and classifying share this; a change here needs new weights."""

import re
import unicodedata
from itertools import pairwise
from zlib import crc32

from mnemo.routing.cues import CUES
from mnemo.routing.lexicon import STOP_WORDS

BUCKETS = 131_071  # A prime; at one byte for each of eleven kinds the table takes 1.4 MB.
_HEAD_CHARS = 700
_TAIL_CHARS = 200
_SENTENCE_ENDS = frozenset(".!?;:。—\n")
_CLAUSE_ENDS = _SENTENCE_ENDS | {",", "and", "then", "so", "but"}
_ENDINGS = (
    *("ing", "ed", "ly", "tion", "est", "er", "ss", "s"),
    *("ться", "тся", "ть", "йте", "ите", "ем", "им", "ет", "ит", "ют", "ят", "ли", "ла", "л", "й", "и"),
    *("amos", "imos", "ó", "é", "ar", "an", "en", "te", "t"),
)
_TOKEN = re.compile(r"```|`[^`\n]{1,80}`|https?://\S+|(?a:[\w*@~./-]*[\w*][./_][\w*./-]*[\w*/])|\w+(?:['-]\w+)*|\S|\n")


def feature_groups(text: str) -> list[set[int]]:
    """Hashed features in four groups (words, characters, grammar, outline), each to be scaled by its own size."""
    text = _excerpt(text)
    spaced = text if text.isascii() else "".join(f" {c} " if "\u3400" <= c <= "\u9fff" else c for c in text)
    raw = _TOKEN.findall(spaced)
    words = [_word(token) for token in raw]
    classes = [_word_class(word, token) for word, token in zip(words, raw, strict=True)]
    groups = (_word_grams(words), _character_grams(text), _grammar(words, classes), _outline(text, words, classes))
    return [
        {crc32(feature.encode(errors="replace"), seed) % BUCKETS for feature in group}
        for seed, group in enumerate(groups)
    ]


def _excerpt(text: str) -> str:
    text = text.strip().lstrip("\ufeff")
    if len(text) > _HEAD_CHARS + _TAIL_CHARS:
        text = f"{text[:_HEAD_CHARS]} {text[-_TAIL_CHARS:]}"
    lines = unicodedata.normalize("NFKC", text).replace("’", "'").splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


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


def _word_class(word: str, token: str) -> str:
    """A rough part of speech, which carries over to words that training never saw."""
    if word in CUES:
        return CUES[word]
    if word in STOP_WORDS or not word[0].isalpha() or len(word) == 1:
        return word
    if not token[1:].islower():
        return "<code>"
    ending = next((ending for ending in _ENDINGS if word.endswith(ending)), "")
    if word.isascii() and ending not in ("ing", "ed", "ly", "s"):
        ending = ""
    return ("X-" if token[0].isupper() else "x-") + ending


def _word_grams(words: list[str]) -> list[str]:
    return [*words, *(f"{a} {b}" for a, b in pairwise(["^", *words, "$"]))]


def _character_grams(text: str) -> list[str]:
    padded = f" {text.lower()} "
    return [padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1)]


def _grammar(words: list[str], classes: list[str]) -> list[str]:
    padded = ["^", *classes, "$"]
    features = [" ".join(padded[at : at + size]) for size in (2, 3) for at in range(len(padded) - size + 1)]
    marked = [name for name in classes if not name.startswith(("x-", "X-"))]
    features += [f"{a}~{b}" for at, a in enumerate(marked) for b in marked[at + 1 : at + 3]]
    return features


def _outline(text: str, words: list[str], classes: list[str]) -> list[str]:
    """How the text and its clauses open, how it ends, how long it is, and which cues it has."""
    features = [f"length {int(len(words) ** 0.5 * 1.5)}", f"lower {text[:1].islower()} {text[-1:].isalnum()}"]
    features += [f"first {' '.join(words[:size])}" for size in (1, 2)]
    features += [f"opens {' '.join(classes[:size])}" for size in (1, 2, 3)]
    features += [f"ends {' '.join(classes[-size:])}" for size in (1, 2)]
    features.append(f"sentences {min(4, sum(word in _SENTENCE_ENDS for word in words[:-1]))}")
    features += [
        f"clause {word} {after}" for word, after in zip(words, classes[1:], strict=False) if word in _CLAUSE_ENDS
    ]
    features += [name for name in classes if name[0] == "<" or name.isupper() or name == "x-ed"]
    return features
