"""Giving a file another name, together with every link to it."""

import os
import posixpath
from contextlib import suppress
from functools import cached_property, partial

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.health.subject import Subject
from mnemo.textfile import fold, read_text
from mnemo.vault.files import is_away
from mnemo.vault.note import stem
from mnemo.vault.relinking import relinked
from mnemo.vault.resolve import choose, link_key

_CUTS_A_LINK_SHORT = "#|[]"


class Renamer:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    def plan(self, path: str, new_name: str, plan: Plan) -> None:
        root, graph = self._subject.root, self._subject.graph
        new_path = posixpath.join(posixpath.dirname(path), new_name)
        if is_away(root / path):
            raise MnemoError(f"{path} is not downloaded from iCloud; download it first")
        if not os.path.lexists(root / path):
            return
        if os.path.lexists(root / new_path):
            raise MnemoError(f"{new_name} is taken; rename it by hand")
        sources = {*graph.incoming.get(path, ()), *([path] if path in self._subject.by_path else [])}
        if any(mark in stem(path) for mark in _CUTS_A_LINK_SHORT):  # the index knows no such link
            sources.update(source for source, text in self._texts.items() if fold(stem(path)) in text)
        for source in sorted(sources):
            if (text := plan.read(root / source)) is not None:
                reaches = partial(self._reaches, path, source)
                plan.write(root / source, relinked(text, source, path, new_path, reaches))
        plan.move(root / path, root / new_path)

    def _reaches(self, path: str, source: str, target: str) -> bool:
        candidates = self._subject.graph.paths_by_key.get(link_key(target))
        return bool(candidates and choose(target, source, candidates) == path)

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts = {}
        for entry in self._subject.entries:
            with suppress(OSError, MnemoError):
                texts[entry.path] = fold(read_text(self._subject.root / entry.path))
        return texts
