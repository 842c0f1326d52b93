"""What mnemo must know of a coding agent. A host is a module with these names."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from mnemo.projects import Project

if TYPE_CHECKING:
    from mnemo.changes.plan import Plan


class InstructionFile(NamedTuple):
    """One that loads in every session. It may not exist yet."""

    path: Path
    limit: int | None = None  # the bytes that the host reads of it and of the files that share its limit
    taken: int = 0  # by those others


class Host(Protocol):
    TITLE: str

    def instruction_files(self, project: Project) -> tuple[InstructionFile, InstructionFile]:
        """The project's, and the user's."""

    def reads_rules(self, top: Path | None) -> bool:
        """Whether the rule files of the checkout at `top`, or else the user's, reach it."""

    def plan_rules(self, plan: "Plan", top: Path, withdrawn: str | None = None) -> list[str]:
        """Bring its own form of the rules in step with the rule files as `plan` leaves them. Returns warnings."""

    def memory_dir(self, project: Project, *, user_level: bool = False) -> Path:
        """Where topic files go. It may not exist yet."""

    def loads_memory_dir(self, *, user_level: bool) -> bool:
        """Whether it reads that folder's index by itself."""

    def why_no_memory(self, project: Project) -> str | None:
        """None while its memory folder is in use."""
