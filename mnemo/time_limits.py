"""Limits on how long a service may keep a command waiting."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from mnemo.errors import UnavailableError

T = TypeVar("T")

_seconds_left = ContextVar("seconds_left", default=math.inf)


@contextmanager
def limited_to(seconds: float) -> Iterator[None]:
    """Give the next service what others have left of the current save's time."""
    token = _seconds_left.set(seconds)
    try:
        yield
    finally:
        _seconds_left.reset(token)


def capped(seconds: float) -> float:
    return min(seconds, round(_seconds_left.get(), 1))


def within(seconds: float, call: Callable[[], T], address: str) -> T:
    """Limit a whole call, since socket timeouts cover neither name lookups nor a server that trickles.

    A call that is given up may still take effect.
    """
    import threading
    from concurrent.futures import Future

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
