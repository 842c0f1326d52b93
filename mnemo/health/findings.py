"""What a check reports."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from mnemo.changes.plan import Plan

if TYPE_CHECKING:
    from mnemo.changes.executor import Change

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

# Every check's name and heading, the most pressing first.
CHECKS = {
    "vault": "The vault",
    "secret": "Secrets",
    "stale_copy": "Copies that differ from their note",
    "outbox": "Saves that are still held",
    "rule": "Rules",
    "dead_reference": "Mentions of files that are not there",
    "diverged": "Copies for different agents that differ",
    "memory_index": "The memory folder",
    "agents_md": "AGENTS.md, and copies of the rules",
    "sync_conflict": "Sync-conflict copies",
    "encoding": "Files that are not UTF-8",
    "bad_frontmatter": "Frontmatter that does not parse",
    "bad_name": "Names that break links or sync",
    "conflict": "Memories in conflict",
    "drift": "Notes whose code has changed",
    "retention": "Retention",
    "stale": "Stale notes",
    "duplicate": "Duplicates",
    "phantom_link": "Links that can never resolve",
    "missing_hub": "Short names that need a hub note",
    "unresolved": "Unresolved links",
    "no_moc": "Notes with no MOC",
    "orphan": "Orphans",
    "no_links_section": "Notes with no links section",
    "oversize": "Oversized notes",
    "topic_gap": "Topics with no MOC",
    "rare_tag": "Tags used once",
}


class Repair(NamedTuple):
    """A safe fix. Like every planner, `plan` adds only what is not there yet."""

    plan: Callable[[Plan], None] = lambda plan: None
    in_vault: bool = True
    renames: bool = False  # made only with --rename
    converts: bool = False  # a file's encoding
    change: Callable[["Change"], object] | None = None  # in place of `plan`, for one that may reach beyond files


class Finding(NamedTuple):
    check: str
    severity: Severity
    path: str | None  # relative to the vault; absolute for a file outside it
    message: str
    fix: str  # the remedy, in words
    line: int | None = None
    target: str | None = None
    rank: float = 0  # within one check and severity, higher is worse
    repair: Repair | None = None
    others: tuple[str, ...] = ()  # further notes that it concerns

    def to_json(self) -> dict[str, Any]:
        fields = ("check", "severity", "path", "line", "target", "message", "fix", "others")
        return {**{name: getattr(self, name) for name in fields}, "fixable": self.repair is not None}
