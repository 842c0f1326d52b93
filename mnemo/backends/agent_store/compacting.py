"""Compacting the agent store, and leaving room in its index."""

import datetime
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from mnemo import memory
from mnemo.backends.agent_store import compacting_files, layout
from mnemo.backends.agent_store.compacting_files import relinked
from mnemo.backends.agent_store.layout import (
    AMENDMENTS,
    CONFIRMED,
    ENVIRONMENT,
    FACTS,
    INDEX,
    POINTERS,
    Item,
    row_target,
)
from mnemo.backends.agent_store.store import Store, reversal
from mnemo.backends.agent_store.tree import Tree
from mnemo.changes.executor import Change
from mnemo.changes.plan import Write
from mnemo.compaction import prose
from mnemo.compaction.draft import Draft, essence, label_words
from mnemo.compaction.result import Compacted, Statement, compacted
from mnemo.compaction.verify import is_only_a_link, verify
from mnemo.dates import parse_date
from mnemo.markdown.lines import read_lines
from mnemo.markdown.sections import append_to_section, section
from mnemo.text.titles import one_line, slugify

INDEX_TARGET = layout.INDEX_LIMIT * 3 // 4
LOG_DAYS = 30

_LONGEST_FACT = 300
_MORE_FACTS = f"- {layout.link('More facts', ENVIRONMENT, INDEX)}"
_UNDATED = "9999"  # what a person wrote leaves the index last

Size = Callable[[str], int]  # the bytes that the index would take with a text


class _Line(NamedTuple):
    """A list item of the index or the environment file."""

    numbers: range  # 1-based, with the lines that continue it
    text: str
    heading: str
    item: Item | None  # set if mnemo wrote it

    @property
    def words(self) -> str:
        return self.item.text if self.item else self.text[2:]


def compact_store(change: Change, store: Store, cutoff: str) -> Compacted:
    """Read every file, draft, verify, and only then write."""

    def planner(tree: Tree) -> tuple[Draft, int]:
        draft = compact(tree.existing(tree.stored_paths()), partial(tree.size, INDEX), memory.today(), cutoff)
        verified = verify(draft, roots(draft.files), row_target)
        for path, text in draft.changes(roots(draft.files)):
            tree.write(path, text)
        return draft, verified

    (draft, verified), edits = store.preview(planner) if change.dry_run else store.run(planner, "Compact the store")
    if edits and not change.dry_run:
        linked = {row_target(edit.path, line) for edit in edits for line in (edit.before or "").split("\n")}
        dead = sorted(filter(None, linked - {*draft.files, *(edit.path for edit in edits)}))
        handle = {**reversal(edits, "Undo a compaction"), "root": str(store.root), "dead": dead}
        change.record_remote("agent_store", handle)
    writes = (
        Write(store.root / e.path, None if e.before is None else b"", e.before or "", e.after, e.data, None, None)
        for e in edits
    )
    return compacted("agent_store", store.root, draft, verified, statements(draft), writes, change.dry_run)


def compact(files: Mapping[str, str], size: Size, today: datetime.date, cutoff: str) -> Draft:
    """Draft the compacted store. Pointers to entries last changed before `cutoff` leave the index."""
    draft, day = Draft(files), str(today)
    if not files:
        return draft
    draft.files.setdefault(INDEX, layout.skeleton(INDEX, day))
    _move_prose(draft, day)
    compacting_files.merge_entries(draft, day)
    compacting_files.roll_logs(draft, str(today - datetime.timedelta(LOG_DAYS)), day)
    compacting_files.rebuild_listings(draft, day)
    draft.files[INDEX] = compacting_files.tidy_rows(draft, INDEX, draft.files[INDEX])
    _merge_facts(draft, day)
    _link_loose_files(draft, day)
    _make_room(draft, size, cutoff, day)
    _point_at_new_entries(draft, size, cutoff)
    if draft.files[INDEX] != files.get(INDEX):
        draft.files[INDEX] = layout.touched(draft.files[INDEX], day)
    return draft


def roots(files: Mapping[str, str]) -> list[str]:
    """The files from which a reader starts."""
    return [*filter(layout.is_listing, files), ENVIRONMENT, INDEX]


