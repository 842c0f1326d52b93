"""Which folder suits mnemo's notes, going by how the vault's owner files their own."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mnemo.config import Config
from mnemo.errors import MnemoError
from mnemo.textfile import decode, fold, read_text
from mnemo.vault.files import walk
from mnemo.vault.names import name_problem, printable
from mnemo.vault.note import Note, parse_note, stem
from mnemo.vault.settings import Settings, read_settings

_NAME = "Mnemo"
# Even a vault that keeps its notes at the top has such folders.
_NOT_FILING = (
    r"templates?|attachments?|assets|images?|img|media|files|pdfs?|screenshots|scripts|excalidraw|bases"
    r"|daily(?: notes)?|dailies|journals?|clippings|readwise|node modules"
)
_FRONT_PAGES = r"readme|index|home|welcome|start here|dashboard|licen[cs]e|changelog|contributing|claude|agents|gemini"
_PARA = ("projects?", "areas?", "resources?", "archives?")
_NUMBERED = r"(\d{1,3})(-\d9)?([ ._)-]+)(?=[^\d ._)-])"
_KEPT_FOR_LAST = 90  # as in `99 Archive`
_HEAD_BYTES = 2048
_ENOUGH_SAVED = 500  # to tell where most are


class Proposal(NamedTuple):
    folder: str  # from the top of the vault; empty for the top itself
    why: str
    saved_in: str | None = None  # where most of the notes that mnemo has saved are


def folder_in_use(root: Path, config: Config, role: str = "fact") -> str:
    folder = config.note_type(role).folder
    return read_settings(root).new_note_folder if folder is None else folder


def propose_folder(root: Path, config: Config) -> Proposal:
    settings = read_settings(root)
    notes = list_notes(root)
    ours = [path for path, _ in islice(saved_notes(root, notes, config), _ENOUGH_SAVED)]
    saved_in = Counter(path.rpartition("/")[0] for path in ours).most_common(1)[0][0] if ours else None
    if saved_in:
        return Proposal(saved_in, "mnemo's notes are there already", saved_in)
    if settings.new_note_folder:
        return Proposal(settings.new_note_folder, "Obsidian puts new notes there", saved_in)
    prefixes = tuple(each.prefix for each in config.taxonomy.values() if each.prefix and ours)
    theirs = {path for path in notes if not path.startswith(prefixes)}.difference(ours)
    folders = [name for name in _folders(root) if _is_searched(settings, f"{name}/")]
    return Proposal(*_by_layout(theirs, folders), saved_in)


def list_notes(root: Path) -> list[str]:
    """Without templates and what Obsidian excludes."""
    settings = read_settings(root)
    return [path for path in walk(root) if path.lower().endswith(".md") and _is_searched(settings, path)]


def saved_notes(root: Path, notes: Sequence[str], config: Config) -> Iterator[tuple[str, Note]]:
    """Those that mnemo wrote. It needs no index, and parses only a note whose start has an id."""
    has_id = re.compile(rf"(?im)^{re.escape(config.property_name('id'))}: *[\"']?[0-9a-f]{{8}}-")
    for path in notes:
        with suppress(OSError, MnemoError):
            with open(root / path, "rb") as file:
                start = decode(file.read(_HEAD_BYTES)).text
            if has_id.search(start) and (note := parse_note(path, read_text(root / path), config)).curated:
                yield path, note


def checked_folder(root: Path, given: str) -> str:
    """A folder as typed, as a path from the top of the vault, in the spelling of the folders that exist."""
    typed = os.path.expanduser(given.strip())
    if os.path.isabs(typed) and typed.strip("/\\"):
        if not Path(os.path.realpath(typed)).is_relative_to(os.path.realpath(root)):
            raise MnemoError(f"{typed} is outside the vault {root}; give a folder inside it, such as {_NAME}")
        typed = os.path.relpath(os.path.realpath(typed), os.path.realpath(root))
    place = root
    for part in (part for part in typed.replace("\\", "/").split("/") if part not in ("", ".")):
        if part == "..":
            raise MnemoError(f"“{printable(given)}” leads out of the vault; give a folder inside it, such as {_NAME}")
        spellings = [name for name in _folders(place) if fold(name) == fold(part)]
        if (problem := name_problem(part)) and (not spellings or ":" in part):
            raise MnemoError(f"the folder's name “{printable(part)[:80]}” {problem}; give another")
        place /= spellings[0] if spellings and part not in spellings else part
        if os.path.lexists(place) and not place.is_dir():
            raise MnemoError(f"{place} is not a folder; give another name")
    folder = "/".join(place.relative_to(root).parts)
    if folder and not _is_searched(read_settings(root), f"{folder}/"):
        raise MnemoError(f"Obsidian has {folder} as excluded or for templates, so recall would skip it; give another")
    return folder


def _is_searched(settings: Settings, path: str) -> bool:
    return not settings.is_ignored(path) and not settings.is_template(path)


def _folders(place: Path) -> list[str]:
    try:
        return sorted(entry.name for entry in os.scandir(place) if entry.is_dir() and not entry.name.startswith("."))
    except OSError:
        return []


def _by_layout(notes: Collection[str], folders: Sequence[str]) -> tuple[str, str]:
    filing = [name for name in folders if not re.fullmatch(_NOT_FILING, _words(name))]
    by_folder = Counter(path.partition("/")[0] for path in notes if "/" in path)
    at_top = [path for path in notes if "/" not in path]
    loose = sum(not re.fullmatch(_FRONT_PAGES, _words(stem(path))) for path in at_top)
    filed = sum(by_folder[name] for name in filing)
    if not (filed or len(filing) > 1) or loose > max(filed / 2, len(filing) - 1):
        return "", "the vault keeps its notes there" if loose else "the vault has no folders of notes"
    labels = [re.sub(r"^[\W\d_]+", "", name) for name in filing]
    name = _NAME.lower() if all(map(str.islower, labels)) else _NAME.upper() if all(map(str.isupper, labels)) else _NAME
    if own := _named(filing, _NAME.lower()):
        return own, "the vault has a folder of that name"
    para = [_named(filing, pattern) for pattern in _PARA]
    if para[2] and sum(map(bool, para)) > 2:
        return f"{para[2]}/{name}", "the vault follows PARA, and memories are resources"
    if number := _next_number(folders):
        return number + name, "the vault's folders are numbered"
    if inbox := _named(filing, "inbox"):
        return f"{inbox}/{name}", "new notes arrive in the vault's inbox"
    if len(filing) == 1 and re.fullmatch(r"notes|content|docs|pages|zettel\w*", _words(filing[0])):
        return f"{filing[0]}/{name}", f"the vault keeps its notes in {filing[0]}"
    return name, f"the vault keeps its notes in folders, with {len(at_top) or 'none'} at the top"


def _words(name: str) -> str:
    """A name without its number, emoji and signs."""
    return " ".join(re.findall(r"[^\W\d_]+", name.lower()))


def _named(folders: Sequence[str], pattern: str) -> str | None:
    return next((name for name in folders if re.fullmatch(pattern, _words(name))), None)


def _next_number(folders: Sequence[str]) -> str | None:
    """How one more folder would start, such as `07 - ` or `40-49 `, if most are numbered."""
    marks = [mark for name in folders if (mark := re.match(_NUMBERED, name))]
    if len(marks) < 2 or len(marks) * 2 <= len(folders):
        return None
    width = max(len(mark[1]) for mark in marks)
    taken = {int(mark[1]) for mark in marks}
    numbers = [number for number in taken if number < _KEPT_FOR_LAST * 10 ** max(width - 2, 0)] or [0]
    step = next(size for size in (100, 10, 1) if size == 1 or (any(numbers) and not any(n % size for n in numbers)))
    number = max(numbers) + step
    while number in taken:
        number += 1
    span = f"-{number + 9}" if marks[0][2] else ""
    return f"{number:0{len(marks[0][1])}}{span}{Counter(mark[3] for mark in marks).most_common(1)[0][0]}"
