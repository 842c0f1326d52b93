"""A memory's topic files: finding them, writing them, keeping them in step with the note, and taking them out."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

from mnemo.backends.base import Delivery, Fate, Followed, Note
from mnemo.changes.executor import digest
from mnemo.changes.plan import Plan, free_name
from mnemo.changes.reversal import added_lines
from mnemo.errors import UnavailableError
from mnemo.hosts import claude
from mnemo.hosts.claude import memory_index, topics
from mnemo.hosts.claude.index_rows import RowContent
from mnemo.hosts.claude.memory_index import ARCHIVE_NAME, INDEX_NAME
from mnemo.hosts.claude.rollover import plan_fit, plan_row, rows_for
from mnemo.hosts.registry import runtimes
from mnemo.markdown import frontmatter
from mnemo.memory import Action, Memory, fingerprint
from mnemo.projects import Project
from mnemo.text.titles import one_line, slugify, with_title
from mnemo.text.triggers import triggers
from mnemo.textfile import MAX_FILE_BYTES, size_label
from mnemo.vault.linking import without_phantom_links

SET_ASIDE = ".superseded"

_DESCRIPTION_LIMIT = 150
_SLUG_LIMIT = 40  # a row must hold it, the title and some triggers
# On a disk that ignores case, these would be the index, or instructions to an agent.
_RESERVED = ("memory", "memory-archive-index", "claude", "agents")


def topic_files(
    projects: Iterable[Project],
    ids: Collection[str],
    texts: Collection[str],
    paths: Collection[str],
    *,
    set_aside: bool = False,
    spared: Collection[str] = (),
    among: Collection[str] = (),
    run: str | None = None,
) -> list[tuple[Path, Path]]:
    """The folder and file of each copy of these memories; those of `projects` first. `among` spares a search.

    An id counts in any project, but the same words may be another project's own memory.
    The calls of one `run`, such as a batch of corrections, read each file that they do not want only once.
    """
    levels = [(project, level) for project in projects for level in (False, True)]
    own = [host.memory_dir(project, user_level=level) for project, level in levels for host in runtimes()]
    others = [] if among else sorted((claude.config_dir() / "projects").glob("*/memory"))
    digests, named = set(map(fingerprint, texts)), set(paths)
    passed = _passed_over(run) if run else {}

    def is_wanted(folder: Path, path: str, mark: topics.Mark | None) -> bool:
        if mark and (mark.id in ids or (mark.fingerprint in digests and folder in own and mark.id not in spared)):
            return True
        return path in named

    def files_in(folder: Path) -> list[str]:
        if among:
            return [path for path in among if Path(path).is_relative_to(folder)]
        return topics.paths(folder) + (topics.paths(folder / SET_ASIDE) if set_aside else [])

    def wanted_in(folder: Path) -> list[Path]:
        files, known, found = files_in(folder), passed.setdefault(folder, _Passed()), []
        for path in files if among else known.suspects(files, [*ids, *digests], named):
            mark = topics.read_mark(Path(path))
            if is_wanted(folder, path, mark):
                found.append(Path(path))
            else:
                known.add(path, mark)
        return found if among else sorted(found, key=lambda path: (SET_ASIDE in path.parts, path))

    return [(folder, path) for folder in dict.fromkeys([*own, *others]) for path in wanted_in(folder)]


class _Passed:
    """The files of one folder that were read and left alone, by their ids and fingerprints."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._marked: defaultdict[str | None, list[str]] = defaultdict(list)

    def add(self, path: str, mark: topics.Mark | None) -> None:
        self._paths.add(path)
        for key in (mark.id, mark.fingerprint) if mark else ():
            self._marked[key].append(path)

    def suspects(self, files: Iterable[str], keys: Iterable[str], named: Iterable[str]) -> set[str]:
        """The files to read: those not seen before, those with one of these marks, and those named."""
        present = set(files)
        self._paths &= present
        self._paths.difference_update(named, *(self._marked.pop(key, ()) for key in keys))
        return present - self._paths


