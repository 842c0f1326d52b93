"""Tags for a text about to be saved: its own, those of the vault that it is about, and the products that it names."""

from collections.abc import Iterator

from mnemo.search.index import Index
from mnemo.text import lexicon
from mnemo.text.keywords import is_ordinary, number_forms, telling_stems
from mnemo.text.tags import named_products, subjects, written_tags
from mnemo.text.wording import own_words
from mnemo.text.words import is_han

_MAX_TAGS = 4
_MAX_PRODUCTS = 3
_SAMPLED_NOTES = 12
_SAMPLED_CHARS = 600
_SHARED_WORDS = 2

# Steps from one tag to the next, so that the cost does not grow with the number of notes.
_NESTED_TAGS = """
WITH RECURSIVE used(tag) AS (
    SELECT min(tag) FROM tags UNION ALL SELECT (SELECT min(tag) FROM tags WHERE tag > used.tag) FROM used WHERE tag > ''
) SELECT tag FROM used WHERE instr(tag, '/')
"""


def suggest_tags(text: str, index: Index | None, project: str = "") -> list[str]:
    """The tags that the text writes, and then others up to four in all."""
    tags, products = written_tags(text), named_products(text)[:_MAX_PRODUCTS]
    if index:
        found = [*_as_the_vault_spells(index, products), *_vault_tags(index, text, project)]
    else:
        found = [spellings[0] for spellings in products]
    for tag in found:
        if len(tags) < _MAX_TAGS and not any(_overlap(tag, other) for other in tags):
            tags.append(tag)
    return tags


def _as_the_vault_spells(index: Index, products: list[list[str]]) -> list[str]:
    counts = index.tag_counts(tag for spellings in products for tag in spellings) if products else {}
    tags = [max(spellings, key=lambda tag: counts.get(tag, 0)) for spellings in products]
    if all(tag in counts for tag in tags):
        return tags
    nested = {tag.rpartition("/")[2]: tag for tag in index.column(_NESTED_TAGS)}
    # `seasons/spring` is no product.
    return [tag if tag in counts or is_ordinary(tag) else nested.get(tag, tag) for tag in tags]


def _vault_tags(index: Index, text: str, project: str) -> Iterator[str]:
    forms = [number_forms(subject) for subject in subjects(text)]
    counts = index.tag_counts({form for group in forms for form in group})
    # These say what type a note is.
    structural = {name.lower() for each in index.config.taxonomy.values() for name in (each.name, each.tag)}
    for tag in dict.fromkeys(max(group, key=lambda form: counts.get(form, 0)) for group in forms):
        is_topic = tag in counts and tag not in structural
        if is_topic and (_has_one_sense(tag) or _is_used_alike(index, tag, text, project)):
            yield tag


def _has_one_sense(tag: str) -> bool:
    forms = set(number_forms(tag))
    if forms & lexicon.EVERYDAY_TOPICS:
        return False
    return "-" in tag or bool(forms & lexicon.TOPICS) or not is_ordinary(tag)


def _is_used_alike(index: Index, tag: str, text: str, project: str) -> bool:
    """Whether a note with this tag is from the same project or shares other words: `#events` may mean concerts."""
    newest = index.column("SELECT row FROM tags WHERE tag = ? ORDER BY row DESC LIMIT ?", tag, _SAMPLED_NOTES)
    entries = index.by_rows(newest).values()
    if any(entry.curated and entry.project == project for entry in entries):
        return True
    ours = telling_stems(own_words(text)) - telling_stems(tag)
    openings = (f"{entry.title}\n{index.text(entry)[:_SAMPLED_CHARS]}".lower() for entry in entries)
    # Stemming is slow, and a word starts with nearly all of its stem.
    likely = (opening for opening in openings if sum(stem[:-1] in opening for stem in ours) >= _SHARED_WORDS)
    return any(len(ours & telling_stems(opening)) >= _SHARED_WORDS for opening in likely)


def _overlap(tag: str, other: str) -> bool:
    if is_han(tag[0]):
        return tag in other or other in tag
    tag, other = tag.replace("/", "-"), other.replace("/", "-")
    return any(f"-{form}-" in f"-{b}-" for a, b in ((tag, other), (other, tag)) for form in number_forms(a))
