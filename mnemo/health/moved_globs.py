"""A rule's globs that match no file any more, and where git says their files went."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.git.history import LOG, NAME_STATUS, file_changes
from mnemo.hosts.claude import globs

_COMMITS_SEARCHED = 2000


class DeadGlob(NamedTuple):
    glob: str
    moved_to: tuple[str, ...]  # where the files that it matched are now
    successor: str | None  # a glob of the same shape that matches all of those
    is_absolute: bool = False  # it starts with the folder's own path on this machine


class Tree:
    """The files below the folder where some globs start. Each question is put to git once, when first needed."""

    def __init__(self, base: Path) -> None:
        self._base = base

    def dead(self, paths: Sequence[str]) -> Iterator[DeadGlob]:
        for glob in paths:
            if glob.startswith("!") or globs.fault(glob) or self._is_alive(glob):
                continue
            if (relative := glob.removeprefix(self._base.as_posix())) != glob and relative.startswith("/"):
                yield DeadGlob(glob, (), relative, is_absolute=True)
                continue
            moves = {old: new for old, new in self._renames.items() if globs.matches([glob], old)}
            yield DeadGlob(glob, tuple(sorted(set(moves.values()))), _successor(glob, moves))

    def _is_alive(self, glob: str) -> bool:
        if globs.matches_any([glob], self._files) or globs.matches_any([glob], self._ignored):
            return True
        # git names an ignored folder without its files, so a glob that leads into one gets the benefit of the doubt.
        literal = f"{_literal_start(glob)[0]}/"
        return any(literal.startswith(name) for name in self._ignored if name.endswith("/"))

    @cached_property
    def _files(self) -> list[str]:
        return git.list_files(self._base)

    @cached_property
    def _ignored(self) -> list[str]:
        listing = git.ask(self._base, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return list(filter(None, (listing or "").split("\0")))

    @cached_property
    def _renames(self) -> dict[str, str]:
        """Each earlier name of a file that still exists."""
        options = ("-M", *NAME_STATUS, "--relative")
        uncommitted = git.ask(self._base, "diff", *options, "HEAD", "--") or ""
        committed = git.ask(self._base, *LOG, *options, "--format=", f"-n{_COMMITS_SEARCHED}") or ""
        now: dict[str, str] = {}
        for _, status, old, new in file_changes(uncommitted + committed):  # newest first
            if status == "R":
                now.setdefault(old, now.get(new, new))
        present = set(self._files)
        return {old: new for old, new in now.items() if new in present}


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
