"""Keeps an index and its embeddings current from the system's file events."""

import errno
import os
import queue
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from mnemo import state
from mnemo.changes.locks import LockBusyError, lock
from mnemo.config import Config, load_config
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.search import handshake, model
from mnemo.search.index import Index, Progress
from mnemo.textfile import fold
from mnemo.vault.files import stood_for

_CHANGES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileAttribEvent),
    *(events.FileMovedEvent, events.FileDeletedEvent, events.EventsLostEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]
_QUIET_SECONDS = 0.05  # an editor's save is several events
_GATHER_SECONDS = 1.0
_RESCAN_SECONDS = 300  # network drives report no changes made elsewhere


class Watcher(events.FileSystemEventHandler):
    """`run` blocks until `stop`. While another process watches the same vault, it waits to take over."""

    def __init__(
        self,
        root: Path,
        config: Config,
        report: Callable[[str], None] = lambda _: None,
        progress: Progress | None = None,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_change = on_change
        self._root = root
        self._real_root = os.path.join(os.path.realpath(root), "")
        self._config = config
        self._report = report
        self._progress = progress
        self._events: queue.SimpleQueue[events.FileSystemEvent | None] = queue.SimpleQueue()
        self._observer: BaseObserver | None = None
        self._stopping = threading.Event()
        self._to_embed = threading.Event()
        self._scanned_at = 0.0

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._events.put(event)

    def stop(self) -> None:
        self._stopping.set()
        self._events.put(None)
        self._to_embed.set()

    def run(self) -> None:
        said = False
        while not self._stopping.is_set():
            with suppress(LockBusyError), lock(handshake.lock_name(self._root), wait=0.2):
                return self._watch()
            if not said:
                self._report(f"Another process is watching {self._root}; this one takes over when it ends.")
            said = True
            self._stopping.wait(2)
        return None

    def _watch(self) -> None:
        embedding = threading.Thread(target=self._keep_embedding, daemon=True)
        try:
            with closing(Index(self._root, self._config, self._progress)) as index:
                index.scan()  # before any thread starts, so that a first index can fork its workers
                self._start_over(index)
                embedding.start()
                state.write_private(handshake.beacon(self._root), b"")
                self._report(f"Watching {self._root}; Ctrl-C stops.")
                while not self._stopping.is_set():
                    self._take_in(index, self._gather())
        finally:
            self.stop()
            handshake.beacon(self._root).unlink(missing_ok=True)
            self._stop_observer()
            if embedding.is_alive():
                embedding.join()

    def _gather(self) -> list[events.FileSystemEvent]:
        """Collect events until things are quiet, or a command is waiting."""
        gathered, deadline = [], None
        with suppress(queue.Empty):
            while event := self._events.get(timeout=_QUIET_SECONDS if deadline else 2):
                gathered.append(event)
                deadline = deadline or time.monotonic() + _GATHER_SECONDS
                if _is_question(event) or time.monotonic() > deadline:
                    break
        return gathered

    def _take_in(self, index: Index, gathered: list[events.FileSystemEvent]) -> None:
        if not self._root.is_dir():
            self._stop_observer()  # unmounted: answer nothing until it is back
            return
        with suppress(MnemoError):  # half-saved, perhaps; commands will say what is wrong with it
            index.config = self._config = load_config()
        paths, folders_changed = self._changed_paths(gathered)
        is_alive = self._observer and all(emitter.is_alive() for emitter in self._observer.emitters)
        try:
            folders_changed = folders_changed or any(_was_a_folder(index, path) for path in paths)
            if folders_changed or not is_alive or time.monotonic() - self._scanned_at > _RESCAN_SECONDS:
                self._start_over(index)
            elif index.reconnect_if_outdated() or (index.has_symlinks and gathered):
                index.scan()  # no event tells of a change behind a symlink
            elif paths:
                index.update(paths)
        except UnavailableError as error:
            self._report(str(error))
            self._scanned_at = -_RESCAN_SECONDS
            return
        if paths or folders_changed:
            self._to_embed.set()
            self._on_change()
        for event in filter(_is_question, gathered):
            if os.path.basename(os.fsdecode(event.src_path)).startswith(handshake.question_prefix(index.generation)):
                with suppress(OSError):
                    os.unlink(event.src_path)

    def _changed_paths(self, gathered: list[events.FileSystemEvent]) -> tuple[set[str], bool]:
        """The files to read again, and whether only a scan can tell."""
        paths, needs_scan = set(), False
        for event in gathered:
            for absolute in filter(None, map(os.fsdecode, (event.src_path, event.dest_path))):
                path = absolute.removeprefix(self._real_root).replace(os.sep, "/")
                name = path.rpartition("/")[2]
                path = path.removesuffix(name) + (stood_for(name) or name)
                if isinstance(event, events.EventsLostEvent) or not absolute.startswith(self._real_root):
                    needs_scan = True
                elif not (path.startswith(".") or "/." in path):
                    # A file that changes only in case or accent form is still found under its old name on some disks.
                    respelled = fold(os.fsdecode(event.dest_path)) == fold(os.fsdecode(event.src_path))
                    odd = event.is_directory or respelled or os.path.islink(absolute) or not path.isprintable()
                    needs_scan = needs_scan or odd
                    paths.add(path)
        return paths, needs_scan

    def _start_over(self, index: Index) -> None:
        """Restart the observer and then scan, in that order so that nothing falls between the two."""
        self._stop_observer()
        try:
            observer = Observer()
            observer.schedule(self, self._real_root.rstrip(os.sep) or os.sep, recursive=True, event_filter=_CHANGES)
            observer.start()
        except OSError as error:
            limit = "max_user_instances" if error.errno == errno.EMFILE else "max_user_watches"
            remedy = f"on Linux, raise fs.inotify.{limit}; commands work without a watcher"
            raise MnemoError(f"cannot watch {self._root} ({describe(error)}); {remedy}") from None
        self._observer = observer
        index.reconnect_if_outdated()
        index.scan()
        self._scanned_at = time.monotonic()
        self._to_embed.set()

    def _stop_observer(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
            self._observer = None

    def _keep_embedding(self) -> None:
        """Embed new notes, on a thread and connection of its own so that it never keeps a command waiting."""
        with closing(Index(self._root, self._config)) as index:
            while self._to_embed.wait() and not self._stopping.wait(0.5):
                self._to_embed.clear()
                if not model.is_ready(self._config):
                    continue
                from mnemo.search.vectors import vectors_for

                try:
                    index.config = self._config
                    index.reconnect_if_outdated()
                    if vectors_for(index).update(index, seconds=0.5):
                        self._to_embed.set()
                except MnemoError as error:
                    self._report(str(error))


def _was_a_folder(index: Index, path: str) -> bool:
    """Whether the index has files under a path. Windows reports a recycled folder as one deleted file."""
    inside = "SELECT 1 FROM files WHERE source = '' AND path > ? AND path < ? LIMIT 1"
    return path.isprintable() and bool(index.rows(inside, f"{path}/", f"{path}0"))  # "0" sorts right after "/"


def _is_question(event: events.FileSystemEvent) -> bool:
    return isinstance(event, events.FileCreatedEvent) and handshake.PREFIX in os.fsdecode(event.src_path)
