"""Memories that live outside the vault, brought into its index for one project."""

import json
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from mnemo.errors import MnemoError
from mnemo.memory import fingerprint
from mnemo.search.documents import INSTRUCTION, OWN_FILE, Document, Source
from mnemo.search.index import Index
from mnemo.search.schema import Entry, Record, Words
from mnemo.search.terms import extra_terms, storable
from mnemo.text.code_names import mentioned_names
from mnemo.textfile import fold, read_text
from mnemo.vault import files


def refresh_outside(index: Index, sources: Iterable[Source]) -> list[str]:
    """Index these sources, and return the names of those that hold a file. Of two that are alike, the first counts."""
    names = []
    for source in {(source.home, source.place): source for source in reversed(list(sources))}.values():
        name = storable(f"{source.home}:{source.project or ''}:{source.place}")
        found = stamps(source.place)
        index.sync(name, found, partial(_records, source))
        names += [name] if found else []
    return names


def stamps(place: Path) -> dict[str, int]:
    if status := files.file_status(str(place)):
        return {storable(str(place)): files.stamp(status)}
    walked = files.walk(place).items()
    # Not pathlib, which would double the time of every tool hook.
    paths = ((os.path.join(place, name.replace("/", os.sep)), stamp) for name, stamp in walked)
    return {storable(path): stamp for path, stamp in paths if path.lower().endswith(".md")}


def _records(source: Source, path: str) -> list[Record]:
    try:
        status = os.stat(path)
        documents = list(source.read(Path(path), read_text(path)))
    except (OSError, MnemoError):
        return []
    stamp = files.settled_stamp(status)
    records = [_record(source, path, stamp, files.modified_on(status), each) for each in documents]
    return records or [Record(path, stamp)]


def _record(source: Source, path: str, stamp: int, modified: str, document: Document) -> Record:
    title, text, labels = map(storable, (document.title, document.text, document.labels))
    row = Entry(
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
        digest=document.digest or fingerprint(text),
        properties_json=json.dumps(document.properties or {}),
    )
    words = Words(f"{title} {extra_terms(title)}", text, labels, extra_terms(f"{text} {labels}"))
    is_memory = document.kind not in ("rule", INSTRUCTION)
    marks = [f"title:{fold(title)}", f"text:{row.digest}", *([f"id:{row.id.lower()}"] if row.id else [])]
    marks += [f"code:{name}" for name in mentioned_names(f"{title}\n{text}")] if is_memory else []
    marks += [OWN_FILE] * document.has_own_file
    return Record(path, stamp, "", row, words, marks=marks)
