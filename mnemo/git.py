"""The `git` program, run without a shell and without ever prompting."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from mnemo.errors import UnavailableError

# Set inside git's own hooks, where they would point every call at the wrong repository or change what a path means.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"),
    *("GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_NAMESPACE"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
_TIDY_UP_SECONDS = 0.2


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
        name = args[2] if args[0] in ("-c", "-C") else args[0]
        raise UnavailableError(f"git {name} did not answer in {timeout:g} s; try again") from None
    finally:
        if process.returncode is None:
            _end(process)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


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
    """Asks first, so that git removes its lock files. Never waits for the pipes, which an ssh may still hold."""
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_TIDY_UP_SECONDS)
    process.kill()
    process.wait()
    if sys.platform != "win32":  # there, threads are reading them, and close them
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            with suppress(OSError):
                pipe.close()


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
