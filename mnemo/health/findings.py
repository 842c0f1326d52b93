"""What a check reports."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from mnemo.changes.plan import Plan

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Repair(NamedTuple):
    """A safe fix. Like every planner, `plan` adds only what is not there yet."""

    plan: Callable[[Plan], None]
    in_vault: bool = True
    renames: bool = False  # made only with --rename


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

    def to_json(self) -> dict[str, Any]:
        fields = ("check", "severity", "path", "line", "target", "message", "fix")
        return {**{name: getattr(self, name) for name in fields}, "fixable": self.repair is not None}
