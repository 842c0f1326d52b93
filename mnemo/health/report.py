"""Running every check, and the report that they make."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.cascade.workspace import Workspace
from mnemo.health.findings import SEVERITIES, Finding, Severity
from mnemo.health.subject import Subject
from mnemo.memory import today
from mnemo.routing.secrets import mask

_MOST_LINKED = 10


class Stats(NamedTuple):
    by_type: dict[str, int]  # most first; a note of no taxonomy type is "untyped"
    by_month: dict[str, int]  # notes dated in each month, such as "2027-01", oldest first
    most_linked: list[tuple[str, int]]  # a path, and how many notes link to it
    links: int


class Node(NamedTuple):
    path: str
    title: str
    type: str | None
    role: str  # note, moc or hub
    linked_from: int


class Network(NamedTuple):
    nodes: list[Node]
    edges: list[tuple[int, int]]  # from and to, as positions in `nodes`


class Report:
    """Holds no secret: all of its text may be shown."""

    def __init__(
        self, root: Path, notes: int, findings: list[Finding], stats: Stats, network: Callable[[], Network]
    ) -> None:
        self.root = root
        self.date = today().isoformat()
        self.notes = notes
        self.findings = findings  # worst first
        self.stats = stats
        self._make_network = network

    @cached_property
    def _network(self) -> Network:
        return self._make_network()

    @property
    def nodes(self) -> list[Node]:
        return self._network.nodes

    @property
    def edges(self) -> list[tuple[int, int]]:
        return self._network.edges

    @property
    def counts(self) -> dict[Severity, int]:
        counted = Counter(finding.severity for finding in self.findings)
        return {severity: counted[severity] for severity in SEVERITIES}

    def to_json(self) -> dict[str, Any]:
        most_linked = [{"path": path, "linked_from": notes} for path, notes in self.stats.most_linked]
        return {
            "vault": str(self.root),
            "date": self.date,
            "notes": self.notes,
            "counts": self.counts,
            "findings": [finding.to_json() for finding in self.findings],
            "stats": {**self.stats._asdict(), "most_linked": most_linked},
        }


def run_health(workspace: Workspace, *, for_agent: bool = False) -> Report:
    """Changes no note. `for_agent` leaves out whatever comes from a private note or names one."""
    subject = Subject(workspace, for_agent=for_agent)
    return Report(subject.root, len(subject.notes), [], _stats(subject), lambda: _network(subject))


def _stats(subject: Subject) -> Stats:
    notes, incoming = subject.notes, subject.graph.incoming
    months = Counter((note.date or note.modified)[:7] for note in notes)
    linked = sorted(((note.path, len(incoming.get(note.path, ()))) for note in notes), key=lambda pair: -pair[1])
    return Stats(
        by_type=dict(Counter(note.type or "untyped" for note in notes).most_common()),
        by_month=dict(sorted(months.items())),
        most_linked=[(mask(path)[0], count) for path, count in linked[:_MOST_LINKED] if count],
        links=sum(count for _, count in linked),
    )


def _network(subject: Subject) -> Network:
    notes, graph = subject.notes, subject.graph
    place = {note.path: number for number, note in enumerate(notes)}
    nodes = [
        Node(mask(note.path)[0], mask(note.title)[0], note.type, note.role, len(graph.incoming.get(note.path, ())))
        for note in notes
    ]
    edges = [(place[path], place[to]) for path in place for to in graph.outgoing.get(path, ()) if to in place]
    return Network(nodes, sorted(edges))