@lru_cache(maxsize=1)
def _passed_over(run: str) -> dict[Path, _Passed]:
    return {}


def plan_save(plan: Plan, folder: Path, delivery: Delivery) -> tuple[Path, list[str]]:
    memory = delivery.memory
    plan.read(folder / INDEX_NAME, MAX_FILE_BYTES)  # first, so that an index that cannot be used says why at once
    path = _topic_path(folder, memory)
    is_new = plan.read(path) is None
    if is_new:
        text = _topic_text(memory, path.stem, delivery.note_name)
        for date, addition in memory.amendments:
            text = topics.amend(text, addition, date)
        plan.write(path, text)
    elif delivery.action is Action.AMEND:
        plan.edit(path, lambda text: topics.amend(text, memory.text, memory.date))
    file = path.relative_to(folder).as_posix()
    if not is_new and any(rows_for(plan, folder, file)):
        return path, []
    warnings = plan_row(plan, folder, _row(memory, file, topics.host_type(memory.kind)))
    size = len((plan.read(folder / INDEX_NAME) or "").encode("utf-8", "replace"))
    if size > delivery.config["memory.indexWarnKB"] * 1024 and not warnings:
        warnings.append(
            f"{folder / INDEX_NAME} is {size_label(size)}, over `memory.indexWarnKB`, and every session loads it; "
            "remove rows that you no longer need"
        )
    return path, warnings


def plan_refiling(plan: Plan, copy: tuple[Path, Path], delivery: Delivery) -> None:
    """Give a topic file, which comes with its folder, its new kind. Its words stay, and so does an edited row."""
    (folder, topic), memory = copy, delivery.memory
    text, file = plan.read(topic) or "", topic.relative_to(folder).as_posix()
    rows, old_type, new_type = (
        dict(rows_for(plan, folder, file)),
        topics.parse(text).type,
        topics.host_type(memory.kind),
    )
    if not topics.mark(text):
        return
    if old_type != new_type and not _is_edited(text, file, [*rows.values()], delivery.copy):
        for index in rows:
            plan.edit(index, lambda text: memory_index.replace_row(text, file, _row(memory, file, new_type)))
            plan_fit(plan, folder)
    values = {"type": new_type, "kind": memory.kind, "note": delivery.note_name}
    start = frontmatter.body_start(text)

    def revised(line: re.Match[str]) -> str:
        return line[1] + frontmatter.render({line[2]: values[line[2]]}).split("\n")[1] if values[line[2]] else line[0]

    plan.write(topic, re.sub(r"(?m)^( +)(type|kind|note):.*", revised, text[:start]) + text[start:])
    if not rows:  # an earlier attempt may have got no further than the file
        plan_row(plan, folder, _row(memory, file, new_type))


def plan_retirement(plan: Plan, folder: Path, topic: Path, *, spare_edits: bool = True) -> None:
    """Remove a topic file and its rows. If it says more than the vault does, move it to a hidden folder instead."""
    file = topic.relative_to(folder).as_posix()
    for index in (folder / INDEX_NAME, folder / ARCHIVE_NAME):
        listed = plan.read(index) or ""
        if (rest := memory_index.remove_row(listed, file)) != listed:
            plan.write(index, rest)
    text = plan.read(topic)
    if text is None:
        return
    mark, parsed = topics.mark(text), topics.parse(text)
    if spare_edits and not (mark and parsed.note and mark.fingerprint == fingerprint(parsed.body)):
        plan.move(topic, free_name(folder / SET_ASIDE / topic.name))
    else:
        plan.remove(topic)


