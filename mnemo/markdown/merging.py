"""Merging two edits of a note's frontmatter, property by property."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from mnemo.changes.hunks import lines_of
from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.markdown import frontmatter

T = TypeVar("T")


class ConflictError(Exception):
    """Both sides changed the same thing, each in its own way."""


def preferred(mine: T, theirs: T, prefer: str | None) -> T:
    """Settle a conflict for the side that `prefer` names. Raises ConflictError if it names none."""
    if not prefer:
        raise ConflictError
    return mine if prefer == "mine" else theirs


def merge_with_frontmatter(
    base: str, mine: str, theirs: str, merge_bodies: Callable[[str, str, str], str], prefer: str | None
) -> str:
    """Merge two edits of a note: its properties here, and the rest with `merge_bodies`."""
    cuts = [(text, frontmatter.body_start(text)) for text in (base, mine, theirs)]
    return _merge_header([text[:at] for text, at in cuts], prefer) + merge_bodies(*(text[at:] for text, at in cuts))


def _merge_header(heads: Sequence[str], prefer: str | None) -> str:
    """Merge the properties as they are written, then set those whose merged value neither side has."""
    base, mine, theirs = heads
    if mine in (base, theirs) or theirs == base:
        return mine if theirs == base else theirs
    parts = [frontmatter.split(head) for head in heads]
    if any(part.problem for part in parts):
        return _merge_as_written(heads, lambda key: prefer)
    old, ours, others = (part.properties for part in parts)
    wanted = {key: _merge_value(key, old.get(key), ours.get(key), others.get(key), prefer) for key in ours | others}
    won = {key for key in others if ours.get(key) != wanted[key] == others[key]}
    text = _merge_as_written(heads, lambda key: "theirs" if key in won else "mine")
    merged = frontmatter.split(text)  # it may not parse if one side laid the whole block out anew
    text, found = (mine, ours) if merged.problem else (text, merged.properties)
    changes = {key: wanted.get(key) for key in found | wanted if found.get(key) != wanted.get(key)}
    try:
        return frontmatter.set_properties(text, changes)
    except MnemoError:
        return preferred(mine, theirs, prefer)


def _merge_as_written(heads: Sequence[str], prefer_for: Callable[[str], str | None]) -> str:
    """Take each property's lines from the side that changed them, so that comments and unquoted dates stay."""
    old, ours, others = map(_property_lines, heads)
    for key in old | others:
        if others.get(key) not in (old.get(key), ours.get(key)):
            side = "theirs" if ours.get(key) == old.get(key) else prefer_for(key)
            ours[key] = preferred(ours.get(key, ""), others.get(key, ""), side)
    opening, *_, closing = lines_of(heads[1] or heads[2])
    return f"{opening}\n{''.join(ours.values())}{closing}\n"


def _property_lines(header: str) -> dict[str, str]:
    """Cut frontmatter into each property's lines. It need not parse."""
    found: dict[str, str] = {}
    key = ""
    for line in lines_of(header)[1:-1]:
        if line[:1] not in ("", " ", "\t", "-", "#"):
            key = line.partition(":")[0].strip("\"' ")
        found[key] = f"{found.get(key, '')}{line}\n"
    return found


def _merge_value(key: str, base: Any, mine: Any, theirs: Any, prefer: str | None) -> Any:
    """Merge one property. Lists are joined; of two dates, the first creation and the last update count."""
    if theirs in (base, mine) or mine == base:
        return theirs if mine == base else mine
    if isinstance(mine, list) and isinstance(theirs, list):
        before = base if isinstance(base, list) else []
        kept = [item for item in theirs if item in mine or item not in before]
        return kept + [item for item in mine if item not in theirs and item not in before]
    pick = min if key.lower() in ("date", "created") and base is None else None
    pick = pick or (max if key.lower() in ("updated", "modified", "last-updated", "reviewed") else None)
    if pick and parse_date(mine) and parse_date(theirs):
        return pick(mine, theirs, key=lambda value: (str(parse_date(value)), str(value)))
    return preferred(mine, theirs, prefer)
