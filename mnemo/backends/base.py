"""What every destination implements, and what it is given. Recall imports this, so it stays light."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from mnemo.config import Config
from mnemo.errors import UnavailableError
from mnemo.memory import Guard, Memory, Outcome
from mnemo.projects import Project
from mnemo.search.documents import Source
from mnemo.search.index import Index

if TYPE_CHECKING:
    from mnemo.changes.executor import Change
    from mnemo.changes.plan import Plan
    from mnemo.changes.reversal import Reversal
    from mnemo.compaction.result import Compacted, Wanted

T = TypeVar("T")
Step = Mapping[str, Any]  # as the journal has it


class Place(Protocol):
    """Where a command runs."""

    config: Config
    vault: str

    @property
    def project(self) -> Project: ...

    def index(self, vault: str | None = None) -> Index: ...


class Listing(NamedTuple):
    """A line that a MOC is to gain."""

    moc: Path
    skeleton: str  # for a MOC that does not exist yet
    name: str  # to link to


class Delivery:
    """One attempt to bring a memory to its backends."""

    def __init__(self, memory: Memory, place: Place, change: "Change") -> None:
        self.memory, self.action = memory, memory.action
        self.place, self.config = place, place.config
        self.change = change
        self.only_replacing: Sequence[str] = ()  # these take it only in the place of a copy of what it replaces
        self.is_following = False  # nobody asked for it: a copy is made again, since its note stands again
        self.neighbours: Mapping[str, float] = {}  # how alike these notes are
        self.note = memory.existing_note  # its vault note, while the vault holds it
        self.unlisted: list[Listing] | None = None  # if set, the caller adds these lines, for many notes at once
        self.warnings: list[str] = []
        self.scope: Sequence[str] = ()  # the globs that a rule was saved under
        self.guards: Sequence[Guard] = ()  # that it has there
        self.frozen: dict[str, Any] = {}  # what a backend must send unchanged on a retry
        self.on_freeze: Callable[[], None] = lambda: None
        # For a move: what the backend has of the memory, and the steps by which an earlier move took it away.
        self.copy = Note(place, memory.id, Fate.MOVED)
        self.departure: Sequence[Step] = ()

    @property
    def note_name(self) -> str | None:
        return Path(self.note).stem if self.note else None

    def freeze(self, name: str, request: Mapping[str, Any]) -> None:
        """Keep a request in the outbox before it is first sent."""
        self.frozen[name] = dict(request)
        self.on_freeze()

    def apply(self, planner: Callable[["Plan"], T], root: Path | None = None) -> tuple[T, bool]:
        """The planner's result, and whether it changed any file."""
        steps_before = len(self.change.steps)
        result = self.change.apply(planner, root)
        return result, len(self.change.steps) > steps_before


class Fate(Enum):
    """What became of a note since it was copied, in the words of a health finding."""

    EDITED = "was edited"
    SUPERSEDED = "was superseded"
    HIDDEN = "is private"  # or what superseded it is
    DELETED = "was deleted"
    MOVED = "was moved"  # to a kind for which this backend is no home


class Note(NamedTuple):
    """A note that has changed since one backend copied it."""

    place: Place
    id: str
    fate: Fate
    steps: Sequence[Step] = ()  # that made and changed the copy, as far as the journal still knows
    files: Sequence[str] = ()  # that the backend's sources have under this id
    memory: Memory | None = None  # of an edited note: what it says now, as an agent may see it
    amendments: Sequence[tuple[str, str]] = ()  # and what was added to it, each with its date
    says_the_same: bool | None = False  # it was only renamed; None if the journal cannot tell
    rule: Sequence[str] = ()  # of one that is moved: `Memory.moved_rule`


class Followed(NamedTuple):
    path: str
    is_edited: bool = False  # by hand, so it was left as it is
    why: str | None = None  # it was left for this reason instead, given with its remedy


class Target(NamedTuple):
    """A memory to forget."""

    place: Place
    ids: set[str]
    texts: set[str]  # its wordings, as far as they are still known
    files: set[Path]  # known to hold it: its notes, or the file in which it was found
    steps: Sequence[Step]  # every journalled one that wrote it, undone or not
    projects: Sequence[Project]
    vaults: Sequence[str]
    spared: set[str]  # the ids of other memories that say the same
    is_corrected: bool = False


class Erased(NamedTuple):
    removed: Sequence[str] = ()  # besides the files that the change wrote
    out_of_reach: Sequence[str] = ()  # where it may remain, in words
    failed: Sequence[str] = ()  # likewise, where another try may reach it


