"""The files of a vault, each with a stamp that changes whenever the file does."""

import datetime
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from mnemo.errors import UnavailableError

READ_SUFFIXES = (".md", ".canvas")
ATTACHMENT = 1  # the stamp of a file whose content is never read
AWAY = 2  # the stamp of a file that iCloud has not downloaded
UNSETTLED = 0  # matches no real stamp, so that the file is read again

_FINE_CLOCK_NS = 20_000_000
_COARSE_CLOCK_NS = 2_000_000_000


def walk(root: Path, symlinks: list[str] | None = None) -> dict[str, int]:
    """Stamps by relative path. Hidden names are left out, and each linked folder is entered once.

    With `symlinks` it is the survey that an index needs: any symlink that is met is added to that list, and the files
    that iCloud has not downloaded are included.
    """
    stamps: dict[str, int] = {}
    entered = [os.path.join(os.path.realpath(root), "")]
    pending = [(os.fspath(root), "")]
    while pending:
        directory, prefix = pending.pop()
        for entry in _entries(directory):
            name = entry.name
            if name[0] == ".":
                if symlinks is not None and (meant := stood_for(name)) and meant.isprintable():
                    stamps.setdefault(prefix + meant, AWAY)
                continue
            if not name.isascii():
                name = name.encode("utf-8", "replace").decode()  # a name that is not UTF-8 cannot be stored
            try:
                if symlinks is not None and entry.is_symlink():
                    symlinks.append(os.path.join(directory, entry.name))
                if not entry.is_file():
                    path = os.path.join(directory, entry.name)
                    if entry.is_dir() and (not entry.is_symlink() or _enters_new_ground(path, entered)):
                        pending.append((path, f"{prefix}{name}/"))
                elif name.endswith(".md") or name.lower().endswith(READ_SUFFIXES):
                    stamps[prefix + name] = stamp(entry.stat())
                else:
                    stamps[prefix + name] = ATTACHMENT
            except OSError:
                continue
    return stamps


def stood_for(name: str) -> str | None:
    """The name of the file that iCloud has replaced with this placeholder: `.a.md.icloud` stands for `a.md`."""
    meant = name[1:].removesuffix(".icloud")
    return meant if name == f".{meant}.icloud" and meant[:1] not in "." else None


def is_away(path: str | Path) -> bool:
    """Whether a file is in iCloud and not on this disk. A new one in its place would clash with it."""
    folder, name = os.path.split(path)
    return os.path.lexists(os.path.join(folder, f".{name}.icloud")) and not os.path.lexists(path)


def refuse_away(path: Path) -> None:
    if is_away(path):
        raise UnavailableError(f"{path} is not downloaded from iCloud; download it, then run `mnemo retry`")


def _entries(directory: str) -> Iterator[os.DirEntry[str]]:
    """A folder's entries, if it can be read. Through a handle, each stat is spared the walk down the whole path."""
    with suppress(OSError), ExitStack() as opened:
        where: int | str = directory
        if sys.platform != "win32":
            where = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
            opened.callback(os.close, where)
        yield from list(opened.enter_context(os.scandir(where)))


def has_unreadable_name(path: str) -> bool:
    """Whether this is how `walk` spelled a path that is not UTF-8."""
    if "?" not in path:
        return False
    import glob

    found = glob.iglob(glob.escape(path).replace("[?]", "?"))
    return any(each != path and each.encode("utf-8", "replace").decode() == path for each in found)


def _enters_new_ground(link: str, entered: list[str]) -> bool:
    target = os.path.join(os.path.realpath(link), "")
    if any(target.startswith(known) or known.startswith(target) for known in entered):
        return False
    entered.append(target)
    return True


def stamp(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def settled_stamp(status: os.stat_result) -> int:
    """The stamp, or UNSETTLED if the file changed in this tick of the disk's clock and so could change unnoticed."""
    tick = _FINE_CLOCK_NS if status.st_mtime_ns % 1_000_000_000 else _COARSE_CLOCK_NS
    if abs(time.time_ns() - status.st_mtime_ns) < tick:
        return UNSETTLED
    return stamp(status)


def modified_on(status: os.stat_result) -> str:
    try:
        return datetime.date.fromtimestamp(status.st_mtime).isoformat()
    except (OverflowError, OSError, ValueError):
        return datetime.date.min.isoformat()


def file_status(path: str) -> os.stat_result | None:
    """The status of a regular file; None for anything else."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None
