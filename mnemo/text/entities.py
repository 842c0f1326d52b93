"""Finds the products, people, other proper names and record numbers in a text. Doubtful ones are left out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mnemo.text import lexicon, products
from mnemo.text.keywords import is_ordinary
from mnemo.text.lexicon import STOP_WORDS, word_set
from mnemo.text.wording import own_words, without_code
from mnemo.text.words import Word, has_humps, is_han, is_latin, split_words, stop_word_counts

_MAX_ENTITIES = 5
_MAX_UNKNOWN = 3  # more are a listing, or a writer's way with capitals
_NO_WORD = Word("", "\n", True)

# After a sentence's first word, these show that it is a person's name.
_PERSON_VERBS = word_set("""
owns leads prefers manages maintains said says wants likes joined asked thinks knows reviews approves heads dislikes
hates отвечает ведёт ведет предпочитает руководит leitet betreut bevorzugt verantwortet lidera prefiere dirige
""")
_NAME_VERBS = _PERSON_VERBS | word_set("is was has does doesn't can will sends retries returns needs requires uses")
_BEFORE_TOOLS = word_set("on in with via use uses using from under")
_NOT_RECORDS = word_set("utf sha aes iso rsa utc gmt top http tls gpt bsd gpl crc ucs cp ieee covid base")


class Entity(NamedTuple):
    name: str
    is_product: bool = False


def entities(text: str) -> list[str]:
    """The names that are worth a note of their own, in order."""
    return [entity.name for entity in find_entities(text)[:_MAX_ENTITIES]]


@lru_cache(maxsize=4)  # a save asks for tags, for links and for triggers
def find_entities(text: str) -> tuple[Entity, ...]:
    found: dict[str, Entity] = {}
    for entity in _EntityFinder(own_words(text)).read():
        found.setdefault(products.tag_for(entity.name), entity)
    unknown = [key for key, entity in found.items() if not entity.is_product and not _is_record(entity.name)]
    if len(unknown) > _MAX_UNKNOWN:
        found = {key: entity for key, entity in found.items() if key not in unknown}
    names = [entity.name for entity in found.values()]
    # "Priya" after "Priya Nair" and "GitHub" beside "GitHub Actions" add nothing.
    parts = {part for name in names if " " in name for part in name.split()}
    return tuple(entity for entity in found.values() if entity.name not in parts)


class _EntityFinder:
    def __init__(self, text: str) -> None:
        prose = without_code(text)
        if "[" in prose:  # a link's label is a title, and a wiki link is linked already
            prose = re.sub(r"\[\[[^\[\]\n]*\]\]|\[[^\[\]\n]*(?:;|\]\[)", ";", prose)
        if '"' in prose or "“" in prose:  # so is a quotation that is mostly capitals
            prose = re.sub(r'["“]([^"“”\n]{1,200})["”]', lambda quote: ";" if _is_title(quote[1]) else quote[0], prose)
        self._words = [part for word in split_words(prose) for part in _split_products(word)]
        english, german, others = stop_word_counts(word.text for word in self._words)
        self._is_english = english > max(german, others)
        self._may_be_german = german >= max(english, others) and not any(map(is_han, prose[:200]))
        # What the text also writes in lower case, or as code, is a word or an identifier.
        self._not_names = {word.text for word in self._words if word.text.islower()}
        self._not_names.update(re.findall(r"\w+", " ".join(text.split("`")[1::2])))

    def read(self) -> Iterator[Entity]:
        at = 0
        while at < len(self._words):
            end = at + 1
            while self._is_capitalised(at) and self._is_capitalised(end) and self._word(end).gap == " ":
                end += 1
            named = list(self._products(at, end))
            if named:
                yield from (Entity(name, is_product=True) for name in named)
            elif _is_record(self._words[at].text):
                yield Entity(self._words[at].text)
            elif self._is_capitalised(at) and (name := self._proper_name(at, end)):
                yield Entity(name)
            at = end + bool(self._two_word_product(end - 1))

    def _word(self, at: int) -> Word:
        return self._words[at] if 0 <= at < len(self._words) else _NO_WORD

    def _after(self, at: int) -> str:
        following = self._word(at + 1)
        return following.text.lower() if following.gap == " " else ""

    def _is_capitalised(self, at: int) -> bool:
        word = self._word(at).text
        plain = word.replace("-", "").replace("'", "")
        return word[:1].isupper() and plain.isalpha() and not plain.isupper() and word.lower() not in STOP_WORDS

    def _two_word_product(self, at: int) -> str | None:
        first = self._word(at).text
        name = products.NAMES.get(f"{first.lower()} {self._after(at)}")
        is_plain_phrase = name in ("React Query", "Cloud Run", "Hugging Face") and not self._word(at + 1).text.istitle()
        return None if is_plain_phrase else name

    def _products(self, start: int, end: int) -> Iterator[str]:
        at = start
        while at < end:
            if name := self._two_word_product(at):
                yield name
                at += 1
            elif self._words[at].text.lower() in products.NAMES and self._is_meant_as_product(at, start, end):
                yield products.NAMES[self._words[at].text.lower()]
            at += 1

    def _is_meant_as_product(self, at: int, start: int, end: int) -> bool:
        """Whether a product's name means the product here. `start` and `end` bound its run of capitalised words."""
        word, after = self._words[at], self._after(at)
        lower = word.text.lower()
        before = self._word(at - 1).text.lower() if word.gap == " " else ""
        if lower in products.ALSO_PEOPLE and (after in _PERSON_VERBS or self._is_in_full_name(at, start, end)):
            return False
        if after in ("license", "licence", "licensed") or (lower, after) == ("apache", "2.0"):
            return False
        if lower not in products.ALSO_WORDS:
            is_shouted = word.text.isupper() and self._word(at - 1).text.isupper() and self._word(at + 1).text.isupper()
            return not is_shouted
        if word.text.isupper():
            return False
        if after in products.SHOWN_BY.get(lower, ()) or _is_version(after, lower):
            return True
        if word.text.islower():
            stands_alone = not after or after in STOP_WORDS
            return lower in products.SELDOM_WORDS and before in _BEFORE_TOOLS and stands_alone
        if lower not in products.OFTEN_WORDS:
            return not (word.opens_sentence and after in ("to", "on", "with", "the", "a", "up", "off", "quickly"))
        others = self._beside(at, start, end)
        if any(not other.opens_sentence and other.text.lower() not in products.NAMES for other in others):
            return False  # "Next Steps", "Black Friday"
        if word.opens_sentence:
            return after in _NAME_VERBS and lower not in products.OFTEN_CAPITALISED
        if lower in products.OFTEN_CAPITALISED:
            is_release = lower == "next" and after[:2].isdecimal() and before in ("on", "to", "in", "since")
            return is_release or before in ("use", "uses", "using", "with", "run", "runs", "via")
        return self._is_english or before not in lexicon.GERMAN - {"in", "mit", "auf"}

    def _beside(self, at: int, start: int, end: int) -> list[Word]:
        return [self._words[each] for each in (at - 1, at + 1) if start <= each < end]

    def _is_in_full_name(self, at: int, start: int, end: int) -> bool:
        others = (word.text.lower() for word in self._beside(at, start, end))
        return any(other not in products.NAMES and not is_ordinary(other) for other in others)

    def _proper_name(self, start: int, end: int) -> str | None:
        """The name in a run of capitalised words, or None if all of them are ordinary words."""
        run, after = self._words[start:end], self._after(end - 1)
        does_something = after in _PERSON_VERBS
        if run[0].opens_sentence and len(run) > 1 and not self._may_be_name(run[0].text):
            is_first_name = len(run) == 2 and run[0].text.lower() in lexicon.FIRST_NAMES
            run = run if is_first_name else run[1:]
        names = [word.text for word in run]
        is_person = len(run) == 2 and names[0].lower() in lexicon.FIRST_NAMES and does_something
        is_phrase = len(run) > 3 or (len(run) == 3 and not self._may_be_name(names[-1]))
        if is_phrase or not (is_person or any(map(self._may_be_name, names))) or any(map(_is_identifier, names)):
            return None
        if len(run) > 1 and not (self._may_be_name(names[0]) or names[0].lower() in lexicon.FIRST_NAMES):
            return None
        # German gives every noun a capital, and Russian declines names: only a subject is sure, and in its own form.
        if self._may_be_german or not is_latin(names[0][0]):
            is_name = does_something
        elif run[0].opens_sentence:
            is_name = does_something or (self._is_english and len(run) == 2 and self._may_be_name(names[1]))
        else:
            is_type = self._word(end).gap.startswith(("<", "[", "::"))
            is_part = run[0].gap == " " and len(self._word(start - 1).text) > 1 and self._word(start - 1).text.isupper()
            is_name = not (is_type or is_part or (len(run) == 1 and "-" in names[0]))
        return " ".join(names) if is_name else None

    def _may_be_name(self, word: str) -> bool:
        lower = word.lower()
        is_nationality = len(word) > 6 and word.endswith(("ian", "ish", "ese", "ican"))
        if len(word) < 3 or word in self._not_names or lower in self._not_names or lower in products.NAMES:
            return False
        if is_nationality and lower not in lexicon.FIRST_NAMES:
            return False
        return all(part[:1].isupper() for part in word.split("-")) and not any(map(is_ordinary, lower.split("-")))


