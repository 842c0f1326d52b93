"""Having git check out a merged commit, and taking up again a checkout that was stopped.

Git deletes a file and then writes it, so a kill, a full disk or a failing filter would leave a note missing or cut
short. So it writes them in a hidden folder, from which each is moved in whole. It then does the rest in place.
"""

import os
import shutil
from collections import Counter
from pathlib import Path, PurePosixPath

from mnemo import state
from mnemo.errors import UnavailableError
from mnemo.git import GitError
from mnemo.git.repository import Blob, Tree, differing, join
from mnemo.sync.repository import VaultRepository
from mnemo.textfile import fold
from mnemo.vault.files import stamp

_WAITING = ".mnemo-sync-files"


class InTheWayError(UnavailableError):
    """Checking out would overwrite something that is not committed. Nothing was written."""


def check_out(repo: VaultRepository, old: str | None, new: str) -> bool:
    """Bring the work tree, the index and the branch from `old` to `new`. False if an edit stopped it half way."""
    before = repo.tree(old)
    changes = differing(before, repo.tree(new))
    left_out = {path: blob for path, blob in changes.items() if repo.is_left_out(path)}
    files = {path: blob for path, blob in changes.items() if path not in left_out and not (blob and blob.is_repository)}
    stamps = {path: _stamp(repo.top / path) for path in files}
    _check_free(repo, before, [path for path, blob in files.items() if blob])
    command = ("read-tree", "-m", "-u", old or repo.text("hash-object", "-t", "tree", "--stdin"), new)
    with repo.taking_locks():
        repo.stage(left_out)  # git does not write a file that the index already has
        repo.run("update-index", "-q", "--refresh")
        if reason := _refusal(repo, *command, "--dry-run"):
            raise InTheWayError(f"the pull would overwrite your work ({reason}); commit or stash it")
    # Attributes go first, since they say how the others are written.
    attributes = [path for path in files if PurePosixPath(path).name == ".gitattributes"]
    names = Counter(map(fold, files))  # those that differ only in case may be one file
    others = [path for path, blob in files.items() if blob and names[fold(path)] == 1 and path not in attributes]
    laid_out: list[str] = []
    for group in (attributes, others) if attributes else (others,):
        paths = [path for path in group if _can_move_in(repo.top / path, before.get(path), files[path])]
        arriving = [path for path in paths if files[path]]
        _lay_out(repo, new, arriving)
        laid_out += arriving
        state.write_state(_record(repo), {"old": old, "new": new, "laid_out": laid_out})
        for path in sorted(paths, key=lambda path: path in before):  # new notes before the MOCs that list them
            if _stamp(repo.top / path) != stamps[path]:
                return False
            _move_in(repo, path, files[path])
        with repo.taking_locks():
            repo.stage({path: files[path] for path in paths})
    with repo.taking_locks():
        if _refusal(repo, *command):
            return False
    repo.move_head(old, new, {})
    _record(repo).unlink()
    _clear(repo)
    return True


def unfinished(repo: VaultRepository) -> str | None:
    """Commit what a stopped checkout had done, so that it is not taken for local edits. Returns the rest, to merge."""
    record, head = state.read_state(_record(repo)), repo.head()
    old, new = record.get("old"), record.get("new")
    if not new or repo.ask("cat-file", "-e", new) is None or repo.contains(head, new) or not repo.contains(head, old):
        _record(repo).unlink(missing_ok=True)
        rest = None
    elif head != old:
        rest = record.get("rest", new)
    else:
        rest = _keep_arrived(repo, old, new, record.get("laid_out", []))
    _clear(repo)
    return rest


