"""Brings a parcel to each of its backends, letting each fail alone."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from mnemo import state, time_limits
from mnemo.backends.base import Delivery
from mnemo.backends.registry import REGISTERED, RULE_HOMES, VAULT, backend, homes
from mnemo.cascade import outbox
from mnemo.cascade.following import copy_tags, withdraw_replaced
from mnemo.cascade.outbox import Parcel
from mnemo.changes.executor import Change
from mnemo.changes.locks import WAIT_SECONDS, write_lock
from mnemo.changes.plan import Move, Write
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.memory import Action, Outcome, RoutineReason
from mnemo.workspace import Workspace

# What an ordinary save spends on earlier ones; `mnemo retry` has no limit.
_CATCH_UP_SECONDS = 0.4
_CATCH_UP_PARCELS = 100
# What services may keep one save waiting, in all; but one that hangs never takes another's whole turn.
_SERVICE_SECONDS = 1.7
_LEAST_SERVICE_SECONDS = 0.4


class Courier:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._down: dict[str, str] = {}  # a service that failed once is not waited for again
        self._waited = 0.0  # for services, during the current save
        self._sweep_once = cache(outbox.sweep)

    def start(self, parcel: Parcel, *, dry_run: bool = False) -> Delivery:
        """Deliver to the local backends. The caller holds the write lock, and calls `finish` after releasing it."""
        memory, workspace = parcel.memory, self._workspace
        change = Change(
            memory.action.value,
            memory.title,
            memory.project.identity,
            change_id=parcel.change_id,
            subject=memory.id,
            dry_run=dry_run,
            group=memory.group,
            run=memory.run,
            private=memory.private,
        )
        delivery = Delivery(memory, workspace.at(memory.project, memory.vault), change)
        delivery.neighbours, delivery.frozen = parcel.neighbours, parcel.frozen
        delivery.only_replacing = [name for name in parcel.pending if name not in (*homes(memory.kind), *memory.also)]
        delivery.on_freeze = lambda: outbox.put(parcel)
        self._run(parcel, delivery, [name for name in parcel.pending if not REGISTERED[name].is_remote])
        if delivery.action is Action.REPEAT:
            with suppress(OSError):
                change.begin()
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
        self._run(parcel, delivery, [name for name in parcel.pending if REGISTERED[name].is_remote])
        if parcel.has_a_home or delivery.action is Action.MOVE:  # a move that nothing takes is called off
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
            if VAULT in parcel.pending:
                with suppress(UnavailableError):
                    self._workspace.index(parcel.memory.vault)  # a long first scan must not hold the lock
            stored = dict(parcel.outcomes)
            with write_lock(wait_to_write):
                delivery = self.start(parcel)
            self._finish(parcel, delivery, stored)
            if delivery.note and parcel.outcomes != stored:  # its note may have changed while it waited
                with suppress(UnavailableError):
                    delivery.place.index().note_revision()
            return parcel

    def _run(self, parcel: Parcel, delivery: Delivery, names: Iterable[str]) -> None:
        if delivery.action is Action.MOVE:
            self._run_move(parcel, delivery, list(names))
            return
        memory, rule_home = parcel.memory, None
        for name in names:
            is_rule_home = memory.kind == "rule" and name in RULE_HOMES and name not in memory.also
            if not delivery.config.enabled(name):
                outcome = _switched_off(name, is_asked_for=name in memory.also)
            elif is_rule_home and rule_home:
                outcome = Outcome(name, "skipped", reason=RoutineReason(f"a rule has one home: {rule_home}"))
            else:
                outcome = self._attempt(name, parcel, delivery)
                if is_rule_home and outcome.status != "skipped":
                    rule_home = name
            parcel.outcomes[name] = outcome
        if rule_home == VAULT:
            delivery.warnings.append("no rule file took this rule, so it is a vault note and will not load by itself")

    def _run_move(self, parcel: Parcel, delivery: Delivery, names: list[str]) -> None:
        """No backend gives anything up until the memory is in its new place: a rule's file, or the vault."""
        outcomes, is_on = parcel.outcomes, delivery.config.enabled
        places = _places(parcel.memory.kind)
        for name in [name for name in places if name in names and not parcel.has_a_home]:
            outcomes[name] = self._attempt(name, parcel, delivery) if is_on(name) else _switched_off(name)
            if outcomes[name].status != "skipped":
                names.remove(name)
                break
        is_held = any(name in outcomes and outcomes[name].status == "held" for name in places)
        for name in names:
            if not parcel.has_a_home and is_held:
                outcomes[name] = Outcome(name, "held", reason=RoutineReason("until the memory is in its new place"))
            elif not parcel.has_a_home:
                outcomes[name] = outcomes[name] if name in places else Outcome(name, "skipped")
            # One that is switched off still gives up its files, or the memory would be in two places.
            elif not is_on(name) and (REGISTERED[name].is_remote or _takes_it(name, parcel)):
                outcomes[name] = _switched_off(name)
            else:
                outcomes[name] = self._attempt(name, parcel, delivery)

    def _attempt(self, name: str, parcel: Parcel, delivery: Delivery) -> Outcome:
        if name in self._down:
            return Outcome(name, "held", reason=self._down[name])
        started = time.monotonic()
        try:
            with time_limits.limited_to(max(_SERVICE_SECONDS - self._waited, _LEAST_SERVICE_SECONDS)):
                outcome = _deliver(name, parcel, delivery)
        except Exception as error:  # whatever it is, the other backends go on and this share is kept
            reason = describe(error)
            if isinstance(error, UnavailableError) and REGISTERED[name].is_remote:
                self._down[name] = reason
            elif not isinstance(error, MnemoError | OSError):
                reason += f" (a bug; details are in {state.log_exception()})"
            outcome = Outcome(name, "held", reason=reason)
        if REGISTERED[name].is_remote:
            self._waited += time.monotonic() - started
        return (
            outcome._replace(status="planned") if delivery.change.dry_run and outcome.status == "written" else outcome
        )

    @staticmethod
    def _refuse_to_hold(parcel: Parcel) -> None:
        reason = f"the outbox is full ({outbox.MAX_HELD:,} saves); see `mnemo doctor`, then run `mnemo retry`"
        if not parcel.has_a_home:
            outbox.remove(parcel)
            raise UnavailableError(f"not saved: {reason}")
        parcel.outcomes.update({name: Outcome(name, "skipped", reason=reason) for name in parcel.pending})
        parcel.pending = []


