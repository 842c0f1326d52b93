"""Repositories inside the vault. Git records the commit that each is at, and none of its files."""

import os
import re
from pathlib import Path

from mnemo import git


def not_to_record(vault: Path) -> list[str]:
    """Those with no commit, which `git add` refuses, and those that a pull has left behind, which would undo it."""
    return [
        path
        for path, commit in _nested(vault).items()
        if os.path.lexists(vault / path / ".git")
        and git.ask(vault / path, "merge-base", "--is-ancestor", commit or "HEAD", "HEAD") is None
    ]


def not_pushed(vault: Path) -> list[str]:
    """Those with files that another machine cannot get: all but empty folders, and submodules that are pushed."""
    top = Path(git.ask(vault, "rev-parse", "--show-toplevel") or vault)
    declared = {top / path for path in git.submodules(top)}

    def is_pushed(folder: Path, commit: str) -> bool:
        if not os.path.lexists(folder / ".git"):
            return not any(folder.glob("*"))
        ahead = (("rev-list", "-n1", "HEAD", "--not", known) for known in ("--remotes", commit))
        questions = (("status", "--porcelain"), *ahead)
        return folder.resolve() in declared and not any(git.ask(folder, *question) for question in questions)

    return sorted(path for path, commit in _nested(vault).items() if not is_pushed(vault / path, commit))


def _nested(vault: Path) -> dict[str, str]:
    """Each one's path in the vault, and its commit in the index, if any."""
    listing = git.ask(vault, "ls-files", "-z", "--stage", "--others", "--exclude-standard") or ""
    rows = (re.fullmatch(r"160000 (\w+) 0\t(.+)|(.+)/", row, re.DOTALL) for row in listing.split("\0"))
    return {row[2] or row[3]: row[1] or "" for row in rows if row}
