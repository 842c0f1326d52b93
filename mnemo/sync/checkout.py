"""Having git check out a merged commit, and taking up again a checkout that was stopped."""

import os
from pathlib import Path, PurePosixPath

from mnemo import state
from mnemo.errors import UnavailableError
from mnemo.git import GitError
from mnemo.git.repository import Blob, differing
from mnemo.sync.repository import VaultRepository


class InTheWayError(UnavailableError):
    """Checking out would overwrite something that is not committed. Nothing was written."""


def check_out(repo: VaultRepository, old: str | None, new: str) -> None:
    """Bring the work tree, the index and the branch from `old` to `new`."""
    before = repo.tree(old)
    changes = differing(before, repo.tree(new))
    left_out = {path: blob for path, blob in changes.items() if repo.is_left_out(path)}
    paths = [path for path, blob in changes.items() if path not in left_out and not (blob and blob.is_repository)]
    _check_free(repo, [path for path in paths if path not in before])
    for path in repo.attribute("filter", (path for path in paths if path in before and path.endswith(".md"))):
        if blob := changes[path]:
            repo.read(blob.id, path)  # git deletes a note before it finds that the filter fails
    modes = {file: file.stat().st_mode for file in map(repo.top.joinpath, paths) if _is_plain(file)}
    command = ("read-tree", "-m", "-u", old or repo.text("hash-object", "-t", "tree", "--stdin"), new)
    with repo.taking_locks():
        repo.stage(left_out)  # git does not write a file that the index already has
        repo.run("update-index", "-q", "--refresh")
        try:
            repo.run(*command, "--dry-run")
        except GitError as error:
            if b"Cannot merge" not in error.stderr and b"would be" not in error.stderr:
                raise
            raise InTheWayError(f"the pull would overwrite your work ({error.reason}); commit or stash it") from None
        state.write_state(_record(repo), {"old": old, "new": new})
        repo.run(*command)
    for file, mode in modes.items():  # git knows only the executable bit; a note that was private stays so
        if _is_plain(file):
            file.chmod(mode & 0o666 | ((mode & 0o444) >> 2 if file.stat().st_mode & 0o100 else 0))
    repo.move_head(old, new, {})
    _record(repo).unlink()


def unfinished(repo: VaultRepository) -> str | None:
    """Commit what a stopped checkout had done, so that it is not taken for local edits. Returns the rest, to merge."""
    record, head = state.read_state(_record(repo)), repo.head()
    old, new = record.get("old"), record.get("new")
    if not new or repo.ask("cat-file", "-e", new) is None or repo.contains(head, new) or not repo.contains(head, old):
        _record(repo).unlink(missing_ok=True)
        return None
    if head != old:
        return str(record.get("rest", new))
    before, after = repo.tree(old), repo.tree(new)
    changes, as_before, as_after = differing(before, after), repo.unmodified(old), repo.unmodified(new)
    found = {
        path: blob if path in as_after or repo.is_left_out(path)
        else before[path] if path in as_before
        else _origin(repo, path, before.get(path), blob)
        for path, blob in changes.items()
    }  # fmt: skip
    if all(blob == before.get(path) for path, blob in found.items()):
        return str(new)
    done = rest = new
    if found != changes:
        done = repo.commit_tree(found, [old] if old else [], "Keep what an interrupted sync had pulled")
        rest = repo.commit_tree(changes, [done, new], "Finish an interrupted sync")
    state.write_state(_record(repo), {"old": old, "new": new, "rest": rest})
    repo.move_head(old, done, found)
    return str(rest)


def _origin(repo: VaultRepository, path: str, old: Blob | None, new: Blob | None) -> Blob | None:
    """The version that a file was edited from, by the lines that they share. None if it is gone, or written anew.

    Git deletes a file and then writes it, so a kill can leave it missing or cut short. Such a stump is removed.
    """
    file = repo.top / path
    if not _is_plain(file):
        return old if old and not old.is_file and os.path.lexists(file) else None
    data = file.read_bytes()
    contents = {blob: repo.read(blob.id, path) if blob and blob.is_file else b"" for blob in (old, new, None)}
    if contents[new].startswith(data):
        file.unlink()
        return None
    lines = set(data.splitlines())
    return min(contents, key=lambda blob: len(lines.symmetric_difference(contents[blob].splitlines())))


def _check_free(repo: VaultRepository, added: list[str]) -> None:
    """Git itself would overwrite a file that it ignores."""
    folders = {str(folder) for path in added for folder in PurePosixPath(path).parents[:-1]}
    for path in (*added, *(name for name in folders if (repo.top / name).is_symlink() or (repo.top / name).is_file())):
        if os.path.lexists(repo.top / path) and repo.run("ls-files", "--others", "--", f":(icase,literal){path}"):
            raise InTheWayError(f"the pull would overwrite {repo.top / path}, which git does not track; move it away")


def _is_plain(path: Path) -> bool:
    """Whether it is a file, and not reached through a link, which may lead out of the repository."""
    return path.is_file() and path.resolve() == path


def _record(repo: VaultRepository) -> Path:
    return repo.git_dir / "mnemo-sync.json"
