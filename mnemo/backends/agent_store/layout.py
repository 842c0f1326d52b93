"""The agent store's files and lines. Paths are relative to its root, with `/`."""

import datetime
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from mnemo.errors import MnemoError
from mnemo.markdown import frontmatter
from mnemo.markdown.lines import bullet_items, opens_bullet, read_line
from mnemo.memory import new_id
from mnemo.text.titles import one_line

INDEX = "MEMORY.md"
INDEX_LIMIT = 2048
ENVIRONMENT = "memory/environment.md"
PROTECTED = ("SOUL.md", "RULES.md", "IDENTITY.md")
FACTS, PATTERNS, POINTERS, AMENDMENTS = "## Facts", "## Patterns", "## Pointers", "## Amendments"

# Each store, and the description of its listing.
STORES = {
    "decisions": "Choices and their reasons",
    "lessons": "What went wrong, and what it taught",
    "preferences": "How people like things done",
    "people": "Who is who",
    "projects": "Work with a goal",
    "activities": "Work that goes on",
    "analysis": "Insights, patterns and summaries of sources",
    "daily": "A log of each day",
}
WITH_FOLDERS = ("decisions", "projects", "activities")
POINTED_AT = ("decisions", "people", "projects")

# The kinds of amendment, as they are written.
ADDED, CONFIRMED, CORRECTED, REPLACED = "added", "confirmed", "corrected", "corrected, and no longer holds"

ID = r"[0-9a-f-]{36}"
_FIRST_LINE = (
    rf"(?:(\d{{4}}-\d\d-\d\d) (?:({ADDED}|{CONFIRMED}|{CORRECTED}|{REPLACED}): )?)?"
    rf"(.*) <!-- ({ID})(?: of ({ID}))? -->[ \t]*+(?=\n|\Z)"
)


class Item(NamedTuple):
    """A list item that ends its first line with an id: a fact, a session, an amendment or a listing's row."""

    text: str
    id: str
    date: str | None = None
    what: str | None = None  # set for an amendment
    of: str | None = None  # the memory that an amendment is about
    span: tuple[int, int] = (0, 0)

    def render(self) -> str:
        first, *rest = self.text.strip().split("\n")
        lead = " ".join(filter(None, ["-", self.date, self.what and f"{self.what}:"]))
        mark = f"{self.id} of {self.of}" if self.of else self.id
        return "\n".join([f"{lead} {first} <!-- {mark} -->", *(line and f"  {line}" for line in rest)])


def items(text: str) -> Iterator[Item]:
    for bullet in bullet_items(text):
        if match := re.match(_FIRST_LINE, bullet.text):
            date, what, first, item_id, of = match.groups()
            yield Item(first + bullet.text[match.end() :], item_id, date, what, of, bullet.span)


def without(text: str, unwanted: Sequence[Item]) -> str:
    for item in sorted(unwanted, key=lambda each: each.span, reverse=True):
        text = text[: item.span[0]] + text[item.span[1] :]
    return text


def with_item(text: str, heading: str, item: Item) -> str:
    """Add `item` at the end of a section. Only unindented headings count, since an item may hold headings too."""
    start = f"\n{text}\n".rfind(f"\n{heading}\n")
    if start < 0:
        return "\n\n".join([text.rstrip("\n"), heading, item.render()]).lstrip("\n") + "\n"
    # Line by line, since a block that was left open must not hide the next heading.
    marked = (found for found in re.compile(r"\n(#.*)").finditer(text, start) if read_line(found[1]).level in (1, 2))
    end = next((found.start() for found in marked), len(text))
    return with_row(text[:end], item.render()) + text[end:]


def is_store_path(path: str) -> bool:
    """Whether mnemo may write this file. Paths that a server lists are checked with it too."""
    parts = path.split("/")
    plain = all(part and not part.startswith(".") for part in parts) and not re.search(r"[\\:\x00-\x1f]", path)
    return path == INDEX or (plain and parts[0] == "memory" and path.endswith(".md"))


def listing_path(store: str) -> str:
    return f"memory/{store}/README.md"


def listing_of(path: str) -> str:
    return listing_path(store_of(path) or "")


def entry_path(store: str, slug: str) -> str:
    return f"memory/{store}/{slug}/README.md" if store in WITH_FOLDERS else f"memory/{store}/{slug}.md"


def store_of(path: str) -> str | None:
    parts = path.split("/")
    return parts[1] if len(parts) > 2 else None


def is_listing(path: str) -> bool:
    return path.endswith("/README.md") and path.count("/") <= 2


def is_entry(path: str) -> bool:
    """Whether the file holds exactly one memory."""
    return store_of(path) not in (None, "daily") and not is_listing(path)


def header(title: str, description: str, category: str, date: str, more: Mapping[str, object] | None = None) -> str:
    """The frontmatter and heading with which every file starts. `more` adds or replaces properties."""
    day = datetime.date.fromisoformat(date)
    names = {"doc-id": new_id(), "title": title, "description": description, "category": category}
    properties = {**names, "created": day, "last-updated": day, "tags": [], **(more or {})}
    return f"{frontmatter.render(properties)}\n# {title}\n"


