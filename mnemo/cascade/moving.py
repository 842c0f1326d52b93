"""One backend's share of a move: it refiles its copy, gains one, or gives its own up."""

from mnemo.backends.base import Delivery, Fate, Note, Step
from mnemo.backends.registry import REGISTERED, VAULT, backend, owner
from mnemo.cascade import outbox
from mnemo.cascade.copies import recorded_steps
from mnemo.changes import journal
from mnemo.errors import MnemoError
from mnemo.memory import Outcome, RoutineReason


def refile(name: str, delivery: Delivery) -> Outcome:
    """For a home of the new kind; and for the vault, which decides whether a rule keeps its note."""
    memory, change = delivery.memory, delivery.change
    delivery.copy, delivery.departure = _copy(name, delivery), _last_departure(name, memory.id)
    outcome = backend(name).deliver(delivery)
    if memory.kind == "rule" and name != VAULT and outcome.status != "skipped":
        # The rule may have been there already, with nothing to say that this id is now its own.
        change.mark(journal.PLACED, path=outcome.path, item=memory.text)
    elif name == VAULT and memory.kind == "rule" and memory.existing_note and not delivery.note:
        change.mark(journal.LEFT)
    return outcome


def withdraw(name: str, delivery: Delivery) -> Outcome:
    """For a backend that is no home of the new kind."""
    copy, reason = _copy(name, delivery), f"not a home for kind {delivery.memory.kind}"
    with delivery.change.about(backend=name, was_a_rule=bool(copy.rule)):
        found = list(backend(name).follow(copy, delivery.change))
        staying = [each.path for each in found if each.is_edited]
        if (found or copy.steps) and not staying:
            delivery.change.mark(journal.LEFT)
    delivery.warnings += (f"the copy in {path} stays, since removing it would lose other words" for path in staying)
    if removed := next((each.path for each in found if not each.is_edited), None):
        return Outcome(name, "written", removed, "taken out")
    return Outcome(name, "skipped", reason=RoutineReason(reason))


def _copy(name: str, delivery: Delivery) -> Note:
    memory = delivery.memory
    for earlier in outbox.parcels() if REGISTERED[name].is_remote else ():
        if earlier.memory.id == memory.id and earlier.change_id < delivery.change.id and name in earlier.pending:
            raise MnemoError("an earlier change to this memory has yet to be delivered")
    steps = recorded_steps().get((name, memory.id), [])
    amendments = [(date, text) for date, text in memory.amendments]
    return Note(
        delivery.place, memory.id, Fate.MOVED, steps, memory.moved_files, amendments=amendments, rule=memory.moved_rule
    )


def _last_departure(name: str, memory_id: str) -> list[Step]:
    """The steps by which the memory last left this backend."""
    for change in reversed(journal.entries()):
        steps: list[Step] = [step for step in change.steps if owner(step) == name and step["subject"] == memory_id]
        if not change.undone and any(step["event"] == journal.LEFT for step in steps):
            return [step for step in steps if not step.get("reversed")]
    return []
