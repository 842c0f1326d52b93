"""Recall triggers: the terms in an index row that should make an agent open the memory."""

import re
from collections.abc import Iterator

from mnemo.text import lexicon
from mnemo.text.entities import entities
from mnemo.text.keywords import is_ordinary, number_forms
from mnemo.text.tags import subjects
from mnemo.text.wording import own_words, without_code
from mnemo.text.words import has_humps, split_words

_MAX_TRIGGERS = 6
_MAX_CHARS = 48
_MAX_COMMAND_WORDS = 3

_NOT_IDENTIFIERS = lexicon.word_set("e.g i.e z.b d.h a.m p.m a.k.a")
_SOURCE_FOLDERS = lexicon.word_set(
    "src lib pkg cmd bin app apps docs test tests packages scripts internal config origin"
)


def triggers(text: str, title: str) -> list[str]:
    """Up to six terms: code, error messages, files and identifiers first, then names, acronyms and topics."""
    said = own_words(text)
    prose = without_code(said)
    names = entities(text)
    found: list[str] = []
    for term in (
        *(term for span in re.findall(r"(?<!`)`([^`\n]+)`", said) for term in _from_code(span.strip())),
        *_error_messages(said),
        *(word for word in _identifiers(prose) if not any(word in name for name in names)),
        *(name for block in said.split("```")[1::2] for name in _identifiers(block) if _is_error(name)),
        *names,
        *_identifiers(own_words(title.replace("…", "REDACTED"))),
        *_acronyms([word.text for word in split_words(prose)]),
        *_topics(text),
    ):
        if len(term) > _MAX_CHARS and _is_identifier(file_name := term.rpartition("/")[2]):
            term = file_name
        forms = number_forms(term.casefold())
        repeats = any(form in other.casefold() for other in found for form in forms)
        if len(term) <= _MAX_CHARS and "REDACTED" not in term and not repeats:
            found.append(term)
        if len(found) == _MAX_TRIGGERS:
            break
    return found


def _from_code(span: str) -> list[str]:
    """The triggers in inline code: a name or a short command whole, else the names in it. None has a comma."""
    words = span.split() or [""]
    if "://" in words[0] or not re.search(r"[^\W\d_]{2}", span) or re.fullmatch(r"[0-9a-f]{7,}", span):
        return []
    if re.fullmatch(r"[\w@$.:/*~{}-]+(?:\(\))?|\w[\w.-]*/\S*", span) and "," not in span:
        bare = span.removesuffix(":")
        is_plain_word = bare.isalpha() and not has_humps(bare) and (len(bare) < 3 or is_ordinary(bare.lower()))
        return [] if is_plain_word else [bare]
    command = re.match(rf"[a-z][\w.-]+(?: -{{0,2}}[a-z][\w:-]+(?!\S)){{1,{_MAX_COMMAND_WORDS - 1}}}", span)
    if command and words[0] not in lexicon.KEYWORDS:
        return [command[0], *_identifiers(span[command.end() :])]
    return list(_identifiers(span))


def _error_messages(text: str) -> list[str]:
    if '"' not in text and "“" not in text:
        return []
    quoted = re.findall(
        r"(?i)\b(?:error|fail(?:s|ed)? with|fail with|throws|raises|logs|prints):? [\"“]([\w' :-]+)", text
    )
    return [message.strip(" :-") for message in quoted if " " in message.strip()]


def _identifiers(text: str) -> Iterator[str]:
    for match in re.finditer(r"[\w@./*$~-]+(?:::\w+)*(\()?", re.sub(r"\w{2,9}://\S+|<\S+@\S+>", " ", text), re.ASCII):
        word = match[0].rstrip("(").rstrip(".-").lstrip("*")
        is_call = match[1] and word.isidentifier() and len(word) > 3 and not is_ordinary(word.lower())
        if is_call or _is_identifier(word):
            yield word


def _is_identifier(word: str) -> bool:
    is_address = "@" in word[1:]
    if is_address or word.lower() in _NOT_IDENTIFIERS or not re.search(r"[A-Za-z]{3}|^[A-Z]+\d{3}", word):
        return False
    if _is_error(word) or re.search(
        r"^--[a-z]|^\.[a-z]|\w_[A-Za-z]|^__\w|[A-Za-z_*]\.[A-Za-z]{2}|\w::\w|^\$[A-Z]", word
    ):
        return True
    if "/" in word:  # a path, not "and/or" or "read/write"
        is_rooted = word.startswith(("/", "./", "~/", "@")) or word.partition("/")[0] in _SOURCE_FOLDERS
        return is_rooted or word.endswith("/") or bool(re.search(r"\w\.[a-z]\w*$", word))
    return word.isalnum() and has_humps(word)


def _is_error(word: str) -> bool:
    name = word.rpartition(".")[2]
    if name.endswith(("Error", "Exception", "Warning")):
        return name not in ("Error", "Exception", "Warning")
    is_code = re.fullmatch(r"(?:E|SIG)[A-Z]{3,13}|[A-Z]{1,4}\d{3,5}", word)
    return bool(is_code) and not is_ordinary(word.lower())


def _acronyms(words: list[str]) -> Iterator[str]:
    """The short words in capitals that are neither ordinary words nor beside other words in capitals."""
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_short = 3 <= len(word) <= 5 and word.isascii() and word.isalpha()
        is_alone = word.isupper() and not any(len(other) > 1 and other.isupper() for other in (before, after))
        if is_short and is_alone and not is_ordinary(word.lower()):
            yield word


def _topics(text: str) -> Iterator[str]:
    """Known topics that the text is about, two together where they stand together: "cache eviction"."""
    for subject in subjects(text):
        parts = [{*number_forms(part)} for part in subject.split("-")]
        is_vague = parts[0] & lexicon.VAGUE_TOPICS or (len(parts) == 1 and parts[0] & lexicon.EVERYDAY_TOPICS)
        if not is_vague and all(forms & lexicon.TOPICS for forms in parts):
            yield subject.replace("-", " ")
