"""A limit on a whole call, since socket timeouts cover neither name lookups nor a server that trickles."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from mnemo.errors import UnavailableError

T = TypeVar("T")


def within(seconds: float, call: Callable[[], T], address: str) -> T:
    """A call that is given up may still take effect; every write is conditional, so that is harmless."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    # An executor's threads would be waited for when the process ends.
    threading.Thread(target=run, daemon=True).start()
    try:
        return future.result(seconds)
    except TimeoutError:
        raise UnavailableError(f"{address} did not answer in {seconds:.1f} s") from None
