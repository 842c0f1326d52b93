"""The team's folder in one checkout: finding a memory's file in it, and writing or removing that with its record."""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mnemo.backends.team import folder_of, is_in_vault, records
from mnemo.backends.team.note_file import TeamNote, heading_and_text, parse
from mnemo.changes.plan import Plan
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError
from mnemo.markdown.frontmatter import body_start
from mnemo.memory import fingerprint
from mnemo.projects import Project, is_inside
from mnemo.search.untrusted import MAX_BYTES, markdown_files
from mnemo.text.titles import make_title, slugify
from mnemo.textfile import read_text

_SLUG_CHARS = 50


class Copy(NamedTuple):
    path: Path
    note: TeamNote


class Folder:
    def __init__(self, config: Config, project: Project) -> None:
        self.path, self.project = folder_of(config, project), project
        self.branch = f"{project.worktree} {project.branch}"

    def problem(self, vault: str) -> str | None:
        """Why nothing can be kept here."""
        if not self.project.in_git:
            return "team notes are kept in a git repository, and this is none; save it from inside one"
        if not self.project.worktree.is_dir():
            return f"{self.project.worktree} is gone; share it from another checkout with `mnemo move REF --team`"
        remedy = "set `cascade.team.folder` to another"
        if not is_inside(self.path, self.project.worktree):
            return f"{self.path} is not a folder inside the repository, or links out of it; {remedy}"
        if is_in_vault(self.path, vault):
            return f"{self.path} is part of the vault, so its notes would be there twice; {remedy}"
        nearest = next(path for path in (self.path, *self.path.parents) if os.path.lexists(path))
        return None if nearest.is_dir() else f"{nearest} is not a folder; move it away, or {remedy}"

    def copies(self, is_wanted: Callable[[str, str], bool] = lambda path, text: True) -> list[Copy]:
        """`is_wanted` is given each path and text, to spare parsing them all."""
        found = []
        for path in markdown_files(self.path, self.project.worktree):
            with suppress(OSError, MnemoError):
                if is_wanted(path, text := read_text(path, MAX_BYTES)):
                    found.append(Copy(Path(path), parse(text)))
        return found

    def naming(self, ids: Collection[str], paths: Collection[str] = (), wordings: Collection[str] = ()) -> list[Copy]:
        """The files that may have or supersede one of these ids, are at these paths, or have these fingerprints."""

        def is_wanted(path: str, text: str) -> bool:
            if path in paths or any(each in text for each in ids):
                return True
            return bool(wordings) and fingerprint(heading_and_text(text[body_start(text) :])[1]) in wordings

        return self.copies(is_wanted)

    def free_path(self, note: TeamNote) -> Path:
        """The end of an id is random, so two branches never take the same name."""
        slug, memory_id = slugify(note.title or make_title(note.text), _SLUG_CHARS), slugify(str(note.id))
        paths = [self.path / f"{slug}-{mark}.md" for mark in (memory_id[-8:], memory_id)]
        if free := next((path for path in paths if not os.path.lexists(path)), None):
            return free
        raise UnavailableError(f"{paths[-1]} is in the way and is not this note; rename it")


def plan_writing(plan: Plan, path: Path, source: str, wordings: Iterable[str]) -> None:
    """`wordings` are the fingerprints of the user's own note, which may say more than the file."""
    note = parse(source)
    record = records.read(note.id, plan).adding([note.digest, *wordings], note)
    records.write(plan, str(note.id), record._replace(owed="", is_withdrawn=False, is_unshared=False))
    plan.write(path, source)


def plan_removal(plan: Plan, copy: Copy, owed: str | None = None) -> None:
    """Without `owed`, the memory is no longer shared."""
    plan.remove(copy.path)
    if (record := records.read(copy.note.id, plan)).written:
        record = (
            record._replace(owed="", is_unshared=True) if owed is None else record._replace(owed=owed or record.owed)
        )
        records.write(plan, str(copy.note.id), record._replace(is_withdrawn=True))