def plan_following(plan: Plan, folder: Path, topic: Path, note: Note) -> Followed | None:
    """Update or remove a topic file and its row, unless someone has written in either. None if they are in step."""
    text, file, memory = plan.read(topic), topic.relative_to(folder).as_posix(), note.memory
    if text is None:
        return None
    rows = dict(rows_for(plan, folder, file))
    is_edited = _is_edited(text, file, [*rows.values()], note)
    if note.fate is Fate.HIDDEN:  # that cannot wait for a person, so an edited one is set aside, with its row
        if is_edited and rows:
            plan.write(topic, "\n".join([text, *rows.values(), ""]))
        plan_retirement(plan, folder, topic, spare_edits=is_edited)
        return Followed(str(topic))
    if memory is None:
        if not is_edited:
            plan_retirement(plan, folder, topic, spare_edits=False)
        return Followed(str(topic), is_edited)

    copy, name = topics.parse(text), Path(memory.existing_note or "").stem
    wanted = _topic_text(memory, copy.name or topic.stem, name)
    for date, addition in note.amendments:
        wanted = topics.amend(wanted, addition, date)
    mark, said = topics.mark(text), [memory.text, *(text for _, text in note.amendments)]
    is_true = _claims(topics.parts(copy.body)) == _claims(said)
    if not is_true and is_edited:
        was_true = note.says_the_same or (mark and mark.fingerprint == fingerprint(memory.text) and not said[1:])
        return None if was_true else Followed(str(topic), is_edited=True)
    if is_edited or (is_true and copy.note == name):
        return None
    plan.write(topic, wanted)
    content = _row(memory, file, copy.type or "")
    for index in rows if not is_true else ():
        plan.edit(index, lambda text: memory_index.replace_row(text, file, content))
        plan_fit(plan, folder)
    return Followed(str(topic))


def _claims(texts: list[str]) -> list[str]:
    return [fingerprint(without_phantom_links(text)) for text in texts]


def _is_edited(text: str, file: str, rows: list[str], note: Note) -> bool:
    """Whether someone has written in the file or its rows, going by the journal or else by words of their own."""
    copy, mark = topics.parse(text), topics.mark(text)
    written = {line for step in note.steps for line in added_lines(step)}
    derived = [row for row in rows if row not in written]
    # A move rewrites the head of an edited file too, so what it left may not be all mnemo's.
    if all(step.get("after") != digest(text) or step.get("refiled") for step in note.steps):
        first, *later = topics.parts(copy.body)
        is_amended = not {*_claims(later)} <= {*_claims([text for _, text in note.amendments])}
        has_more = set(frontmatter.split(text).properties) != {"name", "description", "metadata"}
        if not mark or mark.fingerprint != fingerprint(first) or is_amended or has_more:
            return True
        derived.append(copy.description or "")
    known = f"{file} {copy.body} {copy.note} {copy.date} {copy.type}".casefold()
    return any(word not in known for line in derived for word in re.findall(r"[^\W\d_]+", line.casefold()))


def _topic_path(folder: Path, memory: Memory) -> Path:
    """The file that holds this memory, else a free name. The suffix comes from the text, so a repeat finds it."""
    slug, text_hash = slugify(memory.title, _SLUG_LIMIT), fingerprint(memory.text)
    stems = (slug, f"{slug}-{text_hash[:6]}", f"{slug}-{text_hash[:12]}")
    paths = [folder / f"{stem}.md" for stem in stems if stem not in _RESERVED]
    for path in paths:
        mark = topics.read_mark(path)
        # A file with the same words may be the very one that this memory replaces.
        if mark and (mark.id == memory.id or (mark.fingerprint == text_hash and not memory.replaces)):
            return path
    if memory.existing_note and (renamed := topics.find(folder, memory.id)):
        return renamed
    if free := next((path for path in paths if not os.path.lexists(path)), None):
        return free
    raise UnavailableError(f"{paths[-1]} is in the way and is not mnemo's; rename it")


def _topic_text(memory: Memory, name: str, note: str | None) -> str:
    description = one_line(with_title(memory.title, memory.text, _DESCRIPTION_LIMIT), _DESCRIPTION_LIMIT)
    return topics.render(memory, name, description, note)


def _row(memory: Memory, file: str, host_type: str) -> RowContent:
    return RowContent(file, memory.title, triggers(memory.text, memory.title), memory.date, host_type)
