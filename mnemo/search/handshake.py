"""How a command learns that a watcher has caught up, and so may skip its own scan.

The command drops a hidden, empty file into the vault. The system reports changes in order, so once the watcher has
seen that file it has seen every earlier edit. It indexes them and deletes the file. If it does not, the command scans.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from mnemo.changes.locks import LockBusyError, lock
from mnemo.search import database

PREFIX = ".mnemo-sync-"


def lock_name(root: Path) -> str:
    return f"watch-{database.vault_key(root)}"


def beacon(root: Path) -> Path:
    """The file that exists while a watcher is ready to answer."""
    return database.cache_path(root, "watched")


def question_prefix(generation: str) -> str:
    """How a command's file name starts. It names the index, so that a watcher answers only for the one it keeps."""
    return f"{PREFIX}{generation}-"


def watcher_is_caught_up(root: Path, generation: str, seconds: float) -> bool:
    if not beacon(root).exists():
        return False
    with suppress(LockBusyError), lock(lock_name(root), wait=0):
        beacon(root).unlink(missing_ok=True)  # its watcher was killed
        return False
    question = root / f"{question_prefix(generation)}{os.urandom(6).hex()}"
    try:
        question.touch(exist_ok=False)
    except OSError:
        return False
    try:
        deadline = time.monotonic() + seconds
        while os.path.exists(question) and time.monotonic() < deadline:
            time.sleep(0.0005)
    finally:
        try:
            question.unlink()
            answered = False
        except OSError as error:  # Windows refuses while a virus scanner has it open, or while it is being deleted
            answered = isinstance(error, FileNotFoundError)
    return answered
