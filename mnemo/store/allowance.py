"""How long a service may still keep the current save waiting, now that others have had their turn."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_seconds = ContextVar("allowance", default=math.inf)


@contextmanager
def of(seconds: float) -> Iterator[None]:
    token = _seconds.set(seconds)
    try:
        yield
    finally:
        _seconds.reset(token)


def cap(seconds: float) -> float:
    return min(seconds, round(_seconds.get(), 1))
