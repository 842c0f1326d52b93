"""The vault: a note, its line in a MOC, and hub notes for the short names that it links to."""

from mnemo.backends.base import Place


def sources(place: Place) -> tuple[()]:
    """The index is the vault's own."""
    return ()
