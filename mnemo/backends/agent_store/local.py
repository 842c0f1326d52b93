"""Files under the root: the last storage to be tried, and the copy that agents and recall read."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mnemo.backends.agent_store.layout import INDEX, is_store_path
from mnemo.backends.agent_store.tree import ConflictError, Edit, Storage, Stored
from mnemo.changes import disk
from mnemo.changes.plan import Write
from mnemo.textfile import decode, read_bytes
from mnemo.vault import files


class LocalStorage(Storage):
    name = "local files"
    address = ""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.address = str(root)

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

    def mentioning(self, *needles: str) -> list[str]:
        """The files that hold any of these. They tell a planner where to look, sparing it a download of every file."""
        wanted = [" ".join(needle.split()).casefold() for needle in needles if needle.strip()]
        found = []
        for path in self.paths():
            stored = self.read(path)
            text = " ".join(decode(stored.data).text.split()).casefold() if stored else ""
            if any(needle in text for needle in wanted):
                found.append(path)
        return found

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
