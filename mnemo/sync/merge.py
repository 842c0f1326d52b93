"""Merging two commits into a tree, without touching the work tree."""

import itertools
import posixpath
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import quote

from mnemo.changes import hunks
from mnemo.config import Config
from mnemo.git.history import RENAMES, file_changes
from mnemo.git.repository import Blob, Tree, differing
from mnemo.markdown.merging import ConflictError
from mnemo.memory import today
from mnemo.sync.lines import merge_note, merge_text
from mnemo.sync.renames import with_new_title
from mnemo.sync.repository import VaultRepository
from mnemo.textfile import Decoded, decode, decode_any, fold, is_wide
from mnemo.vault.links import Link, replace_links
from mnemo.vault.names import safe_name
from mnemo.vault.note import Note, parse_note, stem
from mnemo.vault.resolve import choose, link_key

_MAX_STEM_BYTES = 215


class Merge:
    """Merges two commits into `tree`, which is complete only without `conflicts`. `keep` settles the vault's."""

    def __init__(
        self, repo: VaultRepository, config: Config, base: str | None, mine: str, theirs: str, keep: str | None
    ) -> None:
        self._repo, self._config, self._keep = repo, config, keep
        self._base, self._mine, self._theirs = map(repo.tree, (base, mine, theirs))
        self._names = {fold(posixpath.basename(path)) for path in (*self._mine, *self._theirs)}
        self.conflicts: list[str] = []
        self.renamed: dict[str, str] = {}  # this machine's files whose name the other has taken
        self.copies: dict[str, str] = {}  # this machine's side of each conflict, when both are kept
        if base:
            self._follow_renames(base, mine, self._mine, self._theirs)
            self._follow_renames(base, theirs, self._theirs, self._mine)
        self._rename_clashes()
        self.tree: Tree = dict(self._mine)
        for path in differing(self._base, self._theirs):
            self._merge_path(path)
        folders = {str(folder) for path in differing(self._base, self.tree) for folder in _folders(path, self.tree)}
        self.conflicts += sorted(folders & self.tree.keys())

    def _follow_renames(self, base: str, commit: str, side: Tree, other: Tree) -> None:
        """Carry the other side's edits over to the notes that this side moved."""
        edited = {path for path, blob in self._base.items() if path not in side and other.get(path, blob) != blob}
        if not edited:
            return
        for _, _, old, new in file_changes(self._repo.text("diff-tree", *RENAMES, base, commit)):
            if old in edited and new not in other and self._id(old, other[old]) == self._id(new, side[new]):
                self._base[new], other[new] = self._base.pop(old), other.pop(old)

    def _rename_clashes(self) -> None:
        """Rename this machine's new files whose name the other has used. No other machine links to them yet."""
        arriving = {fold(path): path for path in self._theirs.keys() - self._base.keys()}
        names = {posixpath.basename(key): path for key, path in arriving.items()}
        for path in sorted(self._mine.keys() - self._base.keys()):
            rival = path if path in self._theirs else arriving.get(fold(path))
            blob = self._mine[path]
            if not self._is_visible(path) or not blob.is_file:
                continue
            if not rival and (elsewhere := names.get(fold(posixpath.basename(path)))) and self._id(path, blob):
                rival = elsewhere  # in another folder, but a bare link could reach either
            if not rival or not self._is_visible(rival) or (rival != path and rival in self._mine):
                continue
            if self._is_same_note(path, rival):
                self._mine[rival] = self._mine.pop(path)
            else:
                self.renamed[path] = self._free_name(path, map(str, itertools.count(2)))
        if self.renamed:
            for path in differing(self._base, self._mine):
                if path in self._mine and self._is_note(path, self._mine[path]):
                    self._mine[path] = self._relinked(path)
            for old, new in self.renamed.items():
                self._mine[new] = self._mine.pop(old)

    def _is_same_note(self, path: str, rival: str) -> bool:
        mine, theirs = self._mine[path], self._theirs[rival]
        if mine.id == theirs.id or (self._is_list(path, mine) and self._is_list(rival, theirs)):
            return True
        own_id = self._id(path, mine)
        return bool(own_id) and own_id == self._id(rival, theirs)

    def _relinked(self, path: str) -> Blob:
        """Point a note's links at the renamed files, in the lines that were written on this machine."""
        blob, base = self._mine[path], self._base.get(path)
        before = self._text(blob)
        shared = set(self._text(base).split("\n")) if base else set()
        lines, source = before.split("\n"), path.removeprefix(self._repo.prefix)
        by_key = {link_key(old): (old.removeprefix(self._repo.prefix), new) for old, new in self.renamed.items()}

        def follow(link: Link) -> str | None:
            old, new = by_key.get(link_key(link.target), ("", ""))
            if not old or lines[link.line - 1] in shared or not choose(link.target, source, [old]):
                return None
            written, name = before[link.target_start : link.target_end], posixpath.basename(new)
            name = name if fold(link.target).endswith(fold(PurePosixPath(old).suffix)) else stem(name)
            target = written[: written.rfind("/") + 1] + (name if link.wiki else quote(name))
            return before[link.start : link.target_start] + target + before[link.target_end : link.end]

        after = replace_links(before, follow)
        if path in self.renamed:
            after = with_new_title(after, path, self.renamed[path])
        return blob if after == before else self._stored(blob, after)

    def _merge_path(self, path: str) -> None:
        base, mine, theirs = (tree.get(path) for tree in (self._base, self._mine, self._theirs))
        inner = path.removeprefix(self._repo.prefix)
        if mine == theirs or (mine != base and inner.startswith(".obsidian/workspace")):  # only which panes are open
            return
        try:
            merged = theirs if mine == base else self._merge_file(path, base, mine, theirs, None)
        except ConflictError:
            if not self._keep or not self._repo.in_vault(path):
                self.conflicts.append(path)
                return
            merged = self._settle(path, base, mine, theirs)
        if merged:
            self.tree[path] = merged
        else:
            self.tree.pop(path, None)

    def _settle(self, path: str, base: Blob | None, mine: Blob | None, theirs: Blob | None) -> Blob | None:
        if self._keep == "both":
            if not (mine and theirs):
                return mine or theirs
            marks = (f"(conflicted copy {today()}{f' {n}' * (n > 1)})" for n in itertools.count(1))
            self.copies[path] = self._free_name(path, marks)
            self.tree[self.copies[path]] = mine
        side = "mine" if self._keep == "mine" else "theirs"
        try:
            return self._merge_file(path, base, mine, theirs, side)
        except ConflictError:
            return mine if side == "mine" else theirs

    def _merge_file(
        self, path: str, base: Blob | None, mine: Blob | None, theirs: Blob | None, prefer: str | None
    ) -> Blob:
        if not (mine and theirs and mine.is_file and theirs.is_file):
            raise ConflictError
        mode = theirs.mode if base and base.mode == mine.mode else mine.mode
        if theirs.id in (mine.id, base and base.id) or (base and mine.id == base.id):
            return Blob(mode, theirs.id if base and mine.id == base.id else mine.id)
        old, ours, others = (self._text(blob) if blob and blob.is_file else "" for blob in (base, mine, theirs))
        if "\0" in old + ours + others:
            raise ConflictError
        if self._is_note(path, mine):
            is_list = self._is_list(path, mine)
            if not base and not is_list:  # copies of one note: the longer may hold all of the shorter
                shorter, longer = sorted((ours, others), key=len)
                old = "" if any(hunk.removed for hunk in hunks.diff(shorter, longer)) else shorter
            merged = merge_note(old, ours, others, is_list=is_list, prefer=prefer)
        else:
            merged = merge_text(old, ours, others, is_list=path == f"{self._repo.prefix}.gitignore", prefer=prefer)
        return self._stored(mine._replace(mode=mode), merged)

    def _free_name(self, path: str, marks: Iterable[str]) -> str:
        old = PurePosixPath(path)
        start = old.stem if len(old.name.encode(errors="replace")) < 250 else old.stem[: _MAX_STEM_BYTES // 4]
        name = next(name for mark in marks if fold(name := f"{start} {mark}{old.suffix}") not in self._names)
        self._names.add(fold(name))
        return str(old.with_name(name))

    def _is_visible(self, path: str) -> bool:
        return self._repo.in_vault(path) and "/." not in f"/{path.removeprefix(self._repo.prefix)}"

    def _is_note(self, path: str, blob: Blob) -> bool:
        return self._is_visible(path) and blob.is_file and path.lower().endswith(".md")

    def _note(self, path: str, blob: Blob) -> Note | None:
        if not self._is_note(path, blob):
            return None
        return parse_note(path.removeprefix(self._repo.prefix), self._text(blob), self._config)

    def _id(self, path: str, blob: Blob) -> str | None:
        note = self._note(path, blob)
        return note.scalar("id") if note and note.curated else None

    def _is_list(self, path: str, blob: Blob) -> bool:
        """A MOC, a hub, or the handoff note."""
        note = self._note(path, blob)
        handoff = stem(self._config["handoff_note"])
        return bool(note and (note.role != "note" or fold(stem(path)) in (fold(handoff), fold(safe_name(handoff)))))

    def _text(self, blob: Blob) -> str:
        return self._decoded(blob).text

    def _decoded(self, blob: Blob) -> Decoded:
        data = self._repo.read(blob.id)
        return decode_any(data) if is_wide(data) else decode(data)

    def _stored(self, like: Blob, text: str) -> Blob:
        """Store a text with the encoding, byte order mark and line ends of `like`."""
        original = self._decoded(like)
        return self._repo.store(original.encode(hunks.with_line_ends(original.raw, original.text, text)), like.mode)


def _folders(path: str, tree: Tree) -> Iterable[PurePosixPath]:
    return PurePosixPath(path).parents if path in tree else ()
