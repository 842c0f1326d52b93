"""What a server keeps between calls: open indexes, a watcher and the model, all used from one thread."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.cascade.following import follow_changes
from mnemo.config import Config, load_config
from mnemo.errors import MnemoError, describe
from mnemo.search import model
from mnemo.search.index import Index
from mnemo.search.watch import Watcher
from mnemo.server.bounds import bounded
from mnemo.server.client import Client
from mnemo.server.model_packages import ModelPackages
from mnemo.server.project_cache import ProjectCache
from mnemo.server.tool import Call, Json, Tool
from mnemo.vault.location import vault_root
from mnemo.workspace import Workspace

_REWATCH_SECONDS = 60  # after a watcher has failed
_STOP_SECONDS = 2
_IDLE_SECONDS = 0.25
_SEARCHES = ("recall", "recover")
_WARM_UP_TEXT = "We chose one tool over another because it is simpler."

_log = logging.getLogger("mnemo")


class _Watch(NamedTuple):
    root: Path
    watcher: Watcher
    thread: threading.Thread
    started: float


class WarmState:
    """Calls run one at a time and in order, since an index's connection is not for concurrent use."""

    def __init__(self, vault: str | None, client: Client, on_warm: Callable[[Path | None], None]) -> None:
        self._on_warm = on_warm  # called once the index is open, and again with the model's folder once that is loaded
        self._vault, self._agent, self._projects = vault, client.agent, lru_cache(maxsize=16)(ProjectCache)
        self._folder = client.start  # of the latest call
        self._indexes: dict[Path, Index] = {}
        self._worker = ThreadPoolExecutor(1, "mnemo")
        self._watch: _Watch | None = None
        self._when_idle: threading.Timer | None = None
        self._packages = ModelPackages(on_done=self.look_for_model)
        self._model: Path | None = None  # the folder of the one that is loaded, or being loaded

    def warm_up(self) -> None:
        self._later(self._open_vault)

    def look_for_model(self) -> None:
        """Take up a first model, which may be fetched at any time."""
        if not self._model:
            self._later(lambda: self._take_up_model(load_config()))

    def submit(self, tool: Tool, given: Mapping[str, Any], folder: Path) -> Future[Json]:
        answer: Future[Json] = Future()
        answer.set_running_or_notify_cancel()  # a save that was accepted goes on, even if its client does not wait
        self._worker.submit(self._answer, tool, given, folder, answer)
        return answer

    def close(self) -> None:
        """Finishes the calls that were accepted."""
        self._worker.shutdown()
        self._stop_watching()
        while self._indexes:
            self._indexes.popitem()[1].close()

    def _workspace(self) -> Workspace:
        """Open a new workspace for each use, so that a change of config, branch or commit shows at once."""
        project = self._projects(self._folder).current()
        workspace = Workspace(self._vault, origin="mcp", cwd=project.cwd, indexes=self._indexes)
        workspace.project = project
        return workspace

    def _answer(self, tool: Tool, given: Mapping[str, Any], folder: Path, answer: Future[Json]) -> None:
        self._folder = folder
        if self._when_idle:
            self._when_idle.cancel()
        try:
            call = Call(self._workspace(), self._agent)
            arguments = tool.parse(given)
            if tool.name in _SEARCHES and not given.get("keyword"):
                result = self._search(call.workspace.config, lambda: tool.run(call, arguments))
            else:
                result = tool.run(call, arguments)
            answer.set_result(bounded(result))
        except Exception as error:
            answer.set_exception(error)
            return
        with _logged():
            for work in call.afterwards:
                work()
            self._take_up_model(call.workspace.config)
            self._watch_vault(call.workspace)
            self._follow_notes(call.workspace if tool.effect == "reads" else None)
            if tool.effect != "reads" and model.is_ready(call.workspace.config):
                # The next recall should not have to embed what was just written, nor the next save wait for that.
                self._when_idle = threading.Timer(_IDLE_SECONDS, self._later, [self._warm_up_recall])
                self._when_idle.daemon = True
                self._when_idle.start()

    def _search(self, config: Config, run: Callable[[], Json]) -> Json:
        """Search with a model that was fetched, if its packages come soon, and else say why not."""
        self._packages.add_if_needed(config)
        self._packages.wait_briefly()
        result = run()
        if warnings := self._packages.new_warnings(config):
            return {**result, "warnings": [*result.get("warnings", ()), *warnings]}
        return result

    def _take_up_model(self, config: Config) -> None:
        self._packages.add_if_needed(config)
        if model.is_ready(config) and (folder := model.model_folder(config)) != self._model:
            self._model = folder
            _start(lambda: self._load_model(folder))

    def _follow_notes(self, just_used: Workspace | None = None) -> None:
        workspace = just_used or self._workspace()
        if self._watch and self._watch.root == vault_root(workspace.vault):
            for warning in follow_changes(workspace, for_agent=True):
                _log.warning("mnemo: %s", warning)

    def _warm_up_recall(self) -> None:
        self._workspace().searcher(for_agent=True).recall(_WARM_UP_TEXT, limit=1)

    def _later(self, work: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the server is closing
            self._worker.submit(_logged()(work))

    def _open_vault(self) -> None:
        from mnemo.classify.classifier import classify

        workspace = self._workspace()
        self._take_up_model(workspace.config)
        if vault_root(workspace.vault).is_dir():
            workspace.index()  # before the watcher starts, or both would build a first index
            self._watch_vault(workspace)
            self._follow_notes()
        self._on_warm(None)
        classify(_WARM_UP_TEXT)

    def _load_model(self, folder: Path) -> None:
        """Load the sentence model. This runs in its own thread, so that a first save does not wait for it."""
        from mnemo.search.embedder import load_embedder

        load_embedder(folder)
        self._later(self._warm_up_recall)
        self._later(lambda: self._on_warm(folder))

    def _watch_vault(self, workspace: Workspace) -> None:
        """Watch the vault in use: the default one exists only after a first save, and the config may name another."""
        root, watch = vault_root(workspace.vault), self._watch
        is_current = watch and (watch.thread.is_alive() or time.monotonic() - watch.started < _REWATCH_SECONDS)
        if (watch and watch.root == root and is_current) or not root.is_dir():
            return
        self._stop_watching()
        watcher = Watcher(root, workspace.config, on_change=lambda: self._later(self._follow_notes))
        self._watch = _Watch(root, watcher, _start(watcher.run), time.monotonic())

    def _stop_watching(self) -> None:
        if self._watch:
            self._watch.watcher.stop()
            self._watch.thread.join(_STOP_SECONDS)
            self._watch = None


def _start(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=_logged()(work), daemon=True)
    thread.start()
    return thread


@contextmanager
def _logged() -> Iterator[None]:
    """Log the errors of work that only makes calls quicker. A call that meets the same trouble reports it."""
    try:
        yield
    except Exception as error:
        _log.warning("mnemo: %s", describe(error), exc_info=not isinstance(error, MnemoError | OSError))
