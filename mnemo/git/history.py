"""Reading which files git's commits and diffs changed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Each overrides a setting of the user's that would change the output.
LOG = ("-c", "log.follow=false", "log", "--no-show-signature", "--encoding=UTF-8")
NAME_STATUS = ("--name-status", "-z")
RENAMES = ("-r", "-M", "--diff-filter=R", *NAME_STATUS)


class FileChange(NamedTuple):
    commit: str  # the line that git printed above it, if any
    status: str  # git's letter: A, M, D, T or R
    path: str
    new_path: str  # the same, unless it was renamed


def file_changes(listing: str) -> Iterator[FileChange]:
    """Parse what `log`, `diff` or `diff-tree` printed with `NAME_STATUS` or `RENAMES`."""
    fields, commit = iter(listing.split("\0")), ""
    for field in fields:
        if status := re.fullmatch(r"\n*([A-Z])\d*", field):
            path = next(fields)
            yield FileChange(commit, status[1], path, next(fields) if status[1] in "RC" else path)
        elif field.strip():
            commit = field.lstrip("\n")