def _is_title(quotation: str) -> bool:
    words = [word for word in quotation.split() if word not in STOP_WORDS]
    return len(words) > 1 and all(word[0].isupper() for word in words)


def _split_products(word: Word) -> list[Word]:
    """Split `Redis/Kafka` into its products. A path such as `docker/compose.yml` stays whole."""
    parts = word.text.split("/")
    if len(parts) > 1 and all(part.lower() in products.NAMES and not part.islower() for part in parts):
        return [Word(part, "/", False) for part in parts]
    return [word]


def _is_identifier(word: str) -> bool:
    """Whether it is spelled like a class or like `APIs`. The capital inside McAdams does not count."""
    return (word[:2].isalpha() and word[:2].isupper()) or has_humps(re.sub(r"^(?:Ma?c|De|Di|La|Le)", "", word))


def _is_version(word: str, product: str) -> bool:
    number = word.removeprefix("v").rstrip("+x.")
    if not number.replace(".", "").isdecimal():
        return False
    if product in products.NUMBERED and number.isdecimal():
        return 10 <= int(number[:3]) < 40 or product == "rails"  # "node 3" is one of a cluster
    return number.startswith("1.") if product == "go" else "." in number and product not in ("next", "make", "zoom")


def _is_record(word: str) -> bool:
    prefix, _, number = word.partition("-")
    is_numbered = len(number) > 1 and number.replace("-", "").isdigit()
    return (
        is_numbered and len(prefix) > 1 and prefix.isalpha() and prefix.isupper() and prefix.lower() not in _NOT_RECORDS
    )
