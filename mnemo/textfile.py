"""Text as people really save it. The rest of mnemo sees only `str` with LF line ends and no BOM."""

import codecs
import os
import stat
import unicodedata
from typing import NamedTuple

from mnemo.errors import MnemoError

MAX_FILE_BYTES = 5 * 1024 * 1024

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_MARKS = tuple(mark for mark, _ in _BOMS)


class Decoded(NamedTuple):
    """`bom + raw.encode(encoding)` gives back the file's exact bytes."""

    raw: str
    encoding: str = "utf-8"
    bom: bytes = b""

    @property
    def text(self) -> str:
        if "\r" not in self.raw:
            return self.raw
        return self.raw.replace("\r\n", "\n") if "\n" in self.raw else self.raw.replace("\r", "\n")


def decode(data: bytes) -> Decoded:
    """Never fails: bytes that are no Unicode encoding are read as Windows-1252 or Latin-1."""
    bom, encoding = b"", _unmarked_encoding(data)
    if data.startswith(_MARKS):
        bom, encoding = next(pair for pair in _BOMS if data.startswith(pair[0]))
    for candidate in (encoding, "cp1252"):
        try:
            return Decoded(data[len(bom) :].decode(candidate), candidate, bom)
        except UnicodeDecodeError:
            continue
    return Decoded(data[len(bom) :].decode("latin-1"), "latin-1", bom)


def _unmarked_encoding(data: bytes) -> str:
    """UTF-16 with no mark shows as zero bytes on one side of each pair."""
    head = data[:512]
    if b"\0" not in head:
        return "utf-8"
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) * 16 < len(head) or min(even, odd) * 8 > max(even, odd):
        return "utf-8"
    return "utf-16-le" if odd > even else "utf-16-be"


def read_bytes(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> bytes:
    # Opening a pipe would otherwise wait for a writer.
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise MnemoError(f"{os.fspath(path)} is a pipe or a device; make it an ordinary file")
        size = status.st_size  # asking for `limit` bytes would allocate them all
        data = b"" if size > limit else file.read(size + 1)
        if len(data) > size:
            data += file.read(limit + 1 - len(data))
    if max(size, len(data)) > limit:
        raise MnemoError(f"{os.fspath(path)} is over the limit of {size_label(limit)}; split it into smaller files")
    return data


def read_text(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit)).text


def fold(name: str) -> str:
    """The form in which two names are equal if Obsidian takes them for the same."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def size_label(size: int) -> str:
    amount, unit = (size / 2**20, "MB") if size >= 2**20 else (size / 1024, "KB")
    return f"{amount:.3g} {unit}" if amount < 100 else f"{amount:,.0f} {unit}"
