"""The branch on the other side: finding, fetching and pushing it."""

from typing import NamedTuple

from mnemo import git
from mnemo.errors import MnemoError, UnavailableError
from mnemo.sync.repository import TIMEOUT, Repository, git_says

_USUAL_BRANCHES = ("main", "master")
_RACES = (b"fetch first", b"non-fast-forward", b"cannot lock ref", b"failed to update ref", b"incorrect old value")


class Upstream(NamedTuple):
    remote: str
    branch: str
    tip: str | None  # None until the first push

    @property
    def name(self) -> str:
        return f"{self.remote}/{self.branch}"


def fetch(repo: Repository) -> Upstream | None:
    """None if the repository has no remote."""
    remotes = (repo.ask("remote") or "").split()
    configured = repo.ask("config", f"branch.{repo.branch}.remote")
    remote = next((name for name in (configured, "origin") if name and name in remotes), None)
    if not remote and len(remotes) > 1:
        raise MnemoError(f"{repo.top} has several remotes; choose one with `git push -u REMOTE {repo.branch}`")
    if not remotes:
        return None
    remote = remote or remotes[0]
    listing = _over_network(repo, remote, "ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*")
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
    copy = f"refs/remotes/{remote}/{branch}"
    with repo.taking_locks():
        _over_network(repo, remote, "fetch", "--quiet", "--no-tags", "--", remote, f"+refs/heads/{branch}:{copy}")
    return Upstream(remote, branch, repo.ask("rev-parse", "--verify", copy))


def push(repo: Repository, upstream: Upstream, commit: str) -> bool:
    """False if another machine pushed first."""
    refspec = f"{commit}:refs/heads/{upstream.branch}"
    with repo.taking_locks():
        result = git.run(repo.top, "push", "--quiet", "--", upstream.remote, refspec, timeout=TIMEOUT)
    if result.returncode and not any(sign in result.stderr for sign in _RACES):
        raise _unreachable(upstream.remote, result.stderr)
    return not result.returncode


def _over_network(repo: Repository, remote: str, *args: str) -> str:
    result = git.run(repo.top, *args, timeout=TIMEOUT)
    if result.returncode:
        raise _unreachable(remote, result.stderr)
    return result.stdout.decode("utf-8", "surrogateescape")


def _unreachable(remote: str, stderr: bytes) -> UnavailableError:
    return UnavailableError(
        f"your notes are committed, but {remote} failed ({git_says(stderr)}); sync again once that is put right"
    )
