"""A git repository. Commits are built beside the user's index, on the remote's last commit, and never forced.

So a commit holds only mnemo's files, and a push carries none of the user's unpushed work along.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from mnemo import git
from mnemo.backends.agent_store.layout import INDEX, is_store_path
from mnemo.backends.agent_store.settings import without_credentials
from mnemo.backends.agent_store.tree import ConflictError, Edit, Stored
from mnemo.errors import UnavailableError

_LAST_SEEN = "refs/mnemo/store"  # the remote's branch, as last fetched or pushed
_LOST_RACE = rb"\[rejected\]|cannot lock ref|failed to update ref|incorrect old value|reference already exists"
_MAX_REFUSALS = 5  # of pushes onto one and the same commit, after which it is not a race
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_NO_PROMPTS = {"SSH_ASKPASS_REQUIRE": "force", "GCM_INTERACTIVE": "never"}
_NOBODY = {f"GIT_{role}_{key}": "mnemo" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}

# A path from the top of the repository, and the blob that it gets; None removes it.
Blobs = Mapping[str, str | None]


class GitStorage:
    name = "git"
    timeout = 30.0

    def __init__(self, root: Path, remote: str | None, branch: str | None) -> None:
        self._root = root
        self._remote = remote and os.path.expanduser(remote)
        self._branch = branch
        self._tip: str | None = None
        self._files: dict[str, str] | None = None
        self._refused: list[str | None] = []

    @property
    def address(self) -> str:
        here = git.ask(self._root, "symbolic-ref", "-q", "--short", "HEAD") or self._branch or "main"
        return f"{without_credentials(self._remote or str(self._root))} ({here})"

    def check(self) -> None:
        if self._remote:
            self._expect(self._network("ls-remote", "--heads", "--", self._remote), "ls-remote")
        else:
            self._git("--version")

    def refresh(self, *, cheaply: bool = False) -> None:
        branch = self._current_branch()
        tip = self._resolve(_LAST_SEEN) if self._remote and cheaply else None
        if self._remote and not tip:
            spec = f"+refs/heads/{self._branch or branch}:{_LAST_SEEN}"
            result = self._network("fetch", "-q", "--no-tags", "--no-recurse-submodules", "--", self._remote, spec)
            if b"couldn't find remote ref" not in result.stderr.lower():
                self._expect(result, "fetch")
                tip = self._resolve(_LAST_SEEN)
        self._move_to(tip or self._resolve("HEAD"))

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
        blobs = {self._prefix + edit.path: self._store(edit) for edit in edits}
        commit = self._commit_tree(blobs, [self._tip] if self._tip else [], message)
        if self._remote:
            self._push(self._remote, commit)
        elif self._resolve("HEAD") == self._tip:
            self._stage(blobs)
            self._git("update-ref", "-m", "mnemo", "HEAD", commit, self._tip or "")
        else:
            raise ConflictError
        self._move_to(commit)

    def baseline(self) -> dict[str, Stored]:
        """The files as of the last commit that the checkout is known to share with the storage."""
        if not self._is_in_own_repository():
            return {}
        shared = (git.ask(self._root, "merge-base", "HEAD", ref) for ref in (_LAST_SEEN, "@{upstream}"))
        commit = next(filter(None, shared), None) if self._remote else self._resolve("HEAD")
        if not commit:
            return {}
        edited = set(self._text("diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--").split("\0"))
        return {
            path: Stored(self._content(path, blob) if path in edited else (self._root / path).read_bytes(), blob)
            for path, blob in self._list(commit).items()
        }

    def update_checkout(self) -> None:
        """Bring the branch up to the storage's commit, once the store's files in the work tree are."""
        head, tip = self._resolve("HEAD"), self._tip
        base = head and tip and git.ask(self._root, "merge-base", head, tip)
        if not tip or base == tip:
            return
        changed = self._changed(base, tip)
        ours = {path: blob for path, blob in changed.items() if self._is_ours(path)}
        is_whole = len(ours) == len(changed)
        self._stage(ours)
        if head is None or (base == head and (is_whole or self._check_out(head, tip))):
            if head is None and not is_whole:
                self._check_out(None, tip)
            commit = tip
        elif is_whole:
            commit = self._commit_tree(ours, [head, tip], "Merge the agent store")
        elif ours.keys() & self._changed(head, tip):
            # Merging other people's files is for the user's own `git pull`, which will find these the same.
            commit = self._commit_tree(ours, [head], "Update the agent store")
        else:
            return
        self._git("update-ref", "-m", "mnemo", "HEAD", commit, head or "")

    @cached_property
    def _prefix(self) -> str:
        """Where the root lies in its repository, which is made if need be."""
        if not self._is_in_own_repository():
            self._git("init", "-q", f"--initial-branch={self._branch or 'main'}")
        return self._text("rev-parse", "--show-prefix")

    @cached_property
    def _top(self) -> Path:
        return self._root.resolve().joinpath(*[".."] * self._prefix.count("/")).resolve()

    @cached_property
    def _git_dir(self) -> Path:
        return Path(self._text("-C", str(self._top), "rev-parse", "--absolute-git-dir"))

    def _is_in_own_repository(self) -> bool:
        """A repository further up is not the store's if it ignores the store, or has nothing to do with its remote."""
        prefix = git.ask(self._root, "rev-parse", "--show-prefix")
        if not prefix:
            return prefix is not None
        if git.ask(self._root, "check-ignore", INDEX):
            return False
        return not self._remote or self._remote in (git.ask(self._root, "remote", "-v") or "").split()

    def _current_branch(self) -> str:
        busy = any((self._git_dir / name).exists() for name in _UNFINISHED)
        branch = git.ask(self._root, "symbolic-ref", "-q", "--short", "HEAD")
        if busy or not branch:
            raise UnavailableError(f"{self._top} is in a merge or rebase, or on no branch; finish that first")
        return branch

    def _move_to(self, commit: str | None) -> None:
        if commit != self._tip:
            self._tip, self._files = commit, None

    def _resolve(self, ref: str) -> str | None:
        return git.ask(self._root, "rev-parse", "-q", "--verify", f"{ref}^{{commit}}")

    def _is_ours(self, path: str) -> bool:
        return path.startswith(self._prefix) and is_store_path(path.removeprefix(self._prefix))

    def _list(self, commit: str | None) -> dict[str, str]:
        listing = self._text("ls-tree", "-r", "-z", commit, "--", INDEX, "memory") if commit else ""
        rows = re.findall(r"100\d+ blob (\w+)\t([^\0]+)\0", listing)
        return {path: blob for blob, path in rows if is_store_path(path)}

    def _changed(self, old: str | None, new: str) -> dict[str, str | None]:
        listing = self._text("-C", str(self._top), "diff-tree", "-r", "-z", "--no-renames", old or self._nothing(), new)
        rows = re.findall(r":\d+ \d+ \w+ (\w+) (\w)\0([^\0]+)\0", listing)
        return {path: None if status == "D" else blob for blob, status, path in rows}

    def _nothing(self) -> str:
        return self._text("hash-object", "-t", "tree", "--stdin")

    def _content(self, path: str, blob: str) -> bytes:
        # Through the repository's filters, here and in `_store`, since they may encrypt.
        return self._git("-C", str(self._top), "cat-file", "--filters", f"--path={self._prefix}{path}", blob)

    def _store(self, edit: Edit) -> str | None:
        if edit.data is None:
            return None
        return self._text("hash-object", "-w", "--stdin", f"--path={edit.path}", stdin=edit.data)

    def _stage(self, blobs: Blobs, env: Mapping[str, str] | None = None) -> None:
        none = f"0 {'0' * len(self._tip or '')}"
        lines = "".join(f"{f'100644 {blob}' if blob else none}\t{path}\0" for path, blob in blobs.items())
        self._git("-C", str(self._top), "update-index", "-z", "--index-info", stdin=os.fsencode(lines), env=env)

    def _commit_tree(self, blobs: Blobs, parents: Sequence[str], message: str) -> str:
        with tempfile.TemporaryDirectory(prefix="mnemo-", dir=self._git_dir) as folder:
            apart = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            if parents:
                self._git("read-tree", parents[0], env=apart)
            self._stage(blobs, apart)
            tree = self._text("write-tree", env=apart)
        arguments = ["commit-tree", tree, *(word for parent in parents for word in ("-p", parent))]
        try:
            return self._text(*arguments, stdin=f"{message}\n".encode())
        except UnavailableError:  # a machine that only runs an agent may have no git identity
            return self._text(*arguments, stdin=f"{message}\n".encode(), env=_NOBODY)

    def _check_out(self, head: str | None, tip: str) -> bool:
        """A fast-forward of the other files, which git refuses if it would touch one that was edited."""
        git.run(self._top, "update-index", "-q", "--refresh")
        return git.run(self._top, "read-tree", "-m", "-u", head or self._nothing(), tip).returncode == 0

    def _push(self, remote: str, commit: str) -> None:
        spec = f"{commit}:refs/heads/{self._branch or self._current_branch()}"
        result = self._network("push", "-q", "--no-follow-tags", "--recurse-submodules=no", "--", remote, spec)
        if result.returncode and re.search(_LOST_RACE, result.stderr):
            self._refused = [*(tip for tip in self._refused if tip == self._tip), self._tip]
            if len(self._refused) < _MAX_REFUSALS:
                raise ConflictError
        self._expect(result, "push")
        self._git("update-ref", _LAST_SEEN, commit)

    def _network(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return git.run(self._root, *arguments, timeout=round(self.timeout, 1), env=_NO_PROMPTS)

    def _git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        name = arguments[2] if arguments[0] == "-C" else arguments[0]
        return self._expect(git.run(self._root, *arguments, stdin=stdin, env=env), name)

    def _text(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self._git(*arguments, stdin=stdin, env=env)).removesuffix("\n")

    @staticmethod
    def _expect(result: subprocess.CompletedProcess[bytes], name: str) -> bytes:
        if result.returncode:
            lines = result.stderr.decode("utf-8", "replace").splitlines()
            cause = next((line for line in lines if line.strip() and not line.startswith(("To ", "hint:"))), "")
            raise UnavailableError(f"git {name} failed ({without_credentials(cause.removeprefix('fatal: '))})")
        return result.stdout
