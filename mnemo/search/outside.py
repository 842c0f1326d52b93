"""Memories that live outside the vault, brought into its index for one project."""

import json
import os
import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from mnemo.errors import MnemoError
from mnemo.memory import fingerprint
from mnemo.search import untrusted
from mnemo.search.documents import INSTRUCTION, OWN_FILE, Document, Source
from mnemo.search.index import Index
from mnemo.search.schema import UNTRUSTED, Entry, Record, Words
from mnemo.search.terms import extra_terms, storable
from mnemo.text.code_names import mentioned_names
from mnemo.textfile import fold, read_text
from mnemo.vault import files


def refresh_outside(index: Index, sources: Iterable[Source]) -> list[str]:
    """Index these sources, and return the names of those that hold a file. Of two that are alike, the first counts."""
    names = []
    for source in {(source.home, source.place): source for source in reversed(list(sources))}.values():
        name = storable(f"{source.home}:{source.project or ''}:{source.place}")
        found = stamps(source)
        index.sync(name, found, partial(_records, source))
        if found and source.checkout:
            untrusted.drop_borrowed_ids(index, name)
        names += [name] if found else []
    return names


def stamps(source: Source) -> dict[str, int]:
    place = source.place
    if source.checkout:
        version = _version(source)
        return {storable(path): stamp ^ version for path, stamp in untrusted.stamps(place, source.checkout).items()}
    if status := files.file_status(str(place)):
        return {storable(str(place)): files.stamp(status)}
    walked = files.walk(place).items()
    # Not pathlib, which would double the time of every tool hook.
    paths = ((os.path.join(place, name.replace("/", os.sep)), stamp) for name, stamp in walked)
    return {storable(path): stamp for path, stamp in paths if path.lower().endswith(".md")}


def _version(source: Source) -> int:
    return zlib.crc32(ascii(source.version).encode()) if source.checkout else 0


def _records(source: Source, path: str) -> list[Record]:
    try:
        status = os.stat(path)
        documents = list(source.read(Path(path), read_text(path)))
    except (OSError, MnemoError):
        return []
    stamp = files.settled_stamp(status) ^ _version(source)
    records = [_record(source, path, stamp, files.modified_on(status), each) for each in documents]
    return records or [Record(path, stamp)]


def _record(source: Source, path: str, stamp: int, modified: str, document: Document) -> Record:
    title, text, labels = map(storable, (document.title, document.text, document.labels))
    properties = {**({UNTRUSTED: True} if source.checkout else {}), **(document.properties or {})}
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
        properties_json=json.dumps(properties),
    )
    words = Words(f"{title} {extra_terms(title)}", text, labels, extra_terms(f"{text} {labels}"))
    is_memory = document.kind not in ("rule", INSTRUCTION)
    marks = [f"title:{fold(title)}", f"text:{row.digest}", *([f"id:{row.id.lower()}"] if row.id else [])]
    marks += [f"code:{name}" for name in mentioned_names(f"{title}\n{text}")] if is_memory else []
    marks += [f"code:{file.rpartition('/')[2]}" for file in properties.get("files", ())]
    marks += [f"revises:{digest}" for digest in document.revises]
    marks += [OWN_FILE] * document.has_own_file + [untrusted.VOUCHED] * document.is_vouched_for
    marks += [untrusted.REWORDED] * document.is_reworded
    return Record(path, stamp, "", row, words, document.tags, marks=marks)