def _switched_off(name: str, *, is_asked_for: bool = False) -> Outcome:
    reason = f"off; `cascade.{name}.enabled` turns it on"
    return Outcome(name, "skipped", reason=reason if is_asked_for else RoutineReason(reason))


def _places(kind: str) -> list[str]:
    """Where a memory that is moved to this kind may have its original, best first."""
    return [name for name in RULE_HOMES if (name == VAULT) != (kind == "rule")]


def _takes_it(name: str, parcel: Parcel) -> bool:
    """In a move. A rule has one home, and the vault decides for itself."""
    kind = parcel.memory.kind
    if REGISTERED[name].is_shared:
        return kind != "rule" and name not in parcel.memory.leaves
    return name == VAULT or (name in homes(kind) and (kind != "rule" or not parcel.has_a_home))


def _deliver(name: str, parcel: Parcel, delivery: Delivery) -> Outcome:
    """Hand a save to one backend. This is where a private memory is kept from all but the vault."""
    memory, change, note = delivery.memory, delivery.change, None
    send: Callable[[Delivery], Outcome] = backend(name).deliver
    if delivery.action is Action.MOVE:
        from mnemo.cascade import moving

        if not _takes_it(name, parcel):
            return moving.withdraw(name, delivery)
        send = partial(moving.refile, name)
    in_vault = parcel.outcomes.get(VAULT)
    if name != VAULT and in_vault and in_vault.status in ("written", "unchanged", "planned"):
        delivery.note = in_vault.path
    if name != VAULT and delivery.note:
        with suppress(UnavailableError):  # it may have been made private while this share was held, or by its folder
            index = delivery.place.index()
            note = index.with_id(memory.id) or index.entry(memory.existing_note or "")
    if name != VAULT and (memory.private or (note and note.private)):
        withdraw_replaced(name, delivery)
        is_expected = name in memory.also or not REGISTERED[name].is_shared
        return Outcome(name, "skipped", reason=(str if is_expected else RoutineReason)("the memory is private"))
    with change.about(backend=name, **copy_tags(delivery.place, memory, note)):
        outcome = send(delivery)
    if name == VAULT and not change.dry_run:
        _reindex(delivery)
    return outcome


def _reindex(delivery: Delivery) -> None:
    """So that the other backends and the next save, here or in a process that has already scanned, see the note."""
    writes = [step for step in delivery.change.steps if isinstance(step, Write) and step.root]
    # A MOC that only gained a line can wait for the next scan: reading it each time would make a batch quadratic.
    paths = [step.path for step in writes if step.found is None or not _only_lists(step, delivery)]
    if paths := paths + [path for step in delivery.change.steps if isinstance(step, Move) for path in step[:2]]:
        with suppress(UnavailableError, OSError):
            index = delivery.place.index()
            index.update(path.relative_to(index.root).as_posix() for path in paths)


def _only_lists(step: Write, delivery: Delivery) -> bool:
    """Whether this edit is to a note that lists the memory's. What a merger retires has the merger's id put in."""
    if delivery.action is Action.MERGE:
        return delivery.memory.id not in (step.after or "")
    return delivery.action is Action.NEW
