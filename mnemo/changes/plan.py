"""Changes to files, as data. Making a plan reads files and writes none."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mnemo.changes import hunks
from mnemo.errors import MnemoError
from mnemo.textfile import Decoded, WideTextError, decode, decode_any, is_wide, read_bytes

# Indexes and logs that mnemo appends to may outgrow the limit for reading a note.
_MAX_EDITED_BYTES = 64 * 1024 * 1024
_REFILL_SECONDS = 0.25


class Write(NamedTuple):
    path: Path
    found: bytes | None  # what the plan saw there; None for no file
    before: str  # the text that was edited: the file's, or a new file's skeleton
    after: str | None  # None removes the file
    data: bytes | None  # `after`, in the file's own encoding and line ends
    root: Path | None  # the vault it is in
    overflow: Path | None  # where added lines may have been moved by the time of an undo
    whole: bool = False  # a new file that undo removes or spares as a whole


class Move(NamedTuple):
    path: Path
    to: Path
    root: Path | None


Step = Write | Move


class Plan:
    """Steps run in the order in which their files were first changed. Texts have LF line ends and no BOM.

    With a `root`, that folder must still exist when the plan is applied, and undo moves new files to its `.trash/`.
    """

    def __init__(self, root: Path | None = None) -> None:
        self.root = root
        self._found: dict[Path, tuple[bytes, Decoded] | None] = {}
        self._writes: dict[Path, Write] = {}
        self._moves: list[Move] = []

    @property
    def steps(self) -> list[Step]:
        """Moves come last, so that a file can be edited under its old name."""
        return [*(write for write in self._writes.values() if write.data != write.found), *self._moves]

    def read(self, path: Path, limit: int = _MAX_EDITED_BYTES) -> str | None:
        """The file as this plan would leave it; None if there is none."""
        if path in self._writes:
            return self._writes[path].after
        found = self._load(path, limit)
        return found[1].text if found else None

    def write(self, path: Path, text: str) -> None:
        """Create a file that stands alone, such as a note, or give one a text made from what `read` returned."""
        self.edit(path, lambda _: text)
        if self._load(path) is None:
            self._writes[path] = self._writes[path]._replace(whole=True)

    def edit(
        self, path: Path, revise: Callable[[str], str], *, skeleton: str = "", overflow: Path | None = None
    ) -> None:
        """For a file that many saves add to. A missing one starts as `skeleton`, and undo removes it if that is all."""
        current = self.read(path)
        after = revise(skeleton if current is None else current)
        found = self._load(path)
        earlier = self._writes.get(path)
        before = earlier.before if earlier else skeleton if current is None else current
        overflow = overflow or (earlier.overflow if earlier else None)
        whole = bool(earlier and earlier.whole)
        data = encode_like(path, found[1] if found else Decoded(before), before, after)
        self._writes[path] = Write(path, found[0] if found else None, before, after, data, self.root, overflow, whole)

    def remove(self, path: Path) -> None:
        found = self._load(path)
        if found:
            self._writes[path] = Write(path, found[0], found[1].text, None, None, self.root, None)
        else:
            self._writes.pop(path, None)

    def restore(self, path: Path, original: Decoded) -> None:
        """Bring back a removed file, byte for byte."""
        data = encode_like(path, original, original.text, original.text)
        self._writes[path] = Write(path, None, "", original.text, data, self.root, None, whole=True)

    def read_as_saved(self, path: Path) -> str | None:
        """From here on, the file is read and written in whatever encoding it has."""
        with suppress(FileNotFoundError):
            data = _read_settled(path, _MAX_EDITED_BYTES)
            self._found[path] = data, decode_any(data)
        return self.read(path)

    def recode(self, path: Path, form: Decoded) -> None:
        """Give a file that `read_as_saved` has read another encoding. The text and line ends of `form` are ignored."""
        if found := self._load(path):
            data = encode_like(path, form._replace(raw=found[1].raw), found[1].text, found[1].text)
            self._writes[path] = Write(path, found[0], found[1].text, found[1].text, data, self.root, None)

    def set_line_ends(self, path: Path, crlf: Iterable[int]) -> None:
        """In a file that this plan writes, end these lines with CRLF and the others with LF."""
        write, found, numbers = self._writes[path], self._load(path), set(crlf)
        lines = (write.after or "").split("\n")
        raw = "\n".join(line + "\r" * (at in numbers) for at, line in enumerate(lines))
        self._writes[path] = write._replace(data=(found[1] if found else Decoded("")).encode(raw))

    def put_last(self, path: Path) -> None:
        """Change this file after the others, as when they take over what it loses."""
        if path in self._writes:
            self._writes[path] = self._writes.pop(path)

    def move(self, path: Path, to: Path) -> None:
        """Never replaces a file."""
        self._moves.append(Move(path, to, self.root))

    def _load(self, path: Path, limit: int = _MAX_EDITED_BYTES) -> tuple[bytes, Decoded] | None:
        if path not in self._found:
            try:
                data = _read_settled(path, limit)
                if is_wide(data):
                    raise WideTextError(path)
                self._found[path] = data, decode(data)
            except FileNotFoundError:
                self._found[path] = None
        return self._found[path]


def _read_settled(path: Path, limit: int) -> bytes:
    """An editor that saves in place first empties the file, so one that was emptied just now gets time to fill."""
    deadline = time.monotonic() + _REFILL_SECONDS
    while not (data := read_bytes(path, limit)) and time.monotonic() < deadline:
        status = path.stat()
        if not status.st_size and abs(time.time() - status.st_mtime) > _REFILL_SECONDS:
            break
        time.sleep(0.005)
    return data


def encode_like(path: Path | str, original: Decoded, before: str, after: str) -> bytes:
    try:
        return original.encode(hunks.with_line_ends(original.raw, before, after))
    except UnicodeEncodeError:
        raise MnemoError(
            f"{path} is saved as {original.encoding}, which cannot hold the new text; save it as UTF-8"
        ) from None


def free_name(path: Path) -> Path:
    """`path`, or the first numbered form of it that is not taken."""
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_stem(f"{path.stem} {number}")
    return candidate


def unified_diff(steps: Iterable[Step]) -> str:
    """What a dry run shows."""
    import difflib

    output: list[str] = []
    for step in steps:
        if isinstance(step, Move):
            output += [f"rename from {step.path}", f"rename to {step.to}"]
            continue
        old = hunks.lines_of(step.before) if step.found is not None else []
        old_name, new_name = ("/dev/null" if side is None else str(step.path) for side in (step.found, step.after))
        output += difflib.unified_diff(old, hunks.lines_of(step.after or ""), old_name, new_name, n=1, lineterm="")
    return "\n".join(output)
