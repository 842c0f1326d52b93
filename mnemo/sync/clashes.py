"""Renaming this machine's new files whose name the other has used. No other machine links to them yet."""

import itertools
import posixpath
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

from mnemo.git.repository import Blob, Tree, differing
from mnemo.sync.notes import StoredNotes
from mnemo.sync.renames import with_new_title
from mnemo.textfile import fold
from mnemo.vault.links import Link, replace_links
from mnemo.vault.note import stem
from mnemo.vault.resolve import choose, link_key

_MAX_STEM_BYTES = 215


def rename_clashes(notes: StoredNotes, base: Tree, mine: Tree, theirs: Tree, taken: set[str]) -> dict[str, str]:
    """Change `mine`, and return the new names. Two copies of one note get the same name instead, so that they merge."""
    arriving = {fold(path): path for path in theirs.keys() - base.keys() if notes.repo.is_visible(path)}
    names = {posixpath.basename(key): path for key, path in arriving.items()}
    renamed = {}
    for path in sorted(filter(notes.repo.is_visible, mine.keys() - base.keys())):
        blob, rival = mine[path], path if path in theirs else arriving.get(fold(path))
        if not rival and (elsewhere := names.get(fold(posixpath.basename(path)))) and notes.id(path, blob):
            rival = elsewhere  # in another folder, but a bare link could reach either
        if not rival or not blob.is_file or (rival != path and rival in mine):
            continue
        if _is_same_note(notes, path, blob, rival, theirs[rival]):
            mine[rival] = mine.pop(path)
        else:
            renamed[path] = free_name(path, map(str, itertools.count(2)), taken)
    for path, changed in differing(base, mine).items() if renamed else ():
        if changed and notes.is_note(path, changed):
            mine[path] = _relinked(notes, path, changed, base.get(path), renamed)
    for old, new in renamed.items():
        mine[new] = mine.pop(old)
    return renamed


def free_name(path: str, marks: Iterable[str], taken: set[str]) -> str:
    """The path with the first mark that gives a name not yet `taken`, which it then is."""
    old = PurePosixPath(path)
    start = old.stem if len(old.name.encode(errors="replace")) < 250 else old.stem[: _MAX_STEM_BYTES // 4]
    name = next(name for mark in marks if fold(name := f"{start} {mark}{old.suffix}") not in taken)
    taken.add(fold(name))
    return str(old.with_name(name))


def _is_same_note(notes: StoredNotes, path: str, mine: Blob, rival: str, theirs: Blob) -> bool:
    if mine.id == theirs.id or (notes.is_list(path, mine) and notes.is_list(rival, theirs)):
        return True
    own_id = notes.id(path, mine)
    return bool(own_id) and own_id == notes.id(rival, theirs)


def _relinked(notes: StoredNotes, path: str, blob: Blob, base: Blob | None, renamed: Mapping[str, str]) -> Blob:
    """Point a note's links at the renamed files, in the lines that were written on this machine."""
    before, shared = notes.text(path, blob), set(notes.text(path, base).split("\n"))
    lines, source = before.split("\n"), notes.repo.from_vault(path)
    by_key = {link_key(old): (notes.repo.from_vault(old), new) for old, new in renamed.items()}

    def follow(link: Link) -> str | None:
        old, new = by_key.get(link_key(link.target), ("", ""))
        if not old or lines[link.line - 1] in shared or not choose(link.target, source, [old]):
            return None
        written, name = before[link.target_start : link.target_end], posixpath.basename(new)
        name = name if fold(link.target).endswith(fold(PurePosixPath(old).suffix)) else stem(name)
        target = written[: written.rfind("/") + 1] + (name if link.wiki else quote(name))
        return before[link.start : link.target_start] + target + before[link.target_end : link.end]

    after = replace_links(before, follow)
    if path in renamed:
        after = with_new_title(after, path, renamed[path])
    return blob if after == before else notes.store(path, blob, after)
