"""Merging two edits of one text, line by line."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mnemo.changes import hunks
from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.markdown import frontmatter
from mnemo.vault import history

_LIST_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]")
_LOGGED = re.compile(r"- \d{4}-\d\d-\d\d · ")  # a session's line in the handoff note, which newer ones push out
_HEADING = re.compile(r"(#{1,6})[ \t]")
# What mnemo adds to any note: a line of history, with its continuation, or a link.
_BOOKKEEPING = re.compile(rf"[-*] \d{{4}}-\d\d-\d\d |[-*] \[\[[^\[\]]*\]\]$|  |$|{history.HEADING}$")


class ConflictError(Exception):
    """Both sides changed the same thing, each in its own way."""


class _Edit(NamedTuple):
    start: int  # the range of the base's lines that it replaces
    end: int
    lines: list[str]
    mine: bool


def merge_note(base: str, mine: str, theirs: str, *, is_list: bool, prefer: str | None) -> str:
    """In a note that `is_list`, whatever both sides added stays. `prefer` names the side that wins a conflict."""
    texts = (base, mine, theirs)
    starts = [frontmatter.body_start(text) for text in texts]
    heads = [text[:start] for text, start in zip(texts, starts, strict=True)]
    old, ours, others = (text[start:] for text, start in zip(texts, starts, strict=True))
    return _merge_header(heads, prefer) + merge_text(old, ours, others, is_list=is_list, prefer=prefer)


def merge_text(base: str, mine: str, theirs: str, *, is_list: bool, prefer: str | None) -> str:
    old = hunks.lines_of(base)
    merged: list[str] = []
    position = 0
    for group in _overlapping(sorted([*_edits(base, mine, True), *_edits(base, theirs, False)])):
        start, end = group[0].start, max(edit.end for edit in group)
        ours, others = (_applied(old, start, end, [e for e in group if e.mine == side]) for side in (True, False))
        merged += old[position:start]
        position = end
        if len(group) == 1 or ours == others:
            merged += ours if group[0].mine else others
        elif start == end and (is_list or all(map(_BOOKKEEPING.match, ours + others))):
            merged += _union(others, ours)
        elif is_list and (both := _rearranged(old[start:end], ours, others)) is not None:
            merged += both
        else:
            merged += _preferred(ours, others, prefer)
    merged += old[position:]
    return "\n".join(merged) + ("\n" if merged and (mine.endswith("\n") or theirs.endswith("\n")) else "")


def _preferred(mine: Any, theirs: Any, prefer: str | None) -> Any:
    if not prefer:
        raise ConflictError
    return mine if prefer == "mine" else theirs


def _edits(base: str, text: str, mine: bool) -> Iterator[_Edit]:
    shift = 0
    for hunk in hunks.diff(base, text):
        yield _Edit(hunk.at - shift, hunk.at - shift + len(hunk.removed), hunk.added, mine)
        shift += len(hunk.added) - len(hunk.removed)


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    groups: list[list[_Edit]] = []
    end = -1
    for edit in edits:
        if groups and (edit.start < end or groups[-1][0].start == end == edit.end):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    return groups


def _applied(old: list[str], start: int, end: int, edits: list[_Edit]) -> list[str]:
    lines: list[str] = []
    for edit in edits:
        lines += old[start : edit.start] + edit.lines
        start = edit.end
    return lines + old[start:end]


def _rearranged(old: list[str], mine: list[str], theirs: list[str]) -> list[str] | None:
    """Both sides' removals and additions; None if both rewrote a line, and differently."""
    before, ours, others = set(old), set(mine), set(theirs)
    ours_new, others_new = ours - before, others - before
    rewritten = [line for line in before - ours - others if not _LOGGED.match(line)]
    if rewritten and not (ours_new <= others_new or others_new <= ours_new):
        return None
    removed = before - (ours & others)
    return _union([line for line in theirs if line not in removed], [line for line in mine if line in ours_new])


