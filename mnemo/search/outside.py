"""Memories that live outside the vault, brought into its index for one project."""

import json
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from mnemo.backends import drafts
from mnemo.backends.agent_store import documents
from mnemo.config import Config
from mnemo.errors import MnemoError
from mnemo.hosts import claude, codex
from mnemo.memory import fingerprint
from mnemo.projects import Project
from mnemo.search.documents import Document, Source
from mnemo.search.index import Index
from mnemo.search.schema import NoteRow, Record, Words
from mnemo.search.terms import extra_terms, storable
from mnemo.textfile import fold, read_text
from mnemo.vault import files


def sources(config: Config, project: Project) -> list[Source]:
    found = [
        Source("memory", claude.memory_dir(project), _memory_file, project.name),
        Source("memory", claude.global_memory_dir(), _memory_file),
        Source("memory", codex.memory_dir(), _memory_file),
        Source("rule", claude.config_dir() / "rules", _rule_file),
        Source("rule", project.worktree / ".claude" / "rules", _rule_file, project.name),
        *drafts.sources(config, project),
        *documents.sources(config, project),
    ]
    return list({source.place: source for source in reversed(found)}.values())


def refresh_outside(index: Index, project: Project) -> list[str]:
    """Returns the names of the sources that this project may see."""
    names = []
    for source in sources(index.config, project):
        name = storable(f"{source.home}:{source.project or ''}:{source.place}")
        stamps = _stamps(source.place)
        index.sync(name, stamps, partial(_records, source))
        names += [name] if stamps else []
    return names


def _stamps(place: Path) -> dict[str, int]:
    if status := files.file_status(str(place)):
        return {storable(str(place)): files.stamp(status)}
    walked = files.walk(place).items()
    return {storable(str(place / name)): stamp for name, stamp in walked if name.lower().endswith(".md")}


def _records(source: Source, path: str) -> list[Record]:
    try:
        status = os.stat(path)
        documents = list(source.read(Path(path), read_text(path)))
    except (OSError, MnemoError):
        return []
    stamp = files.settled_stamp(status)
    return [_record(source, path, stamp, files.modified_on(status), each) for each in documents] or [
        Record(path, stamp)
    ]


def _record(source: Source, path: str, stamp: int, modified: str, document: Document) -> Record:
    title, text, labels = map(storable, (document.title, document.text, document.labels))
    row = NoteRow(
        home=source.home,
        role="note",
        id=document.id and storable(document.id),
        title=title,
        kind=document.kind and storable(document.kind),
        project=document.project or source.project,
        date=document.date,
        modified=modified,
        curated=document.curated,
        size=len(text),
        digest=fingerprint(text),
        properties=json.dumps(document.properties or {}),
    )
    words = Words(f"{title} {extra_terms(title)}", text, labels, extra_terms(f"{text} {labels}"))
    marks = [f"title:{fold(title)}", f"text:{row.digest}", *([f"id:{row.id.lower()}"] if row.id else [])]
    return Record(path, stamp, "", row, words, marks=marks)


def _memory_file(path: Path, text: str) -> Iterable[Document]:
    from mnemo.dates import parse_date
    from mnemo.hosts.claude import memory_index, topics
    from mnemo.text.titles import one_line

    if path.name in (memory_index.INDEX_NAME, memory_index.ARCHIVE_NAME):
        # A row's triggers may be the only place where a word stands.
        for row in memory_index.rows(text):
            target = os.path.normpath(path.parent / row.file)
            yield Document(Path(row.file).stem.replace("-", " "), row.text, properties={"row_for": target})
        for _, line in memory_index.prose(text):
            yield Document(one_line(line.lstrip("-* "), 80), line)
        return
    topic, date = topics.parse(text), None
    if day := parse_date(topic.date):
        date = day.isoformat()
    title = one_line(topic.description or topic.name or path.stem, 100)
    yield Document(title, topic.body, topic.id, topic.kind, date, labels=topic.name or "")


def _rule_file(path: Path, text: str) -> Iterable[Document]:
    from mnemo.hosts.claude import rules
    from mnemo.text.titles import one_line

    rule = rules.parse_rule(text, path, None)
    for item in rule.items:
        scope = item.only_for or rule.paths
        properties = {"line": item.line, "paths": scope}
        labels = " ".join([item.heading, *scope])
        yield Document(one_line(item.text, 100), item.text, kind="rule", labels=labels, properties=properties)
