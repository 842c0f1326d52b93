"""Planning an undo, which keeps whatever came later, and a forget, which removes every trace of one memory."""

import datetime
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from mnemo.backends.agent_store import layout
from mnemo.backends.agent_store.adding import files_about, put_fact, relabel
from mnemo.backends.agent_store.layout import INDEX, Item, is_entry, words_of
from mnemo.backends.agent_store.tree import Edit, Tree
from mnemo.errors import MnemoError
from mnemo.markdown import frontmatter
from mnemo.markdown.lines import opens_bullet
from mnemo.memory import fingerprint, today
from mnemo.vault.linking import without_phantom_links


def created_by(edits: Sequence[Edit]) -> dict[str, str]:
    """The ids that these edits bring into the store; for an entry, with its body's digest."""
    created: dict[str, str] = {}
    for edit in edits:
        if edit.before is None and edit.after and is_entry(edit.path):
            return {layout.property_of(edit.after, "doc-id"): _body_digest(edit.after)}
        new = (item for item in layout.items(edit.after or "") if not item.what and item.id not in (edit.before or ""))
        created |= {item.id: "" for item in new if not layout.is_listing(edit.path)}
    return created


def is_edited(edits: Sequence[Edit], memory_id: str, steps: Sequence[Mapping[str, Any]]) -> bool:
    """Whether these edits would drop what a person wrote in a memory's entry or line, going by its journalled steps."""
    copied = {step.get("digest") for step in steps}
    bodies = {step["handle"].get("digest", {}).get(memory_id) for step in steps} - {None, ""}
    for edit in (edit for edit in edits if edit.before and not layout.is_listing(edit.path)):
        before = edit.before or ""
        items = list(layout.items(before))
        if edit.after is None and is_entry(edit.path):
            own = _without_emptied_sections(before, layout.without(before, items))
            if bodies and _body_digest(own) not in bodies:
                return True
        elif None not in copied and layout.store_of(edit.path) != "daily":
            lines = (item for item in items if item.id == memory_id and item.what in (None, layout.CORRECTED))
            if any(fingerprint(without_phantom_links(item.text)) not in copied for item in lines):
                return True
    return False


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
        if is_entry(path) and (digest := created.get(layout.property_of(text, "doc-id"))):
            if _body_digest(text) == digest:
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
                put_fact(tree, Item(item.text, item.id, item.date), str(today()))
    _remove_items(tree, list(texts), is_it)
    _remove_dead_rows(tree, texts, [memory_id])
    for path, text in tree.existing([INDEX, layout.ENVIRONMENT]).items():
        lines = text.split("\n")
        tree.write(path, "\n".join(line for line in lines if fingerprint(line.lstrip("-* ")) != digest))


def _remove_dead_rows(tree: Tree, texts: Mapping[str, str], ids: Collection[str]) -> None:
    """Remove the rows of these memories whose entry someone has moved or deleted."""
    for listing in filter(layout.is_listing, texts):
        for row in layout.items(texts[listing]):
            if row.id in ids and (path := layout.linked(row.text, listing)) and tree.read(path) is None:
                _remove_file(tree, path)


def _body_digest(text: str) -> str:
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
                relabel(tree, path)
        else:
            tree.write(path, left)


def _remove_file(tree: Tree, path: str) -> None:
    for source, text in tree.existing([INDEX, layout.ENVIRONMENT, layout.listing_of(path)]).items():
        lines = text.split("\n")
        left = [line for line in lines if not opens_bullet(line) or layout.linked(line, source) != path]
        if left != lines:
            tree.write(source, _without_emptied_sections(text, "\n".join(left)))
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
