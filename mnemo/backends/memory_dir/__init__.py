"""The agent's own memory folder: a topic file for each memory, and a row in the index that the host loads."""

import os
from collections.abc import Iterable
from pathlib import Path

from mnemo.backends.base import Place
from mnemo.hosts.registry import runtimes
from mnemo.search.documents import Document, Source, masked_digest


def sources(place: Place) -> Iterable[Source]:
    for host in runtimes():
        own, shared = (host.memory_dir(place.project, user_level=level) for level in (False, True))
        yield Source("memory", own, _documents, place.project.name if own != shared else None)
        yield Source("memory", shared, _documents)


def _documents(path: Path, text: str) -> Iterable[Document]:
    from mnemo.dates import parse_date
    from mnemo.hosts.claude import memory_index, topics
    from mnemo.text.titles import one_line

    if path.name in (memory_index.INDEX_NAME, memory_index.ARCHIVE_NAME):
        # A row's triggers may be the only place where a word stands.
        for row in memory_index.rows(text):
            target = os.path.normpath(path.parent / row.file)
            yield Document(Path(row.file).stem.replace("-", " "), row.text, properties={"row_for": target})
        for _, line in memory_index.prose(text):
            yield Document(one_line(line.lstrip("-* "), 80), line, digest=masked_digest(line))
        return
    topic, date = topics.parse(text), None
    if day := parse_date(topic.date):
        date = day.isoformat()
    title = one_line(topic.description or topic.name or path.stem, 100)
    document = Document(title, topic.body, topic.id, topic.kind, date, labels=topic.name or "", has_own_file=True)
    yield document if topic.id else document._replace(digest=masked_digest(topic.body))
