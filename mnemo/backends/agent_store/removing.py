"""Planning an undo, which keeps whatever came later, and a forget, which removes every trace of one memory."""

import datetime
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from mnemo.backends.agent_store import layout
from mnemo.backends.agent_store.adding import add, files_about, put_fact, relabel
from mnemo.backends.agent_store.entries import Addition
from mnemo.backends.agent_store.layout import INDEX, Item, is_entry, row_target, words_of
from mnemo.backends.agent_store.tree import Edit, Tree
from mnemo.backends.base import Step
from mnemo.errors import MnemoError
from mnemo.markdown import frontmatter
from mnemo.memory import fingerprint, today
from mnemo.text.titles import make_title
from mnemo.vault.linking import without_phantom_links


def created_by(edits: Sequence[Edit]) -> dict[str, str]:
    """The ids that these edits bring into the store; for an entry, with its body's digest."""
    created: dict[str, str] = {}
    for edit in edits:
        if edit.before is None and edit.after and is_entry(edit.path):
            return {layout.property_of(edit.after, "doc-id"): body_digest(edit.after)}
        changed = _items_only_in(edit.after, edit.before)
        new = (item for item in changed if not item.what and item.id not in (edit.before or ""))
        created |= {item.id: "" for item in new if not layout.is_listing(edit.path)}
    return created


def lines_written(files: Iterable[Sequence[str | None]]) -> list[str]:
    """The digests of the items that these files gain. Each is given as its text before and after."""
    found: set[str] = set()
    for old, new in files:
        sides = (_items_only_in(old, new), _items_only_in(new, old))
        before, after = ({(item.id, fingerprint(item.text)) for item in side} for side in sides)
        found |= {digest for _, digest in after - before}
    return sorted(found)


def _items_only_in(text: str | None, other: str | None) -> Iterable[layout.Item]:
    """The items of the stretches that differ. A listing has thousands of others, which every save would parse."""
    ours, theirs = (f"\n{each or ''}".split("\n- ") for each in (text, other))
    same = set(theirs[1:])
    return layout.items("\n- ".join([ours[0], *(part for part in ours[1:] if part not in same)]))


def edited_file(
    tree: Tree, memory_id: str, steps: Sequence[Step], near: Sequence[str], *, in_doubt: bool
) -> str | None:
    """A file in which a person changed a memory's entry, row or line, going by its journalled steps.

    The first release recorded nothing of a line's text; such a line counts as edited if `in_doubt`.
    """
    handles = [step["handle"] for step in steps]
    bodies = {handle.get("digest", {}).get(memory_id) for handle in handles} - {None, ""}
    written = {step["digest"] for step in steps if step.get("digest")}
    for handle in handles:
        written.update(handle.get("lines", ()), lines_written((old, new) for _, new, old in handle.get("files", ())))
    is_exact = all("lines" in handle or "files" in handle for handle in handles)
    ids = {memory_id, *(handle.get("cancels") for handle in handles if is_exact)}

    def is_ours(text: str) -> bool:
        return (
            bool(written & {fingerprint(text), fingerprint(without_phantom_links(text))}) if written else not in_doubt
        )

    for path, text in files_about(tree, memory_id, near).items():
        items = list(layout.items(text))
        rest = _without_emptied_sections(text, layout.without(text, items))
        if f"<!-- {memory_id}" in rest:  # words follow the id
            return path
        if not layout.is_listing(path) and (is_exact or layout.store_of(path) != "daily"):
            own = (item for item in items if item.id in ids and item.what not in (layout.CONFIRMED, layout.REPLACED))
            if not all(is_ours(item.text) for item in own):
                return path
        if is_entry(path) and layout.property_of(text, "doc-id") == memory_id:
            if not (body_digest(rest) in bodies if bodies else is_ours(_statement(rest))):
                return path
            for source, rows in tree.existing([layout.listing_of(path), INDEX, layout.ENVIRONMENT]).items():
                links = layout.own_links(path, text, source)
                for row in (line for line in rows.split("\n") if layout.is_row_of(line, source, path)):
                    if layout.beside_link(row) or not any(link in row for link in links):
                        return source
    return None


def without_withdrawn(tree: Tree, files: Sequence[Sequence[Any]], dead: Collection[str]) -> Iterator[Sequence[Any]]:
    """The files of an undo, less the memories that were removed or reworded after the change that it takes back.

    Each is a path, the text that the change left, and the one before. Rows to `dead` led nowhere even then.
    """

    def said(texts: Mapping[str, str]) -> set[tuple[str, str]]:
        entries = {(layout.property_of(text, "doc-id"), "") for path, text in texts.items() if is_entry(path)}
        return entries | {(item.id, item.text) for text in texts.values() for item in layout.items(text)}

    now = said(tree.existing(path for path, _, _ in files))
    left = said({path: text for path, text, _ in files if text})
    lost = {each for each, _ in left - now if (each, "") not in now}
    files = [each for each in files if not (is_entry(each[0]) and layout.property_of(each[2] or "", "doc-id") in lost)]
    returning = {*dead, *(path for path, _, text in files if text)}
    for path, base, text in files:
        if text:
            here = tree.read(path) or ""
            standing = said({path: here})
            gone = [item for item in layout.items(text) if item.id in lost and (item.id, item.text) not in standing]
            text = layout.without(text, gone) if gone else text
            for target in {row_target(path, line) for line in text.split("\n") if line not in here} - returning:
                if target and tree.read(target) is None:
                    text = layout.without_rows(text, path, target)
        yield path, base, text


