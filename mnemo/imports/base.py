"""What every source implements, and what it gives."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from mnemo.backends.base import Listing
from mnemo.changes.executor import Change
from mnemo.config import Config
from mnemo.imports.ledger import Ledger
from mnemo.markdown.frontmatter import Parts
from mnemo.masking.secrets import mask
from mnemo.memory import KINDS
from mnemo.projects import Project
from mnemo.search.reader import exclusion
from mnemo.text.titles import one_line
from mnemo.vault.names import note_name, safe_name
from mnemo.vault.note import is_private
from mnemo.workspace import Workspace


class Record(NamedTuple):
    """One memory, which becomes a note or a rule. Its texts are as the source has them: nothing is masked yet."""

    where: str  # its place in the source, for a message
    text: str
    source: str  # for its note's `source`
    date: str | None = None
    title: str | None = None
    kind: str | None = None  # None leaves it to the router
    tags: Sequence[str] = ()
    files: Sequence[str] = ()
    properties: Mapping[str, Any] = MappingProxyType({})
    project: Project | None = None  # if it has one of its own
    may_be_rule: bool = False
    under: str = ""  # the headings that it is to be read with, which open its title or its rule
    section: str | None = None  # all of its headings, in a source where they can tell equal texts apart
    has_twin: bool = False  # another section says the same
    recalled_as: Sequence[str] = ()  # the texts that recall finds in the source itself
    saved_as: str | None = None  # the id of the save of mnemo's that put it there
    remark: str = ""  # to warn of, if it is imported
    # A record that can grow has a lasting name. Parts that are new on a later run are added to its note.
    name: str | None = None
    parts: Sequence[str] = ()


class Copy(NamedTuple):
    """A file that is kept whole."""

    where: str
    key: str  # for the ledger
    is_new: bool
    write: Callable[[], bool]  # False if there was nothing to add after all
    counts: bool = True  # not a file that only serves the others, such as a MOC


class Bad(NamedTuple):
    where: str
    reason: str


Item = Record | Copy | Bad


class Reading(NamedTuple):
    total: int
    items: Iterable[Item]


class RuleTally(NamedTuple):
    """What an import has put in one rule file."""

    path: str
    rules: int
    always_on: bool


@dataclass
class Job:
    """One import."""

    workspace: Workspace
    path: Path
    change: Change
    ledger: Ledger
    project: str | None = None  # whose records to take from a source that has several; by default, the one at hand
    all_projects: bool = False
    only_saved: bool = False  # of a vault, leave out the notes that its owner wrote
    is_resumed: bool = False  # an earlier run on this source was cut short
    masked: int = 0
    rule_files: dict[str, RuleTally] = field(default_factory=dict)  # by path
    warnings: list[str] = field(default_factory=list)
    rule_sources: set[Path] = field(default_factory=set)  # the files that gave rules
    unlisted: list[Listing] = field(default_factory=list)

    @property
    def rules(self) -> int:
        return sum(each.rules for each in self.rule_files.values())

    def count_rule(self, source: Path, path: Path, *, always_on: bool) -> None:
        shown = shown_path(path, self.workspace.project._replace(in_git=True))
        before = self.rule_files.get(shown, RuleTally(shown, 0, False))
        self.rule_files[shown] = RuleTally(shown, before.rules + 1, before.always_on or always_on)
        self.rule_sources.add(source)


class Format(Protocol):
    """It only ever reads its source."""

    TITLE: str

    def recognises(self, path: Path) -> bool: ...

    def find(self, workspace: Workspace) -> Iterable[Path]:
        """Where this project may have such a source. The paths need not exist."""

    def read(self, job: Job) -> Reading:
        """Raises MnemoError if the source as a whole cannot be read."""


def some(names: Collection[str]) -> str:
    """The first few, for a warning."""
    return ", ".join(islice(names, 5)) + f" and {len(names) - 5:,} more" * (len(names) > 5)


def shown_path(path: Path, project: Project) -> str:
    """From the project's top or the home folder, so that it means the same on another machine."""
    if project.in_git and path.is_relative_to(project.worktree):
        return path.relative_to(project.worktree).as_posix()
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else path.as_posix()


def source_name(path: Path, project: Project) -> str:
    """What tells this source from another that calls its records the same, as that of another project may."""
    is_own = project.in_git and path.is_relative_to(project.worktree)
    return f"{project.name}/" * is_own + shown_path(path, project)


def is_private_file(path: Path, parts: Parts, job: Job) -> bool:
    """By its properties or, if it is a note of the vault, by `recall.exclude`."""
    config, root = job.workspace.config, job.workspace.index().root
    places = {(Path(resolve(path)), resolve(root)) for resolve in (os.path.abspath, os.path.realpath)}
    names = (place.relative_to(top).as_posix() for place, top in places if place.is_relative_to(top))
    return is_private(parts, config) or any(map(exclusion(config["recall.exclude"]), names))


def link_to_record(title: str, kind: str, label: str, config: Config) -> str:
    """A link to the note that a record with this title and kind becomes."""
    name = note_name(one_line(mask(title)[0], 200), config.note_type(KINDS[kind]).prefix)
    return f"[[{name}|{safe_name(mask(label)[0])}]]"
