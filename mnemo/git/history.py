"""Reading which files git's commits and diffs changed."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.errors import UnavailableError

# Each overrides a setting of the user's that would change the output.
LOG = ("-c", "log.follow=false", "log", "--no-show-signature", "--encoding=UTF-8")
NAME_STATUS = ("--name-status", "-z")
RENAMES = ("-r", "-M", "--diff-filter=R", *NAME_STATUS)

_COMMITS_SEARCHED = 5000
_NEW_FILES_COMPARED = 2000
_PATIENCE_SECONDS = 10
# A partial clone would otherwise download old files in order to compare them.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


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


def departures(top: Path) -> list[FileChange]:
    """The deletions and renames of the work tree and the latest commits, newest first. Uncommitted ones are HEAD's."""
    options = ("-r", "--diff-filter=DR", *NAME_STATUS)
    uncommitted = list(file_changes(_with_renames(top, "diff", *options, "HEAD")))
    moved = _moved_by_hand(top, [each.path for each in uncommitted if each.status == "D"])
    commits = _ask_offline(top, "rev-list", "--no-merges", "--date-order", f"-n{_COMMITS_SEARCHED}", "HEAD", "--")
    committed = _with_renames(top, "diff-tree", "--stdin", *options, stdin=commits) if commits else ""
    return [
        *(each._replace(status="R", new_path=moved[each.path]) if each.path in moved else each for each in uncommitted),
        *file_changes(committed),
    ]


def text_before(top: Path, commit: str, path: str) -> str:
    """A file as it was before a change of `departures`; empty if it was not there."""
    return _ask_offline(top, "cat-file", "blob", f"{commit + '^' if commit else 'HEAD'}:{path}") or ""


def _with_renames(top: Path, *command: str, stdin: str = "") -> str:
    """Where comparing contents takes too long or the clone lacks them, only files that moved unchanged count."""
    answers = (_ask_offline(top, *command, option, "--", stdin=stdin) for option in ("-M", "-M100%"))
    return next((answer for answer in answers if answer is not None), "")


def _moved_by_hand(top: Path, deleted: Sequence[str]) -> dict[str, str]:
    """Files that were moved without telling git, which sees a deletion and an untracked file of the same contents."""
    untracked = (git.ask(top, "ls-files", "-z", "--others", "--exclude-standard") or "") if deleted else ""
    endings, gone = {Path(path).suffix for path in deleted}, set(deleted)
    new = [path for path in untracked.split("\0") if Path(path).suffix in endings and not re.search(r'\n|^"', path)]
    new = [path for path in new[:_NEW_FILES_COMPARED] if os.path.isfile(top / path) and not os.path.islink(top / path)]
    if not new:
        return {}
    hashes = _ask_offline(top, "hash-object", "--stdin-paths", stdin="\n".join(new)) or ""
    holders: dict[str, list[str]] = {}
    for digest, path in zip(hashes.split(), new, strict=False):
        holders.setdefault(digest, []).append(path)
    moved = {}
    for digest, old in re.findall(r"(\w+)\t([^\0]+)", git.ask(top, "ls-tree", "-r", "-z", "HEAD") or ""):
        if old in gone and (alike := holders.get(digest)):
            alike = [path for path in alike if Path(path).name == Path(old).name] or alike
            if len(alike) == 1 and os.path.getsize(top / alike[0]):
                moved[old] = alike[0]
    return moved


def _ask_offline(top: Path, *args: str, stdin: str = "") -> str | None:
    try:
        result = git.run(top, *args, stdin=os.fsencode(stdin), timeout=_PATIENCE_SECONDS, env=_OFFLINE)
    except UnavailableError:
        return None
    return None if result.returncode else result.stdout.decode("utf-8", "surrogateescape")
