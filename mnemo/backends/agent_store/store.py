"""The store as a whole: a change goes to the first storage that takes it, and is owed to the preferred one.

Changes wait in the ledger as operations, not as texts, so each is planned afresh on what a storage holds by then.
"""

import math
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from mnemo import time_limits
from mnemo.backends.agent_store import mirror
from mnemo.backends.agent_store.layout import INDEX
from mnemo.backends.agent_store.ledger import Ledger, ledger_path, open_ledger
from mnemo.backends.agent_store.local import LocalStorage
from mnemo.backends.agent_store.operations import plan_operation
from mnemo.backends.agent_store.settings import storages, store_root
from mnemo.backends.agent_store.tree import Checkout, ConflictError, Edit, Storage, Tree
from mnemo.backends.base import CaughtUp
from mnemo.changes.locks import lock
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.textfile import decode

T = TypeVar("T")
_Done = dict[int, tuple[Any, list[Edit]]]  # each delivered operation's result and edits, by its number in the ledger

_SAVE_WAIT = 1.4  # what servers that fail may cost one save, in all
_PATIENT_WAIT = 20.0  # the same, for a command that is about the servers
_REST_SECONDS = 20.0  # a storage that failed is left alone for the rest of a batch, or this long
_CONTENTION_SECONDS = 120.0
_PULL_SECONDS = 0.5  # what a save spends on other machines' entries

_open: "WeakKeyDictionary[Config, Store]" = WeakKeyDictionary()


class Applied(NamedTuple):
    result: Any  # the planner's
    edits: list[Edit]
    storage: str  # the one that took it
    failures: dict[str, str]  # why others did not; it is still owed to the preferred one


def open_store(config: Config) -> "Store":
    """The config's store. It is kept, so that a batch shares its connections and knows which are down."""
    if config not in _open:
        _open[config] = Store(LocalStorage(store_root(config)), storages(config))
    return _open[config]


def transact(storage: Storage, planner: Callable[[Tree], T], message: str) -> tuple[T, list[Edit]]:
    """Plan and commit, again and again while others write in between."""
    deadline, attempt = time.monotonic() + _CONTENTION_SECONDS, 0
    made: dict[str, Edit] = {}
    while time.monotonic() < deadline:
        tree = Tree(storage)
        result = planner(tree)
        edits = tree.edits
        try:
            if edits:
                storage.commit(edits, message)
        except ConflictError as conflict:
            paths = [edit.path for edit in edits]
            done = paths.index(conflict.args[0]) if conflict.args else 0
            made.update({edit.path: edit for edit in edits[:done]})
            attempt += 1
            time.sleep(random.uniform(0, 0.01 * min(attempt, 5)))
            storage.refresh()
        else:
            return result, list({**made, **{edit.path: edit for edit in edits}}.values())
    raise UnavailableError(f"others keep changing {storage.address}; try again when they have finished")


