"""File and folder names that break links or sync, and the copies that sync tools leave behind."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from mnemo.health.findings import Finding, Repair
from mnemo.health.renaming import Renamer
from mnemo.health.subject import Subject
from mnemo.textfile import fold
from mnemo.vault.names import name_problem, safe_name, sync_conflict_original
from mnemo.vault.resolve import link_key
from mnemo.vault.settings import read_settings

# Most names are of this form, and need no closer look.
_PLAIN = re.compile(r"(?!(?i:con|prn|aux|nul|com|lpt))[\w(][\w ,'&()—-]{0,58}[\w)]\.\w{1,8}")


def check(subject: Subject) -> Iterator[Finding]:
    by_key, settings = subject.graph.paths_by_key, read_settings(subject.root)

    def is_checked(path: str) -> bool:
        return subject.may_name(path) and not settings.is_template(path) and not settings.is_ignored(path)

    renamer, taken, folders = Renamer(subject), set(by_key), set()
    for path in sorted(path for paths in by_key.values() for path in paths):
        folder, _, name = path.rpartition("/")
        if folder not in folders and is_checked(path):
            folders.add(folder)
        if original := sync_conflict_original(name):
            if is_checked(path):
                yield _conflict_copy(subject, path, posixpath.join(folder, original))
        elif not _PLAIN.fullmatch(name) and (problem := name_problem(name)) and is_checked(path):
            yield _bad_name(path, problem, renamer, taken)
    for paths in (paths for paths in by_key.values() if len(paths) > 1):
        first_spelling: dict[str, str] = {}
        for path in sorted(filter(is_checked, paths)):
            if (twin := first_spelling.setdefault(fold(path), path)) != path:
                message = f"differs from {twin} only in letter case, so macOS and Windows keep just one of them"
                yield Finding("bad_name", "error", path, message, "merge the two, or rename one", target=twin)
    yield from _bad_folders(folders)


def _conflict_copy(subject: Subject, path: str, original: str) -> Finding:
    if original not in subject.graph.paths_by_key.get(link_key(original), ()):
        message, fix = "is a sync-conflict copy whose original is gone", "give it the original's name, or delete it"
    else:
        message, fix = "is a sync-conflict copy, which may hold lost edits", "merge it into the original, and delete it"
    target = original if subject.may_name(original) else None
    return Finding("sync_conflict", "error", path, message, fix, target=target)


def _bad_name(path: str, problem: str, renamer: Renamer, taken: set[str]) -> Finding:
    base, suffix = posixpath.splitext(posixpath.basename(path).rstrip(" ."))
    name = safe_name(base) + suffix
    breaks_links = "link" in problem
    finding = Finding("bad_name", "error" if breaks_links else "warning", path, f"the name {problem}", "rename it")
    if link_key(name) in taken or name_problem(name):
        return finding._replace(fix="rename it in Obsidian, which updates the links to it")
    taken.add(link_key(name))
    return finding._replace(
        fix="`mnemo health --fix --rename` renames it, with every link to it",
        target=posixpath.join(posixpath.dirname(path), name),
        repair=Repair(partial(renamer.plan, path, name), renames=True),
    )


def _bad_folders(folders: set[str]) -> Iterator[Finding]:
    levels = [folder.split("/") for folder in folders if folder]
    for folder in sorted({"/".join(parts[: depth + 1]) for parts in levels for depth in range(len(parts))}):
        if problem := name_problem(posixpath.basename(folder)):
            fix = "rename it in Obsidian, which updates the links into it"
            yield Finding("bad_name", "warning", folder, f"the folder's name {problem}", fix)
