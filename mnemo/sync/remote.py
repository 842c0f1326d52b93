"""The branches on the other side: finding, fetching and pushing them."""

from typing import Any, NamedTuple

from mnemo.errors import MnemoError, without_credentials
from mnemo.sync.repository import VaultRepository

_USUAL_BRANCHES = ("main", "master")


class Branch(NamedTuple):
    remote: str
    branch: str
    tip: str | None  # None until the first push

    @property
    def name(self) -> str:
        return f"{without_credentials(self.remote)}/{self.branch}"


def fetch(repo: VaultRepository) -> Branch | None:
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
    return Branch(remote, branch, _fetch(repo, remote, branch, f"refs/remotes/{remote}/{branch}"))


def destination(repo: VaultRepository, upstream: Branch) -> Branch:
    """The branch that `git push` would update. If that is not `upstream` itself, it is fetched too."""
    own = f"refs/heads/{repo.branch}"
    remote, _, ref = repo.text("for-each-ref", "--format=%(push:remotename)%00%(push:remoteref)", own).partition("\0")
    remote = upstream.remote if remote in ("", ".") else remote
    branch = ref.removeprefix("refs/heads/") or (upstream.branch if remote == upstream.remote else repo.branch)
    push_url, url = (repo.ask("remote", "get-url", *flags, "--", remote) for flags in (["--push"], []))
    source = push_url if push_url and push_url != url else remote
    if (source, branch) == (upstream.remote, upstream.branch):
        return upstream
    return Branch(remote, branch, _fetch(repo, source, branch, "refs/mnemo/pushed"))


def has_mirrors(repo: VaultRepository, target: Branch) -> bool:
    """Whether a push goes to further addresses, of which `tip` says nothing."""
    return "\n" in (repo.ask("remote", "get-url", "--push", "--all", "--", target.remote) or "")


def push(repo: VaultRepository, target: Branch, commit: str, *, may_lose: bool) -> bool:
    """Push a commit. False if another machine pushed first."""
    with repo.taking_locks():
        return repo.push(target.remote, target.branch, commit, may_lose=may_lose, **_failure(target.remote))


def _fetch(repo: VaultRepository, remote: str, branch: str, copy: str) -> str | None:
    with repo.taking_locks():
        return repo.fetch(remote, branch, copy, **_failure(remote))


def _failure(remote: str) -> dict[str, Any]:
    what = f"your notes are committed, but {without_credentials(remote)} failed"
    return {"what": what, "remedy": "; sync again once that is put right"}
