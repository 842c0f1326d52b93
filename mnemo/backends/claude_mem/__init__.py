"""claude-mem: one observation for each memory, through a worker that is already running."""

from mnemo.backends.base import Place


def sources(place: Place) -> tuple[()]:
    """Recall never waits on a network, and the vault has the same texts."""
    return ()
