"""The table of save options, and the checks that the command line, batches, MCP and Python all go through."""

import datetime
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, cast, get_args

from mnemo.aging import MEMORY_TYPES
from mnemo.backends.registry import BACKENDS
from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.hosts.registry import RUNTIMES
from mnemo.memory import KINDS, MAX_TEXT_BYTES, Guard
from mnemo.textfile import decode_any, size_label

GUARD_OPTIONS = ("forbid", "forbid_command")
_MAX_GUARDS = 20

OnDuplicate = Literal["ask", "update", "create", "skip"]
OnConflict = Literal["ask", "supersede", "keep", "auto"]


class Option(NamedTuple):
    """One option of a save: how it is checked, and how the command line and MCP present it."""

    check: Collection[str] | Callable[[object], object]  # its choices, or what cleans a value or raises ValueError
    metavar: str | None = None
    flag: str | None = None  # if not the name with dashes; `--x/--no-x` is a switch that may stay unset
    help: str = ""  # for `mnemo save --help`; without it there is no flag
    mcp: str | None = None  # for the MCP tool, if not the same words


def check_text(text: object) -> str:
    """Clean the text of a save. Raises if it is empty, binary or too long."""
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


def _without_colours(text: str) -> str:
    """Remove the codes that colour and clear lines from output that was pasted from a terminal."""
    return re.sub(r"\x1b(?:\[[0-9;:]*[mKG]|\(B)", "", text) if "\x1b" in text else text


def _valid_unicode(text: str) -> str:
    """Decode the lone surrogates by which Python hands over argument bytes that are not UTF-8."""
    try:
        text.encode()
    except UnicodeEncodeError:
        try:
            return decode_any(os.fsencode(text)).text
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


def _guards(option: str, value: object) -> list[str]:
    from mnemo.guards.matching import problem

    texts = [re.sub(r"[^\S\n]+", " ", _text(each)) for each in (value if isinstance(value, list | tuple) else [value])]
    if len(texts) > _MAX_GUARDS:
        raise ValueError(f"at most {_MAX_GUARDS}")
    for text in texts:
        if remedy := problem(Guard(option, text)):
            raise MnemoError(f"{option} cannot be {text[:60]!r}; give {remedy}")
    return list(dict.fromkeys(texts))


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _one_of(choices: Collection[str], value: object) -> str:
    choice = str(value).strip().lower().replace("-", "_")
    if choice not in choices:
        raise ValueError(f"one of: {', '.join(choices)}")
    return choice


def _backends(value: object) -> list[str]:
    return [_one_of(BACKENDS, name) for line in _lines(value) for name in line.split(",")]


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