def retract(tree: Tree, change: str, created: Mapping[str, str], near: Sequence[str]) -> list[str]:
    """Undo a save, for which `created_by` gave `created`. Returns the entries kept, as they were edited since."""
    texts, kept = files_about(tree, next(iter(created), change), near), []
    amendments = [item for text in texts.values() for item in layout.items(text) if item.of == change]
    _remove_items(tree, [INDEX], lambda item: item.id == change)
    for item in (each for each in amendments if each.what == layout.REPLACED):
        lines = (each for text in tree.existing([INDEX, layout.ENVIRONMENT]).values() for each in layout.items(text))
        if not any(each.id == item.id and not each.what for each in lines):
            put_fact(tree, Item(item.text, item.id, item.date), str(today()))

    def is_ours(item: Item) -> bool:
        if item.what == layout.REPLACED:
            return item.of == change
        return item.id == change or (not item.what and item.id in created)

    _remove_items(tree, list(texts), is_ours)
    for path, text in texts.items():
        if is_entry(path) and (doc_id := layout.property_of(text, "doc-id")) in (change, *created):
            # A correction that outlasted its entry has one of its own, and no digest of that.
            if body_digest(text) == created[doc_id] if created.get(doc_id) else not any(layout.items(text)):
                _remove_file(tree, path)
            else:
                kept.append(path)
    _remove_dead_rows(tree, texts, created)
    return kept


def forget(tree: Tree, memory_id: str, digest: str | None, near: Sequence[str]) -> None:
    """Remove a memory. `digest` is its text's fingerprint, which finds copies under another id or none."""
    texts = files_about(tree, memory_id, near)

    def is_it(item: Item) -> bool:
        about_it = item.of == memory_id and item.what not in (layout.REPLACED, layout.CORRECTED)
        return item.id == memory_id or about_it or fingerprint(item.text) == digest

    for path, text in texts.items():
        if not is_entry(path):
            continue
        if layout.property_of(text, "doc-id") == memory_id or fingerprint(words_of(text)) == digest:
            _remove_file(tree, path)
            # Its latest correction stands, and had no other place here.
            for item in [item for item in layout.items(text) if item.what == layout.CORRECTED and not is_it(item)][-1:]:
                _keep_correction(tree, item, text)
    _remove_items(tree, list(texts), is_it)
    _remove_dead_rows(tree, texts, [memory_id])
    for path, text in tree.existing([INDEX, layout.ENVIRONMENT]).items():
        lines = text.split("\n")
        tree.write(path, "\n".join(line for line in lines if fingerprint(line.lstrip("-* ")) != digest))


def _keep_correction(tree: Tree, item: Item, corrected: str) -> None:
    """Save a correction as a lesson of its own, with the project and consent of the entry that it was in."""
    project, days = (layout.property_of(corrected, name) for name in ("project", "retention"))
    day = str(today())
    entry = Addition(item.id, item.id, "correction", make_title(item.text), item.text, item.date or day, day)
    retention = int(days) if days.isdecimal() else None
    add(tree, entry._replace(project=project or None, retention=retention, amendment=layout.CORRECTED), [])


def _statement(entry: str) -> str:
    """What an entry says, without the sections that only quote that."""
    parts = [part.strip() for part in words_of(entry).split("\n\n")]
    return " ".join(part for part in parts if not any(part in other and part != other for other in parts))


def _remove_dead_rows(tree: Tree, texts: Mapping[str, str], ids: Collection[str]) -> None:
    """Remove the rows of these memories whose entry someone has moved or deleted."""
    for listing in filter(layout.is_listing, texts):
        for row in layout.items(texts[listing]):
            if row.id in ids and (path := layout.linked(row.text, listing)) and tree.read(path) is None:
                _remove_file(tree, path)


def body_digest(text: str) -> str:
    return fingerprint(frontmatter.split(text).body)


def _remove_items(tree: Tree, paths: Sequence[str], is_unwanted: Callable[[Item], bool]) -> None:
    for path, text in tree.existing(paths).items():
        unwanted = [] if layout.is_listing(path) else list(filter(is_unwanted, layout.items(text)))
        if not unwanted:
            continue
        left = _without_emptied_sections(text, layout.without(text, unwanted))
        if layout.store_of(path) == "daily" and "\n" not in frontmatter.split(left).body.strip():
            _remove_file(tree, path)
        elif is_entry(path):
            tree.write(path, _dated_back(left, unwanted))
            if any(item.what == layout.CORRECTED for item in unwanted):
                relabel(tree, path, text)
        else:
            tree.write(path, left)


def _remove_file(tree: Tree, path: str) -> None:
    for source, text in tree.existing([INDEX, layout.ENVIRONMENT, layout.listing_of(path)]).items():
        if (left := layout.without_rows(text, source, path)) != text:
            tree.write(source, _without_emptied_sections(text, left))
    tree.write(path, None)


def _without_emptied_sections(before: str, after: str) -> str:
    empty = r"(?m)^(## .*+)\n*+(?=^## |\Z)"
    already = set(re.findall(empty, before))
    after = re.sub(empty, lambda match: match[0] if match[1] in already else "", after)
    return after.rstrip("\n") + "\n" if after.strip() else ""


def _dated_back(text: str, removed: Sequence[Item]) -> str:
    """Set `last-updated` back if only a removed amendment had moved it."""
    if layout.property_of(text, "last-updated") in {item.date for item in removed}:
        last = max([layout.property_of(text, "created"), *(item.date or "" for item in layout.items(text))])
        with suppress(ValueError, MnemoError):
            return frontmatter.set_properties(text, {"last-updated": datetime.date.fromisoformat(last)})
    return text
