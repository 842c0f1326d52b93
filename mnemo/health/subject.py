"""What a check is given: the workspace, and views of the vault that are worked out once, when first wanted."""

from functools import cached_property
from pathlib import Path

from mnemo.curate.review import current
from mnemo.errors import UnavailableError
from mnemo.health.graph import Graph, read_graph
from mnemo.health.leaks import Leak, find_leaks
from mnemo.projects import Project
from mnemo.search import queries
from mnemo.search.index import Entry, Index
from mnemo.workspace import Workspace


class Subject:
    def __init__(self, workspace: Workspace, *, for_agent: bool = False) -> None:
        self.workspace = workspace
        self.config = workspace.config
        self.for_agent = for_agent
        self.vault_problem: str | None = None  # why `index` is None

    @property
    def project(self) -> Project:
        return self.workspace.project

    @cached_property
    def index(self) -> Index | None:
        try:
            return self.workspace.index()
        except UnavailableError as error:
            self.vault_problem = str(error)
            return None

    @property
    def root(self) -> Path:
        return self.index.root if self.index else Path(self.workspace.vault)

    @cached_property
    def entries(self) -> list[Entry]:
        """All that the vault holds, with templates, ignored and private notes, and canvases."""
        return sorted(self.index.entries(), key=lambda entry: entry.path) if self.index else []

    @cached_property
    def by_path(self) -> dict[str, Entry]:
        return {entry.path: entry for entry in self.entries}

    @cached_property
    def notes(self) -> list[Entry]:
        """The notes to report on."""
        return [entry for entry in self.entries if entry.role != "canvas" and self.reports_on(entry)]

    @cached_property
    def current(self) -> list[Entry]:
        """`notes`, without superseded ones, hub notes, conflict copies and the handoff note."""
        return [entry for entry in current(self.entries, self.config) if self.reports_on(entry)]

    @cached_property
    def leaks(self) -> dict[str, list[Leak]]:
        """The secrets in each note that has any."""
        return find_leaks(self.index, self.entries) if self.index else {}

    @cached_property
    def graph(self) -> Graph:
        return read_graph(self.index, self.entries)

    @cached_property
    def tags_by_row(self) -> dict[int, list[str]]:
        tags: dict[int, list[str]] = {}
        for tag, row in queries.all_tags(self.index) if self.index else ():
            tags.setdefault(row, []).append(tag)
        return tags

    def may_name(self, path: str) -> bool:
        """For an agent, only a note that is known not to be private; the index does not know that of attachments."""
        return not self.for_agent or (path in self.by_path and not self.by_path[path].private)

    def reports_on(self, entry: Entry) -> bool:
        return entry.role not in ("template", "ignored") and not (self.for_agent and entry.private)
