"""Finding a file or folder of a repository from the end of its path."""

import time
from collections import defaultdict
from functools import cached_property, lru_cache
from pathlib import Path

from mnemo import git

_FRESH_SECONDS = 2


class Listing:
    def __init__(self, files: list[str], worktree: Path | None = None) -> None:
        self.files, self.made, self._worktree = files, time.monotonic(), worktree

    @cached_property
    def with_submodules(self) -> list[str]:
        """All that a glob can match. A submodule's files are not the project's own, so `files` lacks them."""
        inner = git.submodule_files(self._worktree) if self._worktree else []
        return [*self.files, *inner] if inner else self.files

    def files_ending(self, tail: str) -> list[str]:
        return _ending(self._files_by_name, tail)

    def folders_ending(self, tail: str) -> list[str]:
        return _ending(self._folders_by_name, tail)

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        return _by_name(self.files)

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        folders: dict[str, None] = {}
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders[path] = None
        return _by_name(list(folders))


def listing(worktree: Path) -> Listing:
    """List a work tree's files. Cached briefly, so that a batch asks git seldom and a server sees new files."""
    if time.monotonic() - _listing(worktree).made > _FRESH_SECONDS:
        _listing.cache_clear()
    return _listing(worktree)


@lru_cache(maxsize=2)
def _listing(worktree: Path) -> Listing:
    return Listing(git.list_files(worktree), worktree)


def _by_name(paths: list[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for path in paths:
        index[path.rpartition("/")[2].lower()].append(path)
    return index


def _ending(index: dict[str, list[str]], tail: str) -> list[str]:
    """Find the paths that end in `tail`. Another letter case counts only if the given one has no match."""
    named = index.get(tail.rpartition("/")[2].lower(), [])
    exact = [path for path in named if f"/{path}".endswith(f"/{tail}")]
    return exact or [path for path in named if f"/{path}".lower().endswith(f"/{tail}".lower())]
