"""What is saved, where each kind goes, and the receipt that says what happened."""

import datetime
import hashlib
import os
import time
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mnemo.errors import MnemoError
from mnemo.projects import Project

PRIVATE_NAME = "[private]"  # what an agent is shown in place of a link to a private note
MAX_TEXT_BYTES = 64 * 1024

Status = Literal["saved", "updated", "duplicate", "noop", "held", "needs_choice", "error"]
BackendStatus = Literal["written", "unchanged", "skipped", "held", "planned"]
Relation = Literal["duplicate", "conflict", "related"]


# Each kind, with the taxonomy role of its vault note. `backends.registry` says where else it goes.
KINDS = {
    "fact": "fact",
    "insight": "insight",
    "decision": "fact",
    "gotcha": "fact",
    "source": "source",
    **dict.fromkeys(("preference", "correction", "person", "project", "activity"), "fact"),
    "pattern": "insight",
    "session": "session",
    "rule": "fact",
    "noop": "fact",
}


class Action(Enum):
    """How a save stands to what is already kept. The values are the names in `mnemo log`."""

    NEW = "save"
    REPEAT = "repeat"
    AMEND = "update"
    SUPERSEDE = "contradict"
    PREVAIL = "resolve"  # a note that is already there supersedes another
    MERGE = "consolidate"
    MOVE = "move"  # it keeps its id and its words, and changes its kind or scope


def route_of(kind: str) -> str:
    return kind if kind in ("rule", "noop") else "recall"


class Guard(NamedTuple):
    """What a rule forbids, in a form that can be checked."""

    option: str  # of a save: `forbid` or `forbid_command`
    text: str

    @property
    def is_command(self) -> bool:
        return self.option == "forbid_command"

    @property
    def flag(self) -> str:
        return self.option.replace("_", "-")

    def __str__(self) -> str:
        return f"{self.flag} `{self.text}`"


class GuardOffer(NamedTuple):
    """A guard that a rule's words suggest."""

    guard: Guard
    lines: int | None  # in the rule's scope that break it today; None for a command, and outside a repository

    @property
    def today(self) -> str:
        if self.lines is None:
            return ""
        return "1 line breaks it today" if self.lines == 1 else f"{self.lines:,} lines break it today"


@dataclass(frozen=True, kw_only=True)
class Memory:
    """One thing to keep, masked and with its project and vault resolved, so that it can be delivered from anywhere."""

    id: str
    text: str
    title: str
    kind: str
    date: str  # ISO
    source: str
    project: Project
    vault: str  # an absolute path, or a name that Obsidian's registry did not have
    unsure: bool = False
    tags: tuple[str, ...] = ()
    moc: str | None = None
    links: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    links_block: str | None = None
    ttl: int | None = None
    files: tuple[str, ...] = ()  # the repository's files that the text names
    paths: tuple[str, ...] = ()  # a rule's scope, as the caller gave it
    inferred_paths: tuple[str, ...] | None = None  # else as it was picked; None leaves it to what the text names
    user_level: bool = False  # `--global`
    rule_file: str | None = None
    forbid: tuple[str, ...] = ()
    forbid_command: tuple[str, ...] = ()
    runtime: str = "claude"
    confidence: float | None = None
    memory_type: str | None = None
    consent: bool = False
    retention: int | None = None
    also: tuple[str, ...] = ()
    properties: Mapping[str, Any] = field(default_factory=dict)  # further frontmatter for its note
    details: Mapping[str, Any] = field(default_factory=dict)  # structured parts that a caller passed
    group: str = ""  # shared by the items of a list that was split, which are undone as one
    run: str = ""  # shared by all that one command saves
    # When set, `id` and `title` are those of the memory that this vault note already holds.
    existing_note: str | None = None
    amends: bool = False  # the text is an addition to that memory, not a repeat of it
    # What a correction or a merger takes the place of: each id, with its note or its absolute topic file.
    replaces: Mapping[str, str] = field(default_factory=dict)
    replaced_texts: tuple[str, ...] = ()  # for the homes that keep no id
    reason: str | None = None  # why this one prevails
    replaces_rule: tuple[str, ...] = ()  # the rule file, and the old item's text
    # A move: the kind that it had, and where it is besides its note.
    moved_from: str | None = None
    moved_rule: tuple[str, ...] = ()  # the file, the item's text, and the globs that the item itself states
    moved_files: tuple[str, ...] = ()  # topic files that say it and have no id
    leaves: tuple[str, ...] = ()  # shared backends that it is taken out of
    amendments: tuple[Sequence[str], ...] = ()  # of its note, each a date and a text

    @property
    def action(self) -> Action:
        if self.moved_from:
            return Action.MOVE
        if self.replaces and "parents" in self.properties:
            return Action.MERGE
        if self.replaces or self.replaces_rule:
            return Action.PREVAIL if self.existing_note else Action.SUPERSEDE
        if self.existing_note:
            return Action.AMEND if self.amends else Action.REPEAT
        return Action.NEW

    @property
    def keeps_its_place(self) -> bool:
        """Whether a move only shares it, or stops sharing it."""
        return self.moved_from == self.kind != "rule"

    @property
    def guards(self) -> list[Guard]:
        texts = [Guard("forbid", text) for text in self.forbid]
        return texts + [Guard("forbid_command", text) for text in self.forbid_command]

    @property
    def private(self) -> bool:
        """As `vault.note.is_private` found when the text was read."""
        return bool(self.properties.get("private"))

    def to_json(self) -> dict[str, Any]:
        project = {
            key: str(value) if isinstance(value, Path) else value for key, value in self.project._asdict().items()
        }
        return {**{item.name: getattr(self, item.name) for item in fields(self)}, "project": project}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Memory":
        values: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in data.items()
        }
        folders = {key: Path(data["project"][key]) for key in ("root", "worktree", "cwd")}
        return cls(**{**values, "project": Project(**{**data["project"], **folders})})


