"""Tags that only one note has, and tags that have grown into a topic with no MOC."""

from collections import defaultdict
from collections.abc import Iterator

from mnemo.health.findings import Finding
from mnemo.health.spelling import Speller
from mnemo.health.subject import Subject
from mnemo.markdown.frontmatter import as_list
from mnemo.search.index import Entry
from mnemo.text.tags import is_product_tag, written_tags
from mnemo.vault.names import clean_tags

_TOPIC_FROM = 5


def check(subject: Subject) -> Iterator[Finding]:
    types = subject.config.taxonomy.values()
    structural = {name.lower() for each in types for name in (each.name, each.tag)}
    tagged: dict[str, list[Entry]] = defaultdict(list)
    covered: set[str] = set()
    for note in subject.notes:
        tags = subject.tags_by_row.get(note.row, [])
        for tag in tags:
            if tag not in structural:
                tagged[tag].append(note)
        if note.role == "moc":
            words = [word for word in note.title.split() if word != "MOC"]
            covered.update(map(_topic, [*tags, *clean_tags([" ".join(words)])]))
    speller = Speller((tag, tag) for tag, notes in tagged.items() if len(notes) > 1)
    prefix = subject.config.note_type("moc").prefix
    for tag, notes in sorted(tagged.items()):
        if len(notes) == 1 and not _is_unintended(subject, notes[0], tag):
            meant = speller.meant(tag)
            fix = f"use #{meant}, if that is what it means" if meant else "use it on other notes too, or drop it"
            yield Finding("rare_tag", "info", notes[0].path, f"only this note has #{tag}", fix, None, tag, bool(meant))
        elif len(notes) >= _TOPIC_FROM and covered.isdisjoint(map(_topic, [tag, *tag.split("/")])):
            message = f"#{tag} is on {len(notes):,} notes and has no MOC"
            fix = f"start “{prefix}{tag.replace('/', ' ')}”"
            yield Finding("topic_gap", "info", None, message, fix, target=tag, rank=len(notes))


def _is_unintended(subject: Subject, note: Entry, tag: str) -> bool:
    """Whether nobody chose this tag of a saved note: a product that mnemo tagged, or a `#fff` or `#include`."""
    if not note.curated:
        return False
    if tag in clean_tags(as_list(note.properties.get("tags"))):
        return is_product_tag(tag)
    text = subject.index.text(note)
    return f"#{tag}" in text.lower() and tag not in written_tags(text)


def _topic(tag: str) -> str:
    return "".join(filter(str.isalnum, tag)).removesuffix("s")
