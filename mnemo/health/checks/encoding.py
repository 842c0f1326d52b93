"""Markdown that is not UTF-8, which Obsidian and the agents misread."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from mnemo.backends.registry import sources
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.health.findings import Finding, Repair
from mnemo.health.subject import Subject
from mnemo.search.outside import stamps
from mnemo.search.schema import NOT_UTF8
from mnemo.textfile import STRAY_BYTE, Decoded, as_windows_1252, decode, decode_any, is_wide, read_bytes

NAME = "encoding"

_FIX = "convert it to UTF-8"
# Of French, German, Spanish and Portuguese together; of Italian; and of the Scandinavian languages.
_ALPHABETS = ("àáâãäçèéêëíîïñóôõöùúûüÿœß", "àèéìíòóùú", "åäæéöøü")
_PUNCTUATION = "‘’‚“”„«»´¿¡–—…·•°µ€£§©\xa0\xad"


def check(subject: Subject) -> Iterator[Finding]:
    marked = [] if subject.vault_problem else subject.index.marked(NOT_UTF8)
    notes = [note.path for note in marked if subject.may_name(note.path)]
    places = {source.place: source for each in subject.projects for source in sources(subject.workspace.at(each))}
    outside = (path for source in places.values() for path in stamps(source) if path.lower().endswith(".md"))
    for name in (*notes, *outside):
        with suppress(OSError, MnemoError):  # other checks say what cannot be read
            data = read_bytes(subject.root / name)
            repair = Repair(partial(_plan_conversion, subject.root / name), name in notes, converts=True)
            text = decode(data).text
            if is_wide(data):
                message = "is saved as UTF-16 or UTF-32, so it is not read"
                yield Finding(NAME, "error", name, message, _FIX, repair=repair if _is_text(data) else None)
            elif stray := re.search(STRAY_BYTE, text):
                is_western = _is_western(text)
                message = "has bytes that are not UTF-8" + (", as if saved as Windows-1252" if is_western else "")
                line = text.count("\n", 0, stray.start()) + 1
                yield Finding(NAME, "warning", name, message, _FIX, line, repair=repair if is_western else None)


def _is_western(text: str) -> bool:
    """Whether the stray bytes make sense as Windows-1252. Another code page is for a person to name."""
    read = as_windows_1252(text)
    strays = [(match.start(), read[match.start()].lower()) for match in re.finditer(STRAY_BYTE, text)]
    letters = {char for _, char in strays if char.isalpha() or char == "\ufffd"} - set("µºª")
    before_letters = {char for at, char in strays if read[at + 1 : at + 2].isalpha()}
    is_spelled = any(letters <= set(each) for each in _ALPHABETS) and before_letters - letters <= set(_PUNCTUATION)
    return is_spelled and not re.search(f"{STRAY_BYTE}{{4}}", text)


def _is_text(data: bytes) -> bool:
    return "\0" not in (found := decode_any(data)).raw and found.encode(found.raw) == data


def _plan_conversion(path: Path, plan: Plan) -> None:
    if is_wide(read_bytes(path)):
        plan.read_as_saved(path)
        plan.recode(path, Decoded(""))
    else:  # what is UTF-8 already, such as a line that mnemo added, stays
        plan.edit(path, as_windows_1252)
