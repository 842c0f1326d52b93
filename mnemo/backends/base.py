"""What every destination implements, and what it is given."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan
from mnemo.changes.reversal import Reversal
from mnemo.config import Config
from mnemo.memory import Memory, Outcome
from mnemo.projects import Project
from mnemo.vault.note import stem

T = TypeVar("T")


class Names(Protocol):
    def named(self, name: str) -> list[str]:
        """Every file of the vault with this name, in any folder and letter case."""


class VaultLookup(Names, Protocol):
    """The questions about a vault that its index answers. Paths are relative to the vault."""

    root: Path

    def path_of(self, memory_id: str) -> str | None: ...

    def best_moc(self, memory: Memory) -> str | None: ...


def link_name(vault: Names, path: str) -> str:
    """The shortest link text that is sure to reach this note."""
    return stem(path) if set(vault.named(path)) <= {path} else path[:-3]


class Diagnosis(NamedTuple):
    """One line of `mnemo doctor`."""

    ok: bool
    path: str | None
    detail: str  # what is so and, if it is not ok, what to do


class Delivery:
    """One attempt to bring a memory to its backends."""

    def __init__(self, memory: Memory, config: Config, change: Change, open_vault: Callable[[], VaultLookup]) -> None:
        self.memory = memory
        self.config = config
        self.change = change
        self.open_vault = open_vault
        self.outcomes: dict[str, Outcome] = {}  # of the backends before this one, also from earlier attempts
        self.warnings: list[str] = []
        self.scope: Sequence[str] = ()  # the globs that a rule was saved under
        self.frozen: dict[str, Any] = {}  # what a backend must send unchanged on a retry
        self.on_freeze: Callable[[], None] = lambda: None

    def freeze(self, name: str, request: Mapping[str, Any]) -> None:
        """Keep a request in the outbox before it is first sent."""
        self.frozen[name] = dict(request)
        self.on_freeze()

    def apply(self, planner: Callable[[Plan], T], root: Path | None = None) -> tuple[T, bool]:
        """The planner's result, and whether it changed any file."""
        steps_before = len(self.change.steps)
        result = self.change.apply(planner, root)
        return result, len(self.change.steps) > steps_before


class Backend(Protocol):
    def deliver(self, delivery: Delivery) -> Outcome:
        """Return `written`, `unchanged` or `skipped`; any exception holds this share for a retry.

        Delivering the same memory again must add nothing. A dry run is reported as `planned` by the caller.
        """

    def diagnose(self, config: Config, project: Project, vault: str) -> Diagnosis:
        """Changes nothing."""


@runtime_checkable
class RemoteBackend(Backend, Protocol):
    """Reached over a network, so it runs outside the write lock and must itself send nothing in a dry run."""

    def take_back(self, config: Config, handle: Mapping[str, Any]) -> Reversal:
        """Undo what `Change.record_remote` noted. Doing so twice is harmless."""
