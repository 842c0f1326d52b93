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
from mnemo.sync import checkout, nested, remote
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
    pushed_to: str | None = None
    not_pushed: list[str] = field(default_factory=list)  # repositories in the vault, with files that stay here

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def sync(workspace: Workspace, keep: str | None = None) -> Report:
    """Sync the vault. `keep` is `mine`, `theirs` or `both`, for what would otherwise stop as a conflict."""
    repo, report = VaultRepository(vault_root(workspace.vault)), Report()
    with lock(f"sync-{hashlib.sha256(os.fsencode(repo.git_dir)).hexdigest()[:12]}"):
        repo.check_ready()
        repo.clear_leftovers()
        _exchange(repo, workspace.config, keep, report)
        report.not_pushed = [path for path in nested.not_pushed(repo.vault) if not repo.is_left_out(repo.prefix + path)]
    return report


def _exchange(repo: VaultRepository, config: Config, keep: str | None, report: Report) -> None:
    def pull(branch: remote.Branch) -> bool:
        return repo.contains(repo.head(), branch.tip) or _bring_in(repo, config, branch.tip, keep, report)

    if not _bring_in(repo, config, None, keep, report):
        return
    for attempt in range(1, _ATTEMPTS + 1):
        if not (upstream := remote.fetch(repo)):
            report.status = "committed"
            return
        report.upstream = upstream.name
        if not pull(upstream) or not pull(target := remote.destination(repo, upstream)):
            return
        report.pushed_to, head = target.name, repo.head()
        if not head or (head == target.tip and not remote.has_mirrors(repo, target)):
            return
        if remote.push(repo, target, head, may_lose=attempt < _ATTEMPTS):
            report.pushed = len(repo.changes(target.tip, head))
            return
        time.sleep(random.uniform(0, 0.1 * attempt))


def _bring_in(repo: VaultRepository, config: Config, tip: str | None, keep: str | None, report: Report) -> bool:
    """Commit the vault, then merge what a stopped sync left and `tip`. False at a conflict. Saves wait meanwhile."""
    with write_lock():
        for _ in range(_ATTEMPTS):
            rest = checkout.unfinished(repo)
            report.committed += repo.commit_vault()
            head = repo.head()
            theirs = next((commit for commit in (rest, tip) if not repo.contains(head, commit)), None)
            if not theirs:
                return True
            target: str | None = theirs
            if head and not repo.contains(theirs, head):
                target = _merge(repo, Merge(repo, config, head, theirs, keep), head, theirs, report)
            if not target:
                return False
            try:
                if not checkout.check_out(repo, head, target):
                    continue
            except checkout.InTheWayError:
                if not (edited := repo.commit_vault()):
                    raise
                report.committed += edited  # while git was merging
                continue
            report.pulled += len(repo.changes(head, target))
            if theirs == tip:
                return True
    raise UnavailableError(f"another program keeps changing {repo.vault}; sync again when it has finished")


def _merge(repo: VaultRepository, merge: Merge, head: str, theirs: str, report: Report) -> str | None:
    """Commit a merge, on no branch, or report its conflicts."""
    shown = repo.from_vault
    if merge.conflicts:
        report.status, report.theirs, report.conflicts = "conflict", theirs, list(map(shown, merge.conflicts))
        return None
    report.renamed |= {shown(old): shown(new) for old, new in (merge.renamed | merge.copies).items()}
    follow_renames(repo.vault, {shown(old): shown(new) for old, new in merge.renamed.items()})
    return repo.commit_tree(
        differing(repo.tree(head), merge.tree), [head, theirs], "Merge the notes of another machine"
    )
