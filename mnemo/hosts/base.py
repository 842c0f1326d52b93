"""What mnemo must know of a coding agent. A host is a module with the names of `Host`, and maybe more."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from mnemo.projects import Project

if TYPE_CHECKING:
    from mnemo.changes.plan import Plan
    from mnemo.hosts.claude.rules import RuleFile
    from mnemo.hosts.other_rules import OtherRule


class Host(Protocol):
    TITLE: str
    FILES: str  # a pattern for its instruction files in a checkout; the group is the folder that one speaks for

    def is_used(self, top: Path) -> bool:
        """Whether the project has files that are for it."""

    def files_for(self, project: Project, path: Path) -> list[Path]:
        """The project's files that it has loaded once it works on `path`, rule files aside."""

    def why_missed(self, top: Path, rule: "RuleFile", path: Path | None) -> str | None:
        """Why a rule that Claude Code loads, for `path` or else for any file, does not reach it; with the remedy."""

    def would_repeat(self, plan: "Plan", top: Path, file: Path, *, here: bool) -> bool:
        """Whether it loads this file whole, and yet has its own way to get a scoped rule when that is needed.

        By the project's files alone or, with `here`, by what is set up on this machine too.
        """


# What a host may do besides.


class InstructionFile(NamedTuple):
    """One that loads in every session. It may not exist yet."""

    path: Path
    limit: int | None = None  # the bytes that the host reads of it and of the files that share its limit
    taken: int = 0  # by those others


class Runtime(Host, Protocol):
    """It has a memory folder and an instruction file that a save can write to. `--runtime` names it."""

    def instruction_files(self, project: Project) -> tuple[InstructionFile, InstructionFile]:
        """The project's, and the user's."""

    def file_to_create(self, project: Project) -> Path:
        """If the project has none yet: one that switches off nothing that it reads."""

    def reads_rules(self, top: Path | None) -> bool:
        """Whether the rule files of the checkout at `top`, or else the user's, reach it."""

    def memory_dir(self, project: Project, *, user_level: bool = False) -> Path:
        """Where topic files go. It may not exist yet."""

    def loads_memory_dir(self, *, user_level: bool) -> bool:
        """Whether it reads that folder's index by itself."""

    def why_no_memory(self, project: Project) -> str | None:
        """None while its memory folder is in use."""


class Synced(NamedTuple):
    path: Path  # a file, or a folder of them
    rules: int  # the rule files that it has
    size: int  # in bytes
    changed: bool
    limit: int | None = None  # of `size`


class NeedsCopy(Host, Protocol):
    """It does not read `.claude/rules/`, so `rules sync --to` gives it a copy."""

    def copy_path(self, top: Path) -> Path:
        """Where its copy is, or would go."""

    def is_synced(self, plan: "Plan", top: Path) -> bool:
        """Whether it has a copy, be it a damaged one."""

    def plan_sync(self, plan: "Plan", top: Path, found: Sequence["RuleFile"]) -> Synced:
        """Bring its copy in step with these rules. A refusal adds nothing to the plan."""


class Setting(NamedTuple):
    path: Path  # of a JSON file
    keys: tuple[str, ...]
    value: dict[str, Any]


class TakesServer(Host, Protocol):
    """It has no plugin, so `init --agent` registers the server."""

    def server_setting(self, command: Sequence[str]) -> Setting: ...


@runtime_checkable
class ReadsRules(Protocol):
    """It reads `.claude/rules/` by itself, but matches the globs in its own way. See `glob_forms`."""

    TITLE: str

    def is_used(self, top: Path) -> bool: ...

    def globs_in(self, rule: "RuleFile") -> tuple[str, ...] | None:
        """As it takes them: none if it always loads the rule, and None if it never does."""

    def glob_matcher(self, globs: Sequence[str]) -> Callable[[str], bool]:
        """Tells whether these bring in a rule for a file, given from the top of the checkout."""

    def explain_miss(self, top: Path, rule: "RuleFile", glob: str, file: str) -> str:
        """Why one of the rule's globs does not bring it in for a file that it means."""

    def why_too_wide(self, rule: "RuleFile") -> str | None:
        """Why it loads a scoped rule for files that the rule is not meant for; with the remedy."""


@runtime_checkable
class HasOwnRules(Protocol):
    def parse_rule(self, text: str, path: Path, base: Path) -> "OtherRule":
        """Any file that `FILES` matches."""


@runtime_checkable
class ReadsSection(Protocol):
    def section_file(self, top: Path) -> Path | None:
        """The file whose section of rules is its only way to them; None if it has another."""


@runtime_checkable
class HasLimit(Protocol):
    """Its copy may be refused for its size."""

    def plan_withdrawal(self, plan: "Plan", top: Path, text: str) -> None:
        """Take one rule out of a copy that cannot be brought in step."""


@runtime_checkable
class FallsBack(Protocol):
    """It reads one file only while another is missing."""

    def plan_keep_reading(self, plan: "Plan", top: Path, created: Path) -> list[str]:
        """Keep it reading what it did, now that this file is created. Returns what it did, or what the user must."""
