"""Files under the root: the last storage to be tried, and the copy that agents and recall read."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mnemo.backends.agent_store.layout import INDEX, is_store_path
from mnemo.backends.agent_store.tree import ConflictError, Edit, Stored
from mnemo.changes import disk
from mnemo.changes.plan import Write
from mnemo.textfile import read_bytes
from mnemo.vault import files


class LocalStorage:
    name = "local files"
    timeout = 0.0

    def __init__(self, root: Path) -> None:
        self.root = root
        self.address = str(root)

    def check(self) -> None:
        self.read(INDEX)

    def refresh(self, *, cheaply: bool = False) -> None:
        pass

    def read(self, path: str) -> Stored | None:
        try:
            data = read_bytes(self.root / path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        return Stored(data, hashlib.sha256(data).hexdigest())

    def paths(self) -> list[str]:
        names = (f"memory/{name}" for name in files.walk(self.root / "memory"))
        return [*([INDEX] if (self.root / INDEX).is_file() else []), *filter(is_store_path, names)]

    def versions(self) -> dict[str, str]:
        return {path: stored.version for path in self.paths() if (stored := self.read(path))}

    def commit(self, edits: Sequence[Edit], message: str) -> None:
        for edit in edits:
            found, path = self.read(edit.path), self.root / edit.path
            if (found and found.version) != edit.version:
                raise ConflictError(edit.path)
            try:
                disk.perform(Write(path, found.data if found else None, "", edit.after, edit.data, self.root, None))
            except disk.StalePlanError:
                raise ConflictError(edit.path) from None
            if edit.data is None and edit.path.count("/") > 2:
                with suppress(OSError):  # an entry's folder goes with it, unless it holds more
                    path.parent.rmdir()
