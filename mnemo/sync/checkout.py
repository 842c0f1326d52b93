"""Bringing the work tree to a merged commit, in a way that can be stopped at any moment.

Git rewrites a file in place, so a kill can leave it empty or missing, and the next sync would commit that. Here the
new files are laid out in a hidden folder and moved in one by one. Whatever is still in that folder has not arrived.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mnemo import state
from mnemo.errors import UnavailableError
from mnemo.git.repository import Tree, differing, join
from mnemo.sync.repository import VaultRepository
from mnemo.textfile import fold
from mnemo.vault.files import stamp

_STAGING = ".mnemo-sync-"
_SUBMODULE = "160000"


class Unfinished(NamedTuple):
    base: str  # a commit of the work tree as the checkout left it
    target: str


def check_out(repo: VaultRepository, old: str | None, new: str) -> bool:
    """Bring the work tree from `old` to `new`. False if a note was edited meanwhile, and the caller merges again."""
    before, after = repo.tree(old), repo.tree(new)
    paths = _on_disk(repo, before, after)
    stamps = {path: _stamp(repo.top / path) for path in paths}
    if not _is_clear(repo, paths, before):
        return False
    staging = _staging(repo, new)
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    (staging / ".gitignore").write_text("*\n")
    with repo.scratch_index(new) as env:
        arriving = join([path for path in paths if path in after])
        repo.run("checkout-index", "-fz", "--stdin", f"--prefix={staging.as_posix()}/new/", stdin=arriving, env=env)
    state.write_state(_record(repo), {"old": old, "new": new})

    # New notes come before the MOCs that list them, unless something that is leaving holds their name.
    first = {path for path in paths if path not in before and _is_free(repo.top, path)}
    for path in sorted(paths, key=lambda path: (path not in first, path in after)):
        if _stamp(repo.top / path) != (stamps[path] if path in before else None):
            return False
        if path in after:
            _place(staging / "new" / path, repo.top / path)
        else:
            _remove(repo, path)
    repo.move_head(old, new, differing(before, after))
    forget(repo)
    return True


def unfinished(repo: VaultRepository) -> Unfinished | None:
    """Commit the files that a stopped checkout had brought in, so that they are not taken for local edits."""
    record, head = state.read_state(_record(repo)), repo.head()
    old, new = record.get("old"), record.get("new")
    if not new or repo.ask("cat-file", "-e", new) is None or repo.contains(head, new) or not repo.contains(head, old):
        forget(repo)
        return None
    if "base" in record and head != old:
        return Unfinished(record["base"], new)
    before, after = repo.tree(old), repo.tree(new)
    arrived = {path: after.get(path) for path in _on_disk(repo, before, after) if _has_arrived(repo, new, path, after)}
    base = repo.commit_tree(arrived, [old] if old else [], "Keep what an interrupted sync had pulled")
    state.write_state(_record(repo), {"old": old, "new": new, "base": base})
    if head == old:
        repo.move_head(old, base, {**differing(after, before), **arrived})
    return Unfinished(base, new)


def forget(repo: VaultRepository) -> None:
    _record(repo).unlink(missing_ok=True)
    for folder in repo.vault.glob(f"{_STAGING}*"):
        shutil.rmtree(folder, ignore_errors=True)


def _record(repo: VaultRepository) -> Path:
    return repo.git_dir / "mnemo-sync.json"


def _staging(repo: VaultRepository, commit: str) -> Path:
    return repo.vault / f"{_STAGING}{commit[:12]}"


def _on_disk(repo: VaultRepository, before: Tree, after: Tree) -> list[str]:
    modules = {path for tree in (before, after) for path, blob in tree.items() if blob.mode == _SUBMODULE}
    return [path for path in differing(before, after) if path not in modules and not repo.is_left_out(path)]


def _has_arrived(repo: VaultRepository, new: str, path: str, after: Tree) -> bool:
    if path not in after:
        return _stamp(repo.top / path) is None
    if (_staging(repo, new) / ".gitignore").exists():
        return not os.path.lexists(_staging(repo, new) / "new" / path)
    return repo.ask("hash-object", "--", path) == after[path].id  # someone has cleared the folder away


def _is_clear(repo: VaultRepository, paths: list[str], before: Tree) -> bool:
    """Whether these paths can be overwritten. Raises for work outside the vault, and for files that git ignores."""
    dirty = {row[3:] for row in repo.rows("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")}
    tracked = {fold(path) for path in before}
    for path in paths:
        if path in dirty and repo.in_vault(path):
            return False
        if path in dirty:
            raise UnavailableError(f"the pull would overwrite your changes to {repo.top / path}; commit or stash them")
        for step in (path, *map(Path.as_posix, Path(path).parents[:-1])):
            if fold(step) not in tracked and _stamp(repo.top / step) is not None:
                raise UnavailableError(f"the pull would overwrite {repo.top / step}, which git ignores; move it away")
    return True


def _is_free(top: Path, path: str) -> bool:
    return not os.path.lexists(top / path) and all(_stamp(top / folder) is None for folder in Path(path).parents)


def _stamp(path: Path) -> int | None:
    """A value that changes when the file does; None for a folder, or for nothing."""
    try:
        return None if path.is_dir() and not path.is_symlink() else stamp(path.lstat())
    except (FileNotFoundError, NotADirectoryError):
        return None


def _place(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_file() and not target.is_symlink() and not source.is_symlink():
        # Git knows only the executable bit; a note that was private stays so.
        mode = target.stat().st_mode & 0o666
        source.chmod(mode | ((mode & 0o444) >> 2 if source.stat().st_mode & 0o100 else 0))
    state.rename_over(source, target)


def _remove(repo: VaultRepository, path: str) -> None:
    (repo.top / path).unlink(missing_ok=True)
    with suppress(OSError):  # as git does, up to the first folder that still holds something
        for folder in Path(path).parents[:-1]:
            (repo.top / folder).rmdir()
