"""Another vault. Its notes are copied whole, so ids, properties, history and edits by hand all stay."""

import filecmp
import os
import posixpath
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from mnemo.backends.base import Listing
from mnemo.backends.registry import VAULT
from mnemo.changes.plan import Plan, free_name
from mnemo.errors import MnemoError, describe
from mnemo.hosts.claude.memory_index import INDEX_NAME
from mnemo.hosts.claude.rules import leaves_project
from mnemo.imports.base import Bad, Copy, Item, Job, Reading, shown_path, some
from mnemo.imports.ledger import key
from mnemo.markdown import frontmatter
from mnemo.markdown.lines import MARKER
from mnemo.masking.secrets import mask
from mnemo.memory import fingerprint
from mnemo.search.reader import exclusion
from mnemo.search.standing import lifecycle
from mnemo.textfile import MAX_FILE_BYTES, decode, fold, has_stray_bytes, read_any, read_bytes
from mnemo.vault import files
from mnemo.vault.layout import saved_notes
from mnemo.vault.lifecycle import lifecycle_of, read_lifecycle
from mnemo.vault.links import scan
from mnemo.vault.location import default_vault, earlier_vaults
from mnemo.vault.note import Note, is_curated, parse_note, stem
from mnemo.vault.resolve import choose, link_key
from mnemo.vault.settings import config_folder, read_settings
from mnemo.workspace import Workspace

TITLE = "the vault"

_ONLY_A_LINK = rf"\s*(?:{MARKER}\s+\[\[[^\[\]]*\]\]\s*)?"
_SAMPLED = 200


class _File(NamedTuple):
    """A file of the source, and its place in this vault."""

    path: str
    key: str
    is_new: bool
    id: str | None = None
    role: str = "attachment"
    is_merged: bool = False  # a MOC that this vault has too


def recognises(path: Path) -> bool:
    is_a_memory_folder = path.name == "memory" and (path / INDEX_NAME).exists()
    if not path.is_dir() or path == default_vault() or (config_folder(path) and not is_a_memory_folder):
        return path.is_dir()
    for name in sorted(name for name in files.walk(path) if name.endswith(".md"))[:_SAMPLED]:
        with suppress(OSError, MnemoError):
            if is_curated(frontmatter.split(read_any(path / name)).properties):
                return True
    return False


def find(workspace: Workspace) -> list[Path]:
    """Notes are left behind in the default vault when the user picks their own."""
    return [default_vault()]


def read(job: Job) -> Reading:
    source, own = Path(os.path.realpath(job.path)), Path(os.path.realpath(job.workspace.index().root))
    if not source.is_dir():
        raise MnemoError(f"{job.path} is not a folder; give the vault's top folder")
    if source.is_relative_to(own) or own.is_relative_to(source):
        raise MnemoError(f"{job.path} overlaps the vault in use; name another to import into with --vault")
    copier = _Copier(job, source)
    return Reading(len(copier.placed) + len(copier.bad), copier.items())


