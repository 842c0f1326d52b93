"""What a check is given: the workspace, and views of the vault that are worked out once, when first wanted."""

from functools import cached_property
from pathlib import Path

from mnemo.backends.registry import SHARED, sources
from mnemo.curate.review import current
from mnemo.errors import UnavailableError
from mnemo.health.graph import Graph, read_graph
from mnemo.health.leaks import Leak, find_leaks
from mnemo.projects import Project, find_project, known_roots
from mnemo.search import queries
from mnemo.search.index import Entry, Index
from mnemo.search.recall import Searcher
from mnemo.workspace import Workspace


class Subject:
    def __init__(self, workspace: Workspace, *, for_agent: bool = False) -> None:
        self.workspace = workspace
        self.config = workspace.config
        self.project = workspace.project
        self.for_agent = for_agent
        self.vault_problem: str | None = None  # why there is no `index`
        try:
            self.root = self.index.root
        except UnavailableError as error:
            self.vault_problem, self.root = str(error), Path(workspace.vault)

    @cached_property
    def index(self) -> Index:
        """Raises UnavailableError if there is a `vault_problem`."""
        return self.workspace.index()

    @cached_property
    def projects(self) -> list[Project]:
        """The project at hand. Outside one, as from cron, every known project too; but an agent sees only its own."""
        here = self.project
        if self.for_agent or (here.in_git and here.worktree != self.root.resolve()):
            return [here]
        others = (find_project(root) for root in sorted(set(known_roots().values()) - {here.worktree}))
        return list({project.worktree: project for project in (here, *others)}.values())

    @cached_property
    def entries(self) -> list[Entry]:
        """All that the vault holds, with templates, ignored and private notes, and canvases."""
        return [] if self.vault_problem else sorted(self.index.entries(), key=lambda entry: entry.path)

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
    def untrusted(self) -> list[Entry]:
        """The notes that came with the projects' repositories, but for copies of the user's own."""
        return [entry for searcher in self.searchers for entry in searcher.untrusted()]

    @cached_property
    def searchers(self) -> list[Searcher]:
        """For each project that has such notes."""
        found = (list(sources(self.workspace.at(project), SHARED)) for project in self.projects)
        return [Searcher(self.index, each, for_agent=self.for_agent) for each in found if each]

    @cached_property
    def leaks(self) -> dict[str, list[Leak]]:
        """The secrets in each note that has any."""
        return {} if self.vault_problem else find_leaks(self.index, self.entries)

    @cached_property
    def graph(self) -> Graph:
        return read_graph(self.index, self.entries)

    @cached_property
    def tags_by_row(self) -> dict[int, list[str]]:
        tags: dict[int, list[str]] = {}
        for tag, row in queries.all_tags(self.index):
            tags.setdefault(row, []).append(tag)
        return tags

    def may_name(self, path: str) -> bool:
        """Whether a finding may name this file. An agent gets no attachment's name: it might be private."""
        return not self.for_agent or (path in self.by_path and not self.by_path[path].private)

    def reports_on(self, entry: Entry) -> bool:
        return entry.role not in ("template", "ignored") and not (self.for_agent and entry.private)
