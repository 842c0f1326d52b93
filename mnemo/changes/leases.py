"""Noticing an editor that writes a file in place. Were the file replaced under it, all that it writes would be lost.

Linux grants a lease only on a file that nobody has open for writing, and makes a new writer wait until it ends.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def watching(path: Path, idle_neighbour: Path) -> Iterator[Callable[[], bool]]:
    """Yields a test of whether a program has the file open for writing, or waits to. False where there is no telling.

    Network disks refuse a lease in the same words whoever is writing; `idle_neighbour` shows whether this is one.
    """
    if sys.platform != "linux":
        yield lambda: False
    else:
        import fcntl
        import signal

        def lease(descriptor: int) -> None:
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # the usual signal would end this process
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)

        def is_granted(file: Path) -> bool:
            with open(file, "rb") as opened:
                try:
                    lease(opened.fileno())
                except OSError:
                    return False
                return True

        descriptor = os.open(path, os.O_RDONLY)
        try:
            try:
                lease(descriptor)
                leased, refused = True, False
            except OSError as error:
                leased, refused = False, isinstance(error, BlockingIOError) and is_granted(idle_neighbour)
            yield lambda: fcntl.fcntl(descriptor, fcntl.F_GETLEASE) != fcntl.F_RDLCK if leased else refused
        finally:
            os.close(descriptor)
