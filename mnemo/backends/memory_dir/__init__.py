"""The agent's own memory folder: a topic file for each memory, and a row in the index that the host loads."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from mnemo.backends.base import Delivery, Diagnosis
from mnemo.backends.memory_dir.retirement import plan_retirement, topic_files
from mnemo.backends.provenance import note_name
from mnemo.changes.executor import digest
from mnemo.changes.plan import Plan
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.hosts import claude, codex
from mnemo.hosts.claude import memory_index, rollover, topics
from mnemo.hosts.claude.index_rows import RowContent
from mnemo.hosts.claude.memory_index import ARCHIVE_NAME, INDEX_NAME, MAX_CHARS, MAX_LINES
from mnemo.memory import KINDS, Memory, Outcome, RoutineReason, fingerprint
from mnemo.projects import Project
from mnemo.text.titles import one_line, slugify, with_title
from mnemo.text.triggers import triggers
from mnemo.textfile import decode, read_bytes, size_label

NAME = "memory_dir"

_SLUG_LIMIT = 40  # a row must hold it, the title and some triggers
_DESCRIPTION_LIMIT = 150
# On a disk that ignores case, these would be the index, or instructions to an agent.
_RESERVED = ("memory", "memory-archive-index", "claude", "agents")


def deliver(delivery: Delivery) -> Outcome:
    memory = delivery.memory
    replaced = (memory.replaces, memory.replaced_texts, memory.replaces.values())
    outdated = topic_files(memory.project, *replaced) if memory.replaces else []
    outdated = [(folder, path) for folder, path in outdated if not _holds(path, memory.id)]
    reason = _why_not(memory, is_successor=bool(outdated))
    folders = [] if reason else list(dict.fromkeys(folder for folder, _ in outdated)) or [folder_for(memory)]
    # The successor comes first, so that a retry after a crash in between still finds which folders it belongs in.
    saves = [delivery.apply(partial(_plan_save, folder=folder, delivery=delivery)) for folder in folders]
    for folder, path in outdated:
        delivery.apply(partial(plan_retirement, folder=folder, topic=path))
    if not saves:
        return Outcome(NAME, "skipped", reason=reason)
    folder, ((topic, warnings), changed) = folders[0], saves[0]
    changed = changed or bool(outdated)
    if changed and (memory.runtime == "codex" or memory.user_level):
        host, file = ("Codex", "AGENTS.md") if memory.runtime == "codex" else ("Claude Code", "CLAUDE.md")
        warnings.append(f"{host} does not load {folder / INDEX_NAME} by itself; point to it from your {file}")
    delivery.warnings += warnings
    return Outcome(NAME, "written" if changed else "unchanged", str(topic))


def diagnose(config: Config, project: Project, vault: str) -> Diagnosis:
    folder = claude.memory_dir(project)
    if reason := _why_unused(project):
        return Diagnosis(True, str(folder), f"skipped: {reason}")
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK):
        return Diagnosis(False, str(folder), f"{nearest} is not a folder that you can write to; make it one")
    try:
        index = decode(read_bytes(folder / INDEX_NAME))
    except FileNotFoundError:
        return Diagnosis(True, str(folder), f"no {INDEX_NAME} yet; the first decision or gotcha makes it")
    except (OSError, MnemoError) as error:
        return Diagnosis(False, str(folder), f"cannot read {INDEX_NAME} ({describe(error)}); make it a readable file")
    size = memory_index.measure(index.text, crlf="\r\n" in index.raw)
    usage = f"{INDEX_NAME} uses {size.lines} of {MAX_LINES} lines and {size.chars:,} of {MAX_CHARS:,} characters"
    if size.cut_at:
        return Diagnosis(False, str(folder), f"{usage}; nothing from line {size.cut_at} on loads, so shorten it")
    return Diagnosis(True, str(folder), usage)


def folder_for(memory: Memory) -> Path:
    if memory.runtime == "codex":
        return codex.memory_dir()
    return claude.global_memory_dir() if memory.user_level else claude.memory_dir(memory.project)


def plan_row(plan: Plan, folder: Path, entry: RowContent) -> list[str]:
    """Give a file a row that loads, in place of any that it has. Returns what the user should be told."""
    current = plan.read(folder / INDEX_NAME) or memory_index.SKELETON
    if memory_index.find_row(current, entry.file):
        current = memory_index.remove_row(current, entry.file)
    return _plan_index(plan, folder, rollover.add(current, entry, partial(_own_age, folder)))


def refit_after_undo(plan: Plan, step: Mapping[str, Any]) -> None:
    """Undoing a rollover returns rows to an index that may have grown since, and must not cut off its newest."""
    if step["event"] != "edit" or Path(step["overflow"] or "").name != ARCHIVE_NAME:
        return
    index = Path(step["path"])
    text = plan.read(index)
    if text and digest(text) != step["before"]:
        fitted = rollover.fit(text, lambda _: None)  # from the top, whoever wrote them: the later saves stay
        if fitted and fitted.moved:
            _plan_index(plan, index.parent, fitted)


def _holds(topic: Path, memory_id: str) -> bool:
    mark = topics.read_mark(topic)
    return bool(mark and mark.id == memory_id)


def _why_not(memory: Memory, *, is_successor: bool) -> str | None:
    if memory.properties.get("private"):
        return "the memory is private"
    if is_successor:
        return None
    if memory.replaces and NAME not in (*KINDS[memory.kind].backends, *memory.also):
        return RoutineReason("what it replaces had no topic file")
    return None if memory.runtime == "codex" else _why_unused(memory.project)


def _why_unused(project: Project) -> str | None:
    if not os.path.isdir(claude.config_dir()):
        return f"Claude Code is not set up here ({claude.config_dir()} is missing)"
    cause = claude.auto_memory_off(project)
    return cause and f"Claude Code's auto-memory is off ({cause})"


def _plan_save(plan: Plan, folder: Path, delivery: Delivery) -> tuple[Path, list[str]]:
    memory = delivery.memory
    path = _topic_path(folder, memory)
    is_new = plan.read(path) is None
    if is_new:
        description = one_line(with_title(memory.title, memory.text, _DESCRIPTION_LIMIT), _DESCRIPTION_LIMIT)
        plan.write(path, topics.render(memory, path.stem, description, note_name(delivery)))
    elif memory.amends:
        plan.edit(path, lambda text: topics.amend(text, memory.text, memory.date))
    file = path.relative_to(folder).as_posix()
    indexes = (folder / INDEX_NAME, folder / ARCHIVE_NAME)
    if not is_new and any(memory_index.find_row(plan.read(index) or "", file) for index in indexes):
        return path, []
    entry = RowContent(
        file, memory.title, triggers(memory.text, memory.title), memory.date, topics.host_type(memory.kind)
    )
    warnings = plan_row(plan, folder, entry)
    size = len((plan.read(folder / INDEX_NAME) or "").encode("utf-8", "replace"))
    if size > delivery.config["memory.indexWarnKB"] * 1024 and not warnings:
        warnings.append(
            f"{folder / INDEX_NAME} is {size_label(size)}, over `memory.indexWarnKB`, and every session loads it; "
            "remove rows that you no longer need"
        )
    return path, warnings


def _topic_path(folder: Path, memory: Memory) -> Path:
    """The file that holds this memory, else a free name. The suffix comes from the text, so a repeat finds it."""
    slug, text_hash = slugify(memory.title, _SLUG_LIMIT), fingerprint(memory.text)
    stems = [slug] * (slug not in _RESERVED) + [f"{slug}-{text_hash[:6]}", f"{slug}-{text_hash[:12]}"]
    paths = [folder / f"{stem}.md" for stem in stems]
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


def _plan_index(plan: Plan, folder: Path, fitted: rollover.Fitted) -> list[str]:
    index, archive = folder / INDEX_NAME, folder / ARCHIVE_NAME
    warnings = []
    if count := len(fitted.moved):
        # The archive is written first, so that a crash leaves a row twice rather than nowhere.
        plan.edit(archive, lambda text: rollover.archive(text, fitted.moved), skeleton=rollover.ARCHIVE_SKELETON)
        rows = "row" if count == 1 else f"{count} rows"
        warnings.append(f"{INDEX_NAME} was full, so its oldest {rows} moved to {archive}")
    plan.edit(index, lambda _: fitted.text, skeleton=memory_index.SKELETON, overflow=archive)
    if cut_at := memory_index.measure(fitted.text).cut_at:
        warnings.append(
            f"{index} is too long: the new row loads, but nothing from line {cut_at} on does; "
            "move its prose into topic files"
        )
    return warnings


def _own_age(folder: Path, file: str) -> str | None:
    mark = topics.read_mark(folder / file)
    return mark.id if mark else None  # ids sort by time
