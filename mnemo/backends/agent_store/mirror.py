"""Keeping the files under the root in step with the preferred storage, without losing an edit made by hand."""

import math
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from mnemo.backends.agent_store.layout import INDEX
from mnemo.backends.agent_store.ledger import Ledger
from mnemo.backends.agent_store.local import LocalStorage
from mnemo.backends.agent_store.merge import merge
from mnemo.backends.agent_store.tree import Checkout, ConflictError, Storage, Tree
from mnemo.textfile import decode, is_wide


def queue_hand_edits(local: LocalStorage, ledger: Ledger, storage: Storage, paths: Iterable[str]) -> None:
    """Queue hand edits of these files for the storage. A file that was deleted by hand is fetched again instead."""
    copies, files = ledger.copies(), []
    for path in paths:
        stored, copy = local.read(path), copies.get(path)
        if stored is None:
            ledger.set_copy(path, None)
        elif not is_wide(stored.data) and (copy is None or decode(stored.data).text != copy.text):
            found = decode(stored.data)
            files.append([path, copy and copy.text, found.text if copy else found.raw])
            ledger.set_copy(path, found.text)
    if files:
        ledger.owe(storage.name, {"op": "patch", "message": "Add what was written in the store", "files": files})


def pull(local: LocalStorage, ledger: Ledger, storage: Storage, first: Sequence[str], seconds: float) -> None:
    """Copy the files that changed there. After `first`, stop when the time is up."""
    if isinstance(storage, Checkout):  # it moves to a commit as a whole, and its files are already on this disk
        seconds = math.inf
    versions, copies = storage.versions(), ledger.copies()
    changed = {path for path, version in versions.items() if path not in copies or copies[path].version != version}
    changed |= copies.keys() - versions.keys()
    urgent = {INDEX, *first, *(path for path, copy in copies.items() if copy.version is None)}
    deadline = time.monotonic() + seconds
    for path in sorted(changed, key=lambda each: (each not in urgent, each)):
        if path not in urgent and time.monotonic() > deadline:
            break
        stored = storage.read(path)
        theirs, tree = decode(stored.data).text if stored else None, Tree(local)
        tree.write(path, merge(copies[path].text if path in copies else None, tree.read(path), theirs))
        with suppress(ConflictError):  # it is being edited, so it waits for the next time
            local.commit(tree.edits, "")
            ledger.set_copy(path, theirs, stored.version if stored else None)
    if isinstance(storage, Checkout):
        storage.update_checkout()
