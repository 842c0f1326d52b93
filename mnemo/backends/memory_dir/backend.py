"""The memory folder's part in a memory's life."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mnemo.backends.base import (
    Delivery,
    Diagnosis,
    Erased,
    Followed,
    Note,
    Place,
    Step,
    Target,
    reverse_file,
)
from mnemo.backends.memory_dir import sources as sources
from mnemo.backends.memory_dir.retirement import describe_topic, plan_retirement, topic_files
from mnemo.changes.executor import Change, digest
from mnemo.changes.plan import Plan
from mnemo.changes.reversal import Reversal
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.hosts import claude
from mnemo.hosts.claude import memory_index, topics
from mnemo.hosts.claude.index_edits import plan_fit, plan_row
from mnemo.hosts.claude.index_rows import RowContent
from mnemo.hosts.claude.memory_index import ARCHIVE_NAME, INDEX_NAME, MAX_CHARS, MAX_LINES
from mnemo.hosts.registry import host
from mnemo.memory import Action, Memory, Outcome, RoutineReason, fingerprint
from mnemo.text.titles import slugify
from mnemo.text.triggers import triggers
from mnemo.textfile import MAX_FILE_BYTES, WideTextError, read_markdown, size_label

if TYPE_CHECKING:
    from mnemo.compaction.result import Compacted, Wanted

NAME = "memory_dir"

_SLUG_LIMIT = 40  # a row must hold it, the title and some triggers
# On a disk that ignores case, these would be the index, or instructions to an agent.
_RESERVED = ("memory", "memory-archive-index", "claude", "agents")


def deliver(delivery: Delivery) -> Outcome:
    memory, agent = delivery.memory, host(delivery.memory.runtime)
    replaced = (memory.replaces, memory.replaced_texts, memory.replaces.values())
    outdated = topic_files([memory.project], *replaced) if memory.replaces else []
    outdated = [(folder, path) for folder, path in outdated if not _holds(path, memory.id)]
    reason = None if outdated else agent.why_no_memory(memory.project)
    if not outdated and NAME in delivery.only_replacing:
        reason = RoutineReason("what it replaces had no topic file")
    own = agent.memory_dir(memory.project, user_level=memory.user_level)
    folders = [] if reason else list(dict.fromkeys(folder for folder, _ in outdated)) or [own]
    # The successor comes first, so that a retry after a crash in between still finds which folders it belongs in.
    saves = [delivery.apply(partial(_plan_save, folder=folder, delivery=delivery)) for folder in folders]
    for folder, path in outdated:
        delivery.apply(partial(plan_retirement, folder=folder, topic=path))
    if not saves:
        return Outcome(NAME, "skipped", reason=reason)
    folder, ((topic, warnings), changed) = folders[0], saves[0]
    changed = changed or bool(outdated)
    if changed and not agent.loads_memory_dir(user_level=memory.user_level):
        file = agent.instruction_files(memory.project)[0].path.name
        warnings.append(f"{agent.TITLE} does not load {folder / INDEX_NAME} by itself; point to it from your {file}")
    delivery.warnings += warnings
    return Outcome(NAME, "written" if changed else "unchanged", str(topic))


def follow(note: Note, change: Change) -> Iterator[Followed]:
    from mnemo.backends.memory_dir.following import plan_following

    for folder, topic in topic_files([note.place.project], [note.id], (), note.files, among=note.files):
        yield from filter(None, [change.apply(partial(plan_following, folder=folder, topic=topic, note=note))])


def erase(target: Target, change: Change) -> Erased:
    known = (target.ids, target.texts, set(map(str, target.files)))
    found = topic_files(target.projects, *known, set_aside=True, spared=target.spared)
    # A row may outlive its file, or still have the file's first name.
    made = (Path(step["path"]) for step in target.steps if step["event"] == "create" and not step["root"])
    found += [(path.parent, path) for path in made if not path.exists() or _holds(path, *target.ids)]
    for folder, topic in dict.fromkeys(found):
        change.apply(partial(plan_retirement, folder=folder, topic=topic, spare_edits=False))
    return Erased()


def reverse(step: Step, place: Place, change: Change) -> Reversal:
    def renamed() -> list[Path]:
        return [*filter(None, [topics.find(Path(step["path"]).parent, step["subject"])])]

    return reverse_file(step, change, renamed if step["event"] == "create" else tuple)


def plan_after_undo(plan: Plan, step: Step) -> None:
    """Undoing a rollover returns rows to an index that may have grown since, and must not cut off its newest."""
    index = Path(step["path"])
    with suppress(WideTextError):
        if Path(step["overflow"] or "").name == ARCHIVE_NAME and digest(plan.read(index) or "") != step["before"]:
            plan_fit(plan, index.parent)


def compact(place: Place, wanted: "Wanted", change: Change) -> "Compacted":
    from mnemo.backends.memory_dir.compaction import compact_folder

    return compact_folder(
        change, host(wanted.runtime).memory_dir(place.project, user_level=wanted.user_level), wanted.cutoff
    )


def diagnose(place: Place) -> Diagnosis:
    folder = claude.memory_dir(place.project)
    if reason := claude.why_no_memory(place.project):
        return Diagnosis(True, str(folder), f"skipped: {reason}")
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK):
        return Diagnosis(False, str(folder), f"{nearest} is not a folder that you can write to; make it one")
    try:
        index = read_markdown(folder / INDEX_NAME)
    except FileNotFoundError:
        return Diagnosis(True, str(folder), f"no {INDEX_NAME} yet; the first decision or gotcha makes it")
    except (OSError, MnemoError) as error:
        return Diagnosis(False, str(folder), f"cannot read {INDEX_NAME} ({describe(error)}); make it a readable file")
    size = memory_index.measure(index.text, crlf="\r\n" in index.raw)
    usage = f"{INDEX_NAME} uses {size.lines} of {MAX_LINES} lines and {size.chars:,} of {MAX_CHARS:,} characters"
    if size.cut_at:
        return Diagnosis(False, str(folder), f"{usage}; nothing from line {size.cut_at} on loads, so shorten it")
    return Diagnosis(True, str(folder), usage)


def _holds(topic: Path, *ids: str) -> bool:
    mark = topics.read_mark(topic)
    return bool(mark and mark.id in ids)


def _plan_save(plan: Plan, folder: Path, delivery: Delivery) -> tuple[Path, list[str]]:
    memory = delivery.memory
    plan.read(folder / INDEX_NAME, MAX_FILE_BYTES)  # first, so that an index that cannot be used says why at once
    path = _topic_path(folder, memory)
    is_new = plan.read(path) is None
    if is_new:
        plan.write(path, topics.render(memory, path.stem, describe_topic(memory), delivery.note_name))
    elif delivery.action is Action.AMEND:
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
