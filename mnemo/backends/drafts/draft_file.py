"""`decisions.jsonl`: decisions captured from an agent's messages, one a line, until someone reviews them."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo import state
from mnemo.config import Config
from mnemo.draft import Draft
from mnemo.projects import Project
from mnemo.textfile import decode_any

MAX_DRAFTS = 1000

_NAME = "decisions.jsonl"
_LINE_START = '{"version":'


class Contents(NamedTuple):
    drafts: list[Draft]  # oldest first
    foreign: list[str]  # lines that a person, another tool or a later release wrote: kept as they are


def location(config: Config) -> Path:
    """A relative `capture.path` starts at mnemo's home, never in the repository that a hook runs in."""
    given = config["capture.path"] or _NAME
    path = state.home() / os.path.expanduser(given)
    return Path(os.path.realpath(path / _NAME if given.endswith(("/", os.sep)) or path.is_dir() else path))


def read(path: Path) -> Contents:
    try:
        return parse(decode_any(path.read_bytes()).text)
    except FileNotFoundError:
        return Contents([], [])


def parse(text: str) -> Contents:
    contents = Contents([], [])
    for line in filter(str.strip, text.split("\n")):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            if not line.startswith(_LINE_START[: len(line)]):  # else it is ours, torn by a crash
                contents.foreign.append(line)
            continue
        if draft := _draft(record):
            contents.drafts.append(draft)
        else:
            contents.foreign.append(line)
    return contents


def waiting(drafts: Iterable[Draft], project: Project) -> list[Draft]:
    return [draft for draft in drafts if draft.belongs_to(project) and not draft.superseded_by]


def append(path: Path, drafts: Sequence[Draft]) -> bool:
    """False, with nothing written, if the file ends in a torn line or is not UTF-8: it needs a `rewrite`."""
    with open(state.open_private(path, os.O_RDWR | os.O_APPEND), "r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 2, 0))
        if size and not ((ending := file.read()).endswith(b"\n") and b"\0" not in ending):
            return False
        file.write(_lines(drafts))
    return True


def rewrite(path: Path, contents: Contents) -> None:
    foreign = "".join(f"{line}\n" for line in contents.foreign).encode()
    state.write_private(path, foreign + _lines(contents.drafts[-MAX_DRAFTS:]))


def _lines(drafts: Iterable[Draft]) -> bytes:
    return b"".join(state.dump_record(draft._asdict()) for draft in drafts)


def _draft(record: object) -> Draft | None:
    if not isinstance(record, dict) or record.get("version") != state.FORMAT_VERSION:
        return None
    given = {name: record[name] for name in Draft._fields if record.get(name) is not None}
    for name, value in given.items():
        if name == "alternatives":
            fits = isinstance(value, list) and all(isinstance(item, str) for item in value)
        else:
            fits = isinstance(value, int | float if name in ("weight", "confidence", "anchored") else str)
        if not fits:
            return None
    return Draft(**given) if given.get("id") and given.get("text") else None
