"""The texts that `rules lint` reads: files on disk, and both sides of a change in git."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.errors import MnemoError
from mnemo.textfile import decode

MAX_LINTED_BYTES = 1024 * 1024
_SNIFFED_BYTES = 8000  # in which a NUL makes a file binary, as for git
_BYTES_AT_ONCE = 32 * MAX_LINTED_BYTES
_GIT_SECONDS = 300
_RAW_ROW = r":\d+ (\d+) (\w+) (\w+) (?:[RC]\d*\0[^\0]+|[^RC]\d*)\0([^\0]+)\0"


class Version(NamedTuple):
    path: str  # from the top of the checkout
    after: bytes
    before: bytes = b""


def text_of(data: bytes) -> str:
    """Empty for a binary file."""
    return "" if b"\0" in data[:_SNIFFED_BYTES] else decode(data).text


def on_disk(top: Path, paths: Iterable[str]) -> Iterator[Version]:
    folder = os.path.join(top, "")
    return (Version(path, _read(folder + path)) for path in paths)


def changed(top: Path, wanted: Callable[[str], bool], *, staged: bool, since: str | None) -> Iterator[Version]:
    """The files that the index, the work tree or a range of commits has changed. A renamed file keeps its past."""
    # `git commit -a` and `git commit FILE` show their hooks what they will commit in an index of its own.
    index = os.environ.get("GIT_INDEX_FILE")
    env = {"GIT_INDEX_FILE": os.path.abspath(index)} if index else {}
    sides = [*["--cached"] * staged, *(_commits(top, since, staged=staged) if since is not None else ())]
    flags = ("--raw", "-z", "--no-abbrev", "--find-renames", "--no-relative", "--diff-filter=AMRCT")
    listing = os.fsdecode(git.output(top, "diff", *flags, *sides, "--", env=env, timeout=_GIT_SECONDS))
    rows = [row[1:] for row in re.findall(_RAW_ROW, listing) if row[0].startswith("100") and wanted(row[3])]
    sizes = _sizes(top, {blob for old, new, _ in rows for blob in (old, new) if blob.strip("0")})
    rows = [row for row in rows if sizes.get(row[1], 0) <= MAX_LINTED_BYTES]
    for batch in _batches(rows, sizes):
        blobs = _blobs(top, {blob: sizes[blob] for row in batch for blob in row[:2] if blob in sizes})
        for old, new, path in batch:
            after = blobs.get(new, b"") if new.strip("0") else _read(os.path.join(top, path))
            yield Version(path, after, blobs.get(old, b""))


def _commits(top: Path, since: str, *, staged: bool) -> list[str]:
    """Where the change starts and, for a range, ends. It starts where the two histories part."""
    start, *end = re.split(r"\.\.\.?", since, maxsplit=1)
    if end and staged:
        raise MnemoError("--staged cannot go with a range of commits; give --since one commit, or leave one out")
    first, last = (_commit(top, name) for name in (start or ("HEAD" if end else ""), "".join(end) or "HEAD"))
    return [git.ask(top, "merge-base", first, last) or first, *[last] * len(end)]


def _commit(top: Path, name: str) -> str:
    if name.startswith("-") or not (commit := git.resolve(top, f"{name}^{{commit}}")):
        raise MnemoError(f"{name!r} is not a commit here; give a branch, a tag or A..B, and fetch it if need be")
    return commit


def _sizes(top: Path, blobs: set[str]) -> dict[str, int]:
    listing = git.output(top, "cat-file", "--batch-check", stdin=_listed(blobs), timeout=_GIT_SECONDS).decode()
    return {blob: int(size) for blob, size in re.findall(r"(\w+) blob (\d+)\n", listing)}


def _batches(rows: list[tuple[str, ...]], sizes: dict[str, int]) -> Iterator[list[tuple[str, ...]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sizes.get(row[0], 0) + sizes.get(row[1], 0)
        if size > _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _blobs(top: Path, sizes: dict[str, int]) -> dict[str, bytes]:
    data = git.output(top, "cat-file", "--batch", "--buffer", stdin=_listed(sizes), timeout=_GIT_SECONDS)
    blobs, position = {}, 0
    for blob, size in sizes.items():
        start = data.index(b"\n", position) + 1
        blobs[blob], position = data[start : start + size], start + size + 1
    return blobs


def _listed(blobs: Iterable[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()


def _read(path: str) -> bytes:
    """Empty for a link, or a file that is huge, gone or unreadable."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_LINTED_BYTES:
            return b""
        with open(path, "rb", buffering=0) as file:
            return file.read(status.st_size)
    except OSError:
        return b""
