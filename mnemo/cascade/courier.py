"""Brings a parcel to each of its backends, letting each fail alone."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from mnemo import state, time_limits
from mnemo.backends.base import Delivery, RemoteBackend
from mnemo.backends.registry import backend
from mnemo.cascade import outbox
from mnemo.cascade.outbox import Parcel
from mnemo.changes.executor import Change
from mnemo.changes.locks import WAIT_SECONDS, write_lock
from mnemo.changes.plan import Step, Write
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.memory import KINDS, Memory, Outcome, RoutineReason
from mnemo.search.index import Index
from mnemo.search.related import Match, best_moc
from mnemo.workspace import Workspace

# What an ordinary save spends on earlier ones; `mnemo retry` has no limit.
_CATCH_UP_SECONDS = 0.4
_CATCH_UP_PARCELS = 100
# What services may keep one save waiting, in all; but one that hangs never takes another's whole turn.
_SERVICE_SECONDS = 1.7
_LEAST_SERVICE_SECONDS = 0.4


class _Vault:
    """An index, as a backend may see it."""

    def __init__(self, index: Index, neighbours: Mapping[str, float]) -> None:
        self.root = index.root
        self._index = index
        self._neighbours = neighbours

    def named(self, name: str) -> list[str]:
        return self._index.named(name)

    def path_of(self, memory_id: str) -> str | None:
        return self._index.path_of(memory_id)

    def best_moc(self, memory: Memory) -> str | None:
        found = ((self._index.entry(path), score) for path, score in self._neighbours.items())
        return best_moc(self._index, memory, [Match(entry, "", "related", score) for entry, score in found if entry])


class Courier:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._down: dict[str, str] = {}  # a service that failed once is not waited for again
        self._waited = 0.0  # for services, during the current save
        self._sweep_once = cache(outbox.sweep)

    def start(self, parcel: Parcel, *, dry_run: bool = False) -> Delivery:
        """Deliver to the local backends. The caller holds the write lock, and calls `finish` after releasing it."""
        memory, workspace = parcel.memory, self._workspace
        action = _action(memory)
        change = Change(
            action,
            memory.title,
            memory.project.identity,
            change_id=parcel.change_id,
            subject=memory.id,
            group=memory.group,
            dry_run=dry_run,
        )
        delivery = Delivery(
            memory, workspace.config, change, lambda: _Vault(workspace.index(memory.vault), parcel.neighbours)
        )
        delivery.outcomes, delivery.frozen = parcel.outcomes, parcel.frozen
        delivery.on_freeze = lambda: outbox.put(parcel)
        self._run(parcel, delivery, [name for name in parcel.pending if not self._is_remote(name)])
        if action == "repeat":
            with suppress(OSError):
                change.begin()
        if not dry_run and change.steps:
            self._reindex(memory, change.steps)
        return delivery

    def finish(self, parcel: Parcel, delivery: Delivery) -> None:
        """Deliver to the remote backends, and keep in the outbox only what is still owed."""
        self._finish(parcel, delivery, {})
        self._waited = 0.0

    def hold(self, parcel: Parcel, reason: str) -> None:
        """Leave all of an accepted parcel for later."""
        parcel.outcomes = {name: Outcome(name, "held", reason=reason) for name in parcel.pending}
        if not outbox.has_room_for(parcel):
            self._refuse_to_hold(parcel)

    def redeliver(self, path: Path, wait: float = 0) -> Parcel | None:
        """None if another process has it, or has delivered it."""
        self._sweep_once()
        self._waited = 0.0
        return self._redeliver(path, wait, WAIT_SECONDS)

    def catch_up(self) -> int:
        """Returns how many earlier saves are now complete."""
        self._sweep_once()
        deadline, completed = time.monotonic() + _CATCH_UP_SECONDS, 0
        for path in outbox.files(_CATCH_UP_PARCELS):
            with suppress(MnemoError, OSError):
                parcel = self._redeliver(path, 0, _CATCH_UP_SECONDS)
                completed += bool(parcel and not parcel.pending)
            if time.monotonic() > deadline:
                break
        return completed

    def _finish(self, parcel: Parcel, delivery: Delivery, stored: dict[str, Outcome]) -> None:
        """`stored` are the outcomes that the outbox already has."""
        self._run(parcel, delivery, [name for name in parcel.pending if self._is_remote(name)])
        if parcel.has_a_home:
            parcel.pending = [name for name in parcel.pending if parcel.outcomes[name].status == "held"]
        if delivery.change.dry_run:
            return
        if parcel.pending and not stored and not outbox.has_room_for(parcel):
            self._refuse_to_hold(parcel)
        if not parcel.pending:
            outbox.remove(parcel)
        elif parcel.outcomes != stored:  # or a long outage would fill the journal with nothing
            # On a full disk the first version stays, and delivering twice is harmless.
            with suppress(OSError, UnavailableError):
                outbox.put(parcel)
                delivery.change.begin()

    def _redeliver(self, path: Path, wait: float, wait_to_write: float) -> Parcel | None:
        with outbox.claim(path.name.partition(".")[0], wait) as claimed:
            parcel = outbox.load(path) if claimed else None
            if parcel is None or all(name in self._down for name in parcel.pending):
                return parcel
            if "obsidian" in parcel.pending:
                with suppress(UnavailableError):
                    self._workspace.index(parcel.memory.vault)  # a long first scan must not hold the lock
            stored = dict(parcel.outcomes)
            with write_lock(wait_to_write):
                delivery = self.start(parcel)
            self._finish(parcel, delivery, stored)
            return parcel

    def _is_remote(self, name: str) -> bool:
        return self._workspace.config.enabled(name) and isinstance(backend(name), RemoteBackend)

    def _run(self, parcel: Parcel, delivery: Delivery, names: Iterable[str]) -> None:
        memory, rule_home = parcel.memory, None
        for name in names:
            is_rule_home = memory.kind == "rule" and name in KINDS["rule"].backends and name not in memory.also
            if not delivery.config.enabled(name):
                reason = f"off; `cascade.{name}.enabled` turns it on"
                outcome = Outcome(name, "skipped", reason=reason if name in memory.also else RoutineReason(reason))
            elif is_rule_home and rule_home:
                outcome = Outcome(name, "skipped", reason=RoutineReason(f"a rule has one home: {rule_home}"))
            else:
                outcome = self._attempt(name, delivery)
                if is_rule_home and outcome.status != "skipped":
                    rule_home = name
            parcel.outcomes[name] = outcome
        if rule_home == "obsidian":
            delivery.warnings.append("no rule file took this rule, so it is a vault note and will not load by itself")

    def _attempt(self, name: str, delivery: Delivery) -> Outcome:
        if name in self._down:
            return Outcome(name, "held", reason=self._down[name])
        started = time.monotonic()
        try:
            with time_limits.limited_to(max(_SERVICE_SECONDS - self._waited, _LEAST_SERVICE_SECONDS)):
                outcome = backend(name).deliver(delivery)
        except Exception as error:  # whatever it is, the other backends go on and this share is kept
            reason = describe(error)
            if isinstance(error, UnavailableError) and self._is_remote(name):
                self._down[name] = reason
            elif not isinstance(error, MnemoError | OSError):
                reason += f" (a bug; details are in {state.log_exception()})"
            outcome = Outcome(name, "held", reason=reason)
        if self._is_remote(name):
            self._waited += time.monotonic() - started
        return (
            outcome._replace(status="planned") if delivery.change.dry_run and outcome.status == "written" else outcome
        )

    def _reindex(self, memory: Memory, steps: Sequence[Step]) -> None:
        """So that the next save, here or in a process that has already scanned, sees this one."""
        writes = [step for step in steps if isinstance(step, Write) and step.root]
        # A MOC that only gained a line can wait for the next scan: reading it each time would make a batch quadratic.
        paths = [step.path for step in writes if step.found is None or memory.amends or memory.replaces]
        if paths:
            with suppress(UnavailableError, OSError):
                index = self._workspace.index(memory.vault)
                index.update(path.relative_to(index.root).as_posix() for path in paths)

    @staticmethod
    def _refuse_to_hold(parcel: Parcel) -> None:
        reason = f"the outbox is full ({outbox.MAX_HELD:,} saves); see `mnemo doctor`, then run `mnemo retry`"
        if not parcel.has_a_home:
            outbox.remove(parcel)
            raise UnavailableError(f"not saved: {reason}")
        parcel.outcomes.update({name: Outcome(name, "skipped", reason=reason) for name in parcel.pending})
        parcel.pending = []


def _action(memory: Memory) -> str:
    if "parents" in memory.properties and memory.replaces:
        return "consolidate"
    if memory.replaces or memory.replaces_rule:
        return "resolve" if memory.existing_note else "contradict"
    if memory.existing_note:
        return "update" if memory.amends else "repeat"
    return "save"