class Diagnosis(NamedTuple):
    """One line of `mnemo doctor`."""

    ok: bool
    path: str | None
    detail: str  # what is so and, if it is not ok, what to do


class Backend(Protocol):
    """Whatever it does twice must add nothing, and in a dry run it sends nothing."""

    def deliver(self, delivery: Delivery) -> Outcome:
        """Return `written`, `unchanged` or `skipped`; any exception holds this share for a retry.

        Only the vault is ever given a private memory. A dry run is reported as `planned` by the caller.
        For `Action.MOVE`, a copy that it already has is refiled under the new kind or scope.
        """

    def sources(self, place: Place) -> Iterable[Source]:
        """Its files, for recall and REF."""

    def follow(self, note: Note, change: "Change") -> Iterable[Followed]:
        """Make its copies say what `note.memory` says or, without one, withdraw them. Yields those that differed."""

    def erase(self, target: Target, change: "Change") -> Erased:
        """Called also when it is switched off."""

    def reverse(self, step: Step, place: Place, change: "Change") -> "Reversal":
        """Take back one of its journalled steps. Raises if that can only be done later."""

    def diagnose(self, place: Place) -> Diagnosis:
        """Changes nothing."""


# What a backend may do besides.


@runtime_checkable
class TidiesAfterUndo(Protocol):
    def plan_after_undo(self, plan: "Plan", step: Step) -> None:
        """Called for every file that an undone change wrote or removed, whoever made it, once all are reversed."""


@runtime_checkable
class Compacts(Protocol):
    def compact(self, place: Place, wanted: "Wanted", change: "Change") -> "Compacted": ...


class CaughtUp(NamedTuple):
    delivered: int
    waiting: int
    fetched: int = 0  # files that changed elsewhere
    problems: tuple[str, ...] = ()


@runtime_checkable
class KeepsItsOwnTree(Protocol):
    """It has a folder that `init` makes, and may owe other storages what it has taken."""

    def create_tree(self, config: Config) -> list[str]: ...

    def catch_up(self, config: Config) -> CaughtUp: ...

    def policy_file(self, config: Config) -> Path: ...

    def retained(self, config: Config) -> Iterable[tuple[Path, Mapping[str, Any], str | None]]:
        """Each file with its properties, and with its memory's id if it has only one."""


def reverse_file(
    step: Step,
    change: "Change",
    elsewhere: Callable[[], Iterable[Path]] = tuple,
    planner: Callable[["Plan", Step], "Reversal"] | None = None,
) -> "Reversal":
    """Take back a step on a file. If what it wrote is no longer there, it is looked for `elsewhere`."""
    from mnemo.changes.plan import Plan
    from mnemo.changes.reversal import branch_with, is_in, plan_reversal, text_for

    def holds(path: Path) -> bool:
        return is_in(step, text_for(Plan(), step, path))

    root = Path(step["root"]) if step["root"] else None
    if root and not root.is_dir():
        raise UnavailableError(f"{root} is missing; bring it back and undo again")
    if step["event"] in ("create", "edit") and not holds(Path(step["path"])):
        if moved := next((path for path in elsewhere() if holds(path)), None):
            step = {**step, "path": str(moved)}
        elif (step["event"] == "edit" or not Path(step["path"]).exists()) and (branch := branch_with(step)):
            raise UnavailableError(f"it is on the branch {branch}; switch to that and undo again")
    return change.apply(lambda plan: (planner or plan_reversal)(plan, step), root)


def left_in_files(steps: Iterable[Step], files: Iterable[Path]) -> Erased:
    """Where the items that these steps saved still are, after erasing: on another branch, or edited in these files."""
    from mnemo.changes.reversal import branch_with
    from mnemo.hosts import instructions
    from mnemo.hosts.saved_items import edited_items, saved_item
    from mnemo.textfile import read_any

    saved = [(step, text) for step in steps if (text := saved_item(step))]
    left = [
        f"{path}, line {item.line}, which seems to be it after an edit; delete that by hand"
        for path in filter(Path.is_file, files if saved else ())
        for item in edited_items(instructions.items(read_any(path)), {text for _, text in saved})
    ]
    branches = ((step["path"], branch_with(step)) for step, _ in saved)
    return Erased((), left, [f"{path} on the branch {branch}; switch to that" for path, branch in branches if branch])