def _keep_arrived(repo: VaultRepository, old: str | None, new: str, laid_out: list[str]) -> str:
    before, after = repo.tree(old), repo.tree(new)
    changes, as_before, as_after = differing(before, after), repo.unmodified(old), repo.unmodified(new)
    waiting = repo.vault / _WAITING
    left = {path for path in laid_out if os.path.lexists(waiting / "new" / path)}
    moved = {*laid_out} - left - as_before if (waiting / ".gitignore").exists() else set()  # else it was cleared away

    def origin(path: str) -> Blob | None:
        """The version that a file is, or was edited from."""
        if path in as_after or repo.is_left_out(path) or path in moved:
            return changes[path]
        return before.get(path) if path in left or os.path.lexists(repo.top / path) else None

    found = {path: origin(path) for path in changes}
    if all(blob == before.get(path) for path, blob in found.items()):
        state.write_state(_record(repo), {"old": old, "new": new})
        return new
    done = rest = new
    if found != changes:
        done = repo.commit_tree(found, [old] if old else [], "Keep what an interrupted sync had pulled")
        rest = repo.commit_tree(changes, [done, new], "Finish an interrupted sync")
    state.write_state(_record(repo), {"old": old, "new": new, "laid_out": laid_out, "rest": rest})
    repo.move_head(old, done, found)
    return rest


def _refusal(repo: VaultRepository, *command: str) -> str | None:
    """Run a checkout, and return git's reason if it would overwrite something."""
    try:
        repo.run(*command)
    except GitError as error:
        if b"Cannot merge" not in error.stderr and b"would be" not in error.stderr:
            raise
        return error.reason
    return None


def _check_free(repo: VaultRepository, before: Tree, arriving: list[str]) -> None:
    """Git itself would overwrite a file that it ignores, and a whole repository where a file takes its name."""
    for path in arriving:
        if path in before and before[path].is_repository and any((repo.top / path).glob("*")):
            raise InTheWayError(f"the pull would overwrite the repository {repo.top / path} with a file; move it away")
    added = [path for path in arriving if path not in before]
    folders = {str(folder) for path in added for folder in PurePosixPath(path).parents[:-1]}
    for path in (*added, *(name for name in folders if (repo.top / name).is_symlink() or (repo.top / name).is_file())):
        if os.path.lexists(repo.top / path) and repo.run("ls-files", "--others", "--", f":(icase,literal){path}"):
            raise InTheWayError(f"the pull would overwrite {repo.top / path}, which git does not track; move it away")


def _can_move_in(file: Path, old: Blob | None, new: Blob | None) -> bool:
    """Whether one rename does it, with no folder to make way and no link to follow out of the repository."""
    if (new and not new.is_file) or Path(os.path.realpath(file)) != file:
        return False
    return file.is_file() if old else not (os.path.lexists(file) or any(map(Path.is_file, file.parents)))


def _lay_out(repo: VaultRepository, commit: str, paths: list[str]) -> None:
    waiting = repo.vault / _WAITING
    waiting.mkdir(mode=0o700, exist_ok=True)
    (waiting / ".gitignore").write_text("*\n")
    with repo.scratch_index(commit) as env:
        prefix = f"--prefix={waiting.absolute().as_posix()}/new/"
        repo.run("checkout-index", "-fz", "--stdin", prefix, stdin=join(paths), env=env)


def _move_in(repo: VaultRepository, path: str, blob: Blob | None) -> None:
    source, target = repo.vault / _WAITING / "new" / path, repo.top / path
    if not blob:
        target.unlink()
        return
    if target.exists():  # git knows only the executable bit; a note that was private stays so
        mode = target.stat().st_mode
        source.chmod(mode & 0o666 | ((mode & 0o444) >> 2 if source.stat().st_mode & 0o100 else 0))
    target.parent.mkdir(parents=True, exist_ok=True)
    state.rename_over(source, target)


def _stamp(file: Path) -> int | None:
    return stamp(file.lstat()) if os.path.lexists(file) else None


def _clear(repo: VaultRepository) -> None:
    for folder in repo.vault.glob(".mnemo-sync-*"):  # an earlier release named it after the commit
        shutil.rmtree(folder, ignore_errors=True)


def _record(repo: VaultRepository) -> Path:
    return repo.git_dir / "mnemo-sync.json"
