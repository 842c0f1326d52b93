"""Running every check, and the report that they make."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.errors import MnemoError, describe
from mnemo.health.checkout import shared_checkouts
from mnemo.health.checks import (
    contents,
    copies,
    dead_references,
    encoding,
    filing,
    instructions,
    links,
    memory_folder,
    names,
    outdated,
    retention,
    topics,
)
from mnemo.health.findings import CHECKS, SEVERITIES, Finding, Severity
from mnemo.health.leaks import Censor
from mnemo.health.subject import Subject
from mnemo.memory import today
from mnemo.vault.note import stem
from mnemo.workspace import Workspace

Check = Callable[[Subject], Iterable[Finding]]

# Each under the name that its own failure is reported by. A new one also needs a heading in `findings.CHECKS`.
_VAULT_CHECKS: dict[str, Check] = {
    "secret": contents.check,
    "bad_name": names.check,
    "unresolved": links.check,
    "orphan": filing.check,
    "stale": outdated.stale,
    "drift": outdated.drift,
    "conflict": outdated.conflicts,
    "topic_gap": topics.check,
}
# These run without a vault too. They need not know which notes are private: an agent gets no finding that names one.
_OTHER_CHECKS: dict[str, Check] = {
    "outbox": copies.held_saves,
    "stale_copy": copies.stale_copies,
    "encoding": encoding.check,
    "retention": retention.check,
    "memory_index": memory_folder.check,
    "dead_reference": dead_references.check,  # given the vault, it can also repair a note's copy
}
_MOST_LINKED = 10
_PLACES = {name: place for place, name in enumerate(CHECKS)}


class Stats(NamedTuple):
    by_type: dict[str, int]  # most first; a note of no taxonomy type is "untyped"
    by_month: dict[str, int]  # notes dated in each month, such as "2027-01", oldest first
    most_linked: list[tuple[str, int]]  # a path, and how many notes link to it
    links: int


class Node(NamedTuple):
    path: str
    title: str
    type: str | None
    linked_from: int


class Network(NamedTuple):
    nodes: list[Node]
    edges: list[tuple[int, int]]  # from and to, as positions in `nodes`


@dataclass
class Report:
    """What a health run found. It holds no secret, so all of its text may be shown."""

    root: Path
    notes: int
    findings: list[Finding]  # worst first
    stats: Stats
    network: Callable[[], Network]  # worked out only for the HTML page
    censor: Censor = field(default_factory=Censor)  # for any other text of the vault's that is shown with it
    date: str = field(default_factory=lambda: today().isoformat())

    @property
    def counts(self) -> dict[Severity, int]:
        counted = Counter(finding.severity for finding in self.findings)
        return {severity: counted[severity] for severity in SEVERITIES}

    @property
    def summary(self) -> str:
        counts = self.counts
        counted = {"note": self.notes, "error": counts["error"], "warning": counts["warning"], "hint": counts["info"]}
        return ", ".join(f"{number:,} {noun}{'' if number == 1 else 's'}" for noun, number in counted.items())

    def by_check(self) -> dict[str, list[Finding]]:
        """Group the findings by check. The check with the worst finding comes first."""
        groups: dict[str, list[Finding]] = {}
        for finding in self.findings:
            groups.setdefault(finding.check, []).append(finding)
        return groups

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


def run_health(workspace: Workspace, *, only: Collection[str] = (), for_agent: bool = False) -> Report:
    """Run the checks, changing no note. `for_agent` leaves out whatever comes from a private note or names one."""
    subject = Subject(workspace, for_agent=for_agent)
    if subject.vault_problem:
        cause, _, remedy = subject.vault_problem.rpartition("; ")
        findings = [Finding("vault", "error", None, f"no note was checked: {cause}", remedy)]
    else:
        findings = list(_run(_VAULT_CHECKS.items(), subject))
    of_projects = [
        (each.NAME, partial(_of_projects, each)) for each in instructions.CHECKS if each.NAME not in _OTHER_CHECKS
    ]
    with shared_checkouts():
        findings += _without_private(_run([*_OTHER_CHECKS.items(), *of_projects], subject), subject)
    if only:  # a missing vault must not pass for a clean one
        findings = [finding for finding in findings if finding.check in (*only, "vault")]
    findings.sort(key=lambda each: (SEVERITIES.index(each.severity), _PLACES[each.check], -each.rank))
    censor = Censor(leak for leaks in subject.leaks.values() for leak in leaks)
    linked_from = _linked_from(subject)
    stats, network = _stats(subject, linked_from, censor), partial(_network, subject, linked_from, censor)
    return Report(subject.root, len(subject.notes), _censored(findings, censor), stats, network, censor)


def _of_projects(check: instructions.ProjectCheck, subject: Subject) -> Iterable[Finding]:
    return check.check_projects(subject.projects)


def _run(checks: Iterable[tuple[str, Check]], subject: Subject) -> Iterator[Finding]:
    """Run each check. One that cannot finish becomes a finding, and the others go on."""
    for name, check in checks:
        try:
            yield from check(subject)
        except (MnemoError, OSError) as error:
            cause, _, remedy = describe(error).partition("; ")
            yield Finding(name, "warning", None, f"could not be checked: {cause}", remedy or "check its permissions")


def _without_private(findings: Iterable[Finding], subject: Subject) -> Iterable[Finding]:
    private = [entry for entry in subject.entries if entry.private] if subject.for_agent else []
    hidden = {name for entry in private for name in (entry.path, stem(entry.path), entry.title, entry.id) if name}

    def names_one(finding: Finding) -> bool:
        text = "\n".join(_texts(finding))
        return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in hidden if name in text)

    return (finding for finding in findings if not names_one(finding))


def _texts(finding: Finding) -> tuple[str, ...]:
    return (finding.path or "", finding.target or "", finding.message, finding.fix, *finding.others)


def _censored(findings: list[Finding], censor: Censor) -> list[Finding]:
    changes = censor.changes(text for finding in findings for text in _texts(finding))

    def censored(finding: Finding) -> Finding:
        path, target, message, fix, *others = (changes.get(text, text) for text in _texts(finding))
        return finding._replace(path=path or None, target=target or None, message=message, fix=fix, others=(*others,))

    return list(map(censored, findings)) if changes else findings


def _linked_from(subject: Subject) -> dict[str, int]:
    """For each note, how many of the report's notes link to it."""
    paths = {note.path for note in subject.notes}
    return {note.path: len(paths.intersection(subject.graph.incoming.get(note.path, ()))) for note in subject.notes}


def _stats(subject: Subject, linked_from: dict[str, int], censor: Censor) -> Stats:
    months = Counter((note.date or note.modified)[:7] for note in subject.notes)
    return Stats(
        by_type=dict(Counter(note.type or "untyped" for note in subject.notes).most_common()),
        by_month=dict(sorted(months.items())),
        most_linked=[(censor(path), count) for path, count in Counter(linked_from).most_common(_MOST_LINKED) if count],
        links=sum(linked_from.values()),
    )


def _network(subject: Subject, linked_from: dict[str, int], censor: Censor) -> Network:
    notes = subject.notes
    shown = censor.changes(text for note in notes for text in (note.path, note.title)).get
    nodes = [
        Node(shown(note.path, note.path), shown(note.title, note.title), note.type, linked_from[note.path])
        for note in notes
    ]
    place = {note.path: number for number, note in enumerate(notes)}
    edges = [(place[path], place[to]) for path in place for to in subject.graph.outgoing.get(path, ()) if to in place]
    return Network(nodes, sorted(edges))
