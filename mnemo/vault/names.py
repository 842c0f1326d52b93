"""File names and tags that Obsidian, and every file system it syncs to, accept."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

MAX_NAME_BYTES = 200
_MAX_STEM_BYTES = 232  # leaves room for a number or an id, and the extension
_FILE_SYSTEM_NAME_BYTES = 255
_BREAKS_LINKS = ("#", "|", "^", ":", "%%", "[", "]")
_NOT_PORTABLE = '/\\*?"<>'
_DEVICES = frozenset(
    ["con", "prn", "aux", "nul", *(port + digit for port in ("com", "lpt") for digit in "123456789¹²³")]
)
# Joiners are invisible too, but emoji and Persian words fall apart without them.
_JOINERS = "\u200c\u200d"

# (a character the pattern needs, pattern, replacement): a pattern is compiled only for a title that could match it.
_READABLE_SPELLINGS = (
    ("#", r"\b([A-Ga-g])#(?!\w)", r"\1 sharp"),
    (".", r"(?<!\S)\.NET\b", "dotNET"),
    (".", r"\b(e)\.(g)\.|\b(i)\.(e)\.", r"\1\2\3\4"),
    (".", r"(?<=\d)\.(?=\d)", "·"),  # `2-5 seconds` would be another claim
    (">", r"(?<![-=])[-=]{1,2}>", "→"),
    (">", r">=", "≥"),
    ("<", r"<=", "≤"),
    (">", r"(?<!\S)> ?(?=\d)", "over "),
    ("<", r"(?<!\S)< ?(?=\d)", "under "),
    (">", r"(?<=\S )>(?= )", "›"),
    ("<", r"(?<=\S )<(?= )", "‹"),
    ("%", r"%{2,}", "%"),
)
_PLAIN_SPELLINGS = str.maketrans({'"': "'", **dict.fromkeys("`*?"), **dict.fromkeys("#^[]<>", " ")})
_LOOK_ALIKES = str.maketrans(dict(zip('./\\:|#^*?<>[]"', "·∕∖∶∣＃ˆ∗？‹›［］'", strict=True)))

# Obsidian defines a tag by what ends it, which is how every script and emoji gets in.
TAG_ENDERS = (
    r"\s\x00-\x2c.:-@\[-^`{-\x7f\xa1\xab\xbb\xbf\u2000-\u200b\u200e-\u206f"
    r"\u3001-\u3003\u3008-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
)


@lru_cache(maxsize=256)
def note_name(title: str, prefix: str = "") -> str:
    """A claim as a file name. Every sign that a name cannot hold becomes a word or a look-alike, so the meaning stays.

    A note's title is read back by this spelling: a change to it makes stored notes show their names instead.
    """
    pieces = printable(title).replace("[REDACTED]", "REDACTED").split("`")
    for at in range(0, len(pieces), 2):  # outside code, these are mere punctuation
        pieces[at] = _spelled_out(pieces[at].replace("%%", "％％").replace("<->", "↔").replace("<=>", "⇔"))
        if ": " in pieces[at]:
            pieces[at] = re.sub(r"(?<![\s:]): (?![-\d])", " - ", pieces[at])
    if pieces[-1].endswith(".") and pieces[-1][-2:-1].isalnum():
        pieces[-1] = pieces[-1][:-1]
    spelled = "".join(pieces).replace("%%", "％％").translate(_LOOK_ALIKES).strip()
    if spelled.strip(" -") != spelled:  # hyphens at either end would be dropped
        spelled = re.sub(r"^-+|(?<!-)-+$", lambda run: "−" * len(run[0]), spelled)
    room = min(MAX_NAME_BYTES, _MAX_STEM_BYTES - len(prefix.encode()))
    if len(spelled.encode()) > room:
        spelled = _shorten(spelled, max(room - len("…".encode()), 1)) + "…"
    return prefix + safe_name(spelled)


def safe_name(label: str) -> str:
    """A subject's name as a portable file name (without extension) that also works inside `[[…]]`.

    Signs become hyphens or go, which suits a MOC or a ghost link. A claim needs `note_name`.
    """
    name = " ".join(_spelled_out(printable(label)).translate(_PLAIN_SPELLINGS).split())
    name = re.sub(r" ?[.:/\\|][ .:/\\|]*", _separator, name)
    while "%%" in name:
        name = name.replace("%%", "%")
    name = _shorten(unicodedata.normalize("NFC", name).strip(" -" + _JOINERS))
    if name.lower() in _DEVICES:
        return f"{name} note"
    return name or "Untitled"


def printable(text: str) -> str:
    """The text on one line, composed, and without control or invisible characters."""
    shown = text if text.isprintable() else "".join(map(_visible, text))
    return unicodedata.normalize("NFC", " ".join(shown.split()))


def _spelled_out(name: str) -> str:
    for needed, pattern, replacement in _READABLE_SPELLINGS:
        if needed in name:
            name = re.sub(pattern, replacement, name)
    return name


def _visible(char: str) -> str:
    if char.isspace():
        return " "
    hidden = unicodedata.category(char) in ("Cc", "Cf", "Cs", "Cn") and char not in _JOINERS
    return "" if hidden else char


def _separator(match: re.Match[str]) -> str:
    """`a.b` becomes `a-b` and `a: b` becomes `a - b`; the dot of `.env` and the slash of `/src` just go."""
    run = match[0]
    if run.endswith(" "):
        return " - "
    if " " in run:
        return " " if run.startswith(" ") else " - "
    return "-"


def _shorten(name: str, limit: int = MAX_NAME_BYTES) -> str:
    encoded = name.encode()
    if len(encoded) <= limit:
        return name
    head = encoded[:limit].decode(errors="ignore")
    last_space = head.rfind(" ")
    if name[len(head)] != " " and last_space > len(head) // 2:
        head = head[:last_space]
    return head.rstrip(" -,;" + _JOINERS)


def name_problem(file_name: str) -> str | None:
    """Why a file's name breaks links or is not portable, as words that follow "the name"; None if it is fine."""
    if found := [mark for mark in _BREAKS_LINKS if mark in file_name]:
        return f"contains {' '.join(found)}, which breaks links to it"
    if found := [mark for mark in _NOT_PORTABLE if mark in file_name]:
        return f"contains {' '.join(found)}, which Windows and Android do not allow"
    if not file_name.isprintable() and any(unicodedata.category(char) in ("Cc", "Cs") for char in file_name):
        return "contains a control character or bytes that are not UTF-8"
    if file_name.startswith("."):
        return "starts with a dot, so Obsidian hides the file and does not sync it"
    if file_name.endswith((" ", ".")):
        return "ends with a space or a dot, which Windows does not allow"
    if file_name.startswith(" ") or file_name.lower().endswith(" .md"):
        return "starts or ends with a space, which a link drops"
    if (device := file_name.partition(".")[0].rstrip()).lower() in _DEVICES:
        return f"is {device.upper()}, a device name on Windows"
    if len(file_name.encode()) > _FILE_SYSTEM_NAME_BYTES:
        return f"is longer than {_FILE_SYSTEM_NAME_BYTES} bytes"
    return None


