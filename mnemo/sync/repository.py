"""The git repository around a vault, and the few things that a sync does to it."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.errors import MnemoError, UnavailableError

TIMEOUT = 600

_LEFT_OUT = tuple(f":(exclude,glob)**/{glob}" for glob in (".mnemo*", ".mnemo*/**", ".trash/**"))
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_LOCK_PATIENCE = 2.0
_OWN_LOCK_SECONDS = 30


class Blob(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


Tree = dict[str, Blob]  # by path from the top of the repository


def differing(old: Tree, new: Tree) -> list[str]:
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))


def git_says(stderr: bytes) -> str:
    """Git's complaint on one line, without its hints or a URL's password."""
    lines = [line.strip() for line in stderr.decode("utf-8", "replace").splitlines()]
    said = [re.sub(r"^(?:fatal|error): ", "", line) for line in lines if line and not line.startswith("hint:")]
    return re.sub(r"://[^/@\s]{1,500}@", "://", " ".join(said[:3]))[:400].rstrip(".") or "no reason given"


class Repository:
    def __init__(self, vault: Path) -> None:
        if not vault.is_dir():
            raise MnemoError(f"there is no vault at {vault} yet; save something, or clone your vault there")
        found = git.run(vault, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix")
        if b"not a git repository" in found.stderr:
            raise MnemoError(f"{vault} is not a git repository; run `git init` and `git remote add origin URL` in it")
        if found.returncode:
            raise MnemoError(f"git cannot use {vault} ({git_says(found.stderr)}); correct that and sync again")
        top, git_dir, self.prefix = os.fsdecode(found.stdout).split("\n")[:3]
        self.vault, self.top, self.git_dir = vault, Path(top), Path(git_dir)
        self.ref = self.ask("symbolic-ref", "-q", "HEAD") or ""
        self.branch = self.ref.removeprefix("refs/heads/")
        self._busy = self.git_dir / "mnemo-sync.busy"

    def check_ready(self) -> None:
        for name, action in _UNFINISHED.items():
            if (self.git_dir / name).exists():
                raise MnemoError(f"{self.top} is in the middle of a {action}; finish it, or run `git {action} --abort`")
        if self.run("ls-files", "--unmerged"):
            raise MnemoError(f"{self.top} has unresolved conflicts; settle those that `git status` lists")
        if not self.ref:
            raise MnemoError(f"{self.top} is on no branch; run `git switch BRANCH` in it")
        if self.prefix and not git.ask(self.vault, "ls-files"):
            # A repository of dotfiles is often public.
            at_home = Path.home().resolve().is_relative_to(self.top)
            if at_home or git.run(self.vault, "check-ignore", "-q", ".").returncode == 0:
                raise MnemoError(
                    f"the repository at {self.top} does not track the vault; "
                    f"run `git init` in {self.vault}, or `git add` the vault if it belongs there"
                )

    def run(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, at: Path | None = None
    ) -> bytes:
        result = git.run(at or self.top, *args, stdin=stdin, timeout=TIMEOUT, env=env)
        if result.returncode:
            said = git_says(result.stderr or result.stdout)
            raise UnavailableError(f"git {args[0]} failed ({said}); correct that and sync again")
        return result.stdout

    def ask(self, *args: str) -> str | None:
        return git.ask(self.top, *args)

    def head(self) -> str | None:
        return self.ask("rev-parse", "-q", "--verify", "HEAD")

    def contains(self, commit: str | None, ancestor: str | None) -> bool:
        return not ancestor or bool(commit and self.ask("merge-base", "--is-ancestor", ancestor, commit) is not None)

    def in_vault(self, path: str) -> bool:
        return path.startswith(self.prefix)

    def is_left_out(self, path: str) -> bool:
        names = path.removeprefix(self.prefix).split("/")
        return self.in_vault(path) and (".trash" in names[:-1] or any(name.startswith(".mnemo") for name in names))

    def tree(self, commit: str | None) -> Tree:
        rows = (row.partition("\t") for row in split(self.run("ls-tree", "-rz", commit) if commit else b""))
        return {path: Blob(*about.split()[::2]) for about, _, path in rows}

    def read(self, blob: Blob) -> bytes:
        return self.run("cat-file", "blob", blob.id)

    def store(self, data: bytes, mode: str) -> Blob:
        return Blob(mode, self.run("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip())

    def commit_vault(self) -> int:
        """Returns how many files changed. What the user has staged outside the vault stays staged."""
        paths = ("--", ".", *_LEFT_OUT)
        with self.taking_locks():
            self.run("add", "--all", *paths, at=self.vault)
            changed = split(self.run("diff", "--cached", "--name-only", "--no-renames", "-z", *paths, at=self.vault))
            if changed:
                subject = f"Sync {len(changed)} file{'s' * (len(changed) > 1)} of the vault"
                self.run("commit", "--quiet", "--only", "-m", subject, *paths, env=self._identity, at=self.vault)
        return len(changed)

    def commit_tree(self, start: str | None, tree: Tree, parents: list[str], subject: str) -> str:
        """A commit that no branch has yet. `start` is one whose tree is close to `tree`."""
        with self.scratch_index(start) as env:
            self.set_entries(tree, differing(self.tree(start), tree), env)
            tree_id = self.run("write-tree", env=env).decode().strip()
        options = [part for parent in parents for part in ("-p", parent)]
        options += ["-S"] if self.ask("config", "--bool", "commit.gpgsign") == "true" else []
        return self.run("commit-tree", *options, "-m", subject, tree_id, env=self._identity).decode().strip()

    def set_entries(self, tree: Tree, paths: list[str], env: Mapping[str, str] | None = None) -> None:
        """Make the index agree with `tree` on these paths."""
        gone = [path for path in paths if path not in tree]
        rows = [f"{tree[path].mode} {tree[path].id}\t{path}" for path in paths if path in tree]
        if gone:
            self.run("update-index", "--force-remove", "-z", "--stdin", stdin=join(gone), env=env)
        if rows:
            self.run("update-index", "-z", "--index-info", stdin=join(rows), env=env)

    def move_head(self, old: str | None, new: str, paths: list[str]) -> None:
        """For a work tree that already has the `paths` of `new`."""
        with self.taking_locks():
            self.set_entries(self.tree(new), paths)
            self.run("update-ref", "-m", "mnemo sync", self.ref, new, old or "", env=self._identity)

    @contextmanager
    def scratch_index(self, commit: str | None) -> Iterator[dict[str, str]]:
        path = self.git_dir / "mnemo-sync.index"
        path.with_suffix(".index.lock").unlink(missing_ok=True)
        env = {"GIT_INDEX_FILE": str(path)}
        try:
            self.run("read-tree", commit or "--empty", env=env)
            yield env
        finally:
            path.unlink(missing_ok=True)

    @contextmanager
    def taking_locks(self) -> Iterator[None]:
        """Leaves a mark if the process is killed, by which the next sync knows git's lock files for its own."""
        self._wait_for([self.git_dir / "index.lock"])
        self._busy.touch()
        try:
            yield
        except MnemoError:  # not an interrupt, which kills git too
            self._busy.unlink(missing_ok=True)
            raise
        self._busy.unlink(missing_ok=True)

    def clear_own_locks(self) -> None:
        if not self._busy.exists():
            return
        since = self._busy.stat().st_mtime
        common = self.top / (self.ask("rev-parse", "--git-common-dir") or self.git_dir)
        locks = [self.git_dir / "index.lock", self.git_dir / "HEAD.lock", *self.git_dir.glob("next-index-*.lock")]
        locks += (common / "refs").rglob("*.lock")
        self._wait_for(locks)  # git itself may have outlived the sync
        for lock in locks:
            with suppress(FileNotFoundError):
                if 0 <= lock.stat().st_mtime - since <= _OWN_LOCK_SECONDS:
                    lock.unlink()
        self._busy.unlink()

    @staticmethod
    def _wait_for(locks: list[Path]) -> None:
        deadline = time.monotonic() + _LOCK_PATIENCE
        while any(lock.exists() for lock in locks) and time.monotonic() < deadline:
            time.sleep(0.05)

    @cached_property
    def _identity(self) -> dict[str, str]:
        """Stands in for whatever part of a name and address git lacks."""
        env = {}
        for role in ("AUTHOR", "COMMITTER"):
            if self.ask("var", f"GIT_{role}_IDENT") is None:
                for part, fallback in (("NAME", "mnemo"), ("EMAIL", "mnemo@localhost")):
                    name = f"GIT_{role}_{part}"
                    env[name] = os.environ.get(name) or self.ask("config", f"user.{part.lower()}") or fallback
        return env


def split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def join(paths: list[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
