"""A rule's globs that match no file any more, and where git says their files went."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.health.checkout import checkout_at
from mnemo.hosts.claude import globs
from mnemo.hosts.claude.path_index import PathIndex
from mnemo.hosts.claude.rules import checkout_of
from mnemo.hosts.glob_forms import Forms

_FILES_TRIED = 20


class DeadGlob(NamedTuple):
    glob: str
    moved_to: tuple[str, ...]  # where the files that it matched are now
    successor: tuple[str, ...]  # a glob of the same shape that matches all of those, in one spelling or more
    is_absolute: bool = False  # it starts with the folder's own path on this machine


class Tree:
    """The files below the folder where some globs start."""

    def __init__(self, base: Path) -> None:
        top = checkout_of(base)
        self._base, self._checkout = base, checkout_at(top)
        self._folder = "/".join(base.relative_to(top).parts)
        self.forms = Forms(base, lambda scope: self._files.candidates(scope))

    def dead(self, paths: Sequence[str]) -> Iterator[DeadGlob]:
        for glob in paths:
            if glob.startswith("!") or globs.fault(glob) or self._is_alive(glob):
                continue
            if (relative := glob.removeprefix(self._base.as_posix())) != glob and relative.startswith("/"):
                yield DeadGlob(glob, (), self.forms.for_writing([relative]), is_absolute=True)
                continue
            moves = {old: self._renames[old] for old in self._former.matching([glob])}
            successor = self.forms.for_writing(filter(None, [_successor(glob, moves)]))
            yield DeadGlob(glob, tuple(sorted(set(moves.values()))), successor)

    def _is_alive(self, glob: str) -> bool:
        folder = posixpath.join(self._folder, _literal_start(glob)[0]).rstrip("/")
        # Most globs match one of the first files in their folder, which spares making the index.
        if globs.matches_any([glob], self._from_base(self._checkout.present.below(folder, _FILES_TRIED))):
            return True
        if self._files.matches_any([glob]) or self._ignored.matches_any([glob]):
            return True
        # git names an ignored folder without its files, so a glob that leads into one gets the benefit of the doubt.
        names = folder.split("/")
        return any(f"{'/'.join(names[: count + 1])}/" in self._ignored_folders for count in range(len(names)))

    @cached_property
    def _files(self) -> PathIndex:
        inner = git.submodule_files(self._checkout.top)
        return PathIndex(self._from_base((*self._checkout.present.below(self._folder), *inner)))

    @cached_property
    def _ignored(self) -> PathIndex:
        return PathIndex(self._from_base(self._checkout.ignored))

    @cached_property
    def _ignored_folders(self) -> set[str]:
        """With the submodules that are not checked out."""
        top = self._checkout.top
        absent = (f"{name}/" for name in git.submodules(top) if not os.path.lexists(top / name / ".git"))
        return {name for name in (*self._checkout.ignored, *absent) if name.endswith("/")}

    @cached_property
    def _renames(self) -> dict[str, str]:
        renames = self._checkout.renames
        moves = (
            self._from_base((old, renames[old])) for old in self._checkout.past.below(self._folder) if old in renames
        )
        return {move[0]: move[1] for move in moves if len(move) == 2}

    @cached_property
    def _former(self) -> PathIndex:
        return PathIndex(self._renames)

    def _from_base(self, paths: Iterable[str]) -> list[str]:
        start = self._folder and f"{self._folder}/"
        return [path[len(start) :] for path in paths if path.startswith(start)]


def _literal_start(glob: str) -> tuple[str, str]:
    """The names before the first wildcard, and the rest from its `/` on."""
    names = glob.lstrip("/").split("/")
    count = next((at for at, name in enumerate(names) if not name or re.search(r"(?<!\\)[*?\[{]", name)), len(names))
    return re.sub(r"\\(.)", r"\1", "/".join(names[:count])), "".join(f"/{name}" for name in names[count:])


def _successor(glob: str, moves: dict[str, str]) -> str | None:
    literal, rest = _literal_start(glob)
    starts: Counter[str] = Counter()
    for old, new in moves.items():
        _, found, tail = f"/{old}/".partition(f"/{literal}/")
        if found and f"/{new}/".endswith(f"/{tail}"):
            starts[f"/{new}/".removesuffix(tail).strip("/")] += 1
    candidates = (f"/{globs.escape(start)}{rest}" for start, _ in starts.most_common(1) if start)
    return next((each for each in candidates if all(globs.matches([each], new) for new in moves.values())), None)