def statements(draft: Draft) -> Iterator[Statement]:
    for path in (INDEX, ENVIRONMENT):
        for line in _lines(draft.files.get(path, "")):
            if not (line.item and line.item.what) and not is_only_a_link(line.text):
                yield Statement(path, line.words)
    yield from compacting_files.statements(draft)


def _lines(text: str) -> list[_Line]:
    found: list[_Line] = []
    lines, heading = text.split("\n"), FACTS
    for line in read_lines(text):
        if line.level > 1 and line.content and not line.indent:
            heading = line.text
        elif line.is_bullet and not line.indent:
            at, end = line.number - 1, line.number
            while end < len(lines) and (lines[end].startswith(("  ", "\t")) or _is_gap_in_item(lines, end)):
                end += 1
            whole = "\n".join(lines[at:end])
            found.append(_Line(range(at + 1, end + 1), whole, heading, next(layout.items(whole), None)))
    return found


def _is_gap_in_item(lines: list[str], at: int) -> bool:
    return not lines[at] and at + 1 < len(lines) and lines[at + 1].startswith("  ")


def _move_prose(draft: Draft, today: str) -> None:
    """Move all but headings and short list items from the index into analysis entries."""
    index = draft.files[INDEX]
    facts = {
        number
        for line in _lines(index)
        if line.item or len(line.text.encode("utf-8", "replace")) <= _LONGEST_FACT
        for number in line.numbers
    }
    numbers = {
        line.number
        for line in read_lines(index)
        if line.hidden or (any(map(str.isalnum, line.text)) and (line.indent or not line.level))
    }
    draft.files[INDEX], passages = prose.lift(index, numbers - facts)
    for passage in passages:
        title = f"Notes: {passage.title}" if passage.title else "Notes from the index"
        for name in (slugify(title, 48), f"{slugify(title, 48)}-{memory.fingerprint(passage.text)[:12]}"):
            path = layout.entry_path("analysis", name)
            body = relinked(passage.text, INDEX, path)
            if body in draft.files.get(path, body):
                break
        said = " ".join(line for line in passage.text.split("\n") if not line.startswith("#"))
        head = layout.header(title, one_line(said, 160), "analysis", today)
        draft.files.setdefault(path, f"{head}\nDate: {today}\n\n{body}\n")
        _put(draft, INDEX, POINTERS, layout.pointer(path, draft.files[path]), today)
        draft.did("moved", path, title)


def _merge_facts(draft: Draft, today: str) -> None:
    facts = [
        (path, line)
        for path in (INDEX, ENVIRONMENT)
        for line in _lines(draft.files.get(path, ""))
        if not (line.item and line.item.what) and "](" not in line.text and "\n" not in line.text
    ]
    first: dict[tuple[str, str], _Line] = {}
    again = []
    for path, line in sorted(facts, key=lambda fact: not fact[1].item):
        # Under a heading of a person's own, the same words may be about something else.
        kept = first.setdefault((line.heading, essence(line.item.text if line.item else line.text)), line)
        if kept is not line:
            again.append((path, line, kept))
    for name in {path for path, _, _ in again}:
        _take_out(draft, name, [line for path, line, _ in again if path == name])
    for path, line, kept in again:
        if line.item and kept.item and line.item.id != kept.item.id:
            repeat = line.item._replace(date=line.item.date or today, what=CONFIRMED, of=kept.item.id)
            _put(draft, ENVIRONMENT, AMENDMENTS, repeat.render(), today)
        draft.did("merged", path, line.words)


def _link_loose_files(draft: Draft, today: str) -> None:
    """Link the files directly in `memory/`, which belong to no listing, from the environment file."""
    for path in sorted(draft.files):
        if path.count("/") != 1 or path in roots(draft.files):
            continue
        if not any(layout.link_end(path, source) in draft.files.get(source, "") for source in (INDEX, ENVIRONMENT)):
            link = layout.link(layout.label(draft.files[path]), path, ENVIRONMENT)
            _put(draft, ENVIRONMENT, POINTERS, f"- {link}", today)
            draft.did("listed", path)


