"""What is in a checkout and what used to be. Each question is put to git once, when first needed."""

import os
import posixpath
import re
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from mnemo import git
from mnemo.errors import MnemoError
from mnemo.git import history
from mnemo.hosts.claude.rules import leaves_project
from mnemo.textfile import read_text

_SHARE_MOVED_TOGETHER = 0.7
_MOST_SEARCHED = 20_000  # files; reading more would take longer than all the other checks
_MOST_SOUGHT = 200
_PROGRAMS = (
    *(f"*.{ending}" for ending in ("py", "js", "mjs", "ts", "go", "rs", "rb", "php", "java", "kt", "cs", "swift")),
    *(f":(exclude,glob){tests}" for tests in ("**/test*/**", "**/__tests__/**", "**/*[._]test.*", "**/*.spec.*")),
)
_shared: ContextVar[dict[Path, "Checkout"] | None] = ContextVar("checkouts", default=None)


class Paths:
    """Files and the folders above them, from the top of the checkout and with no `/` at either end."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = sorted(files)
        self._files = set(self.files)
        self._sorted_names: dict[str, tuple[list[str], list[str]]] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._files or path in self.folders

    def has_file(self, path: str) -> bool:
        return path in self._files

    def below(self, folder: str, limit: int = sys.maxsize) -> Sequence[str]:
        start = bisect_left(self.files, f"{folder}/") if folder else 0
        end = bisect_left(self.files, f"{folder}0") if folder else len(self.files)  # `0` sorts next after `/`
        return self.files[start : min(end, start + limit)]

    def named(self, name: str) -> Sequence[str]:
        """The files and folders that have this last name, in any letter case."""
        return self._by_name.get(name.lower(), ())

    def ending_in(self, tail: str) -> Sequence[str]:
        """The files and folders whose last names are those of `tail`, in any letter case."""
        name, backwards = tail.rpartition("/")[2].lower(), f"/{tail.lower()}"[::-1]
        if name not in self._by_name:
            return ()
        keys, paths = self._by_ending(name)
        return paths[bisect_left(keys, backwards) : bisect_left(keys, f"{backwards[:-1]}0")]

    @cached_property
    def folders(self) -> set[str]:
        found = {""}
        for folder in {path.rpartition("/")[0] for path in self.files}:
            while folder not in found:
                found.add(folder)
                folder = folder.rpartition("/")[0]
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in (*self.files, *sorted(self.folders)[1:]):
            found.setdefault(path.rpartition("/")[2].lower(), []).append(path)
        return found

    def _by_ending(self, name: str) -> tuple[list[str], list[str]]:
        """Sorted from the end, since thousands of files may be called `index.ts`."""
        if name not in self._sorted_names:
            pairs = sorted((f"/{path.lower()}"[::-1], path) for path in self.named(name))
            self._sorted_names[name] = [key for key, _ in pairs], [path for _, path in pairs]
        return self._sorted_names[name]


class Checkout:
    def __init__(self, top: Path) -> None:
        self.top = top
        self._new_folders: dict[str, str | None] = {}
        self._earlier_texts: dict[tuple[str, str], str] = {}

    @cached_property
    def files(self) -> list[str]:
        """As `git.list_files`."""
        return git.list_files(self.top)

    @cached_property
    def present(self) -> Paths:
        """Without files that were deleted since the last commit, but with those that a sparse checkout leaves out."""
        deleted = set(self._list("--deleted"))
        return Paths([path.removesuffix("/") for path in self.files if path not in deleted])

    @cached_property
    def ignored(self) -> list[str]:
        """The ignored files that are there. An ignored folder ends in `/`, and stands for all that is in it."""
        return self._list("--others", "--ignored", "--exclude-standard", "--directory")

    def text(self, path: str) -> str | None:
        """None if the file cannot be read, or a link takes it out of the checkout."""
        try:
            return None if leaves_project(self.top / path, self.top) else read_text(self.top / path)
        except (OSError, MnemoError, ValueError):
            return None

    def would_ignore(self, paths: Collection[str]) -> set[str]:
        """Those of these paths that git would ignore if they were there."""
        # git gives up on the whole list at a path that leads through a link.
        parents = {posixpath.dirname(path) for path in paths}
        real_top = os.path.realpath(self.top)
        direct = {each for each in parents if os.path.realpath(self.top / each) == str(Path(real_top, each))}
        asked = "\0".join(f"./{path}" for path in paths if posixpath.dirname(path) in direct)
        if not asked:
            return set()
        answer = git.run(self.top, "check-ignore", "--no-index", "-z", "--stdin", stdin=os.fsencode(asked)).stdout
        return {path.removeprefix("./") for path in os.fsdecode(answer).split("\0") if path}

    def quoted_in_code(self, names: Collection[str]) -> set[str]:
        """Those that are a whole string in a program. One that starts with `/` may also be the end of a path."""
        sought = sorted(names)[:_MOST_SOUGHT]
        words = [each for name in sought for each in ("-e", f'{name.lstrip("/")}"', "-e", f"{name.lstrip('/')}'")]
        if not words or len(self.files) > _MOST_SEARCHED:
            return set()
        lines = git.ask(self.top, "grep", "-h", "-I", "-F", *words, "--", *_PROGRAMS) or ""
        code = re.sub(r"(?m)^\s*(?:#|//|\*|import |from ).*", "", lines)
        found = re.findall(r"""(["'/])([^"'/\s]{1,300}+)(?=["'])""", code)
        return {*(f"/{name}" for _, name in found), *(name for lead, name in found if lead != "/")} & set(sought)

    @cached_property
    def past(self) -> Paths:
        """The files that were deleted or renamed. Some may be back."""
        return Paths(self._departures)

    @cached_property
    def renames(self) -> dict[str, str]:
        """For each earlier name of a file that still exists, its name now."""
        return {old: new for old, (new, _) in self._departures.items() if new and self.present.has_file(new)}

    def new_path(self, old: str) -> str | None:
        """Where a file is now, or a folder whose files moved together."""
        if self.past.has_file(old):
            return self.renames.get(old)
        if old not in self._new_folders:
            self._new_folders[old] = self._new_folder(old)
        return self._new_folders[old]

    def text_before(self, old: str, path: str) -> str:
        """The text that the file `path` had just before `old` went."""
        key = self._left_in(old), path
        if key not in self._earlier_texts:
            self._earlier_texts[key] = history.text_before(self.top, *key)
        return self._earlier_texts[key]

    def _new_folder(self, old: str) -> str | None:
        commit = self._left_in(old)
        last = [path for path in self.past.below(old) if self._departures[path][1] == commit]
        moves = [(path[len(old) :], self.renames[path]) for path in self.past.below(old) if path in self.renames]
        places = Counter(new.removesuffix(tail) for tail, new in moves if new.endswith(tail))
        for place, count in places.most_common(1):
            # A lone file that went to a folder full of others says little about where its own folder went.
            is_most = count >= _SHARE_MOVED_TOGETHER * max(len(moves), len(last))
            if (
                place
                and is_most
                and (
                    count > 1
                    or len(self.present.below(place)) <= 3
                    or posixpath.basename(place) == posixpath.basename(old)
                )
            ):
                return place
        return None

    def _left_in(self, old: str) -> str:
        """The commit that removed a file, or the last file of a folder; empty if that is not committed yet."""
        files = [old] if self.past.has_file(old) else self.past.below(old)
        return self._departures[min(files, key=self._recency.__getitem__)][1]

    @cached_property
    def _departures(self) -> dict[str, tuple[str | None, str]]:
        """Newest first: each former path, with its latest name, if it has one, and the commit in which it went."""
        found: dict[str, tuple[str | None, str]] = {}
        for commit, status, old, new in history.departures(self.top):
            later = found.get(new)
            is_gone_again = later and later[1] != commit and (later[0] or not self.present.has_file(new))
            found.setdefault(old, (None if status == "D" else later[0] if later and is_gone_again else new, commit))
        return found

    @cached_property
    def _recency(self) -> dict[str, int]:
        return {path: place for place, path in enumerate(self._departures)}

    def _list(self, *options: str) -> list[str]:
        return list(filter(None, (git.ask(self.top, "ls-files", "-z", *options) or "").split("\0")))


def checkout_at(top: Path) -> Checkout:
    known = _shared.get()
    return Checkout(top) if known is None else known.setdefault(top, Checkout(top))


@contextmanager
def shared_checkouts() -> Iterator[None]:
    """Within this, `checkout_at` gives every check the same answers, so git lists a project's files once."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)
