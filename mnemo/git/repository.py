"""Reading and writing a repository's blobs, trees and commits, and exchanging them with a remote."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import git

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_LOST_RACE = (
    rb"\[rejected\]|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value|reference already exists"
)


class Blob(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_repository(self) -> bool:
        return self.mode == "160000"


Tree = dict[str, Blob]  # by path from the top of the repository
Changes = Mapping[str, Blob | None]  # None removes the path


def differing(old: Tree, new: Tree) -> Changes:
    """The changes that turn one tree into another, sorted by path."""
    return {path: new.get(path) for path in sorted(old.keys() | new.keys()) if old.get(path) != new.get(path)}


def join(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


class Repository:
    """The repository that holds a folder. Commands run at its top, and raise GitError if they fail."""

    timeout = 30.0
    remedy = ""  # ends the message of each failure
    scratch_prefix = "mnemo-"

    def __init__(self, folder: Path) -> None:
        found = git.output(folder, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix")
        top, git_dir, self.prefix = os.fsdecode(found).split("\n")[:3]
        self.top, self.git_dir = Path(top), Path(git_dir)

    def run(self, *args: str, at: Path | None = None, **options: Any) -> bytes:
        return git.output(at or self.top, *args, **{"timeout": self.timeout, "remedy": self.remedy, **options})

    def text(self, *args: str, **options: Any) -> str:
        return os.fsdecode(self.run(*args, **options)).removesuffix("\n")

    def rows(self, *args: str, **options: Any) -> list[str]:
        """Run a command that was given `-z`, and split what it prints."""
        return self.text(*args, **options).split("\0")[:-1]

    def ask(self, *args: str) -> str | None:
        return git.ask(self.top, *args)

    def head(self) -> str | None:
        return git.resolve(self.top, "HEAD")

    def unfinished_action(self) -> str | None:
        """The merge, rebase, cherry-pick or revert that is under way."""
        return next((action for name, action in _UNFINISHED.items() if (self.git_dir / name).exists()), None)

    def tree(self, commit: str | None, *paths: str, at: Path | None = None) -> Tree:
        """A commit's files, or those in `paths`. With `at`, all paths are relative to that folder."""
        rows = self.rows("ls-tree", "-rz", commit, "--", *paths, at=at) if commit else []
        return {path: Blob(*about.split()[::2]) for about, _, path in (row.partition("\t") for row in rows)}

    def changes(self, old: str | None, new: str) -> Changes:
        """The changes from one commit to another, without listing the files that they share."""
        if not old:
            return self.tree(new)
        listing = self.text("diff-tree", "-r", "-z", "--no-renames", old, new)
        rows = re.findall(r":\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0", listing)
        return {path: None if status == "D" else Blob(mode, blob) for mode, blob, status, path in rows}

    def read(self, blob_id: str, path: str | None = None) -> bytes:
        """A blob's bytes. With a `path`, they pass through that path's filters."""
        return self.run("cat-file", *(("--filters", f"--path={path}") if path else ("blob",)), blob_id)

    def store(self, data: bytes, mode: str = "100644", path: str | None = None) -> Blob:
        """Write a blob. With a `path`, it passes through that path's filters."""
        filters = f"--path={path}" if path else "--no-filters"
        return Blob(mode, self.text("hash-object", "-w", "--stdin", filters, stdin=data))

    def attribute(self, name: str, paths: Iterable[str]) -> dict[str, str]:
        """An attribute's value, for those of the paths that have one."""
        rows = self.rows("check-attr", "-z", "--stdin", name, stdin=join(paths))
        return {path: value for path, value in zip(rows[::3], rows[2::3], strict=True) if value != "unspecified"}

    def stage(self, changes: Changes, env: Mapping[str, str] | None = None) -> None:
        """Put changes in the index, without touching the work tree."""
        if gone := [path for path, blob in changes.items() if not blob]:
            self.run("update-index", "--force-remove", "-z", "--stdin", stdin=join(gone), env=env)
        if rows := [f"{blob.mode} {blob.id}\t{path}" for path, blob in changes.items() if blob]:
            self.run("update-index", "-z", "--index-info", stdin=join(rows), env=env)

    @contextmanager
    def scratch_index(self, commit: str | None) -> Iterator[dict[str, str]]:
        """Give the environment for a temporary index that holds a commit."""
        with tempfile.TemporaryDirectory(prefix=self.scratch_prefix, dir=self.git_dir) as folder:
            env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            self.run("read-tree", commit or "--empty", env=env)
            yield env

    def unmodified(self, commit: str | None) -> set[str]:
        """A commit's files that the work tree has just so, whatever the index says."""
        with self.scratch_index(commit) as env:
            return {*self.rows("ls-files", "-z", env=env)} - {*self.rows("ls-files", "-z", "--modified", env=env)}

    def commit_tree(self, changes: Changes, parents: Sequence[str], message: str) -> str:
        """Commit changes to the first parent's tree, on no branch. It is signed if `commit.gpgsign` says so."""
        with self.scratch_index(parents[0] if parents else None) as env:
            self.stage(changes, env)
            tree = self.text("write-tree", env=env)
        flags = [word for parent in parents for word in ("-p", parent)]
        flags += ["-S"] if self.ask("config", "--bool", "commit.gpgsign") == "true" else []
        return self.text("commit-tree", *flags, tree, stdin=f"{message}\n".encode(), env=self.identity)

    def fetch(self, remote: str, branch: str, copy: str, *flags: str, **options: Any) -> str | None:
        """Fetch a branch into the ref `copy`, and return its commit; None if the remote lacks it."""
        try:
            self.run("fetch", "-q", "--no-tags", *flags, "--", remote, f"+refs/heads/{branch}:{copy}", **options)
        except git.GitError as error:
            if b"couldn't find remote ref" in error.stderr.lower():
                return None
            raise
        return git.resolve(self.top, copy)

    def push(self, remote: str, branch: str, commit: str, *flags: str, may_lose: bool = True, **options: Any) -> bool:
        """Push a commit, never by force. False if someone else pushed first; without `may_lose`, that raises too."""
        try:
            self.run("push", "-q", *flags, "--", remote, f"{commit}:refs/heads/{branch}", **options)
        except git.GitError as error:
            if may_lose and re.search(_LOST_RACE, error.stderr):
                return False
            raise
        return True

    @cached_property
    def identity(self) -> dict[str, str]:
        """The environment that fills in whatever part of a name and address git lacks."""
        env = {}
        for role in ("AUTHOR", "COMMITTER"):
            if self.ask("var", f"GIT_{role}_IDENT") is None:
                for part, fallback in (("NAME", "mnemo"), ("EMAIL", "mnemo@localhost")):
                    name = f"GIT_{role}_{part}"
                    env[name] = os.environ.get(name) or self.ask("config", f"user.{part.lower()}") or fallback
        return env