class Store:
    def __init__(self, local: LocalStorage, remotes: Sequence[Storage]) -> None:
        self.local = local
        self.root = local.root
        self.remotes = remotes
        self._resting: dict[str, tuple[float, str]] = {}
        self._wait = _SAVE_WAIT

    def preview(self, planner: Callable[[Tree], T]) -> tuple[T, list[Edit]]:
        """A dry run, on the local copy."""
        tree = Tree(self.local)
        return planner(tree), tree.edits

    def submit(self, operation: Mapping[str, Any], *, everywhere: bool = False, patiently: bool = False) -> Applied:
        """Apply an operation. `everywhere` is for taking something out, since any storage may have a copy."""
        planner, message = partial(plan_operation, operation), operation["message"]
        if not self.remotes:
            with lock("store"):
                return Applied(*transact(self.local, planner, message), self.local.name, {})
        preferred, patiently = self.remotes[0], patiently or everywhere
        failures: dict[str, str] = {}
        taken: Applied | None = None
        with self._session(_PATIENT_WAIT / 4 if patiently else time_limits.capped(_SAVE_WAIT)) as ledger:
            trial = Tree(self.local)
            kept = planner(trial)
            self._queue_hand_edits(ledger, [*trial.seen, *(edit.path for edit in trial.edits)])
            if "cancels" in operation and not kept:
                self._cancel(ledger, operation["cancels"], "id" if operation["op"] == "forget" else "change")
            numbers = []
            for storage in self.remotes:
                if taken and not everywhere:
                    break
                numbers.append(ledger.owe(storage.name, operation))
                ledger.save()
                done: _Done = {}
                failure = self._try(storage, partial(self._deliver, ledger, storage, done, fresh=patiently))
                if numbers[-1] in done:
                    taken = taken or Applied(*done[numbers[-1]], storage.name, failures)
                elif failure:
                    failures[storage.name] = failure
                    if storage is not preferred and not everywhere:
                        ledger.settle(numbers[-1])
                if storage is preferred:
                    is_copied = not failure
            if taken and is_copied:
                return taken
            try:
                result, edits = transact(self.local, planner, message)
            except (MnemoError, OSError):
                if not taken:  # the caller holds it, so it is not owed from here as well
                    ledger.settle(numbers[0])
                raise
            for edit in edits:
                ledger.set_copy(edit.path, edit.after)
            return taken or Applied(result, edits, self.local.name, failures)

    def run(self, planner: Callable[[Tree], T], message: str) -> tuple[T, list[Edit]]:
        """Apply a change to the whole store, which only the preferred storage can take. `reversal` undoes it."""
        if not self.remotes:
            with lock("store"):
                return transact(self.local, planner, message)
        preferred = self.remotes[0]
        with self._session(_PATIENT_WAIT) as ledger:
            lost = [] if (self.root / INDEX).exists() else ledger.copies()
            self._queue_hand_edits(ledger, [*lost, *self.local.paths()])
            if failure := self._try(preferred, partial(self._deliver, ledger, preferred, {}, fresh=True)):
                raise UnavailableError(f"{preferred.name} cannot be used ({failure}); try again when it is back")
            outcome = transact(preferred, planner, message)
            self._try(preferred, partial(mirror.pull, self.local, ledger, preferred, [], math.inf))
            return outcome

    def catch_up(self, *, patiently: bool = True) -> CaughtUp:
        """Deliver all that is owed, and bring the local copy up to date."""
        if not self.remotes:
            return CaughtUp(0, 0)
        with self._session(_PATIENT_WAIT if patiently else time_limits.capped(_SAVE_WAIT)) as ledger:
            self._queue_hand_edits(ledger, [] if (self.root / INDEX).exists() else [INDEX])
            before, files, problems = self._waiting(ledger), self.local.versions(), []
            for storage in self.remotes:
                if storage is self.remotes[0] or ledger.owed(storage.name):
                    work = partial(self._deliver, ledger, storage, {}, fresh=True, seconds=math.inf)
                    if failure := self._try(storage, work):
                        problems.append(f"{storage.name}: {failure}")
            waiting = self._waiting(ledger)
            fetched = {path for path, _ in files.items() ^ self.local.versions().items()}
            return CaughtUp(before - waiting, waiting, len(fetched), tuple(problems))

    def waiting(self) -> int:
        """How many saves and removals are still owed to a storage."""
        if not self.remotes or not ledger_path(self.root).exists():
            return 0
        with open_ledger(self.root) as ledger:
            return self._waiting(ledger)

    def is_new_here(self) -> bool:
        """Whether the store may so far exist only on a server."""
        return bool(self.remotes) and not ledger_path(self.root).exists()

    @contextmanager
    def _session(self, wait: float) -> Iterator[Ledger]:
        with lock("store", 2 * _CONTENTION_SECONDS), open_ledger(self.root) as ledger:
            self._wait = wait
            if wait > _SAVE_WAIT:
                self._resting.clear()
            preferred = self.remotes[0]
            if ledger.set_source(preferred.address) and isinstance(preferred, Checkout):
                with suppress(UnavailableError, OSError):  # without it, versions are merged by keeping all lines
                    for path, stored in preferred.baseline().items():
                        ledger.set_copy(path, decode(stored.data).text, stored.version)
            yield ledger

    def _try(self, storage: Storage, work: Callable[[], object]) -> str | None:
        """Do the work, with one retry if the time allows. Returns why it failed, or None."""
        until, failure = self._resting.get(storage.name, (0.0, ""))
        if time.monotonic() < until:
            return failure
        failure = "there was no time left to try it"
        share = self._wait if storage is self.remotes[-1] else self._wait * 0.6
        for _ in range(2):
            if share < 0.1:
                break
            storage.timeout, started = share, time.monotonic()
            try:
                work()
            except (MnemoError, OSError) as error:
                failure = describe(error)
                lost = min(time.monotonic() - started, share)
                share, self._wait = share - lost, self._wait - lost
            else:
                return None
        self._resting[storage.name] = time.monotonic() + _REST_SECONDS, failure
        return failure

    def _deliver(
        self, ledger: Ledger, storage: Storage, done: _Done, *, fresh: bool, seconds: float = _PULL_SECONDS
    ) -> None:
        storage.refresh(cheaply=not fresh)
        is_preferred = storage is self.remotes[0]
        if is_preferred and (index := ledger.copies().get(INDEX)) and index.version and not storage.read(INDEX):
            # An emptied bucket is filled again; copying it would empty the root too.
            ledger.set_source(storage.address, afresh=True)
            mirror.queue_hand_edits(self.local, ledger, storage, self.local.paths())
        for number, operation in ledger.owed(storage.name):
            done[number] = transact(storage, partial(plan_operation, operation), operation["message"])
            ledger.settle(number)
        if is_preferred:
            written = [edit.path for _, edits in done.values() for edit in edits]
            mirror.pull(self.local, ledger, storage, written, seconds)

    def _queue_hand_edits(self, ledger: Ledger, needed: Sequence[str]) -> None:
        """Queue the hand edits. In a checkout only those of `needed`, as the others are the user's to commit."""
        preferred = self.remotes[0]
        paths = needed if isinstance(preferred, Checkout) else [*self.local.paths(), *ledger.copies()]
        mirror.queue_hand_edits(self.local, ledger, preferred, dict.fromkeys(paths))

    def _cancel(self, ledger: Ledger, unwanted: str, key: str) -> None:
        """Drop a waiting save that was taken back before it could be sent."""
        for storage in self.remotes:
            for number, operation in ledger.owed(storage.name):
                if "entry" in operation and operation["entry"][key] == unwanted:
                    ledger.settle(number)

    def _waiting(self, ledger: Ledger) -> int:
        owed = (operation for storage in self.remotes for _, operation in ledger.owed(storage.name))
        return sum(operation["op"] != "patch" or "undoes" in operation for operation in owed)


def reversal(edits: Sequence[Edit], message: str) -> dict[str, Any]:
    """The operation that takes these edits back and spares later ones; a handle for `Change.record_remote`."""
    files = [[edit.path, edit.after, edit.before] for edit in reversed(edits)]
    return {"op": "patch", "undoes": True, "message": message, "files": files}
