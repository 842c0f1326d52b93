"""Installing, while the server runs, the packages for a sentence model that the user has fetched."""

import importlib
import threading
import time
from collections.abc import Callable

from mnemo.config import Config
from mnemo.search import model, packages

_WAIT_SECONDS = 15  # from the installer's start, and well within any host's limit for a tool


class ModelPackages:
    """Tries once for each server. Used from the server's one worker thread."""

    def __init__(self, on_done: Callable[[], object]) -> None:
        self._on_done = on_done
        self._installing: threading.Thread | None = None
        self._wait_until = 0.0
        self._told = ""

    def add_if_needed(self, config: Config) -> None:
        if self._installing or not (packages.can_add() and model.is_fetched(config)):
            return
        # What failed before will most likely fail again, and slowly.
        self._wait_until = 0 if packages.have_failed() else time.monotonic() + _WAIT_SECONDS
        self._installing = threading.Thread(target=self._install, daemon=True)
        self._installing.start()

    def wait_briefly(self) -> None:
        if self._installing:
            self._installing.join(max(self._wait_until - time.monotonic(), 0))

    def new_warnings(self, config: Config) -> list[str]:
        """Why a model that was fetched is not in use, unless that has been said."""
        if not model.is_fetched(config) or packages.are_here():
            return []
        warning = f"searched by word only; {model.how_to_get(config)}"
        is_new, self._told = warning != self._told, warning
        return [warning] * is_new

    def _install(self) -> None:
        try:
            packages.start_adding().wait()
        except OSError:  # MNEMO_HOME is read-only or full, which every save reports
            return
        importlib.invalidate_caches()
        self._on_done()
