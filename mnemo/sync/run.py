"""One sync: commit, fetch, merge and push, again and again while other machines get in first."""

import hashlib
import os
import random
import time
from dataclasses import asdict, dataclass, field
from typing import Any

from mnemo.changes.locks import lock, write_lock
from mnemo.config import Config
from mnemo.errors import UnavailableError
from mnemo.git.repository import differing
from mnemo.sync import checkout, remote
from mnemo.sync.merge import Merge
from mnemo.sync.renames import follow_renames
from mnemo.sync.repository import VaultRepository
from mnemo.vault.location import vault_root
from mnemo.workspace import Workspace

_ATTEMPTS = 12


@dataclass
class Report:
    """Counts are of files. Paths are relative to the vault."""

    status: str = "synced"  # or `committed`, with no remote, or `conflict`
    upstream: str | None = None
    committed: int = 0
    pulled: int = 0
    pushed: int = 0
    renamed: dict[str, str] = field(default_factory=dict)
    conflicts: list[str] = field(default_factory=list)
    theirs: str | None = None  # the commit that holds the other version of each conflict

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def sync(workspace: Workspace, keep: str | None = None) -> Report:
    """Sync the vault. `keep` is `mine`, `theirs` or `both`, for what would otherwise stop as a conflict."""
    repo, report = VaultRepository(vault_root(workspace.vault)), Report()
    with lock(f"sync-{hashlib.sha256(os.fsencode(repo.git_dir)).hexdigest()[:12]}"):
        repo.check_ready()
        repo.clear_leftovers()
        if not _bring_in(repo, workspace.config, None, keep, report):
            return report
        for attempt in range(_ATTEMPTS):
            upstream = remote.fetch(repo)
            if not upstream:
                report.status = "committed"
                return report
            report.upstream = upstream.name
            if not repo.contains(repo.head(), upstream.tip) and not _bring_in(
                repo, workspace.config, upstream.tip, keep, report
            ):
                return report
            head = repo.head()
            if not head or head == upstream.tip:
                return report
            if remote.push(repo, upstream, head):
                report.pushed = len(repo.changes(upstream.tip, head))
                return report
            time.sleep(random.uniform(0, 0.1 * (attempt + 1)))
    raise UnavailableError(f"your notes are committed, but {report.upstream} kept changing or is locked; sync again")


def _bring_in(repo: VaultRepository, config: Config, tip: str | None, keep: str | None, report: Report) -> bool:
    """Commit the vault, then merge what a stopped sync left and `tip`. False at a conflict. Saves wait meanwhile."""
    with write_lock():
        for _ in range(_ATTEMPTS):
            left = checkout.unfinished(repo)
            report.committed += repo.commit_vault()
            head, theirs = repo.head(), left.target if left else tip
            if not theirs or repo.contains(head, theirs):
                return True
            target = theirs
            if head and not repo.contains(theirs, head):
                base = left.base if left else repo.ask("merge-base", head, theirs)
                merge = Merge(repo, config, base, head, theirs, keep)
                if merge.conflicts:
                    report.status, report.theirs = "conflict", theirs
                    report.conflicts = [_shown(repo, path) for path in merge.conflicts]
                    return False
                moved = merge.renamed | merge.copies
                report.renamed |= {_shown(repo, old): _shown(repo, new) for old, new in moved.items()}
                follow_renames(repo.vault, {_shown(repo, old): _shown(repo, new) for old, new in merge.renamed.items()})
                changes = differing(repo.tree(head), merge.tree)
                target = repo.commit_tree(changes, [head, theirs], "Merge the notes of another machine")
            if checkout.check_out(repo, head, target):
                report.pulled += len(repo.changes(head, target))
                if not left:
                    return True
    raise UnavailableError(f"another program keeps changing {repo.vault}; sync again when it has finished")


def _shown(repo: VaultRepository, path: str) -> str:
    return path.removeprefix(repo.prefix) if repo.in_vault(path) else "../" * repo.prefix.count("/") + path
