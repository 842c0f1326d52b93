"""The `git` program, run without a shell and without ever prompting."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from mnemo.errors import UnavailableError

# Set inside git's own hooks, where they would point every call at the wrong repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")


def run(
    folder: Path, *args: str, stdin: bytes = b"", timeout: float = 30, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment.update({"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})})
    command = ["git", "-C", os.fspath(folder), *args]
    try:
        return subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, env=environment, check=False)
    except FileNotFoundError:
        raise UnavailableError("git is not on the PATH; install it") from None
    except subprocess.TimeoutExpired:
        raise UnavailableError(f"git {args[0]} did not answer in {timeout:g} s; try again") from None


def ask(folder: Path, *args: str) -> str | None:
    """What git prints, or None if it has no answer."""
    try:
        result = run(folder, *args)
    except UnavailableError:
        return None
    return result.stdout.decode("utf-8", "surrogateescape").rstrip("\n") if result.returncode == 0 else None


def list_files(worktree: Path) -> list[str]:
    """Tracked and new files, without ignored ones, relative to the work tree."""
    listing = ask(worktree, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
    return [path for path in dict.fromkeys(listing.split("\0")) if path]
