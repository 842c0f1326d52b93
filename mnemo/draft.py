"""A decision that was captured from an agent's message, and waits for someone to review it."""

from collections.abc import Sequence
from typing import NamedTuple

from mnemo import aging
from mnemo.memory import fingerprint
from mnemo.projects import Project


class Draft(NamedTuple):
    id: str
    text: str
    choice: str = ""
    alternatives: Sequence[str] = ()
    reason: str | None = None
    author: str = "agent"
    conversation_id: str | None = None
    weight: float = aging.CAPTURED_WEIGHT
    confidence: float = aging.CAPTURED_CONFIDENCE
    anchored: bool = False
    supersedes: str | None = None
    superseded_by: str | None = None
    project: str = ""
    date: str = ""
    repo: str = ""  # the project's identity
    root: str = ""  # and its folder, which stays the same when it gains a remote

    def belongs_to(self, project: Project) -> bool:
        return self.repo == project.identity or self.root == str(project.root)

    @property
    def keys(self) -> set[str]:
        """Two drafts that share one of these are the same decision."""
        claims = [self.text, *([" / ".join([self.choice, *sorted(self.alternatives)])] if self.choice else [])]
        return {fingerprint(f"{place} {claim}") for place in (self.repo, self.root) for claim in claims}