class _Copier:
    """It first gives every file its place, so that links can be made to lead there."""

    def __init__(self, job: Job, source: Path) -> None:
        self._job, self._source, self._index, self._config = job, source, job.workspace.index(), job.workspace.config
        self._settings, self._own_folder = read_settings(source), read_settings(self._index.root).new_note_folder
        self._is_excluded = exclusion(self._config["recall.exclude"])
        self._named: dict[str, list[str]] = defaultdict(list)
        self._taken: set[str] = set()
        self._superseded: dict[str, list[str]] = defaultdict(list)  # this vault's notes, by their successor's id
        self.placed: dict[str, _File] = {}
        self.bad: list[Bad] = []
        self._later = {vault: job.ledger.of(vault) for vault in _used_after(source, self._index.root)}
        paths = sorted(files.walk(source))
        for path in paths:
            self._named[link_key(path)].append(path)
        linked: dict[str | None, None] = {}
        wanted_by_new: dict[str | None, None] = {}
        notes = [path for path in paths if path.lower().endswith(".md") and not self._settings.is_template(path)]
        for path in self._saved(notes) if job.only_saved else notes:
            try:
                note = parse_note(path, self._read(path), self._config)
            except (OSError, MnemoError) as error:
                self.bad.append(Bad(path, describe(error)))
                continue
            if note.curated or not self._settings.is_ignored(path):
                self.placed[path] = self._place(path, note)
                linked |= dict.fromkeys(self._resolve(link.target, path) for link in note.links)
                if self.placed[path].is_new:
                    wanted_by_new |= dict.fromkeys(self._file_of(link.target, path) for link in note.links)
        for path in (path for path in linked if path and not path.lower().endswith(".md")):
            entered, wanted = key(source, path), self._folder(None) + path
            there = self._index.root / wanted
            is_new = entered not in job.ledger and not (there.is_file() and _is_same(there, source / path))
            self.placed[path] = _File(self._free(wanted) if is_new else wanted, entered, is_new)
        if left_out := [path for path in wanted_by_new if path and path not in self.placed]:
            job.warnings.append(f"imported notes link to files that are left out: {some(left_out)}")

    def items(self) -> Iterator[Item]:
        yield from self.bad
        for path, file in sorted(self.placed.items(), key=lambda each: each[1].role != "note"):
            write = self._attach if file.role == "attachment" else self._copy if file.is_new else self._merge
            is_due = file.is_new or file.is_merged
            yield Copy(path, file.key, is_due, partial(write, path, file), counts=file.role == "note")

    def _saved(self, paths: list[str]) -> list[str]:
        """The notes that mnemo wrote, with the MOCs and hubs that lead to nothing else."""
        kept = {path for path, _ in saved_notes(self._source, paths, self._config)}
        targets: dict[str, set[str | None]] = {}
        for path in (path for path in paths if path not in kept):
            with suppress(OSError, MnemoError):
                note = parse_note(path, self._read(path), self._config)
                if fold(stem(path)) == fold(stem(self._config["handoff_note"])):
                    kept.add(path)
                elif note.role != "note":
                    targets[path] = {self._resolve(link.target, path) for link in note.links} - {None}
        for _ in ("moc", "hub"):  # a hub leads to a MOC
            kept |= {path for path, linked in targets.items() if linked and linked <= kept}
        return sorted(kept)

    def _read(self, path: str) -> str:
        if leaves_project(self._source / path, self._source):
            raise MnemoError("it is a link to outside the vault")
        if "\0" in (text := read_any(self._source / path)):
            raise MnemoError("it is binary data")
        return text

    def _resolve(self, target: str, path: str) -> str | None:
        candidates = self._named.get(link_key(target))
        return choose(target, path, candidates) if candidates else None

    def _file_of(self, target: str, path: str) -> str | None:
        """Also a hidden one, which Obsidian does not see but other editors do."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        return self._resolve(target, path) or (beside if os.path.isfile(self._source / beside) else None)

    def _folder(self, type_name: str | None) -> str:
        chosen = (self._config.taxonomy.get(type_name or "") or self._config.note_type("fact")).folder
        folder = self._own_folder if chosen is None else chosen
        return f"{folder}/" if folder else ""

    def _place(self, path: str, note: Note) -> _File:
        index, folder = (
            self._index,
            self._folder(note.type or (note.role == "hub" and self._config.note_type("moc").name) or None),
        )
        memory_id = note.scalar("id") if note.curated else None
        role = "handoff" if fold(stem(path)) == fold(stem(self._config["handoff_note"])) else note.role
        inside = path.removeprefix(f"{self._settings.new_note_folder}/") if self._settings.new_note_folder else path
        wanted = folder + mask(inside.removeprefix(folder))[0].replace("[REDACTED]", "REDACTED")
        file = _File(wanted, key(memory_id) if memory_id else key(self._source, path), False, memory_id, role)
        namesake = next(filter(None, map(index.entry, index.named(wanted))), None)
        if role == "moc" and namesake and namesake.role == "moc" and namesake.private == note.private:
            said = note.text + (note.links_block or "")
            is_a_list = all(re.fullmatch(_ONLY_A_LINK, line) for line in said.split("\n"))
            if is_a_list or file.key in self._job.ledger or namesake.digest == fingerprint(mask(note.text)[0]):
                return file._replace(path=namesake.path, is_merged=True)
        if namesake and role in ("hub", "handoff"):
            return file._replace(path=namesake.path)
        same = index.with_id(memory_id) if memory_id else None
        state = read_lifecycle(note.properties if note.curated else {})
        if same and state.superseded_by and not lifecycle(same).superseded_by:
            self._superseded[state.superseded_by].append(same.path)
        if not same and not (state.supersedes or state.superseded_by or state.parents):
            digest = fingerprint(mask(note.text)[0]) if note.text.strip() else None
            alike = index.marked(f"text:{digest}") if memory_id else [namesake] if namesake else []
            project = note.scalar("project")
            alike = [each for each in alike if each.digest == digest and not lifecycle(each).superseded_by]
            same = next((each for each in alike if not memory_id or each.project in (None, project)), None)
        there = same.path if same else None
        if not there and (self._job.is_resumed or file.key in self._job.ledger):
            there = self._earlier_copy(path, wanted)
        if there and self._job.is_resumed:
            self._job.ledger.add(file.key)
        if there or file.key in self._job.ledger:
            return file._replace(path=there or wanted)
        # It may have been edited, moved or deleted there, which this older copy would undo.
        if later := next((vault for vault, ledger in self._later.items() if file.key in ledger), None):
            self._job.warnings.append(
                f"notes that were imported into {shown_path(later, self._job.workspace.project)} are left out, since "
                "that vault has their latest state; import it, or take the old copies with --again"
            )
            return file
        return file._replace(path=self._free(wanted), is_new=True)

    def _earlier_copy(self, path: str, wanted: str) -> str | None:
        """A note without an id is known by its time, which its copy was given."""
        time = (self._source / path).stat().st_mtime_ns
        for name in (wanted, *(f"{wanted[:-3]} ({number}){wanted[-3:]}" for number in range(2, 10))):
            if (status := files.file_status(str(self._index.root / name))) and status.st_mtime_ns == time:
                return name
        return None

    def _free(self, wanted: str) -> str:
        """A name that this vault does not have in any folder, so that its own links keep their meaning."""
        (base, ending), free, number = posixpath.splitext(wanted), wanted, 1
        while (
            fold(free) in self._taken
            or self._index.named(free)
            or os.path.lexists(self._index.root / free)
            or (number > 1 and link_key(free) in self._named)
        ):
            number += 1
            free = f"{base} ({number}){ending}"
        self._taken.add(fold(free))
        return free

    def _copy(self, path: str, file: _File) -> bool:
        job, root = self._job, self._index.root
        try:
            text, count = mask(self._relinked(self._read(path), path, file.path))
            status = (self._source / path).stat()
        except OSError as error:
            raise MnemoError(describe(error)) from None
        changes: dict[str, object] = (
            {"private": True} if self._is_excluded(path) and not self._is_excluded(file.path) else {}
        )
        disputed = lifecycle_of(text, self._config).conflicts_with if ".md" in text else ()
        if any(each in self.placed for each in disputed):
            changes["conflicts_with"] = [self.placed[each].path if each in self.placed else each for each in disputed]
        text = self._with(text, changes) if changes else text

        def planner(plan: Plan) -> None:
            if plan.read(root / file.path) not in (None, text):
                raise MnemoError(f"{file.path} appeared in this vault meanwhile; run the import again")
            plan.write(root / file.path, text)
            for old in self._superseded.get(file.id or "", ()):  # it was corrected in the source since the last import
                plan.edit(root / old, partial(self._with, changes={"superseded_by": file.id}))

        with job.change.about(backend=VAULT, subject=file.id):
            job.change.apply(planner, root)
        if not job.change.dry_run:  # a note that states no date has that of its file
            with suppress(OSError):
                os.utime(root / file.path, ns=(status.st_atime_ns, status.st_mtime_ns))
        job.masked += count
        return True

    def _with(self, text: str, changes: dict[str, object]) -> str:
        return frontmatter.set_properties(
            text, {self._config.property_name(name): each for name, each in changes.items()}
        )

    def _merge(self, path: str, file: _File) -> bool:
        """List its new notes in this vault's MOC of the same name."""
        for link in scan(self._read(path)).links:
            listed = self.placed.get(self._resolve(link.target, path) or "")
            if listed and listed.role == "note" and (listed.is_new or self._job.is_resumed):
                self._job.unlisted.append(Listing(self._index.root / file.path, "", stem(listed.path)))
        return False

    def _relinked(self, text: str, path: str, new_path: str) -> str:
        for link in reversed(scan(text).links):
            old = self._resolve(link.target, path)
            new = self.placed[old].path if old in self.placed else None
            if not new or choose(link.target, new_path, [new]) == new:
                continue
            name = new if len(self._named[link_key(old or "")]) > 1 else new.rpartition("/")[2]
            relative = quote(posixpath.relpath(new, posixpath.dirname(new_path) or "."))
            target = name.removesuffix(".md") if link.wiki else relative
            text = text[: link.target_start] + target + text[link.target_end :]
        return text

    def _attach(self, path: str, file: _File) -> bool:
        job, root, source = self._job, self._index.root, self._source / path
        if leaves_project(source, self._source) or not os.access(source, os.R_OK):
            raise MnemoError("it cannot be read, or is a link to outside the vault")
        if job.change.dry_run:
            return True
        # A plan writes only text. So the file is moved in from the trash, which is where an undo puts it back.
        staged = free_name(root / ".trash" / source.name)
        staged.parent.mkdir(exist_ok=True)
        text = decode(read_bytes(source)) if source.stat().st_size <= MAX_FILE_BYTES else None
        if text and not has_stray_bytes(text.raw) and "\0" not in text.raw:
            clean, count = mask(text.raw)
            staged.write_bytes(text.encode(clean))
            job.masked += count
        else:
            shutil.copyfile(source, staged)
        with job.change.about(backend=VAULT):
            job.change.apply(lambda plan: plan.move(staged, root / file.path), root)
        return True


def _used_after(source: Path, own: Path) -> list[Path]:
    """The vaults that were in use between `source` and this one, and are still there; the latest first."""
    used = [default_vault(), *earlier_vaults()][::-1]
    place = next((at for at, vault in enumerate(used) if os.path.realpath(vault) == str(source)), 0)
    return [vault for vault in used[:place] if os.path.isdir(vault) and vault != own]


def _is_same(one: Path, other: Path) -> bool:
    return other.is_file() and filecmp.cmp(one, other, shallow=False)
