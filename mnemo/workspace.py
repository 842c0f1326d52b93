"""The config, vault and project that a command works with, each found once."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mnemo.backends import registry
from mnemo.config import Config, load_config
from mnemo.memory import new_id
from mnemo.projects import Project, find_project, project_named
from mnemo.search.index import Index, Progress
from mnemo.vault.location import locate_vault, vault_root

if TYPE_CHECKING:
    from mnemo.changes.executor import Change
    from mnemo.search.recall import Searcher

QUOTED_CHARS = 50  # of a text that a question is about


class Question(NamedTuple):
    prompt: str
    choices: tuple[str, ...]  # the first is the default
    shown: tuple[tuple[str, str], ...] = ()  # labelled texts to compare
    takes_globs: bool = False  # in place of a choice


Ask = Callable[[Question], str]


class Workspace:
    """Lasts for one command or request. `origin` names the surface, for a note's `source`."""

    def __init__(
        self,
        vault: str | None = None,
        *,
        origin: str = "cli",
        cwd: Path | None = None,
        config: Config | None = None,
        ask: Ask | None = None,
        progress: Progress | None = None,
        indexes: dict[Path, Index] | None = None,
    ) -> None:
        self.config = config or load_config()
        self.vault = locate_vault(self.config, vault)
        self.origin = origin
        self.ask = ask
        self.progress = progress
        self._cwd = cwd
        self._indexes = {} if indexes is None else indexes  # a server keeps these open between requests
        self._fresh: set[Path] = set()
        self.run = new_id()  # on all that it changes, so that one `undo` takes that back

    @cached_property
    def project(self) -> Project:
        return find_project(self._cwd)

    def project_for(self, name: str | None) -> Project:
        """The one that `--project` names, or the one at hand."""
        return self.project if name is None else project_named(name, self.project)

    def at(self, project: Project | None = None, vault: str | None = None) -> "Workspace":
        """The same command and indexes, for another project or vault."""
        other = copy(self)
        other.project, other.vault = project or self.project, vault or self.vault
        return other

    def change(self, action: str, summary: str, *, subject: str = "", dry_run: bool = False) -> "Change":
        from mnemo.changes.executor import Change

        return Change(action, summary, self.project.identity, subject=subject, dry_run=dry_run, run=self.run)

    def index(self, vault: str | None = None) -> Index:
        """Up to date as of the first call. Raises UnavailableError if the vault is missing."""
        root = vault_root(vault or self.vault)
        if root not in self._indexes:
            self._indexes[root] = Index(root, self.config, self.progress)
        index = self._indexes[root]
        if root not in self._fresh:
            index.config = self.config
            index.refresh()
            self._fresh.add(root)
        return index

    def rescan(self) -> None:
        """Have the next use of each index see what was written since."""
        self._fresh.clear()

    def searcher(self, *, for_agent: bool = False) -> "Searcher":
        from mnemo.search.recall import Searcher

        return Searcher(self.index(), registry.sources(self), for_agent=for_agent, project=self.project)

    def close(self) -> None:
        while self._indexes:
            self._indexes.popitem()[1].close()
        self._fresh.clear()