def _make_room(draft: Draft, size: Size, cutoff: str, today: str) -> None:
    """Take aged pointers out of the index, then its oldest lines until a quarter of it is free."""
    while True:
        if ENVIRONMENT in draft.files and f"]({ENVIRONMENT})" not in draft.files[INDEX]:
            _put(draft, INDEX, POINTERS, _MORE_FACTS, today)
        lines = [line for line in _lines(draft.files[INDEX]) if line.text != _MORE_FACTS]
        lines.sort(key=partial(_date, draft))
        aged = [line for line in lines if _is_pointer(draft, line) and _date(draft, line) < cutoff]
        leaving = aged or (lines[:1] if size(draft.files[INDEX]) > INDEX_TARGET else [])
        if not leaving:
            return
        for line in leaving:
            if _is_pointer(draft, line):
                draft.did("archived", row_target(INDEX, line.text) or "", "its README still lists it")
                continue
            dated = line.item and not line.item.date and line.item._replace(date=min(_date(draft, line), today))
            moved = relinked(dated.render() if dated else line.text, INDEX, ENVIRONMENT)
            _put(draft, ENVIRONMENT, line.heading, moved, today)
            draft.did("archived", ENVIRONMENT, line.words)
        _take_out(draft, INDEX, leaving)


def _point_at_new_entries(draft: Draft, size: Size, cutoff: str) -> None:
    """Add the pointers that a full index had no room for, newest first."""
    pointed = {row_target(INDEX, line.text) for line in _lines(draft.files[INDEX])}
    entries = [
        (_updated(draft, text), draft.property_of(text, "doc-id"), path)
        for path, text in draft.files.items()
        if layout.is_entry(path) and layout.store_of(path) in layout.POINTED_AT and path not in pointed
    ]
    for date, _, path in sorted(entries, reverse=True):
        if date == _UNDATED:
            continue
        grown = append_to_section(draft.files[INDEX], POINTERS, layout.pointer(path, draft.files[path]))
        if date < cutoff or size(grown) > INDEX_TARGET:
            return
        draft.files[INDEX] = grown
        draft.did("listed", path, "in the index")


def _is_pointer(draft: Draft, line: _Line) -> bool:
    """Whether a line is only a link to an entry, so that dropping it loses nothing."""
    target = row_target(INDEX, line.text)
    if not target or target not in draft.files or not layout.is_entry(target) or not is_only_a_link(line.text):
        return False
    return label_words(line.text) <= label_words(f"{target} {draft.files[target]}")


def _date(draft: Draft, line: _Line) -> str:
    if _is_pointer(draft, line):
        return _updated(draft, draft.files[row_target(INDEX, line.text) or ""])
    if not line.item or not re.match(r"0[0-9a-f]{7}-[0-9a-f]{4}-7", line.item.id):
        return _UNDATED
    # A UUIDv7 starts with its time. A fact that was said again is as young as that.
    saved = datetime.date.fromtimestamp(int(line.item.id[:13].replace("-", ""), 16) / 1000)
    environment = draft.files.get(ENVIRONMENT, "")
    items = layout.items(environment) if f" of {line.item.id}" in environment else ()
    later = (item.date or "" for item in items if item.of == line.item.id)
    return max([line.item.date or str(saved), *later])


def _updated(draft: Draft, text: str) -> str:
    date = parse_date(draft.property_of(text, "last-updated") or draft.property_of(text, "created"))
    return str(date or _UNDATED)


def _take_out(draft: Draft, path: str, lines: list[_Line]) -> None:
    unwanted = {number for line in lines for number in line.numbers}
    text = "\n".join(line for number, line in enumerate(draft.files[path].split("\n"), 1) if number not in unwanted)
    if path == INDEX:  # a heading goes with its last line, to where that line goes
        for heading in {line.heading for line in lines} - {FACTS, POINTERS, layout.PATTERNS}:
            if f"\n{heading}\n" in draft.files.get(ENVIRONMENT, ""):
                text = re.sub(rf"(?m)^{re.escape(heading)}\n*+(?=^## |\Z)", "", text)
    draft.files[path] = text


def _put(draft: Draft, path: str, heading: str, line: str, today: str) -> None:
    text = draft.files.get(path) or layout.skeleton(path, today)
    if line not in text or f"\n{line}\n" not in f"\n{section(text, heading)}\n":
        draft.files[path] = layout.touched(append_to_section(text, heading, line), today)
