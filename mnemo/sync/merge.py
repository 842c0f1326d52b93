"""Merging two commits of a vault. Git does it, and hands over the notes that both changed and its own conflicts."""

import itertools
import posixpath
from pathlib import PurePosixPath

from mnemo.changes import hunks
from mnemo.config import Config
from mnemo.git import merging
from mnemo.git.history import RENAMES, file_changes
from mnemo.git.merging import Versions
from mnemo.git.repository import Blob, differing
from mnemo.markdown.merging import ConflictError
from mnemo.memory import today
from mnemo.sync.clashes import free_name, rename_clashes
from mnemo.sync.lines import merge_note, merge_text
from mnemo.sync.notes import StoredNotes
from mnemo.sync.repository import VaultRepository
from mnemo.textfile import fold
from mnemo.vault.settings import config_folder


class Merge:
    """Merges two commits into `tree`, which is complete only without `conflicts`. `keep` settles the vault's."""

    def __init__(self, repo: VaultRepository, config: Config, mine: str, theirs: str, keep: str | None) -> None:
        self._repo, self._notes, self._keep = repo, StoredNotes(repo, config), keep
        base = repo.ask("merge-base", mine, theirs)
        self._base, self._mine, self._theirs = map(repo.tree, (base, mine, theirs))
        self._names = {fold(posixpath.basename(path)) for path in (*self._mine, *self._theirs)}
        self.conflicts: list[str] = []
        self.copies: dict[str, str] = {}  # this machine's side of each conflict, when both are kept
        before = dict(self._mine)
        self.renamed = rename_clashes(self._notes, self._base, self._mine, self._theirs, self._names)
        if self._mine != before:
            mine = repo.commit_tree(differing(before, self._mine), [mine], "Rename namesakes")
        self.tree, unmerged = merging.merge(repo, mine, theirs, repo.prefix, ("**/*.[mM][dD]", ".*/workspace*"))
        self._drivers = repo.attribute("merge", unmerged)
        moves = (repo.text("diff-tree", *RENAMES, base, side) for side in (mine, theirs) if base and unmerged)
        self._moved_from = {move.new_path: move.path for listing in moves for move in file_changes(listing)}
        for path, versions in unmerged.items():
            self._finish(path, versions)
        folders = {str(folder) for path in self.tree for folder in PurePosixPath(path).parents} if unmerged else set()
        self.conflicts = sorted({*self.conflicts, *(folders & self.tree.keys())})

    def _finish(self, path: str, versions: Versions) -> None:
        # Where a file moved, what git gives as a side's version may be a merge of its own, with markers.
        base, mine, theirs = versions.base, self._mine.get(path, versions.mine), self._theirs.get(path, versions.theirs)
        old = self._moved_from.get(path)
        if old and mine and theirs and not (base and self._notes.id(path, mine) == self._notes.id(path, theirs)):
            # The name is taken, or this is another memory that only looks alike, so an edit stays with the old name.
            base, mine, theirs = None, self._mine.get(path), self._theirs.get(path)
            if self._base[old] not in (self._mine.get(old), self._theirs.get(old)):
                self._finish(old, Versions(self._base[old]))
        # A move outlasts a deletion, or another move.
        is_moved = old and not (mine and theirs)
        if merged := (mine or theirs) if is_moved else self._settled(path, Versions(base, mine, theirs)):
            self.tree[path] = merged

    def _settled(self, path: str, versions: Versions) -> Blob | None:
        _, mine, theirs = versions
        if mine == theirs or self._is_open_panes(path):
            return mine
        if self._repo.in_vault(path) and (merged := self._merged(path, versions, None)):
            return merged
        if not self._keep or not self._repo.in_vault(path):
            self.conflicts.append(path)
            return None
        if self._keep == "mine":
            return self._merged(path, versions, "mine") or mine
        if self._keep == "both" and mine and theirs:
            marks = (f"(conflicted copy {today()}{f' {n}' * (n > 1)})" for n in itertools.count(1))
            self.copies[path] = free_name(path, marks, self._names)
            self.tree[self.copies[path]] = mine
        return self._merged(path, versions, "theirs") or theirs or (mine if self._keep == "both" else None)

    def _is_open_panes(self, path: str) -> bool:
        """Whether it only says which panes are open. Each device may have a config folder of its own."""
        folder, _, name = self._repo.from_vault(path).partition("/")
        vault = self._repo.vault
        return name.startswith("workspace") and (
            folder.startswith(".obsidian") or vault / folder == config_folder(vault)
        )

    def _merged(self, path: str, versions: Versions, prefer: str | None) -> Blob | None:
        """Merge a file's properties and lines. None at a conflict, or if it is not to be merged as text."""
        base, mine, theirs = versions
        is_text = self._drivers.get(path, "text") in ("set", "text")
        if not (is_text and mine and theirs and mine.is_file and theirs.is_file):
            return None
        old, ours, others = (self._notes.text(path, blob) for blob in versions)
        if "\0" in old + ours + others:
            return None
        is_note = self._notes.is_note(path, mine)
        is_list = self._notes.is_list(path, mine) or self._repo.from_vault(path) == ".gitignore"
        if is_note and not base and not is_list:  # copies of one note: the longer may hold all of the shorter
            shorter, longer = sorted((ours, others), key=len)
            old = "" if any(hunk.removed for hunk in hunks.diff(shorter, longer)) else shorter
        try:
            text = (merge_note if is_note else merge_text)(old, ours, others, is_list=is_list, prefer=prefer)
        except ConflictError:
            return None
        return self._notes.store(
            path, mine._replace(mode=theirs.mode) if base and base.mode == mine.mode else mine, text
        )
