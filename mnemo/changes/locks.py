"""Locks that the system releases when their holder dies, so none can go stale.

`filelock` would do, but it costs 25 ms to import.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from mnemo import state
from mnemo.errors import UnavailableError

WAIT_SECONDS = 60.0

_held = threading.local()


class LockBusyError(UnavailableError):
    pass


def write_lock(wait: float = WAIT_SECONDS) -> AbstractContextManager[None]:
    """Held while anything is planned, written or journalled."""
    return lock("write", wait)


@contextmanager
def lock(name: str, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Exclusive across processes and threads; a thread may take a lock that it holds again."""
    path = state.home() / "locks" / f"{name}.lock"
    mine: set[Path] = _held.__dict__.setdefault("paths", set())
    if path in mine:
        yield
        return
    descriptor = state.open_private(path, os.O_RDWR)
    try:
        if not _acquire(descriptor, wait):
            raise LockBusyError(f"another mnemo process holds {path}; try again when it has finished")
        mine.add(path)
        yield
    finally:
        mine.discard(path)
        os.close(descriptor)


@contextmanager
def folder_lock(folder: Path) -> Iterator[bool]:
    """Lock a folder against writers with another home, leaving no file behind. Yields False if that cannot be done."""
    with ExitStack() as opened:
        locked = False
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            opened.callback(os.close, descriptor)
            locked = _acquire(descriptor, 2.0)
        yield locked


def _acquire(descriptor: int, wait: float) -> bool:
    deadline = time.monotonic() + wait
    pause = 0.001
    while True:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            if time.monotonic() >= deadline:
                return False
            time.sleep(pause)
            pause = min(pause * 1.5, 0.02)
        else:
            return True
