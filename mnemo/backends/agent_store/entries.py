"""A memory as the store keeps it: its category, and the body that goes with that."""

import datetime
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mnemo.backends.agent_store import layout
from mnemo.text.titles import one_line

# A kind's store, and its category there.
HOMES = {
    "decision": ("decisions", "decision"),
    "gotcha": ("lessons", "lesson"),
    "correction": ("lessons", "lesson"),
    "preference": ("preferences", "preference"),
    "person": ("people", "person"),
    "project": ("projects", "project"),
    "activity": ("activities", "activity"),
    "session": ("daily", "daily"),
}
_ANALYSIS = ("analysis", "analysis")

# A category's sections, each with the names of the fields that fill it. The text itself goes into the starred one.
_SECTIONS = {
    "decision": {
        "*Decision": ("decision", "choice"),
        "Why": ("why", "reason", "reasons", "rationale", "reasoning"),
        "Options passed over": ("alternatives", "options", "rejected", "options passed over"),
        "Costs": ("costs", "cost", "tradeoffs", "trade offs"),
        "Affects": ("affects", "impact"),
    },
    "lesson": {
        "Setting": ("setting", "context"),
        "*What happened": ("event", "what happened"),
        "Takeaway": ("takeaway", "lesson"),
        "What was done": ("action", "fix", "done", "what was done"),
    },
}
_LOG_SECTIONS = {"focus": "Focus", "done": "Events", "decisions": "Decisions", "open": "Still open"}
# Words of the text that fill a section when no field does.
_CLAUSE = r"((?:[^.;\n]|\.(?=\S)){3,300})"
_CUES = {
    "Why": rf"(?i)\bbecause (?!of\b){_CLAUSE}",
    "Options passed over": r"(?i)\b(?:instead of|rather than|(?:chose|picked) [^.;\n]{1,60}? over) "
    r"((?:(?! because | since | for | as )[^.,;\n]|\.(?=\S)){2,120})",
    "Costs": rf"(?i)\bat the (?:cost|price) of {_CLAUSE}",
    "What was done": rf"(?i)\b((?:fixed|solved|worked around) (?:it |this )?(?:by|with) {_CLAUSE})",
}


class Addition(NamedTuple):
    """A memory to add, as plain data, since it may have to wait in the ledger."""

    change: str  # the same on every attempt to deliver it
    id: str
    kind: str
    title: str
    text: str
    date: str
    saved: str  # the day of the save, which `date` may lie before
    tags: Sequence[str] = ()
    details: Mapping[str, Any] = {}
    files: Sequence[str] = ()
    source: str | None = None
    project: str | None = None
    unsure: bool = False
    retention: int | None = None  # set only with consent
    amendment: str | None = None  # how it stands to the memory `target`
    target: str | None = None


def home_of(entry: Addition) -> tuple[str, str]:
    # A line has no frontmatter in which to record consent.
    return HOMES["person"] if entry.kind == "fact" and entry.retention else HOMES.get(entry.kind, _ANALYSIS)


def consent_properties(entry: Addition) -> dict[str, object]:
    if not entry.retention:
        return {}
    start = datetime.date.fromisoformat(entry.date)
    days = min(entry.retention, (datetime.date.max - start).days)
    return {"consent": True, "retention": entry.retention, "retention-until": start + datetime.timedelta(days)}


def render(entry: Addition) -> str:
    category = home_of(entry)[1]
    more = {
        "doc-id": entry.id,
        "tags": list(entry.tags),
        "classification-confidence": "low" if entry.unsure else None,
        "origin": "correction" if entry.kind == "correction" or entry.amendment == layout.CORRECTED else None,
        "kind": entry.kind,
        "project": entry.project,
        "source": entry.source,
        **consent_properties(entry),
    }
    head = layout.header(entry.title, one_line(entry.text, 160), category, entry.date, more)
    parts = [f"## {name}\n\n{text}" if name else text for name, text in sections(entry).items()]
    return "\n\n".join([head.rstrip("\n"), f"Date: {entry.date}", *parts]) + "\n"


def sections(entry: Addition) -> dict[str, str]:
    """An entry's sections by heading, without empty ones. A field that no section takes gets its own."""
    fields = {re.sub(r"[-_\s]+", " ", key).strip().lower(): value for key, value in entry.details.items() if value}
    found = {}
    for heading, names in _SECTIONS.get(home_of(entry)[1], {"*": ()}).items():
        given = [_as_text(fields.pop(name)) for name in names if name in fields]
        if heading.startswith("*"):
            given = [entry.text, *(text for text in given if not is_in(text, entry.text))]
        elif not given:
            given = _from_text(entry, heading, names)
        if given:
            found[heading.lstrip("*")] = "\n\n".join(given)
    for name, value in fields.items():
        found[name.capitalize() or "Details"] = _as_text(value)
    return found


def log_items(entry: Addition) -> list[tuple[str, str]]:
    """A session's lines in the day's log, each with its heading."""
    fields = {key: [value] if isinstance(value, str) else list(value) for key, value in entry.details.items()}
    text = f"\n{entry.text}"
    for key in ("open", "decisions", "done"):  # a session's text ends with these fields, under their own names
        if any(fields.get(key, ())) and (at := text.rfind(f"\n## {key.capitalize()}\n")) >= 0:
            text = text[:at]
    if text.split() != " ".join(fields.get("focus", ())).split():
        fields["done"] = [text, *fields.get("done", ())]
    headings = {**{key: " ".join(key.split()).capitalize() for key in fields}, **_LOG_SECTIONS}
    return [
        (headings[key], item) for key in {**_LOG_SECTIONS, **fields} for item in fields.get(key, ()) if item.strip()
    ]


def _from_text(entry: Addition, heading: str, names: Sequence[str]) -> list[str]:
    labelled = rf"(?im)(?:^|(?<=[.;] ))(?:{'|'.join(names)}): ++{_CLAUSE}"
    for pattern in filter(None, (labelled, _CUES.get(heading))):
        if match := re.search(pattern, entry.text):
            return [match[1].strip()]
    return [_as_text([f"`{path}`" for path in entry.files])] if heading == "Affects" and entry.files else []


def is_in(part: str, text: str) -> bool:
    return all(line.removeprefix("- ").strip() in text for line in part.split("\n"))


def _as_text(value: str | Sequence[str]) -> str:
    return value.strip() if isinstance(value, str) else "\n".join(f"- {' '.join(item.split())}" for item in value)
