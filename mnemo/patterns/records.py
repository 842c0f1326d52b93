"""Observations, and the patterns that they add up to."""

import hashlib
from collections import Counter
from statistics import mode
from typing import Any, NamedTuple

CATEGORIES = ("coding_style", "error", "assumption", "communication_style", "naming_convention", "code_structure")
RECORD_AT = 3  # this many observations make a record; one more surfaces it
ACCEPTED_WEIGHT = 0.9

_EVIDENCE_SHOWN = 10


class Observation(NamedTuple):
    text: str
    category: str
    source: str  # save, correction, agent or scan
    date: str
    project: str  # its name
    evidence: str = ""
    thread: str = ""  # observations that share one belong together, however they are worded
    times: int = 1  # a scan's count of files or commits
    paths: tuple[str, ...] = ()  # the code it concerns

    @property
    def id(self) -> str:
        return hashlib.sha256((self.thread or self.text).encode("utf-8", "replace")).hexdigest()[:8]


class Verdict(NamedTuple):
    status: str  # accepted or dismissed
    date: str
    text: str
    ids: tuple[str, ...]  # of the observations that it was given on
    memory: str | None = None  # the id of what an accepted pattern became
    change: str | None = None  # undoing this change takes the verdict back
    project: str | None = None  # set for what a scan found, which says nothing of other repositories


class Pattern(NamedTuple):
    observations: tuple[Observation, ...]  # oldest first
    verdict: Verdict | None = None

    @property
    def id(self) -> str:
        return self.observations[0].id

    @property
    def text(self) -> str:
        """The latest correction, since earlier wordings may be wrong; else the commonest wording."""
        corrections = [each.text for each in self.observations if each.source == "correction"]
        return corrections[-1] if corrections else mode(each.text for each in self.observations)

    @property
    def category(self) -> str:
        return mode(each.category for each in self.observations)

    @property
    def frequency(self) -> int:
        return sum(each.times for each in self.observations)

    @property
    def sources(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for each in self.observations:
            counts[each.source] += each.times
        return dict(counts)

    @property
    def projects(self) -> list[str]:
        return sorted({each.project for each in self.observations if each.project})

    @property
    def status(self) -> str:
        if self.verdict:
            return self.verdict.status
        return "surfaced" if self.frequency > RECORD_AT else "recorded" if self.frequency == RECORD_AT else "observed"

    def to_json(self) -> dict[str, Any]:
        shown = ("date", "source", "text", "evidence")
        return {
            **{name: getattr(self, name) for name in ("id", "text", "category", "status", "frequency", "sources")},
            "projects": self.projects,
            "first_seen": self.observations[0].date,
            "last_seen": self.observations[-1].date,
            "evidence": [{name: getattr(e, name) for name in shown} for e in self.observations[-_EVIDENCE_SHOWN:]],
            "memory": self.verdict and self.verdict.memory,
        }
