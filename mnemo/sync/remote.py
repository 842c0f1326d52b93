"""The branch on the other side: finding, fetching and pushing it."""

from typing import Any, NamedTuple

from mnemo.errors import MnemoError
from mnemo.sync.repository import VaultRepository

_USUAL_BRANCHES = ("main", "master")


class Upstream(NamedTuple):
    remote: str
    branch: str
    tip: str | None  # None until the first push

    @property
    def name(self) -> str:
        return f"{self.remote}/{self.branch}"


def fetch(repo: VaultRepository) -> Upstream | None:
    """Find the branch to sync with, and fetch it. None if the repository has no remote."""
    remotes = (repo.ask("remote") or "").split()
    configured = repo.ask("config", f"branch.{repo.branch}.remote")
    remote = next((name for name in (configured, "origin") if name and name in remotes), None)
    if not remote and len(remotes) > 1:
        raise MnemoError(f"{repo.top} has several remotes; choose one with `git push -u REMOTE {repo.branch}`")
    if not remotes:
        return None
    remote = remote or remotes[0]
    listing = repo.text("ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*", **_failure(remote))
    rows = [line.split("\t") for line in listing.splitlines()]
    heads = {name.removeprefix("refs/heads/") for _, name in rows if name.startswith("refs/heads/")}
    default = [target.removeprefix("ref: refs/heads/") for target, _ in rows if target.startswith("ref: ")]
    tracked = repo.ask("config", f"branch.{repo.branch}.merge") if remote == configured else None
    # Two machines that each ran `git init` may have been given different names for the same branch.
    alike = [*default, *_USUAL_BRANCHES] if repo.branch in _USUAL_BRANCHES else []
    wanted = [tracked.removeprefix("refs/heads/")] if tracked else [repo.branch]
    branch = next((name for name in (*wanted, *alike) if name in heads), wanted[0])
    if branch not in heads:
        return Upstream(remote, branch, None)
    with repo.taking_locks():
        tip = repo.fetch(remote, branch, f"refs/remotes/{remote}/{branch}", **_failure(remote))
    return Upstream(remote, branch, tip)


def push(repo: VaultRepository, upstream: Upstream, commit: str) -> bool:
    """Push a commit. False if another machine pushed first."""
    with repo.taking_locks():
        return repo.push(upstream.remote, upstream.branch, commit, **_failure(upstream.remote))


def _failure(remote: str) -> dict[str, Any]:
    return {"what": f"your notes are committed, but {remote} failed", "remedy": "; sync again once that is put right"}
