"""mnemo's own folder: where it is, and owner-only, versioned files inside it."""

import json
import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mnemo.errors import MnemoError

FORMAT_VERSION = 1


def home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("MNEMO_HOME") or "~/.mnemo")))


def private_dir(path: Path) -> Path:
    """Make `path`, and any missing parent, readable by its owner alone."""
    if not path.is_dir():
        if not path.parent.exists():
            private_dir(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def open_private(path: Path, flags: int) -> int:
    private_dir(path.parent)
    return os.open(path, flags | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)


def write_private(path: Path, data: bytes, *, is_durable: bool = True) -> None:
    """Replace a file whole and, unless a power cut may lose it, durably."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with open(open_private(temporary, os.O_WRONLY | os.O_TRUNC), "wb") as file:
            file.write(data)
            if is_durable:
                file.flush()
                os.fsync(file.fileno())
        rename_over(temporary, path)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


def rename_over(temporary: Path, target: Path) -> None:
    # Windows refuses while an indexer or a sync tool has the file open, usually for a moment.
    for pause in (0.02, 0.05, 0.1, 0.3) if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(temporary, target)
        time.sleep(pause)
    return os.replace(temporary, target)


def dump_record(record: Mapping[str, Any]) -> bytes:
    # A file name that is not UTF-8 holds lone surrogates, which JSON can carry only as escapes.
    line = json.dumps({"version": FORMAT_VERSION, **record}, ensure_ascii=False, separators=(",", ":"))
    return line.encode("utf-8", "backslashreplace") + b"\n"


def load_record(data: bytes, origin: Path) -> dict[str, Any]:
    """Raises ValueError for a damaged record, and MnemoError for one from a later release."""
    record = json.loads(data)
    if not isinstance(record, dict) or not isinstance(record.get("version"), int):
        raise ValueError("not a record of mnemo's")
    if record["version"] > FORMAT_VERSION:
        raise MnemoError(f"{origin} was written by a newer mnemo; upgrade mnemo to read it")
    return record


def read_state(path: Path) -> dict[str, Any]:
    """For state that can be worked out again: a missing or damaged file reads as empty."""
    try:
        return load_record(path.read_bytes(), path)
    except (OSError, ValueError):
        return {}


def write_state(path: Path, record: Mapping[str, Any]) -> None:
    write_private(path, dump_record(record))


def log_exception() -> Path | None:
    """Keep the traceback of the exception being handled, for a bug report."""
    import traceback

    path = home() / "error.log"
    try:
        write_private(path, traceback.format_exc().encode("utf-8", "backslashreplace"))
    except OSError:
        return None
    return path
