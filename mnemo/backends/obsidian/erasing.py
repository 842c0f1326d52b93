"""Erasing a memory from every vault that has had it: its note, the lines that list it, and the trash."""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from mnemo.backends.base import Erased, Target
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError, describe
from mnemo.markdown.lines import MARKER
from mnemo.memory import fingerprint
from mnemo.search import queries
from mnemo.search.index import Entry, Index
from mnemo.search.uses import forget_uses
from mnemo.textfile import read_text
from mnemo.vault.lifecycle import without_references
from mnemo.vault.links import Link, replace_links, scan
from mnemo.vault.note import parse_note
from mnemo.vault.resolve import choose, link_key

# A line of a MOC or of the handoff note that says nothing but the link.
_LISTING = rf"\s*{MARKER}\s+(?:\d{{4}}-\d\d-\d\d · [^\[]* · )?\[\[[^\[\]]*\]\](?: · \d+ open)?\s*"


def erase(target: Target, change: Change) -> Erased:
    left: list[str] = []
    failed: list[str] = []
    for vault in target.vaults:
        try:
            _erase_in(target.place.index(vault), target, change, left, failed)
        except (MnemoError, OSError) as error:
            failed.append(describe(error))
    return Erased((), left, failed)


def _erase_in(index: Index, target: Target, change: Change, left: list[str], failed: list[str]) -> None:
    root = index.root
    known = [path.relative_to(root).as_posix() for path in target.files if path.is_relative_to(root)]
    notes = [entry for entry in map(index.entry, known) if entry]
    # Lists may still have a name that it had before it was renamed or deleted.
    gone = {path for path in known if not os.path.lexists(root / path)}
    references = {*target.ids, *(entry.path for entry in notes)}
    relatives = [
        each for mark in ("before", "conflict") for one in references for each in index.marked(f"{mark}:{one.lower()}")
    ]
    for note in dict.fromkeys([*queries.linking_to(index, map(link_key, known)), *relatives]):
        if note not in notes and note.role != "template":
            try:
                if not change.apply(partial(_plan_unlinking, index, note, set(known), gone, references), root):
                    left.append(f"your own words in {note.path}, which name it")
            except (MnemoError, OSError) as error:
                failed.append(describe(error))
    digests = set(map(fingerprint, target.texts))
    for trashed in sorted((root / ".trash").rglob("*.md")):
        with suppress(MnemoError):
            old = parse_note(trashed.name, read_text(trashed), index.config)
            if old.curated and (old.scalar("id") in target.ids or fingerprint(old.text) in digests):
                change.apply(partial(Plan.remove, path=trashed), root)
    for entry in notes:
        change.apply(partial(Plan.remove, path=Path(os.path.realpath(root / entry.path))), root)
        (root / entry.path).unlink(missing_ok=True)  # it may have been a symlink
        forget_uses(root, entry)
    if any((folder / ".git").exists() for folder in (root, *root.parents)):
        left.append("the vault's git history, if it was committed")
    elif notes:
        left.append("git history, wherever a copy was committed")


def _plan_unlinking(
    index: Index, note: Entry, paths: set[str], gone: set[str], references: set[str], plan: Plan
) -> bool:
    """Remove the list lines that link to these notes, since a name states a claim. True if no link to them is left."""

    def leads_there(link: Link) -> bool:
        key = link_key(link.target)
        candidates = index.named(link.target) or [path for path in gone if link_key(path) == key]
        return bool(candidates) and choose(link.target, note.path, candidates) in paths

    text = plan.read(index.root / note.path) or ""
    if note.role == "canvas":
        return False
    numbers = {link.line for link in scan(text).links if leads_there(link)}
    lines = text.split("\n")
    text = "\n".join(line for at, line in enumerate(lines, 1) if not (at in numbers and re.fullmatch(_LISTING, line)))
    if note.curated:
        text = replace_links(text, lambda link: "a forgotten note" if leads_there(link) else None)
        for reference in references:
            text = without_references(text, index.config, reference)
    plan.write(index.root / note.path, text)
    return not any(map(leads_there, scan(text).links))
