"""Running the `git` program, without a shell or a prompt. Every save imports this file, so it stays light."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mnemo.errors import UnavailableError, without_credentials

# Set inside git's own hooks, where they would point every call at the wrong repository or change what a path means.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"),
    *("GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_NAMESPACE"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
_TIDY_UP_SECONDS = 0.2


class GitError(UnavailableError):
    """A git command failed. `reason` is git's complaint on one line, without hints or a URL's credentials."""

    def __init__(self, what: str, stderr: bytes, remedy: str, *, was_killed: bool = False) -> None:
        lines = [line.strip() for line in stderr.decode("utf-8", "replace").splitlines()]
        said = [re.sub(r"^(?:fatal|error): ", "", line) for line in lines if not re.match(r"$|hint:|To \S+$", line)]
        self.reason = without_credentials(" ".join(said[:3])).rstrip(".") or "no reason given"
        self.stderr, self.was_killed = stderr, was_killed
        super().__init__(f"{what} ({self.reason}){remedy}")


def run(
    folder: Path, *args: str, stdin: bytes = b"", timeout: float = 30, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment.update({"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})})
    pipe = subprocess.PIPE
    try:
        command = [_program(), "-C", os.fspath(folder), *args]
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    except FileNotFoundError:
        raise UnavailableError("git is not on the PATH; install it") from None
    try:
        output, errors = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        raise UnavailableError(f"git {_command(args)} did not answer in {timeout:g} s; try again") from None
    finally:
        if process.returncode is None:
            _end(process)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _command(args: tuple[str, ...]) -> str:
    return _command(args[2:]) if args[0] == "-c" else args[0]


def _program() -> str:
    if sys.platform != "win32":
        return "git"
    # Windows would look in the current folder first, and so run a git.exe that came with a cloned project.
    for folder in os.get_exec_path():
        program = os.path.join(folder.strip('"'), "git.exe")
        if os.path.isabs(program) and os.path.isfile(program):
            return program
    raise FileNotFoundError


def _end(process: subprocess.Popen[bytes]) -> None:
    """Stop git, gently first so that it removes its lock files. Never waits for the pipes, which an ssh may hold."""
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_TIDY_UP_SECONDS)
    process.kill()
    process.wait()
    if sys.platform != "win32":  # there, threads are reading them, and close them
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            with suppress(OSError):
                pipe.close()


def output(folder: Path, *args: str, what: str = "", remedy: str = "", **options: Any) -> bytes:
    """What git prints. A failure raises GitError, whose message is `what`, git's reason and `remedy`."""
    result = run(folder, *args, **options)
    if result.returncode:
        what = what or f"git {_command(args)} failed"
        raise GitError(what, result.stderr or result.stdout, remedy, was_killed=result.returncode < 0)
    return result.stdout


def ask(folder: Path, *args: str) -> str | None:
    """What git prints, or None if it has no answer."""
    try:
        result = run(folder, *args)
    except UnavailableError:
        return None
    return result.stdout.decode("utf-8", "surrogateescape").rstrip("\n") if result.returncode == 0 else None


def resolve(folder: Path, name: str) -> str | None:
    """The id that a ref or other name stands for, if any."""
    return ask(folder, "rev-parse", "-q", "--verify", name)


def current_branch(folder: Path) -> str:
    """The branch that is checked out; empty on no branch."""
    return (ask(folder, "symbolic-ref", "-q", "HEAD") or "").removeprefix("refs/heads/")


def list_files(worktree: Path) -> list[str]:
    """Tracked and new files, without ignored ones, relative to the work tree."""
    listing = ask(worktree, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
    return [path for path in dict.fromkeys(listing.split("\0")) if path]


def submodules(worktree: Path) -> list[str]:
    """The folders that `.gitmodules` names, checked out or not. `list_files` has none of their files."""
    if not os.path.isfile(worktree / ".gitmodules"):
        return []
    listing = ask(worktree, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$") or ""
    paths = (entry.partition("\n")[2].rstrip("/") for entry in listing.split("\0"))
    top = os.path.realpath(worktree)
    # The file is a stranger's, and may name a link or a place outside.
    return [
        path
        for path in paths
        if path[:1] not in "/" and os.path.realpath(worktree / path) == str(Path(top, path)) != top
    ]


def submodule_files(worktree: Path) -> list[str]:
    """As `list_files`, for the submodules that are checked out, and theirs."""
    folders = (folder for folder in submodules(worktree) if os.path.lexists(worktree / folder / ".git"))
    return [
        f"{folder}/{path}"
        for folder in folders
        for path in (*list_files(worktree / folder), *submodule_files(worktree / folder))
    ]


def refusal(worktree: Path) -> str | None:
    """git's own reason if it will not work in a checkout, as in one that belongs to another user."""
    with suppress(UnavailableError):
        result = run(worktree, "rev-parse", "--git-dir")
        return GitError("", result.stderr, "").reason if result.returncode else None
    return None


def ignored_files(worktree: Path, paths: Iterable[Path]) -> list[Path]:
    """As `ignored`, for whole paths, with their links followed. One that leads elsewhere is left out."""
    real = (Path(os.path.realpath(path)) for path in paths)
    names = [path.relative_to(worktree).as_posix() for path in real if path.is_relative_to(worktree)]
    return [worktree / name for name in sorted(ignored(worktree, names))]


def ignored(worktree: Path, paths: Iterable[str]) -> set[str]:
    """Those of these paths, from the top, that git ignores and does not track."""
    names = os.fsencode("\0".join(paths))
    if not names or not os.path.lexists(worktree / ".git"):
        return set()
    return set(
        filter(None, os.fsdecode(run(worktree, "check-ignore", "-z", "--stdin", stdin=names).stdout).split("\0"))
    )
