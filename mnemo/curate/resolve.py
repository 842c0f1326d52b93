"""Open conflicts, and settling them."""

from typing import Any, NamedTuple

from mnemo import aging
from mnemo.cascade.relating import surely_disagrees, surely_yields
from mnemo.cascade.save import Saver
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.memory import today
from mnemo.search.index import Entry, Index
from mnemo.search.recall import Searcher
from mnemo.search.related import what_it_says
from mnemo.search.standing import Conflict, standings
from mnemo.text.titles import one_line
from mnemo.vault.history import Event
from mnemo.vault.lifecycle import lifecycle_of, revise
from mnemo.vault.note import stem
from mnemo.workspace import Workspace

NOT_SURE = "it is not sure that they disagree"


class Settled(NamedTuple):
    winner: str | None  # paths; None when both stand
    loser: str | None
    reason: str
    held: str | None = None  # why the loser is not yet marked; `mnemo retry` finishes it


def describe_conflict(searcher: Searcher, conflict: Conflict) -> dict[str, Any]:
    standing = standings(searcher.index, conflict)
    return {
        side: {
            **entry.marking,
            "id": entry.id,
            "path": entry.path,
            "date": entry.date or entry.modified,
            "confidence": standing[entry.row].confidence,
            "text": one_line(searcher.shown(searcher.index.text(entry)), 600),
        }
        for side, entry in conflict._asdict().items()
    }


def is_sure(index: Index, conflict: Conflict) -> bool:
    """Whether it may be settled unread. The notes are judged as they are now, since either may have been edited."""
    is_plain = surely_disagrees if likelier(index, conflict)[0] is conflict.new else surely_yields
    return is_plain(index, conflict.old, what_it_says(index, conflict.new))


def likelier(index: Index, conflict: Conflict) -> tuple[Entry, str]:
    """The newer and more confident of the two, and why."""
    standing = standings(index, conflict)
    new_wins, reason = aging.prevails(standing[conflict.new.row].claim, standing[conflict.old.row].claim)
    return conflict.new if new_wins or conflict.old.home != "vault" else conflict.old, reason


def settle(workspace: Workspace, conflict: Conflict, winner: Entry, reason: str, *, dry_run: bool = False) -> Settled:
    """Mark the other note of a conflict as superseded by `winner`, in every home."""
    loser = conflict.old if winner.path == conflict.new.path else conflict.new
    if winner.home != "vault":  # a file in the memory folder, which has no note to be marked as the winner
        raise MnemoError(f"{winner.path} is not a note; correct or forget {loser.path} instead")
    receipt = Saver(workspace).settle(winner, loser, reason, dry_run=dry_run)
    held = [f"{each.name}: {each.reason}" for each in receipt.backends if each.status == "held"]
    return Settled(winner.path, loser.path, reason, "; ".join(held) or None)


def keep_both(workspace: Workspace, conflict: Conflict, *, dry_run: bool = False) -> Settled:
    index, config, (new, old) = workspace.index(), workspace.config, conflict

    def planner(plan: Plan) -> None:
        note = plan.read(index.root / new.path) or ""
        flags = lifecycle_of(note, config).conflicts_with
        if old.reference in flags or old.path in flags:
            rest = [flag for flag in flags if flag not in (old.reference, old.path)]
            event = Event(today().isoformat(), "holds beside", f"[[{stem(old.path)}]]")
            plan.write(
                index.root / new.path, revise(note, config, new.reference, {"conflicts_with": rest or None}, event)
            )

    workspace.change("resolve", new.title, subject=new.reference, dry_run=dry_run).apply(planner, index.root)
    index.update([new.path])
    return Settled(None, None, "both hold")