def _union(first: list[str], second: list[str]) -> list[str]:
    """Two runs of added lines as one, each line under its own heading."""
    sections = _sections(first)
    for headings, lines in _sections(second).items():
        if headings in sections:
            sections[headings] = _joined(sections[headings], lines)
            continue
        parent = headings[:-1]
        items = list(sections.items())
        at = max(number for number, (key, _) in enumerate(items) if key[: len(parent)] == parent) + 1
        above = items[at - 1][1]
        if above and above[-1].strip() and "" in first + second:
            above.append("")
        sections = dict([*items[:at], (headings, lines), *items[at:]])
    return [line for lines in sections.values() for line in lines]


def _sections(lines: list[str]) -> dict[tuple[tuple[str, int], ...], list[str]]:
    """By the headings that lead to each; one that comes again is numbered."""
    path: list[tuple[str, int]] = []
    sections: dict[tuple[tuple[str, int], ...], list[str]] = {(): []}
    in_code = False
    for line in lines:
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if not in_code and (heading := _HEADING.match(line)):
            path = [step for step in path if not step[0].startswith(heading[1])]
            path.append((line, len(sections) if (*path, (line, 0)) in sections else 0))
        sections.setdefault(tuple(path), []).append(line)
    return sections


def _joined(first: list[str], second: list[str]) -> list[str]:
    known, others = _items(first), _items(second)
    shared = next((at for at, (a, b) in enumerate(zip(known, others, strict=False)) if a != b), len(known))
    if "".join(map("".join, known[:shared])).count("```") % 2:
        shared = 0  # the two differ inside a code block, so each needs its own opening
    listed = {item for item in known if _LIST_ITEM.match(item[0])}
    added = [line for item in others[shared:] if item not in listed for line in item]
    filled = [at for at, line in enumerate(added) if line.strip()]
    if not filled:
        return first
    end = max((at + 1 for at, line in enumerate(first) if line.strip()), default=len(first))
    gap = [""] if end and first[end - 1].strip() and not _LIST_ITEM.match(added[filled[0]]) and "" in second else []
    return [*first[:end], *gap, *added[filled[0] : filled[-1] + 1], *(first[end:] or added[filled[-1] + 1 :])]


def _items(lines: list[str]) -> list[tuple[str, ...]]:
    """Each line with the indented ones below it."""
    items: list[list[str]] = []
    for line in lines:
        if items and line.startswith((" ", "\t")):
            items[-1].append(line)
        else:
            items.append([line])
    return [tuple(item) for item in items]


def _merge_header(heads: list[str], prefer: str | None) -> str:
    """By property, since lines put side by side could give a key twice."""
    base, mine, theirs = heads
    if mine in (base, theirs) or theirs == base:
        return mine if theirs == base else theirs
    parts = [frontmatter.split(head) for head in heads]
    if any(part.problem for part in parts):
        return merge_text(base, mine, theirs, is_list=False, prefer=prefer)
    old, ours, others = (part.properties for part in parts)
    changes = {
        key: _merge_value(key, old.get(key), ours.get(key), others.get(key), prefer)
        for key in {**ours, **others}
        if others.get(key) not in (old.get(key), ours.get(key))
    }
    try:
        return frontmatter.set_properties(mine, changes) if changes else mine
    except MnemoError:
        return str(_preferred(mine, theirs, prefer))


def _merge_value(key: str, base: Any, mine: Any, theirs: Any, prefer: str | None) -> Any:
    if mine == base:
        return theirs
    if isinstance(mine, list) and isinstance(theirs, list):
        before = base if isinstance(base, list) else []
        kept = [item for item in theirs if item in mine or item not in before]
        return kept + [item for item in mine if item not in theirs and item not in before]
    pick = min if key.lower() in ("date", "created") and base is None else None
    pick = pick or (max if key.lower() in ("updated", "modified", "last-updated", "reviewed") else None)
    if pick and parse_date(mine) and parse_date(theirs):
        return pick(mine, theirs, key=lambda value: (str(parse_date(value)), str(value)))
    return _preferred(mine, theirs, prefer)
