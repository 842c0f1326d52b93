"""Having git merge two commits, away from the work tree and the index."""

import json
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.git.repository import Blob, Repository, Tree, join

_USAGE_ERROR = 129


class Versions(NamedTuple):
    base: Blob | None = None
    mine: Blob | None = None
    theirs: Blob | None = None


def merge(
    repo: Repository, mine: str, theirs: str, folder: str, own_globs: Sequence[str]
) -> tuple[Tree, dict[str, Versions]]:
    """Return the files that git merged, and the versions of those that it did not, so never a conflict marker.

    Files in `folder` that match `own_globs` are left to the caller if both sides changed them, unless the user has
    chosen a driver for them. As a `merge.*.driver`, the caller would be started once for each.
    """
    with tempfile.TemporaryDirectory(prefix=repo.scratch_prefix, dir=repo.git_dir) as scratch:
        attributes = Path(scratch, "attributes")
        attributes.write_bytes(_attributes(repo, folder, own_globs))
        # By default, a new file in a folder that the other side emptied is a conflict.
        settings = ("-c", f"core.attributesFile={attributes}", "-c", "merge.directoryRenames=false")
        flags = ("--write-tree", "-z", "--no-messages", "--allow-unrelated-histories")
        result = git.run(repo.top, *settings, "merge-tree", *flags, mine, theirs, timeout=repo.timeout)
        if result.returncode == _USAGE_ERROR:
            tree, rows = _merge_in_scratch_folder(repo, settings, mine, theirs)
        elif result.returncode not in (0, 1) or not result.stdout:
            raise git.GitError("git merge failed", result.stderr, repo.remedy)
        else:
            written, *rows = os.fsdecode(result.stdout).split("\0")[:-1]
            tree = repo.tree(written)
    unmerged: dict[str, Versions] = {}
    for row in rows:
        about, _, path = row.partition("\t")
        mode, blob, stage = about.split()
        tree.pop(path, None)
        path = re.sub(f"~(?:{mine}|{theirs})$", "", path)  # git moved it out of the way of a folder or a link
        unmerged[path] = unmerged.get(path, Versions())._replace(**{Versions._fields[int(stage) - 1]: Blob(mode, blob)})
    return tree, unmerged


def _attributes(repo: Repository, folder: str, globs: Sequence[str]) -> bytes:
    """The user's global attributes, after lines that keep git's text merge off some files. Later lines win."""
    start = re.sub(r"[*?[\\]", r"\\\g<0>", f"/{folder}")
    lines = "".join(f"{json.dumps(start + glob, ensure_ascii=False)} merge=binary\n" for glob in globs)
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/attributes")
    users = repo.top / (repo.ask("config", "--path", "core.attributesFile") or usual)
    own = b"" if repo.ask("config", "merge.default") else os.fsencode(lines)
    return own + (users.read_bytes() if os.access(users, os.R_OK) and users.is_file() else b"")


def _merge_in_scratch_folder(
    repo: Repository, settings: Sequence[str], mine: str, theirs: str
) -> tuple[Tree, list[str]]:
    """Before 2.38, git merges only in a work tree. It gets one that holds the attributes alone."""
    with repo.scratch_index(mine) as env:
        folder = Path(env["GIT_INDEX_FILE"]).with_name("files")
        folder.mkdir()
        env |= {"GIT_DIR": str(repo.git_dir), "GIT_WORK_TREE": str(folder)}
        attributes = join(repo.rows("ls-files", "-z", ":(glob)**/.gitattributes", env=env, at=folder))
        repo.run("checkout-index", "-uz", "--stdin", stdin=attributes, env=env, at=folder)
        result = git.run(folder, *settings, "merge-recursive", "--", mine, theirs, env=env, timeout=repo.timeout)
        if result.returncode not in (0, 1):
            raise git.GitError("git merge failed", result.stderr, repo.remedy)
        rows = repo.rows("ls-files", "-z", "--unmerged", env=env, at=folder)
        repo.stage({row.partition("\t")[2]: None for row in rows}, env)
        return repo.tree(repo.text("write-tree", env=env)), rows
