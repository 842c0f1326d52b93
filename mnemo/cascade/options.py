"""What a caller may say about a save, checked once for the command line, batches, MCP and Python."""

import datetime
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, cast

from mnemo.aging import MEMORY_TYPES
from mnemo.backends.registry import BACKENDS
from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.memory import KINDS, MAX_TEXT_BYTES
from mnemo.textfile import decode, size_label

ON_DUPLICATE = ("ask", "update", "create", "skip")
ON_CONFLICT = ("ask", "supersede", "keep", "auto")
RUNTIMES = ("claude", "codex")


class SaveOptions(TypedDict, total=False):
    """The options of `mnemo save`, by name. `global_` is `--global`."""

    kind: str
    title: str
    tags: Sequence[str]
    source: str
    date: str | datetime.date
    moc: str
    links: Sequence[str]
    cites: Sequence[str]
    links_block: str
    ttl: int
    paths: Sequence[str]
    global_: bool
    project: str
    rule_file: str
    runtime: Literal["claude", "codex"]
    confidence: float
    memory_type: str
    consent: bool
    retention: int
    on_duplicate: Literal["ask", "update", "create", "skip"]
    on_conflict: Literal["ask", "supersede", "keep", "auto"]
    skip: Sequence[str]
    also: Sequence[str]
    deep: bool
    force: bool
    split: bool
    dry_run: bool
    details: Mapping[str, str | Sequence[str]]


def check_text(text: object) -> str:
    text = _valid_unicode(text[: MAX_TEXT_BYTES + 1]).removeprefix("\ufeff") if isinstance(text, str) else ""
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise MnemoError(f"the text is over the limit of {size_label(MAX_TEXT_BYTES)}; save a summary of it")
    text = _without_colours(text)
    if not text.replace("\ufeff", "").strip():
        raise MnemoError("there is no text to save; give the thing to remember, in a sentence or more")
    controls = len(re.findall(r"[\x01-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f]", text))
    if "\0" in text or (controls > 2 and controls * 20 > len(text)):
        raise MnemoError("the text is binary data; save a description of the file instead")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()


def check_options(given: Mapping[str, Any]) -> SaveOptions:
    """Takes names as a batch or a flag spells them, and drops those that are unset."""
    options = {}
    for key, value in given.items():
        name = _SPELLINGS.get(key.lower(), key.lower().replace("-", "_"))
        if name not in _CHECKS:
            raise MnemoError(f"`{key[:40]}` is not an option of save; use one of: {', '.join(_CHECKS)}")
        if value is None or value in ("", [], (), {}):
            continue
        try:
            options[name] = _CHECKS[name](value)
        except ValueError as error:
            raise MnemoError(f"{name.rstrip('_')} cannot be {str(value)[:60]!r}; give {error}") from None
    return cast(SaveOptions, options)


def _without_colours(text: str) -> str:
    """Output pasted from a terminal, without the codes that colour it and clear its lines."""
    return re.sub(r"\x1b(?:\[[0-9;:]*[mKG]|\(B)", "", text) if "\x1b" in text else text


def _valid_unicode(text: str) -> str:
    """Python hands over argument bytes that are not UTF-8 as lone surrogates."""
    try:
        text.encode()
    except UnicodeEncodeError:
        try:
            return decode(os.fsencode(text)).text
        except UnicodeEncodeError:
            return text.encode("utf-8", "replace").decode()
    return text


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or "\0" in str(value):
        raise ValueError("text")
    if len(str(value)) > MAX_TEXT_BYTES:
        raise ValueError(f"at most {size_label(MAX_TEXT_BYTES)}")
    return _without_colours(_valid_unicode(str(value))).replace("\r\n", "\n").strip()


def _line(value: object) -> str:
    return " ".join(_text(value).split())


def _lines(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    if len(items) > 200:
        raise ValueError("at most 200")
    return [line for line in map(_line, items) if line]


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _one_of(choices: Sequence[str]) -> Callable[[object], str]:
    def check(value: object) -> str:
        choice = str(value).strip().lower().replace("-", "_")
        if choice not in choices:
            raise ValueError(f"one of: {', '.join(choices)}")
        return choice

    return check


def _backends(value: object) -> list[str]:
    return [_one_of(BACKENDS)(name) for line in _lines(value) for name in line.split(",")]


def _days(value: object) -> int:
    if not re.fullmatch(r"[0-9]{1,6}(\.0)?", str(value)) or not float(str(value)):
        raise ValueError("a number of days, 1 or more")
    return int(float(str(value)))


def _share(value: object) -> float:
    if not re.fullmatch(r"[01]|0?\.[0-9]+|1\.0+", str(value)):
        raise ValueError("a number from 0 to 1")
    return float(str(value))


def _date(value: object) -> str:
    date = parse_date(value)
    if date is None:
        raise ValueError("a real day in a form that cannot be misread, such as 2027-01-09")
    return date.isoformat()


def _details(value: object) -> dict[str, str | list[str]]:
    if not isinstance(value, Mapping) or len(str(value)) > MAX_TEXT_BYTES:
        raise ValueError(f"an object of texts or lists of texts, {size_label(MAX_TEXT_BYTES)} at most")
    parts = {_line(key).lower(): part for key, part in value.items() if part}
    return {key: _lines(part) if isinstance(part, list | tuple) else _text(part) for key, part in parts.items()}


_SPELLINGS = {"tag": "tags", "link": "links", "path": "paths", "cite": "cites", "global": "global_"}
_CHECKS: dict[str, Callable[[object], object]] = {
    "kind": _one_of(list(KINDS)),
    **dict.fromkeys(("title", "source", "moc", "project", "rule_file"), _line),
    **dict.fromkeys(("tags", "links", "cites", "paths"), _lines),
    **dict.fromkeys(("global_", "consent", "deep", "force", "split", "dry_run"), _flag),
    **dict.fromkeys(("ttl", "retention"), _days),
    **dict.fromkeys(("skip", "also"), _backends),
    "date": _date,
    "links_block": _text,
    "runtime": _one_of(RUNTIMES),
    "confidence": _share,
    "memory_type": _one_of(list(MEMORY_TYPES)),
    "on_duplicate": _one_of(ON_DUPLICATE),
    "on_conflict": _one_of(ON_CONFLICT),
    "details": _details,
}