def skeleton(path: str, date: str) -> str:
    """How the index, the environment file, a listing or a day's log starts."""
    if path == INDEX:
        return header("Memory", "See memory/ for more", "index", date)
    if path == ENVIRONMENT:
        return header("Environment", "Facts that are not in the index", "environment", date)
    store = store_of(path) or "memory"
    if is_listing(path):
        return header(store.capitalize(), STORES.get(store, "A list of entries"), "index", date)
    day = posixpath.basename(path).removesuffix(".md")
    return header(day, f"The log of {day}", "daily", date)


def touched(text: str, date: str) -> str:
    """With `last-updated` moved on to `date`, if the file has that property."""
    last = frontmatter.get(frontmatter.split(text).properties, "last-updated")
    try:
        if last is not None and str(last) < date:
            return frontmatter.set_properties(text, {"last-updated": datetime.date.fromisoformat(date)})
    except MnemoError:  # a person's frontmatter that cannot be edited safely stays as it is
        pass
    return text


def property_of(text: str, name: str) -> str:
    value = frontmatter.get(frontmatter.split(text).properties, name)
    return "" if value is None else str(value)


def created_on(text: str) -> str | None:
    created = property_of(text, "created")[:10]
    return created if re.fullmatch(r"\d{4}-\d\d-\d\d", created) else None


def corrected_or(text: str, name: str) -> str:
    """An entry's last correction or, if it has none, this property."""
    corrections = [item.text for item in items(text) if item.what == CORRECTED]
    return corrections[-1] if corrections else property_of(text, name)


def label(text: str) -> str:
    return one_line(corrected_or(text, "title"), 100)


def words_of(entry: str) -> str:
    """What an entry says. The newest comes first, so that a snippet shows a correction before what it corrects."""
    body = frontmatter.split(entry).body
    listed = list(items(body))
    amendments = [item.text for item in reversed(listed) if item.what != CONFIRMED]
    own = re.sub(r"(?m)^(?:##? .*|Date: \d{4}-\d\d-\d\d)$\n*", "", without(body, listed))
    return "\n\n".join([*amendments, own.strip()])


def link_end(path: str, source: str) -> str:
    """The `](target)` of a Markdown link to `path`, as written in the file `source`."""
    target = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source}"))
    return "](" + re.sub(r"[ ()%]", lambda match: f"%{ord(match[0]):02X}", target) + ")"


def link(name: str, path: str, source: str) -> str:
    name = re.sub(r"([\[\]\\<])", r"\\\1", name or posixpath.basename(path))
    return f"[{name}{link_end(path, source)}"


def linked(line: str, source: str) -> str | None:
    """The path that a line of the file `source` points at."""
    targets = re.findall(r"(?<!\\)\]\(([^()\s]++)\)", line)
    if not targets:
        return None
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(targets[0].partition("#")[0])))
    path = path if path.endswith(".md") else f"{path}/README.md"
    return path if is_store_path(path) else None


def listing_row(path: str, text: str) -> str:
    """The line for an entry in its store's README."""
    row, doc_id = link(label(text), path, listing_of(path)), property_of(text, "doc-id")
    date = None if store_of(path) == "daily" else created_on(text)
    return Item(row, doc_id, date).render() if re.fullmatch(ID, doc_id) else f"- {row}"


def pointer(path: str, text: str) -> str:
    """The line for an entry in the index."""
    return f"- {link(label(text), path, INDEX)}"


def own_links(path: str, text: str, source: str) -> list[str]:
    """The links that mnemo may have written in `source` for the entry with this text."""
    names = [property_of(text, "title"), *(item.text for item in items(text) if item.what == CORRECTED)]
    return [link(one_line(name, 100), path, source) for name in names]


def row_target(path: str, line: str) -> str | None:
    is_row = (path == INDEX or is_listing(path)) and opens_bullet(line)
    return linked(line, path) if is_row else None


def is_row_of(line: str, source: str, path: str) -> bool:
    return opens_bullet(line) and linked(line, source) == path


def beside_link(row: str) -> str:
    """What a person added to a row, without its date, link and id."""
    ours = r"(?:\d{4}-\d\d-\d\d )?\[(?:\\.|[^\]\\])*+\]\([^()\s]++\) ?"
    rest = re.sub(rf"<!-- {ID} --> ?", "", re.sub(ours, "", row, count=1))
    return rest.rstrip() if any(map(str.isalnum, rest)) else ""


def without_rows(text: str, source: str, path: str) -> str:
    """Remove the rows that link to `path`, but for what a person added to them."""
    lines = ((beside_link(line) or None) if is_row_of(line, source, path) else line for line in text.split("\n"))
    return "\n".join(line for line in lines if line is not None)


def with_row(listing: str, row: str) -> str:
    body = listing.rstrip("\n")
    last = body.rpartition("\n")[2]
    gap = "\n" if opens_bullet(last) or last.startswith("  ") else "\n\n"
    return f"{body}{gap}{row}\n" if body else f"{row}\n"