def sync_conflict_original(file_name: str) -> str | None:
    """The name of the file that this one is a sync tool's conflict copy of, or None."""
    if "conflict" not in file_name.lower():
        return None
    marker = (
        r" ?\((?:[^()]{1,80}['’]s )?conflicted copy(?: (?:[^()]|\([^()]{0,80}\)){0,120})?\)"
        r"|\.sync-conflict-\d{8}-\d{6}(?:-[A-Z0-9]{1,16})?"
        r"|_conflict-\d{8}-\d{6}"
    )
    original, count = re.subn(marker, "", file_name, flags=re.IGNORECASE)
    return original if count and original else None


def clean_tags(values: str | Iterable[object]) -> list[str]:
    """Valid, lower-case, distinct tags from `["db","ci"]`, `db, ci`, `#db #ci`, `Two Words` or a list of such."""
    tags: dict[str, None] = {}
    for value in [values] if isinstance(values, str) else values:
        if isinstance(value, list | tuple):
            tags.update(dict.fromkeys(clean_tags(value)))
        elif isinstance(value, str):
            spellings = [value] if value.isalnum() else re.split(r"[,;\n，、]|\s#", value)
            tags.update(dict.fromkeys(map(_clean_tag, spellings)))
    return [tag for tag in tags if tag and not tag.isdigit()]


@lru_cache(maxsize=1024)
def _clean_tag(spelling: str) -> str:
    tag = unicodedata.normalize("NFC", spelling.lower())
    if tag.isalnum():
        return tag
    if "+" in tag or "#" in tag[1:]:
        tag = re.sub(r"\b([cf])#(?!\w)", r"\1sharp", re.sub(r"\bc\+\+", "cpp", tag))
    levels = (re.sub(f"[{TAG_ENDERS}]+", " ", level).split() for level in tag.split("/"))
    joined = ("-".join(word for word in words if word.strip("-")) for words in levels)
    return "/".join(level for level in joined if level)


def obsidian_url(path: Path) -> str:
    """The URL that opens a note in the Obsidian app."""
    from urllib.parse import quote

    return "obsidian://open?path=" + quote(str(path.absolute()), safe="", errors="surrogateescape")
