"""In the vault: a memory takes the place of others, which stay, marked and linked to it."""

from pathlib import Path

from mnemo import aging
from mnemo.changes.plan import Plan
from mnemo.config import Config
from mnemo.memory import Action, Memory, today
from mnemo.search.index import Index
from mnemo.vault import history
from mnemo.vault.files import refuse_away
from mnemo.vault.history import Event
from mnemo.vault.lifecycle import lifecycle_of, read_lifecycle, revise


def plan_succession(plan: Plan, vault: Index, config: Config, memory: Memory, path: str) -> None:
    """`path` is the note of `memory`, which this plan may be creating."""
    is_merger, date = memory.action is Action.MERGE, today().isoformat()
    for old_id, known_path in memory.replaces.items():
        old_path = current_path(vault, old_id, known_path)
        old = None if Path(old_path).is_absolute() else plan.read(vault.root / old_path)
        if old is None:
            refuse_away(vault.root / old_path)
            continue
        state = lifecycle_of(old, config)
        if state.superseded_by != memory.id:
            changes: dict[str, object] = {"superseded_by": memory.id, "conflicts_with": None}
            if not is_merger:
                changes["weight"] = aging.clamp(state.weight + aging.CONTRADICTED_LOSS)
            event = Event(date, "merged into" if is_merger else "superseded by", _link(vault, path, memory.reason))
            plan.write(vault.root / old_path, revise(old, config, old_id, changes, event))
        event = Event(date, "merges" if is_merger else "supersedes", _link(vault, old_path))
        _plan_winner(plan, vault.root / path, config, memory, event, (old_id, old_path))


def current_path(vault: Index, memory_id: str, known_path: str) -> str:
    """Where a note is now. A held save may have waited while it was moved."""
    return vault.path_of(memory_id) or known_path


def opening_events(memory: Memory, vault: Index) -> list[Event]:
    """The history of a note that starts out in conflict, or as the loser of one; or that was something else before."""
    if memory.moved_from:
        return [move_event(memory)]
    state = read_lifecycle(memory.properties)
    others = [("conflicts with", other) for other in state.conflicts_with]
    others += [("superseded by", state.superseded_by)] if state.superseded_by else []
    paths = ((what, current_path(vault, other, other)) for what, other in others)
    return [
        Event(today().isoformat(), what, _link(vault, path, memory.reason)) for what, path in paths if vault.entry(path)
    ]


def move_event(memory: Memory) -> Event:
    return Event(today().isoformat(), "moved", f"from {memory.moved_from} to {memory.kind}")


def _plan_winner(plan: Plan, path: Path, config: Config, memory: Memory, event: Event, loser: tuple[str, str]) -> None:
    note = plan.read(path) or ""
    if any(each[1:] == event[1:] for each in history.read_history(note)):
        return
    changes: dict[str, object] = {}
    if memory.existing_note:  # a new note is written with these
        state = lifecycle_of(note, config)
        changes = {
            "weight": aging.clamp(state.weight + aging.CORRECTION_GAIN),
            "supersedes": state.supersedes or loser[0],
            "conflicts_with": [other for other in state.conflicts_with if other not in loser] or None,
        }
    plan.write(path, revise(note, config, memory.id, changes, event))


def _link(vault: Index, path: str, reason: str | None = None) -> str:
    return f"[[{vault.link_name(path)}]]" + (f" ({reason})" if reason else "")
