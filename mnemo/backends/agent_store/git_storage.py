"""The store in a git repository. Commits are built beside the user's index, on the remote's last commit.

So a commit holds only mnemo's files, and a push carries none of the user's unpushed work along.
"""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from mnemo import git
from mnemo.backends.agent_store.layout import INDEX, is_store_path
from mnemo.backends.agent_store.tree import ConflictError, Edit, Stored
from mnemo.errors import UnavailableError, without_credentials
from mnemo.git.repository import Blob, Repository

_LAST_SEEN = "refs/mnemo/store"  # the remote's branch, as last fetched or pushed
_MAX_REFUSALS = 5  # of pushes onto one and the same commit, after which it is not a race
_NO_PROMPTS = {"SSH_ASKPASS_REQUIRE": "force", "GCM_INTERACTIVE": "never"}


class GitStorage:
    name = "git"
    timeout = 30.0

    def __init__(self, root: Path, remote: str | None, branch: str | None) -> None:
        self._root = root
        self._remote = remote and os.path.expanduser(remote)
        self._branch = branch
        self._tip: str | None = None
        self._files: dict[str, str] | None = None
        self._refusals: Counter[str | None] = Counter()

    @property
    def address(self) -> str:
        here = git.current_branch(self._root) or self._branch or "main"
        return f"{without_credentials(self._remote or str(self._root))} ({here})"

    def check(self) -> None:
        if self._remote:
            git.output(self._root, "ls-remote", "--heads", "--", self._remote, **self._network)
        else:
            git.output(self._root, "--version")

    def refresh(self, *, cheaply: bool = False) -> None:
        branch = self._remote_branch()
        tip = git.resolve(self._root, f"{_LAST_SEEN}^{{commit}}") if self._remote and cheaply else None
        if self._remote and not tip:
            tip = self._repo.fetch(self._remote, branch, _LAST_SEEN, "--no-recurse-submodules", **self._network)
        self._move_to(tip or self._repo.head())

    def read(self, path: str) -> Stored | None:
        blob = self.versions().get(path)
        return Stored(self._content(path, blob), blob) if blob else None

    def versions(self) -> dict[str, str]:
        if self._files is None:
            self._files = self._list(self._tip)
        return self._files

    def commit(self, edits: Sequence[Edit], message: str) -> None:
        if any(self.versions().get(edit.path) != edit.version for edit in edits):
            raise ConflictError
        repo = self._repo
        changes = {repo.prefix + edit.path: self._store(edit) for edit in edits}
        commit = repo.commit_tree(changes, [self._tip] if self._tip else [], message)
        if self._remote:
            self._push(self._remote, commit)
        elif repo.head() == self._tip:
            repo.stage(changes)
            repo.run("update-ref", "-m", "mnemo", "HEAD", commit, self._tip or "")
        else:
            raise ConflictError
        self._move_to(commit)

    def baseline(self) -> dict[str, Stored]:
        """The files as of the last commit that the checkout is known to share with the storage."""
        if not self._is_in_own_repository():
            return {}
        shared = (self._repo.ask("merge-base", "HEAD", ref) for ref in (_LAST_SEEN, "@{upstream}"))
        commit = next(filter(None, shared), None) if self._remote else self._repo.head()
        if not commit:
            return {}
        diff = ("diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--")
        edited = set(self._repo.rows(*diff, at=self._root))
        return {
            path: Stored(self._content(path, blob) if path in edited else (self._root / path).read_bytes(), blob)
            for path, blob in self._list(commit).items()
        }

    def update_checkout(self) -> None:
        """Bring the branch up to the storage's commit, once the store's files in the work tree are."""
        repo = self._repo
        head, tip = repo.head(), self._tip
        base = head and tip and repo.ask("merge-base", head, tip)
        if not tip or base == tip:
            return
        changed = repo.changes(base, tip)
        ours = {path: blob for path, blob in changed.items() if self._is_ours(path)}
        is_whole = len(ours) == len(changed)
        repo.stage(ours)
        if head is None or (base == head and (is_whole or self._check_out(head, tip))):
            if head is None and not is_whole:
                self._check_out(None, tip)
            commit = tip
        elif is_whole:
            commit = repo.commit_tree(ours, [head, tip], "Merge the agent store")
        elif ours.keys() & repo.changes(head, tip):
            # Merging other people's files is for the user's own `git pull`, which will find these the same.
            commit = repo.commit_tree(ours, [head], "Update the agent store")
        else:
            return
        repo.run("update-ref", "-m", "mnemo", "HEAD", commit, head or "")

    @cached_property
    def _repo(self) -> Repository:
        """The root's repository, which is made if need be."""
        if not self._is_in_own_repository():
            git.output(self._root, "init", "-q", f"--initial-branch={self._branch or 'main'}")
        return Repository(self._root)

    @property
    def _network(self) -> dict[str, Any]:
        """The options for a command that contacts the remote."""
        return {"timeout": round(self.timeout, 1), "env": _NO_PROMPTS}

    def _is_in_own_repository(self) -> bool:
        """Whether the root has a repository. One further up must not ignore it, and must know its remote."""
        prefix = git.ask(self._root, "rev-parse", "--show-prefix")
        if not prefix:
            return prefix is not None
        if git.ask(self._root, "check-ignore", INDEX):
            return False
        return not self._remote or self._remote in (git.ask(self._root, "remote", "-v") or "").split()

    def _remote_branch(self) -> str:
        """The branch to fetch and push. Raises while the checkout cannot take a commit."""
        busy, branch = self._repo.unfinished_action(), git.current_branch(self._root)
        if busy or not branch:
            raise UnavailableError(f"{self._repo.top} is in a merge or rebase, or on no branch; finish that first")
        return self._branch or branch

    def _move_to(self, commit: str | None) -> None:
        if commit != self._tip:
            self._tip, self._files = commit, None

    def _is_ours(self, path: str) -> bool:
        return path.startswith(self._repo.prefix) and is_store_path(path.removeprefix(self._repo.prefix))

    def _list(self, commit: str | None) -> dict[str, str]:
        tree = self._repo.tree(commit, INDEX, "memory", at=self._root) if commit else {}
        return {path: blob.id for path, blob in tree.items() if blob.is_file and is_store_path(path)}

    def _content(self, path: str, blob: str) -> bytes:
        # Through the repository's filters, here and in `_store`, since they may encrypt.
        return self._repo.read(blob, self._repo.prefix + path)

    def _store(self, edit: Edit) -> Blob | None:
        return None if edit.data is None else self._repo.store(edit.data, path=self._repo.prefix + edit.path)

    def _check_out(self, head: str | None, tip: str) -> bool:
        """Fast-forward the other files. False if git refuses, because it would touch one that was edited."""
        git.run(self._repo.top, "update-index", "-q", "--refresh")
        start = head or self._repo.text("hash-object", "-t", "tree", "--stdin")
        return git.run(self._repo.top, "read-tree", "-m", "-u", start, tip).returncode == 0

    def _push(self, remote: str, commit: str) -> None:
        flags = ("--no-follow-tags", "--recurse-submodules=no")
        branch, may_lose = self._branch or self._remote_branch(), self._refusals[self._tip] + 1 < _MAX_REFUSALS
        if not self._repo.push(remote, branch, commit, *flags, may_lose=may_lose, **self._network):
            self._refusals[self._tip] += 1
            raise ConflictError
        self._repo.run("update-ref", _LAST_SEEN, commit)
