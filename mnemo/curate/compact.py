"""Compacting every backend that can be, as one change."""

import datetime

from mnemo.backends.base import Compacts
from mnemo.backends.registry import BACKENDS, backend
from mnemo.compaction.result import Compacted, Wanted
from mnemo.errors import MnemoError, describe
from mnemo.memory import today
from mnemo.workspace import Workspace

AGED_DAYS = 180


def compact(
    workspace: Workspace,
    *,
    only: str | None = None,
    runtime: str = "claude",
    user_level: bool = False,
    older_than: int = AGED_DAYS,
    dry_run: bool = False,
) -> tuple[str | None, list[Compacted]]:
    """Compact each backend, going on if one fails. Returns the change's id, if any, and each one's result."""
    change = workspace.change("compact", "memory indexes and their files", dry_run=dry_run)
    wanted, results = Wanted(str(today() - datetime.timedelta(older_than)), runtime, user_level), []
    for name in [only] if only else filter(workspace.config.enabled, BACKENDS):
        try:
            if isinstance(place := backend(name), Compacts):
                results.append(place.compact(workspace, wanted, change))
        except (MnemoError, OSError) as error:
            results.append(Compacted(name, "failed", reason=describe(error)))
    return change.id if any(result.status == "written" for result in results) else None, results
