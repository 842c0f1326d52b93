"""An agent's own two-tier memory: a tiny MEMORY.md over topical stores, in git, S3, MongoDB or local files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mnemo.backends.base import Place
from mnemo.config import Config
from mnemo.search.documents import Document, Source


def sources(place: Place) -> list[Source]:
    """List only the local copy, so that recall never waits on a network."""
    config = place.config
    if not config.enabled("agent_store") or not (config["cascade.agent_store.root"] or "").strip():
        return []
    from mnemo.backends.agent_store.settings import store_root

    root = store_root(config)
    return [Source("agent_store", root / name, partial(_documents, root, config)) for name in ("MEMORY.md", "memory")]


def _documents(root: Path, config: Config, file: Path, text: str) -> Iterator[Document]:
    from mnemo.backends.agent_store import layout
    from mnemo.dates import parse_date
    from mnemo.markdown import frontmatter
    from mnemo.markdown.lines import read_line
    from mnemo.text.titles import one_line
    from mnemo.vault.note import is_private

    path, parts = file.relative_to(root).as_posix(), frontmatter.split(text)
    if layout.is_listing(path) or is_private(parts, config):
        return

    def named(name: str) -> str | None:
        return next(iter(frontmatter.as_list(frontmatter.get(parts.properties, name))), None)

    created = parse_date(named("created"))
    date, items = created.isoformat() if created else None, list(layout.items(parts.body))
    if layout.is_entry(path) and named("category") != "archive":
        body = layout.words_of(text)
        tags = " ".join(frontmatter.as_list(frontmatter.get(parts.properties, "tags")))
        title = layout.label(text) or (file.parent.name if file.name == "README.md" else file.stem)
        yield Document(title, body, named("doc-id"), named("kind") or named("category"), date, named("project"), tags)
        return
    kind = "session" if layout.store_of(path) == "daily" else "fact"
    by_id: dict[str, list[layout.Item]] = {}
    for item in items:
        if item.what not in (layout.CONFIRMED, layout.REPLACED):
            by_id.setdefault(item.of or item.id, []).append(item)
    for memory_id, group in by_id.items():
        body = "\n".join(item.text for item in group)
        yield Document(one_line(group[0].text, 100), body, memory_id, kind, group[0].date or date)
    for line in layout.without(parts.body, items).split("\n"):  # what a person or an agent wrote there
        if (words := read_line(line).content) and not line.startswith("#") and not layout.linked(line, path):
            yield Document(one_line(words, 100), words, kind=kind, date=date)
