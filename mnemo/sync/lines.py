"""Merging two edits of one text, line by line."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mnemo.changes import hunks
from mnemo.markdown.lines import read_line
from mnemo.markdown.merging import merge_with_frontmatter, preferred
from mnemo.vault import history

_LOGGED = re.compile(r"- \d{4}-\d\d-\d\d · ")  # a session's line in the handoff note, which newer ones push out
# What mnemo adds to any note: a line of history, with its continuation, or a link.
_BOOKKEEPING = re.compile(rf"[-*] \d{{4}}-\d\d-\d\d |[-*] \[\[[^\[\]]*\]\]$|  |$|{history.HEADING}$")


class _Edit(NamedTuple):
    start: int  # the range of the base's lines that it replaces
    end: int
    lines: list[str]
    mine: bool


def merge_note(base: str, mine: str, theirs: str, *, is_list: bool, prefer: str | None) -> str:
    """Merge two edits of a note. If it `is_list`, whatever both sides added stays. `prefer` wins a conflict."""
    return merge_with_frontmatter(base, mine, theirs, partial(merge_text, is_list=is_list, prefer=prefer), prefer)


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
            merged += preferred(ours, others, prefer)
    merged += old[position:]
    return "\n".join(merged) + ("\n" if merged and (mine.endswith("\n") or theirs.endswith("\n")) else "")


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
    """Group lines by the headings that lead to them. A heading that comes again is numbered."""
    path: list[tuple[str, int]] = []
    sections: dict[tuple[tuple[str, int], ...], list[str]] = {(): []}
    in_code = False
    for line in lines:
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if not in_code and (level := read_line(line).level):
            path = [step for step in path if read_line(step[0]).level < level]
            path.append((line, len(sections) if (*path, (line, 0)) in sections else 0))
        sections.setdefault(tuple(path), []).append(line)
    return sections


def _joined(first: list[str], second: list[str]) -> list[str]:
    known, others = _items(first), _items(second)
    shared = next((at for at, (a, b) in enumerate(zip(known, others, strict=False)) if a != b), len(known))
    if "".join(map("".join, known[:shared])).count("```") % 2:
        shared = 0  # the two differ inside a code block, so each needs its own opening
    listed = {item for item in known if read_line(item[0]).is_outer_item}
    added = [line for item in others[shared:] if item not in listed for line in item]
    filled = [at for at, line in enumerate(added) if line.strip()]
    if not filled:
        return first
    end = max((at + 1 for at, line in enumerate(first) if line.strip()), default=len(first))
    gap = (
        [""]
        if end and first[end - 1].strip() and not read_line(added[filled[0]]).is_outer_item and "" in second
        else []
    )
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
