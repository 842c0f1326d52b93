"""The git repository around a vault, and the few things that a sync does to it."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mnemo import git
from mnemo.errors import MnemoError
from mnemo.git.repository import Changes, Repository
from mnemo.sync import nested

_LEFT_OUT = tuple(f":(exclude,glob)**/{glob}" for glob in (".mnemo*", ".mnemo*/**", ".trash/**"))
_LOCK_PATIENCE = 2.0
_OWN_LOCK_SECONDS = 30


class VaultRepository(Repository):
    timeout = 600
    remedy = "; correct that and sync again"
    scratch_prefix = "mnemo-sync-"

    def __init__(self, vault: Path) -> None:
        if not vault.is_dir():
            raise MnemoError(f"there is no vault at {vault} yet; save something, or clone your vault there")
        try:
            super().__init__(vault)
        except git.GitError as error:
            if b"not a git repository" in error.stderr:
                remedy = "run `git init` and `git remote add origin URL` in it"
                raise MnemoError(f"{vault} is not a git repository; {remedy}") from None
            raise MnemoError(f"git cannot use {vault} ({error.reason}){self.remedy}") from None
        self.vault, self.branch = vault, git.current_branch(vault)
        self._busy = self.git_dir / "mnemo-sync.busy"

    def check_ready(self) -> None:
        if action := self.unfinished_action():
            raise MnemoError(f"{self.top} is in the middle of a {action}; finish it, or run `git {action} --abort`")
        if self.run("ls-files", "--unmerged"):
            raise MnemoError(f"{self.top} has unresolved conflicts; settle those that `git status` lists")
        if not self.branch:
            raise MnemoError(f"{self.top} is on no branch; run `git switch BRANCH` in it")
        if self.prefix and not git.ask(self.vault, "ls-files"):
            # A repository of dotfiles is often public.
            at_home = Path.home().resolve().is_relative_to(self.top)
            if at_home or git.run(self.vault, "check-ignore", "-q", ".").returncode == 0:
                raise MnemoError(
                    f"the repository at {self.top} does not track the vault; "
                    f"run `git init` in {self.vault}, or `git add` the vault if it belongs there"
                )

    def contains(self, commit: str | None, ancestor: str | None) -> bool:
        return not ancestor or bool(commit and self.ask("merge-base", "--is-ancestor", ancestor, commit) is not None)

    def in_vault(self, path: str) -> bool:
        return path.startswith(self.prefix)

    def from_vault(self, path: str) -> str:
        return path.removeprefix(self.prefix) if self.in_vault(path) else "../" * self.prefix.count("/") + path

    def is_visible(self, path: str) -> bool:
        return "/." not in f"/{self.from_vault(path)}"

    def is_left_out(self, path: str) -> bool:
        names = path.removeprefix(self.prefix).split("/")
        return self.in_vault(path) and (".trash" in names[:-1] or any(name.startswith(".mnemo") for name in names))

    def commit_vault(self) -> int:
        """Commit the vault, and return how many files changed. What is staged outside it stays staged."""
        paths = ("--", ".", *_LEFT_OUT, *(f":(exclude,literal){path}" for path in nested.not_to_record(self.vault)))
        with self.taking_locks():
            self.run("add", "--all", *paths, at=self.vault)
            staged = ("diff", "--cached", "--name-only", "--no-renames", "-z")
            changed = self.rows(*staged, *paths, at=self.vault)
            if changed:
                subject = f"Sync {len(changed)} file{'s' * (len(changed) > 1)} of the vault"
                # With paths, git cannot commit a folder that has taken a file's name.
                only = ("--only", *paths) if len(self.rows(*staged)) > len(changed) else ()
                self.run("commit", "--quiet", "-m", subject, *only, env=self.identity, at=self.vault)
        return len(changed)

    def move_head(self, old: str | None, new: str, changes: Changes) -> None:
        """Move the branch and the index to a commit whose changes the work tree already has."""
        with self.taking_locks():
            self.stage(changes)
            self.run("update-ref", "-m", "mnemo sync", f"refs/heads/{self.branch}", new, old or "", env=self.identity)

    @contextmanager
    def taking_locks(self) -> Iterator[None]:
        """Mark that git may hold locks, so that after a kill the next sync knows them for its own."""
        self._wait_for([self.git_dir / "index.lock"])
        self._busy.touch()
        try:
            yield
        except MnemoError as error:  # not an interrupt, which kills git too
            if not (isinstance(error, git.GitError) and error.was_killed):
                self._busy.unlink(missing_ok=True)
            raise
        self._busy.unlink(missing_ok=True)

    def clear_leftovers(self) -> None:
        """Remove the temporary indexes and the lock files of a sync that was killed."""
        for folder in self.git_dir.glob(f"{self.scratch_prefix}*"):
            shutil.rmtree(folder, ignore_errors=True)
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
