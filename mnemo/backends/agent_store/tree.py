"""What a storage offers, and the view of one in which changes are planned."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from mnemo.backends.agent_store.layout import INDEX, is_store_path
from mnemo.changes.plan import encode_like
from mnemo.errors import MnemoError
from mnemo.textfile import Decoded, WideTextError, decode, is_wide


class ConflictError(Exception):
    """Someone else changed a file since it was read, so the change must be planned again."""


class Stored(NamedTuple):
    data: bytes
    version: str


class Edit(NamedTuple):
    """One file's part in a change. None stands for no file."""

    path: str
    before: str | None
    after: str | None
    data: bytes | None  # `after`, in the file's own encoding and line ends
    version: str | None  # what the plan saw


class Storage(Protocol):
    """Any call may raise UnavailableError, and none waits on a server for longer than `timeout` seconds."""

    name: str
    timeout: float = 20.0

    @property
    def address(self) -> str:
        """Where it is, without credentials."""

    def check(self) -> None:
        """Reach it, and change nothing."""
        self.read(INDEX)

    def refresh(self, *, cheaply: bool = False) -> None:
        """Make the next reads current. `cheaply` asks no server, so they may be old, which `commit` finds out."""
        return  # only a storage that caches has anything to do

    def read(self, path: str) -> Stored | None: ...

    def versions(self) -> dict[str, str]:
        """Every file of the store, with a token that changes when the file does."""

    def commit(self, edits: Sequence[Edit], message: str) -> None:
        """Make the edits in order. Raises ConflictError, perhaps after making some, if a version is out of date."""


@runtime_checkable
class Checkout(Protocol):
    """A storage of which the root is itself a working copy."""

    def baseline(self) -> dict[str, Stored]:
        """The files as the working copy got them."""

    def update_checkout(self) -> None:
        """Called when the root's files have caught up with the storage."""


class Tree:
    """A store as a plan would leave it. Texts have LF line ends and no BOM; nothing is written from here.

    A planner may run again after some of its edits were made, so it adds only what is not there yet,
    and writes a text's new place before it clears the old one.
    """

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._found: dict[str, tuple[Decoded, str] | None] = {}
        self._planned: dict[str, str | None] = {}

    @property
    def seen(self) -> list[str]:
        return list(self._found)

    @property
    def edits(self) -> list[Edit]:
        edits = []
        for path, after in self._planned.items():
            found = self._load(path)
            before, version = (found[0].text, found[1]) if found else (None, None)
            if after != before:
                edits.append(Edit(path, before, after, None if after is None else self._encode(path, after), version))
        return edits

    def stored_paths(self) -> list[str]:
        return sorted(self._storage.versions())

    def read(self, path: str) -> str | None:
        if path in self._planned:
            return self._planned[path]
        found = self._load(path)
        return found[0].text if found else None

    def existing(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: text for path in paths if (text := self.read(path)) is not None}

    def write(self, path: str, text: str | None) -> None:
        """None removes the file."""
        if not is_store_path(path):
            raise MnemoError(f"{path} is not a file that mnemo may write in the agent store")
        self._planned[path] = text

    def size(self, path: str, text: str) -> int:
        """The bytes that the file would take with this text."""
        return len(self._encode(path, text))

    def _load(self, path: str) -> tuple[Decoded, str] | None:
        if path not in self._found:
            stored = self._storage.read(path)
            self._found[path] = (decode(stored.data), stored.version) if stored else None
        return self._found[path]

    def _encode(self, path: str, text: str) -> bytes:
        original = found[0] if (found := self._load(path)) else Decoded("")
        if is_wide(original.encode(original.raw[:512])):
            raise WideTextError(path)
        return encode_like(path, original, original.text, text)
