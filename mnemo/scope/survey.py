"""Where a rule's terms are found in a repository. A set of files is an integer, with one bit for each file."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from mnemo import git
from mnemo.errors import UnavailableError
from mnemo.hosts.claude import globs
from mnemo.scope.languages import CODE_EXTENSIONS, is_text
from mnemo.scope.terms import PLAIN, Term

# A larger repository is judged from an even sample, so that the time does not grow with it.
_MAX_FILES = 2000
_MAX_BYTES = 8_000_000
_FILE_BYTES = 16_000
_MAX_NAMESAKES = 20  # for each term, files outside the sample that have it in their path
_MAX_SEARCHED = 20_000  # git would not be through more files in time
_MAX_FOUND = 100  # files outside the sample that hold an identifier
DEFINING = "class|struct|enum|trait|interface|type|def|fn|func|function|fun|module|record|object|const"


class Survey:
    def __init__(self, top: Path, files: Sequence[str], terms: Sequence[Term], wanted: Iterable[str]) -> None:
        """`wanted` files are looked at even if the sample leaves them out."""
        sample = _even_sample(files)
        chosen = dict.fromkeys([*sorted(set(wanted).intersection(files)), *_namesakes(files, terms)])
        self.files = sorted({*sample, *chosen})
        self.all = (1 << len(self.files)) - 1
        self.read = 0
        self.sizes: dict[str, int] = {}
        self.holding = dict.fromkeys(terms, 0)
        self.defining = dict.fromkeys(terms, 0)
        self._bits = {path: 1 << at for at, path in enumerate(self.files)}
        self._read(top, dict.fromkeys([*chosen, *sample]))

    def among(self, paths: Iterable[str]) -> int:
        return sum(self._bits.get(path, 0) for path in set(paths))

    def matching(self, scope: Sequence[str]) -> int:
        return self.among(globs.matching(scope, self.files)) if scope else 0

    def paths(self, members: int) -> list[str]:
        return [path for path, bit in zip(self.files, reversed(f"{members:b}"), strict=False) if bit == "1"]

    def under(self, folder: str) -> int:
        if not folder:
            return self.all
        start, end = bisect_left(self.files, f"{folder}/"), bisect_left(self.files, f"{folder}0")  # 0 follows /
        return (1 << end) - (1 << start)

    @cached_property
    def folders(self) -> dict[str, int]:
        found = {"": self.all}
        for path in self.files:
            while (path := path.rpartition("/")[0]) not in found:
                found[path] = self.under(path)
        return found

    @cached_property
    def by_extension(self) -> dict[str, int]:
        found: dict[str, int] = defaultdict(int)
        for path, bit in self._bits.items():
            found[extension_of(path)] |= bit
        return dict(found)

    def _read(self, top: Path, paths: Iterable[str]) -> None:
        searches = [(term, term.needles) for term in self.holding]
        budget, root = _MAX_BYTES, os.fspath(top)
        for path in paths:
            if budget < 0 or not is_text(extension_of(path)) or not (data := read_start(f"{root}/{path}")):
                continue
            budget -= len(data)
            self.sizes[path] = len(data)
            bit, plain = self._bits[path], f" {path} ".encode(errors="replace").translate(PLAIN) + data.translate(PLAIN)
            self.read |= bit
            for term, needles in searches:
                if any(needle in plain for needle in needles):
                    self.holding[term] |= bit
                    if _defines(data, term):
                        self.defining[term] |= bit


def extension_of(path: str) -> str:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if stem else ""


def files_using(top: Path, files: Sequence[str], terms: Sequence[Term], seconds: float) -> list[str]:
    """The files that contain the rule's first two identifiers, in a repository too large to read whole."""
    names = [term.shown for term in terms if term.is_identifier and term.shown.isidentifier()][:2]
    if not (names and _MAX_FILES < len(files) <= _MAX_SEARCHED):
        return []
    found = _search(top, ["-F", *(part for name in names for part in ("-e", name))], seconds)
    return found if len(found) <= _MAX_FOUND else []  # a common name is in the sample often enough


def files_defining(top: Path, names: Sequence[str], seconds: float) -> list[str]:
    """The code files that define any of `names`, found by `git grep`."""
    found = _search(top, ["-E", "-e", f"({DEFINING}) +({'|'.join(names)})"], seconds) if names else []
    return [path for path in found if extension_of(path) in CODE_EXTENSIONS]


def _search(top: Path, pattern: Sequence[str], seconds: float) -> list[str]:
    with suppress(UnavailableError):
        listed = git.run(top, "grep", "-l", "-z", "-I", "-w", "--untracked", *pattern, timeout=seconds).stdout
        return os.fsdecode(listed).split("\0")[:-1]
    return []


def _defines(data: bytes, term: Term) -> bool:
    if not (term.is_identifier and term.shown.encode() in data):
        return False
    return bool(re.search(rf"\b(?:{DEFINING}) +{re.escape(term.shown)}\b".encode(), data))


def _even_sample(files: Sequence[str]) -> list[str]:
    """An even sample of the files, ordered so that any prefix of it is even too."""
    count = min(len(files), _MAX_FILES)
    return [files[at * len(files) // count] for at in sorted(range(count), key=lambda at: at * 0.6180339887 % 1)]


def _namesakes(files: Sequence[str], terms: Sequence[Term]) -> list[str]:
    if len(files) <= _MAX_FILES:
        return []
    listed = "\0".join(["", *files, ""])
    lowered = listed.encode("ascii", "replace").lower()
    found = []
    for term in terms:
        needle, at = f"/{term.key.replace(' ', '_')}".encode(), 0
        for _ in range(_MAX_NAMESAKES):
            if (at := lowered.find(needle, at)) < 0:
                break
            start, at = lowered.rfind(b"\0", 0, at) + 1, lowered.find(b"\0", at)
            found.append(listed[start:at])
    return found


def read_start(path: str, size: int = _FILE_BYTES) -> bytes:
    """Read the start of a file, without following a link out of the repository or blocking on a pipe."""
    try:
        handle = os.open(path, os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))
        try:
            return os.read(handle, size)
        finally:
            os.close(handle)
    except OSError:
        return b""