class RoutineReason(str):
    """Why a backend was skipped as a matter of course. The text receipt leaves these out."""


class Outcome(NamedTuple):
    """One backend's share of a save."""

    name: str
    status: BackendStatus
    path: str | None = None  # absolute, or a URL
    reason: str | None = None


class Related(NamedTuple):
    path: str  # relative to the vault
    relation: Relation
    score: float


class ScopeChoice(NamedTuple):
    """Files that a rule may govern."""

    paths: tuple[str, ...]  # globs; none for always on
    files: int
    why: str

    def __str__(self) -> str:
        where = f"{', '.join(self.paths)} ({self.files:,} file{'s' * (self.files != 1)})" if self.paths else "always on"
        return f"{where}: {self.why}"


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """What a save did, in all and in each backend."""

    status: Status
    id: str | None = None
    route: str | None = None
    kind: str | None = None
    certainty: float | None = None
    title: str | None = None
    masked: int = 0
    paths: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    related: tuple[Related, ...] = ()
    backends: tuple[Outcome, ...] = ()
    dry_run: bool = False
    error: str | None = None
    scope_choices: tuple[ScopeChoice, ...] | None = None  # of a rule saved without paths, best first
    guards: tuple[Guard, ...] = ()  # that the rule now has
    guard_offers: tuple[GuardOffer, ...] = ()
    items: tuple["Receipt", ...] = ()  # of a list that was split
    item_text: str = ""  # of one of those; not in the JSON
    moved_from: str | None = None  # the kind that it had before a move

    def to_json(self) -> dict[str, Any]:
        values = {
            **{item.name: getattr(self, item.name) for item in fields(self) if item.name != "item_text"},
            "paths": list(self.paths),
            "warnings": list(self.warnings),
            "related": [related._asdict() for related in self.related],
            "backends": [outcome._asdict() for outcome in self.backends],
        }
        if (choices := values.pop("scope_choices")) is not None:
            values["scope_choices"] = [{**choice._asdict(), "paths": list(choice.paths)} for choice in choices]
        if not self.moved_from:
            del values["moved_from"]
        if guards := values.pop("guards"):
            values["guards"] = [guard._asdict() for guard in guards]
        if offers := values.pop("guard_offers"):
            values["guard_offers"] = [{**offer.guard._asdict(), "lines": offer.lines} for offer in offers]
        if items := values.pop("items"):
            values["items"] = [item.to_json() for item in items]
        return values


ID_PATTERN = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def new_id() -> str:
    """A UUIDv7. Its 12 free bits after the millisecond carry finer time, so ids sort in order of creation."""
    milliseconds, rest = divmod(time.time_ns(), 1_000_000)
    random = int.from_bytes(os.urandom(8)) >> 2
    digits = f"{milliseconds << 80 | 7 << 76 | (rest * 4096 // 1_000_000) << 64 | 2 << 62 | random:032x}"
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in case, spacing, code or link marks, or a closing full stop."""
    plain = unicodedata.normalize("NFC", text).casefold()
    for mark in ("`", "~~~", "[[", "]]"):
        plain = plain.replace(mark, "")
    return hashlib.sha256(" ".join(plain.split()).rstrip(".。").encode("utf-8", "replace")).hexdigest()[:24]


def today() -> datetime.date:
    """The one clock for dates. MNEMO_TODAY sets it, to replay or preview ageing."""
    given = os.environ.get("MNEMO_TODAY")
    try:
        return datetime.date.fromisoformat(given) if given else datetime.date.today()
    except ValueError:
        raise MnemoError(f"MNEMO_TODAY is {given!r}; unset it, or give a day such as 2027-01-09") from None


def age_in_days(date: str) -> int:
    return (today() - datetime.date.fromisoformat(date)).days
