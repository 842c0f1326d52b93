"""Locks that the system releases when their holder dies, so none can go stale.

`filelock` would do, but it imports asyncio, which alone costs a save more than its index scan.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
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
    """Orders writers with different homes and leaves no file behind. Yields False where the system cannot do it."""
    descriptor, locked = None, False
    try:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            locked = _acquire(descriptor, 2.0)
        yield locked
    finally:
        if descriptor is not None:
            os.close(descriptor)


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
