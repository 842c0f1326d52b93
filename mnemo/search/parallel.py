"""Reading many notes on all cores."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

In = TypeVar("In")
Out = TypeVar("Out")

_WORTH_A_POOL = 4  # batches
_MAX_WORKERS = 6  # more cannot be used: one process writes all that they read


def in_order(work: Callable[[In], Out], batches: Sequence[In]) -> Iterator[Out]:
    """`map`, in worker processes where that pays and is safe. Only a few results are held at a time."""
    cores, method = usable_cores(), _start_method()
    done = 0
    if method and cores > 1 and len(batches) >= _WORTH_A_POOL:
        import multiprocessing
        from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

        workers = min(cores, _MAX_WORKERS)
        try:
            with ProcessPoolExecutor(workers, multiprocessing.get_context(method), _start_worker) as pool:
                waiting: deque[Future[Out]] = deque()
                while done < len(batches):
                    ahead = batches[done + len(waiting) : done + 2 * workers]
                    waiting.extend(pool.submit(work, batch) for batch in ahead)
                    yield waiting.popleft().result()
                    done += 1
        except (OSError, NotImplementedError, BrokenExecutor):
            pass  # a sandbox without semaphores, or a worker killed: the rest is read here
    yield from map(work, batches[done:])


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _start_method() -> str | None:
    if sys.platform == "linux" and threading.active_count() == 1:
        return "fork"
    # Spawning runs the main script again, which only our own is known to bear.
    return "spawn" if "mnemo.cli.main" in sys.modules else None


def _start_worker() -> None:
    import multiprocessing

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    def die_with_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()
