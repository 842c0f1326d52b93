"""Planning a save: an entry and its rows, a line, a day's log, or an amendment."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mnemo.backends.agent_store import entries, layout
from mnemo.backends.agent_store.entries import Addition
from mnemo.backends.agent_store.layout import AMENDMENTS, ENVIRONMENT, INDEX, Item, is_entry
from mnemo.backends.agent_store.tree import Tree
from mnemo.markdown import frontmatter
from mnemo.markdown.sections import append_to_section
from mnemo.memory import fingerprint, today
from mnemo.text.titles import slugify
from mnemo.vault.linking import without_phantom_links

_LINE_BYTES = {"fact": 300, "pattern": 160}  # the longest that belongs in the index
_SHARED = (ENVIRONMENT, INDEX, *map(layout.listing_path, layout.STORES))


class Placed(NamedTuple):
    path: str
    index_full: bool = False


def add(tree: Tree, entry: Addition, near: Sequence[str]) -> Placed:
    if entry.target and (placed := _amend_target(tree, entry, entry.target, near)):
        return placed
    if entry.kind == "session":
        return _log(tree, entry)
    if entry.kind in _LINE_BYTES and not entry.retention and not entry.details:
        return _add_line(tree, entry)
    return _add_file(tree, entry)


def reword(tree: Tree, memory_id: str, text: str, near: Sequence[str]) -> None:
    """Replace the text of a memory's line. An entry keeps its sections, and gains a correction under its own id."""
    date, wanted = str(today()), fingerprint(text)
    for path, before in files_about(tree, memory_id, near).items():
        own = [i for i in layout.items(before) if i.id == memory_id and i.what in (None, layout.CORRECTED)]
        if layout.is_listing(path) or (own and fingerprint(own[-1].text) == wanted):
            continue
        if own and path == INDEX:
            tree.write(path, layout.without(before, own[-1:]))
            put_fact(tree, own[-1]._replace(text=text), date)
        elif own:
            start, end = own[-1].span
            tree.write(path, f"{before[:start]}{own[-1]._replace(text=text).render()}\n{before[end:]}")
        elif layout.property_of(before, "doc-id") == memory_id and not _says(before, text):
            _append(tree, path, AMENDMENTS, Item(text, memory_id, date, layout.CORRECTED, memory_id), date)
        if is_entry(path):
            relabel(tree, path, before)


def _says(entry: str, text: str) -> bool:
    """Whether `text` is what an entry has under its first heading or a later one."""
    body = frontmatter.split(entry).body
    starts = [found.end() for found in re.finditer(r"(?m)^(?:## .*|Date: .*)\n", body)]
    ends = [*(found.start() for found in re.finditer(r"(?m)^## ", body)), len(body)]
    said = (body[start:end] for start in starts for end in ends if start < end)
    return fingerprint(without_phantom_links(text)) in {fingerprint(without_phantom_links(each)) for each in said}


def files_about(tree: Tree, memory_id: str, near: Sequence[str]) -> dict[str, str]:
    """The texts that may hold a memory. Listings lead to entries that the local copy has elsewhere, or not yet."""
    found = tree.existing(dict.fromkeys([*near, *_SHARED]))
    for listing in filter(layout.is_listing, list(found)):
        rows = (item for item in layout.items(found[listing]) if item.id == memory_id)
        found |= tree.existing(filter(None, (layout.linked(row.text, listing) for row in rows)))
    return found


def put_in_index(tree: Tree, heading: str, line: str, date: str) -> bool:
    """Add a line to the index if there is room, and say whether there was."""
    index = tree.read(INDEX)
    index = layout.skeleton(INDEX, date) if index is None else index
    grown = layout.touched(append_to_section(index, heading, line), date)
    if fits := tree.size(INDEX, grown) <= layout.INDEX_LIMIT:
        tree.write(INDEX, grown)
    return fits


def put_fact(tree: Tree, fact: Item, date: str) -> Placed:
    short = _is_short(fact.text, "fact")
    if short and put_in_index(tree, layout.FACTS, fact._replace(date=None).render(), date):
        return Placed(INDEX)
    _append(tree, ENVIRONMENT, layout.FACTS, fact, date)
    return Placed(ENVIRONMENT, index_full=short)


def relabel(tree: Tree, path: str, earlier: str) -> bool:
    """Update mnemo's links to an entry, which was `earlier`. Returns False if the index's no longer fits, and went."""
    text, fits = tree.read(path) or "", True
    for source, before in tree.existing([layout.listing_of(path), INDEX]).items():
        after = before
        for old in layout.own_links(path, earlier, source):
            after = after.replace(old, layout.link(layout.label(text), path, source))
        if source == INDEX and after != before and tree.size(INDEX, after) > layout.INDEX_LIMIT:
            after, fits = layout.without_rows(before, INDEX, path), False
        tree.write(source, after)
    return fits


def _add_line(tree: Tree, entry: Addition) -> Placed:
    texts, digest = tree.existing([INDEX, ENVIRONMENT]), fingerprint(entry.text)
    for path, text in texts.items():
        for item in layout.items(text):
            if item.id == entry.change:
                return Placed(path)
            if not item.what and (item.id == entry.id or fingerprint(item.text) == digest):
                return _amend(tree, ENVIRONMENT, entry, layout.CONFIRMED, item.id)
    line = Item(entry.text, entry.id)
    if entry.kind == "fact":
        return put_fact(tree, line._replace(date=entry.date), entry.saved)
    short = _is_short(entry.text, "pattern")
    if short and not _free_path(tree, entry)[1] and put_in_index(tree, layout.PATTERNS, line.render(), entry.saved):
        return Placed(INDEX)
    return _add_file(tree, entry)._replace(index_full=short)


