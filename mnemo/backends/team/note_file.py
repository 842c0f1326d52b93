"""A team note's file. Anyone may have written it, so only known properties are read, and each is checked."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.config import Config
from mnemo.dates import parse_date
from mnemo.markdown import frontmatter
from mnemo.memory import KINDS, fingerprint, route_of, today
from mnemo.vault.names import clean_tags
from mnemo.vault.note import is_private, listed_files

MAX_CHARS = 8000
_MAX_LISTED = 20
_ID = r"[0-9a-z][0-9a-z-]{7,63}"  # it names a file of mnemo's
_CONFLICT = r"(?m)^(?:[<>|]{7}(?: .*)?|={7})(?:\n|\Z)"
_TERMINAL_CODE = r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|\x1b[ -/]*+[0-~]"


class TeamNote(NamedTuple):
    text: str
    id: str | None = None
    kind: str = "fact"
    title: str = ""  # only one that the text does not give
    date: str | None = None
    tags: Sequence[str] = ()
    files: Sequence[str] = ()
    commit: str | None = None
    source: str | None = None
    ttl: int | None = None
    reviewed: str | None = None
    supersedes: Sequence[str] = ()  # the latest first
    is_private: bool = False
    problem: str | None = None

    @property
    def digest(self) -> str:
        return fingerprint(self.text)

    @property
    def body(self) -> str:
        return f"# {self.title}\n\n" * bool(self.title) + f"{self.text}\n"


def render(note: TeamNote) -> str:
    properties = {
        "id": note.id,
        "kind": note.kind,
        "date": note.date and datetime.date.fromisoformat(note.date),
        "tags": list(note.tags),
        "files": list(note.files),
        "commit": note.commit,
        "source": note.source,
        "ttl": note.ttl,
        "supersedes": list(note.supersedes[:_MAX_LISTED]),
    }
    return f"{frontmatter.render({name: value or None for name, value in properties.items()})}\n{note.body}"


def parse(source: str) -> TeamNote:
    """Never raises. Of a merge conflict, both sides are kept."""
    has_conflict = bool(re.search(r"(?m)^<{7} ", source) and re.search(r"(?m)^>{7} ", source))
    parts = frontmatter.split(visible(re.sub(_CONFLICT, "", source) if has_conflict else source))
    properties = {name.lower(): value for name, value in parts.properties.items()}

    def listed(name: str, pattern: str) -> list[str]:
        values = (visible(each) for each in frontmatter.as_list(properties.get(name))[:_MAX_LISTED])
        return [each for each in values if re.fullmatch(pattern, each)]

    def one(name: str, pattern: str) -> str | None:
        return next(iter(listed(name, pattern)), None)

    def day(name: str) -> str | None:
        found = parse_date(one(name, ".{1,40}"))
        return min(found, today()).isoformat() if found else None

    title, text = heading_and_text(parts.body)
    kind, ttl = (one("kind", r"\w+") or "").lower(), one("ttl", "[0-9]{1,6}")
    problem = "its properties do not parse" if parts.problem else None
    return TeamNote(
        text,
        one("id", _ID),
        kind if kind in KINDS and route_of(kind) == "recall" and kind != "session" else "fact",
        title or one("title", ".{1,200}") or "",
        day("date"),
        clean_tags(listed("tags", ".{1,60}")),
        listed_files({"files": listed("files", r"(?![/\\~]|\w:|(?:.*[/\\])?\.\.[/\\]).{1,300}")}),
        one("commit", "[0-9a-f]{7,64}"),
        one("source", r"https?://\S{1,300}"),
        int(ttl) if ttl else None,
        day("reviewed"),
        listed("supersedes", _ID),
        is_private(parts, Config()),
        "it has an unresolved merge conflict" if has_conflict else problem,
    )


def heading_and_text(body: str) -> tuple[str, str]:
    first, _, rest = body.strip().partition("\n")
    return (first[2:].strip(), rest.strip()) if first.startswith("# ") and rest.strip() else ("", body.strip())


def visible(text: str) -> str:
    """Without terminal codes, and without characters that a reviewer would not see. Joiners are part of a script."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(
        char
        for char in re.sub(_TERMINAL_CODE, "", text)
        if char in "\n\t\u200c\u200d" or unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