# A field added here is a flag, a key of a batch, an MCP argument and a keyword of `mnemo.save`.
# fmt: off
class SaveOptions(TypedDict, total=False):
    """The options of `mnemo save`, by name. `global_` is `--global`."""

    kind: Annotated[str, Option(KINDS, "KIND", help=f"Skip the router: {', '.join(KINDS)}.",
        mcp="Decides where it goes; left out, mnemo's router chooses")]
    title: Annotated[str, Option(_line, help="The claim in a few words.")]
    tags: Annotated[Sequence[str], Option(_lines, flag="--tag", help="Use these tags, not ones from the text.", mcp="")]
    source: Annotated[str, Option(_line, help="Where it came from.", mcp="Where it came from, such as a URL")]
    date: Annotated[str | datetime.date, Option(_date, "DATE", help="When it was learned; today by default.",
        mcp="When it was learned, as YYYY-MM-DD; today by default")]
    moc: Annotated[str, Option(_line, "NAME", help="The map of content that lists it.",
        mcp="The map of content that should list it")]
    links: Annotated[Sequence[str], Option(_lines, "NOTE", flag="--link", help="A note to link to.",
        mcp="Titles of existing notes to link to")]
    cites: Annotated[Sequence[str], Option(_lines, "NOTE", help="A note that it rests on.",
        mcp="Titles of the notes that an insight rests on")]
    links_block: Annotated[str, Option(_text, help="Markdown for the links section, used as given.")]
    ttl: Annotated[int, Option(_days, "DAYS", help="Count it as stale after this long.",
        mcp="Days until it counts as stale, for a fact that will soon be old")]
    paths: Annotated[Sequence[str], Option(_lines, "GLOB", help="The files that a rule governs.",
        mcp="For a rule: globs of the files it governs, from the project root")]
    global_: Annotated[bool, Option(_flag, help="For every project, not just this one.",
        mcp="For all the user's projects. Ask the user first")]
    team: Annotated[bool, Option(_flag, help="Also keep the note in the repository, for the team.",
        mcp="Also keep the note in the repository, for the user to commit. Only if they want the team to have it")]
    project: Annotated[str, Option(_line, "NAME", help="File it under this project.",
        mcp="Another project to file it under")]
    rule_file: Annotated[str, Option(_line, "NAME", help="The file in .claude/rules/ to put a rule in.",
        mcp="The file in .claude/rules/ for a rule")]
    forbid: Annotated[Sequence[str], Option(partial(_guards, "forbid"), "TEXT",
        help="Guard a rule: refuse edits that add this text. * is a wildcard.",
        mcp="Guard a rule: literal text that no edit in its scope may add; * is a wildcard. Ask the user first")]
    forbid_command: Annotated[Sequence[str], Option(partial(_guards, "forbid_command"), "TEXT",
        help="Guard a rule: refuse to run this command.",
        mcp="Guard a rule: a command that must not be run. Ask the user first")]
    runtime: Annotated[str, Option(RUNTIMES, help="Whose memory folder to use.")]
    confidence: Annotated[float, Option(_share, "0..1", help="How likely it is to be true.",
        mcp="How likely it is to be true, 0 to 1; under 0.5 it is a draft")]
    memory_type: Annotated[str, Option(MEMORY_TYPES, "TYPE", help="How it ages; follows the kind by default.")]
    consent: Annotated[bool, Option(_flag, help="The person it is about agreed to its being kept.",
        mcp="The user says that the person it is about agreed to its being kept")]
    retention: Annotated[int, Option(_days, "DAYS", help="How long personal data may be kept.",
        mcp="Days that personal data may be kept, as the user gave them")]
    on_duplicate: Annotated[OnDuplicate, Option(get_args(OnDuplicate), help="For a near match.",
        mcp="The user's answer to needs_choice; ask by default")]
    on_conflict: Annotated[OnConflict, Option(get_args(OnConflict), help="For a contradiction.",
        mcp="The user's answer to needs_choice; ask by default")]
    skip: Annotated[Sequence[str], Option(_backends, "BACKEND", help="Leave a backend out.",
        mcp=f"Backends to leave out: {', '.join(BACKENDS)}")]
    also: Annotated[Sequence[str], Option(_backends, "BACKEND", help="Add a backend.", mcp="Backends to add")]
    deep: Annotated[bool, Option(_flag, help="Also compare with existing notes by meaning.")]
    force: Annotated[bool, Option(_flag, help="Save it even if it looks like noise.",
        mcp="Save it even if the router takes it for noise")]
    split: Annotated[bool, Option(_flag, flag="--split/--no-split",
        help="Save each item of a list on its own. A terminal asks.",
        mcp="Save each item of a list as its own memory; `items` has the receipts")]
    dry_run: Annotated[bool, Option(_flag, mcp="Say what would happen, and change nothing")]
    details: Annotated[Mapping[str, str | Sequence[str]], Option(_details,
        mcp="Parts for the agent store, only those known. "
        "A decision: why, alternatives, costs, affects. A gotcha: setting, event, takeaway, fix")]
# fmt: on


OPTIONS: dict[str, Option] = {name: get_args(hint)[1] for name, hint in SaveOptions.__annotations__.items()}
TYPES: dict[str, Any] = {name: get_args(hint)[0] for name, hint in SaveOptions.__annotations__.items()}
# `global`, and the singular of each list.
_NAMES = {name.removesuffix("s" if TYPES[name] == Sequence[str] else "_"): name for name in OPTIONS}


def check_options(given: Mapping[str, Any]) -> SaveOptions:
    """Check and clean options, named as a batch or a flag spells them. Those that are unset are dropped."""
    options = {}
    for key, value in given.items():
        name = _NAMES.get(key.lower(), key.lower().replace("-", "_"))
        if name not in OPTIONS:
            raise MnemoError(f"`{key[:40]}` is not an option of save; use one of: {', '.join(OPTIONS)}")
        if value is None or value in ([], (), {}) or (value == "" and name not in GUARD_OPTIONS):
            continue
        try:
            options[name] = check(value) if callable(check := OPTIONS[name].check) else _one_of(check, value)
        except ValueError as error:
            raise MnemoError(f"{name.rstrip('_')} cannot be {str(value)[:60]!r}; give {error}") from None
    return cast(SaveOptions, options)
