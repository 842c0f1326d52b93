"""Reading text. Markdown is UTF-8, as Obsidian and the agents read it. Texts have LF line ends and no BOM."""

import codecs
import os
import re
import stat
import unicodedata
from typing import NamedTuple

from mnemo.errors import MnemoError

MAX_FILE_BYTES = 5 * 1024 * 1024
STRAY_BYTE = "[\udc80-\udcff]"  # one that is not UTF-8, in a decoded text

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]


class WideTextError(MnemoError):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(f"{os.fspath(path)} is saved as utf-16 or utf-32; convert it with `mnemo health --fix`")


class Decoded(NamedTuple):
    """A byte that is not of its encoding stands in `raw` as a lone surrogate, so `encode` loses nothing."""

    raw: str
    encoding: str = "utf-8"
    bom: bytes = b""

    @property
    def text(self) -> str:
        if "\r" not in self.raw:
            return self.raw
        return self.raw.replace("\r\n", "\n") if "\n" in self.raw else self.raw.replace("\r", "\n")

    def encode(self, raw: str) -> bytes:
        """Another text, in this file's form."""
        return self.bom + raw.encode(self.encoding, "surrogateescape")


def decode(data: bytes) -> Decoded:
    return Decoded(data.decode("utf-8-sig", "surrogateescape"), bom=codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8))


def is_wide(data: bytes) -> bool:
    """Whether it is UTF-16 or UTF-32, to which adding UTF-8 would do harm."""
    return data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or data[:512].count(0) * 16 > min(len(data), 512)


def has_stray_bytes(text: str) -> bool:
    return not text.isascii() and bool(re.search(STRAY_BYTE, text))


def decode_any(data: bytes) -> Decoded:
    """For config, batches and converting: UTF-8, UTF-16, UTF-32 or Windows-1252. The library is slow to import."""
    plain = decode(data)
    if not (is_wide(data) or has_stray_bytes(plain.raw)):
        return plain
    from charset_normalizer import from_bytes

    found = from_bytes(data, threshold=1, cp_isolation=_WIDE if is_wide(data) else ["cp1252", "latin_1"])
    # It has little to go by in a short text, where the right reading is the one with the most ASCII.
    best = max(found, key=lambda each: (sum(map(str.isascii, str(each))), each.encoding == "cp1252"), default=None)
    if best is None:
        return Decoded(data.decode("latin-1"), "latin-1")
    encoding = best.encoding + (("_le" if data[0] == 0xFF else "_be") if best.encoding in ("utf_16", "utf_32") else "")
    return Decoded(
        str(best).removeprefix("\ufeff"), encoding, "\ufeff".encode(encoding) if best.bom and is_wide(data) else b""
    )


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


def read_markdown(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> Decoded:
    data = read_bytes(path, limit)
    if is_wide(data):
        raise WideTextError(path)
    return decode(data)


def read_text(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> str:
    """Markdown that is only to be read, in which a stray byte is U+FFFD."""
    return without_stray_bytes(read_markdown(path, limit).text)


def without_stray_bytes(text: str) -> str:
    return text if text.isascii() else re.sub(STRAY_BYTE, "\ufffd", text)


def as_windows_1252(text: str) -> str:
    """With each stray byte as the character that it is there."""
    return re.sub(STRAY_BYTE, lambda stray: Decoded("").encode(stray[0]).decode("cp1252", "replace"), text)


def read_any(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> str:
    return decode_any(read_bytes(path, limit)).text


def fold(name: str) -> str:
    """The form in which two names are equal if Obsidian takes them for the same."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def size_label(size: int) -> str:
    if size < 1024:
        return f"{size:,} byte{'s' * (size != 1)}"
    amount, unit = (size / 2**20, "MB") if size >= 2**20 else (size / 1024, "KB")
    return f"{amount:.3g} {unit}" if amount < 100 else f"{amount:,.0f} {unit}"