def _add_file(tree: Tree, entry: Addition) -> Placed:
    path, text = _free_path(tree, entry)
    if text is None:
        text = entries.render(entry)
        tree.write(path, text)
    elif (doc_id := layout.property_of(text, "doc-id")) != entry.change and not (
        entry.target and text == entries.render(entry)
    ):
        return _amend(tree, path, entry, layout.CONFIRMED, doc_id if len(doc_id) == len(entry.id) else entry.id)
    _list(tree, path, text, entry.saved)
    if layout.store_of(path) not in layout.POINTED_AT or layout.link_end(path, INDEX) in (tree.read(INDEX) or ""):
        return Placed(path)
    return Placed(path, not put_in_index(tree, layout.POINTERS, layout.pointer(path, text), entry.saved))


def _free_path(tree: Tree, entry: Addition) -> tuple[str, str | None]:
    """The entry's path, and the text there if that is already this memory."""
    store, slug = entries.home_of(entry)[0], slugify(entry.title, 48)
    for name in (*([] if slug == "readme" else [slug]), f"{slug}-{entry.id[-8:]}", f"{slug}-{entry.id}"):
        path = layout.entry_path(store, name)
        text = tree.read(path)
        if text is None or layout.property_of(text, "doc-id") == entry.id:
            break
        if f"\n\n{entry.text}\n" in frontmatter.split(text).body.replace(f"# {entry.title}\n", "", 1):
            break
    return path, text


def _log(tree: Tree, entry: Addition) -> Placed:
    path = layout.entry_path("daily", entry.date)
    if not _holds(tree, path, entry.id):
        for heading, text in entries.log_items(entry):
            _append(tree, path, f"## {heading}", Item(text, entry.id), entry.saved, entry.date)
        _record_consent(tree, path, entry)
    _list(tree, path, tree.read(path) or "", entry.saved)
    return Placed(path)


def _amend_target(tree: Tree, entry: Addition, target: str, near: Sequence[str]) -> Placed | None:
    """Amend the memory `target`. Returns None if the store does not have it."""
    what = entry.amendment or layout.CONFIRMED
    texts = {path: text for path, text in files_about(tree, target, near).items() if not layout.is_listing(path)}
    for path, text in texts.items():
        if is_entry(path) and layout.property_of(text, "doc-id") == target:
            if target == entry.id and text == entries.render(entry):
                return None  # an earlier attempt made it, for want of an entry to amend
            return _amend(tree, path, entry, what, target)
    found = [(path, item) for path, text in texts.items() for item in layout.items(text) if item.id == target]
    if not found:
        return None
    path, item = found[0]
    if path not in (INDEX, ENVIRONMENT):
        return _amend(tree, path, entry, what, item.of or target)
    if what == layout.CORRECTED:
        return _replace_line(tree, entry, found)
    if entry.retention:
        return _add_file(tree, entry._replace(id=entry.change))
    return _amend(tree, ENVIRONMENT, entry, what, target)


def _replace_line(tree: Tree, entry: Addition, found: Sequence[tuple[str, Item]]) -> Placed:
    old = found[0][1]
    if not any(item.what == layout.REPLACED for _, item in found):
        record = Item(old.text, old.id, entry.saved, layout.REPLACED, entry.change)
        _append(tree, ENVIRONMENT, AMENDMENTS, record, entry.saved)
    for path, text in tree.existing([ENVIRONMENT, INDEX]).items():
        tree.write(path, layout.without(text, [i for i in layout.items(text) if i.id == old.id and not i.what]))
    if entry.id != entry.change:  # what replaces it was saved before, and has its own place
        return Placed(ENVIRONMENT)
    return _add_file(tree, entry) if entry.retention else _add_line(tree, entry._replace(kind="fact"))


def _amend(tree: Tree, path: str, entry: Addition, what: str, target: str) -> Placed:
    if not _holds(tree, path, entry.change):
        fields = (f"{key}: {each if isinstance(each, str) else '; '.join(each)}" for key, each in entry.details.items())
        item = Item("\n".join([entry.text, *fields]), entry.change, entry.saved, what, target)
        _append(tree, path, AMENDMENTS, item, entry.saved)
        _record_consent(tree, path, entry)
    return Placed(path, what == layout.CORRECTED and is_entry(path) and not relabel(tree, path, tree.read(path) or ""))


def _append(tree: Tree, path: str, heading: str, item: Item, date: str, created: str | None = None) -> None:
    text = tree.read(path)
    text = layout.skeleton(path, created or date) if text is None else text
    tree.write(path, layout.touched(layout.with_item(text, heading, item), date))


def _record_consent(tree: Tree, path: str, entry: Addition) -> None:
    """Set the file's retention date. A shared file keeps the earliest one; an entry takes the new one."""
    if properties := entries.consent_properties(entry):
        text = tree.read(path) or ""
        until = layout.property_of(text, "retention-until")
        if not until or is_entry(path) or str(properties["retention-until"]) < until:
            tree.write(path, frontmatter.set_properties(text, properties))


def _list(tree: Tree, path: str, text: str, date: str) -> None:
    listing = layout.listing_of(path)
    current = tree.read(listing) or layout.skeleton(listing, date)
    if layout.link_end(path, listing) not in current:
        tree.write(listing, layout.touched(layout.with_row(current, layout.listing_row(path, text)), date))


def _holds(tree: Tree, path: str, item_id: str) -> bool:
    return any(item.id == item_id for item in layout.items(tree.read(path) or ""))


def _is_short(text: str, kind: str) -> bool:
    return "\n" not in text and len(text.encode("utf-8", "replace")) <= _LINE_BYTES[kind]
