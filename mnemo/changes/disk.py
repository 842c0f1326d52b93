"""Carries out one step of a plan: whole or not at all, and never over something that the plan did not see."""

import errno
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from mnemo import state
from mnemo.changes import leases
from mnemo.changes.locks import folder_lock
from mnemo.changes.plan import Move, Step, Write
from mnemo.errors import UnavailableError


class StalePlanError(Exception):
    """Someone else changed the file since the plan read it."""


def perform(step: Step) -> None:
    if step.root and not step.root.is_dir():
        raise _gone(step.root)
    if isinstance(step, Move):
        _move(step)
    elif step.data is None:
        _expect(step.path, step.found)
        step.path.unlink()
    else:
        _write(step, step.data)


def _move(step: Move) -> None:
    # On a case-blind disk, the new spelling of a name is the same file.
    taken = os.path.lexists(step.to) and not (step.to.exists() and step.to.samefile(step.path))
    if taken or not os.path.lexists(step.path):
        raise StalePlanError(step.path)
    _make_folder(step.to.parent, step.root)
    os.rename(step.path, step.to)


def _write(step: Write, data: bytes) -> None:
    target = Path(os.path.realpath(step.path))  # a symlink stays one
    _make_folder(target.parent, step.root)
    with folder_lock(target.parent) as alone:
        # With the folder to ourselves, one name will do, and the next write clears what a crash left.
        temporary = target.with_name(".mnemo.tmp" if alone else f".mnemo-{os.getpid()}.tmp")
        try:
            temporary.unlink(missing_ok=True)
            if step.found is None:
                _fill(temporary, data, None)
                _create(temporary, target)
            else:
                _fill(temporary, data, _writable_status(target))
                _replace(temporary, target, step.found, data)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(step.path)) from None
        finally:
            with suppress(OSError):
                temporary.unlink()


def _make_folder(folder: Path, root: Path | None) -> None:
    """Make a folder and its parents, but never `root`, which may have vanished this very moment."""
    if not folder.is_dir():
        if root and os.path.realpath(folder) == os.path.realpath(root):
            raise _gone(root)
        if folder != folder.parent:
            _make_folder(folder.parent, root)
        folder.mkdir(exist_ok=True)


def _gone(root: Path) -> UnavailableError:
    return UnavailableError(f"{root} is gone; bring it back and try again")


def _writable_status(target: Path) -> os.stat_result:
    try:
        status = target.stat()
    except FileNotFoundError:
        raise StalePlanError(target) from None
    if not status.st_mode & 0o222:  # a rename would get round the owner's wish
        raise PermissionError(errno.EACCES, "The file is read-only")
    return status


def _fill(temporary: Path, data: bytes, like: os.stat_result | None) -> None:
    with open(temporary, "xb") as file:
        if like:
            with suppress(OSError):  # not every disk has modes and owners
                os.chmod(temporary, stat.S_IMODE(like.st_mode))
                if sys.platform != "win32":
                    os.chown(temporary, like.st_uid, like.st_gid)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _create(temporary: Path, target: Path) -> None:
    try:
        os.link(temporary, target)  # fails if the name was taken meanwhile, as a rename would not
    except OSError:
        if os.path.lexists(target):
            raise StalePlanError(target) from None
        os.rename(temporary, target)  # a disk without hard links


def _replace(temporary: Path, target: Path, expected: bytes, data: bytes) -> None:
    swap = _atomic_swap()
    with suppress(FileNotFoundError), leases.watching(target, temporary) as is_being_written:
        _expect(target, expected)
        if is_being_written():
            raise StalePlanError(target)
        if not (swap and swap(temporary, target)):
            state.rename_over(temporary, target)
            return
        if temporary.read_bytes() == expected and not is_being_written():
            return
        # An editor came between the check and the swap: put its file back, unless it has saved yet again.
        if swap(temporary, target) and temporary.read_bytes() != data:
            swap(temporary, target)
    raise StalePlanError(target)


def _expect(path: Path, expected: bytes | None) -> None:
    with suppress(FileNotFoundError):
        if path.read_bytes() == expected:
            return
    raise StalePlanError(path)


@cache
def _atomic_swap() -> Callable[[Path, Path], bool] | None:
    """A function that exchanges two files in one step, so that the replaced one can be inspected. Linux only."""
    if sys.platform != "linux":
        return None
    try:
        import ctypes

        renameat2 = ctypes.CDLL(None).renameat2
    except (ImportError, OSError, AttributeError):
        return None
    at_cwd, exchange = -100, 2
    return lambda a, b: bool(renameat2(at_cwd, os.fsencode(a), at_cwd, os.fsencode(b), exchange) == 0)
