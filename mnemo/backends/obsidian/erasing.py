"""Erasing a memory from every vault that has had it: its note, the lines that list it, and the trash."""

import os
import re
from collections.abc import Iterator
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
from mnemo.search.index import Index
from mnemo.search.schema import NOT_UTF8
from mnemo.search.uses import forget_uses
from mnemo.textfile import WideTextError, read_any, read_text
from mnemo.vault.files import is_away
from mnemo.vault.lifecycle import without_references
from mnemo.vault.links import Link, replace_links, scan
from mnemo.vault.note import parse_note, stem
from mnemo.vault.resolve import choose, link_key

# A line of a MOC or of the handoff note that says nothing but the link.
LISTING = rf"\s*{MARKER}\s+(?:\d{{4}}-\d\d-\d\d · [^\[]* · )?\[\[[^\[\]]*\]\](?: · \d+ open)?\s*"


def erase(target: Target, change: Change) -> Erased:
    left: list[str] = []
    failed: list[str] = []
    for vault in target.vaults:
        try:
            left += _Eraser(target.place.index(vault), target, change, failed).erase()
        except (MnemoError, OSError) as error:
            failed.append(describe(error))
    return Erased((), left, failed)


class _Eraser:
    """For one vault. Its methods yield the places where something is left."""

    def __init__(self, index: Index, target: Target, change: Change, failed: list[str]) -> None:
        self.index, self.root, self.target, self.change, self.failed = index, index.root, target, change, failed
        self.paths = [path.relative_to(self.root).as_posix() for path in target.files if path.is_relative_to(self.root)]
        self.notes = [entry for entry in map(index.entry, self.paths) if entry]
        # Lists may still have a name that it had before it was renamed or deleted.
        self.gone = [path for path in self.paths if not os.path.lexists(self.root / path)]
        self.references = {*target.ids, *(entry.path for entry in self.notes)}

    def erase(self) -> Iterator[str]:
        self.failed += (str(WideTextError(path)) for path in self._unread_files_with_it())
        away = (self.root / path for path in self.gone if is_away(self.root / path))
        self.failed += (f"{path} is not downloaded from iCloud; download it, and forget it again" for path in away)
        yield from self._unlink_others()
        yield from self._clear_trash()
        for entry in self.notes:
            self._remove(Path(os.path.realpath(self.root / entry.path)))
            (self.root / entry.path).unlink(missing_ok=True)  # it may have been a symlink
            forget_uses(self.root, entry)
        if any((folder / ".git").exists() for folder in (self.root, *self.root.parents)):
            yield "the vault's git history, if it was committed"
        elif self.notes:
            yield "git history, wherever a copy was committed"

    def _unread_files_with_it(self) -> Iterator[Path]:
        """The index knows nothing of a note in UTF-16, which may be the memory or list it."""
        traces = [*self.target.ids, *(f"[[{stem(path)}" for path in self.paths)]
        for path in (self.root / note.path for note in self.index.marked(NOT_UTF8) if note.problem == NOT_UTF8):
            text = read_any(path)
            if any(trace in text for trace in traces):
                yield path

    def _unlink_others(self) -> Iterator[str]:
        marks = [f"{mark}:{each.lower()}" for mark in ("before", "conflict") for each in self.references]
        relatives = [note for mark in marks for note in self.index.marked(mark)]
        for note in dict.fromkeys([*queries.linking_to(self.index, map(link_key, self.paths)), *relatives]):
            if note not in self.notes and note.role != "template":
                try:
                    if note.role == "canvas" or self._unlink(note.path, is_curated=note.curated):
                        yield f"your own words in {note.path}, which name it"
                except (MnemoError, OSError) as error:
                    self.failed.append(describe(error))

    def _clear_trash(self) -> Iterator[str]:
        """`undo` puts notes and lists there, and so may a person."""
        digests = set(map(fingerprint, self.target.texts))
        for file in sorted((self.root / ".trash").rglob("*.md")):
            with suppress(MnemoError):
                path = file.relative_to(self.root).as_posix()
                old = parse_note(file.name, read_text(file), self.index.config)
                if old.curated and (old.scalar("id") in self.target.ids or fingerprint(old.text) in digests):
                    self._remove(file)
                elif self._unlink(path, is_curated=old.curated) or any(text in old.text for text in self.target.texts):
                    yield f"{path}, which quotes it"

    def _remove(self, path: Path) -> None:
        self.change.apply(partial(Plan.remove, path=path), self.root)

    def _unlink(self, path: str, *, is_curated: bool) -> bool:
        """Remove a file's list lines that link to the memory, whose name tells it. True if a link is left."""

        def leads_there(link: Link) -> bool:
            key = link_key(link.target)
            candidates = self.index.named(link.target) or [each for each in self.gone if link_key(each) == key]
            return bool(candidates) and choose(link.target, path, candidates) in self.paths

        def planner(plan: Plan) -> bool:
            text = plan.read(self.root / path) or ""
            numbers = {link.line for link in scan(text).links if leads_there(link)}
            lines = enumerate(text.split("\n"), 1)
            text = "\n".join(line for at, line in lines if not (at in numbers and re.fullmatch(LISTING, line)))
            if is_curated:
                text = replace_links(text, lambda link: "a forgotten note" if leads_there(link) else None)
                for reference in self.references:
                    text = without_references(text, self.index.config, reference)
            plan.write(self.root / path, text)
            return any(map(leads_there, scan(text).links))

        return self.change.apply(planner, self.root)
