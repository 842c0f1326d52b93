"""An index whose first scan runs in a child process, while the command is still importing what it needs."""

import marshal
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from mnemo.config import Config
from mnemo.search import database
from mnemo.search.handshake import beacon
from mnemo.search.index import Index, Progress
from mnemo.vault.files import file_status

_WORTH_A_CHILD = 4_000_000  # bytes of index, or some 1,500 notes
_FRESH_SECONDS = 2.0  # by then the command has waited for something, such as an answer, and notes may have changed


def is_worth_it(root: Path) -> bool:
    """Whether a scan is due, takes longer than a fork, and can have a core of its own."""
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2 or threading.active_count() > 1:
        return False
    status = file_status(str(database.cache_path(root, "sqlite")))
    return status is not None and status.st_size >= _WORTH_A_CHILD and not beacon(root).exists()


class EarlyIndex(Index):
    """The child only says what has changed. If it fails, the scan is made here as usual."""

    def __init__(self, root: Path, config: Config, progress: Progress | None = None) -> None:
        self._deadline = time.monotonic() + _FRESH_SECONDS
        ours, theirs = os.pipe()
        self._answer = open(ours, "rb")  # noqa: SIM115
        with open(theirs, "wb") as answer:
            # Before the index is opened, since no connection may cross a fork.
            self._child: int = os.fork()  # type: ignore[attr-defined,unused-ignore]
            if not self._child:
                try:
                    self._answer.close()
                    index = Index(root, config)
                    marshal.dump((index.generation, *index.changes()), answer)
                    answer.close()
                finally:
                    os._exit(0)
        super().__init__(root, config, progress)

    def changes(self) -> tuple[list[str], bool]:
        if not self._answer.closed and time.monotonic() < self._deadline:
            import_module("mnemo.markdown.yaml_read")  # a save reads its own note, and the child may need a moment yet
            with self._answer, suppress(EOFError, ValueError):
                generation, outdated, has_symlinks = marshal.loads(self._answer.read())
                if generation == self.generation:
                    return outdated, has_symlinks
        return super().changes()

    def close(self) -> None:
        self._answer.close()
        if child := self._child:
            self._child = 0
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)  # type: ignore[attr-defined,unused-ignore]
                os.waitpid(child, 0)
        super().close()
