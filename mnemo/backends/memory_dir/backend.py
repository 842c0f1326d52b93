"""The memory folder backend: saving, following, erasing and undoing."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mnemo.backends.base import Delivery, Diagnosis, Erased, Fate, Followed, Note, Place, Step, Target, reverse_file
from mnemo.backends.memory_dir import sources as sources
from mnemo.backends.memory_dir.copies import plan_following, plan_refiling, plan_retirement, plan_save, topic_files
from mnemo.changes.executor import Change, digest
from mnemo.changes.plan import Plan
from mnemo.changes.reversal import Reversal
from mnemo.errors import MnemoError, describe
from mnemo.hosts import claude
from mnemo.hosts.claude import memory_index, topics
from mnemo.hosts.claude.memory_index import ARCHIVE_NAME, INDEX_NAME, MAX_CHARS, MAX_LINES
from mnemo.hosts.claude.rollover import plan_fit
from mnemo.hosts.claude.sharing import shared_memory
from mnemo.hosts.registry import runtime
from mnemo.memory import Action, Outcome, RoutineReason
from mnemo.textfile import WideTextError, read_markdown

if TYPE_CHECKING:
    from mnemo.compaction.result import Compacted, Wanted

NAME = "memory_dir"


def deliver(delivery: Delivery) -> Outcome:
    memory, agent = delivery.memory, runtime(delivery.memory.runtime)
    if delivery.action is Action.MOVE and (
        own_files := topic_files([memory.project], [memory.id], (), delivery.copy.files)
    ):
        with delivery.change.about(refiled=True):
            refiled = [delivery.apply(partial(plan_refiling, copy=each, delivery=delivery))[1] for each in own_files]
        return Outcome(NAME, "written" if any(refiled) else "unchanged", str(own_files[0][1]))
    replaced = (memory.replaces, memory.replaced_texts, memory.replaces.values())
    outdated = topic_files([memory.project], *replaced, run=memory.run) if memory.replaces else []
    outdated = [(folder, path) for folder, path in outdated if topics.read_id(path) != memory.id]
    reason = None if outdated else agent.why_no_memory(memory.project)
    if not outdated and NAME in delivery.only_replacing:
        reason = RoutineReason("what it replaces had no topic file")
    own = agent.memory_dir(memory.project, user_level=memory.user_level)
    folders = [] if reason else list(dict.fromkeys(folder for folder, _ in outdated)) or [own]
    # The successor comes first, so that a retry after a crash in between still finds which folders it belongs in.
    saves = [delivery.apply(partial(plan_save, folder=folder, delivery=delivery)) for folder in folders]
    if outdated:  # in one plan, so that a long archive is written once
        delivery.apply(partial(_plan_retirements, copies=outdated))
    if not saves:
        return Outcome(NAME, "skipped", reason=reason)
    folder, ((topic, warnings), changed) = folders[0], saves[0]
    changed = changed or bool(outdated)
    if changed and not agent.loads_memory_dir(user_level=memory.user_level):
        file = agent.instruction_files(memory.project)[0].path.name
        warnings.append(f"{agent.TITLE} does not load {folder / INDEX_NAME} by itself; point to it from your {file}")
    delivery.warnings += [*warnings, *filter(None, [shared_memory(memory.project, folder) if changed else None])]
    return Outcome(NAME, "written" if changed else "unchanged", str(topic))


def _plan_retirements(plan: Plan, copies: list[tuple[Path, Path]]) -> None:
    for folder, topic in copies:
        plan_retirement(plan, folder, topic)


def follow(note: Note, change: Change) -> Iterator[Followed]:
    if note.fate is Fate.SUPERSEDED and not note.files:
        return  # its successor's save retired them; searching again for each such note would be quadratic
    among = () if note.fate is Fate.MOVED else note.files
    for folder, topic in topic_files([note.place.project], [note.id], (), note.files, among=among):
        yield from filter(None, [change.apply(partial(plan_following, folder=folder, topic=topic, note=note))])


def erase(target: Target, change: Change) -> Erased:
    known = (target.ids, target.texts, set(map(str, target.files)))
    found = topic_files(target.projects, *known, set_aside=True, spared=target.spared)
    # A row may outlive its file, or still have the file's first name.
    made = (Path(step["path"]) for step in target.steps if step["event"] == "create" and not step["root"])
    found += [(path.parent, path) for path in made if not path.exists() or topics.read_id(path) in target.ids]
    for folder, topic in dict.fromkeys(found):
        change.apply(partial(plan_retirement, folder=folder, topic=topic, spare_edits=False))
    return Erased()


def reverse(step: Step, place: Place, change: Change) -> Reversal:
    def renamed() -> list[Path]:
        return [*filter(None, [topics.find(Path(step["path"]).parent, step["subject"])])]

    return reverse_file(step, change, renamed if step["event"] == "create" else tuple)


def plan_after_undo(plan: Plan, step: Step) -> None:
    """Fit the index again after an undone rollover, since the rows that return could push its newest out."""
    index = Path(step["path"])
    with suppress(WideTextError):
        is_rollover = Path(step.get("overflow") or "").name == ARCHIVE_NAME
        if is_rollover and digest(plan.read(index) or "") != step["before"]:
            plan_fit(plan, index.parent)


def compact(place: Place, wanted: "Wanted", change: Change) -> "Compacted":
    from mnemo.backends.memory_dir.compacting import compact_folder

    folder = runtime(wanted.runtime).memory_dir(place.project, user_level=wanted.user_level)
    return compact_folder(change, folder, wanted.cutoff)


def diagnose(place: Place) -> Diagnosis:
    folder = claude.memory_dir(place.project)
    if reason := claude.why_no_memory(place.project):
        return Diagnosis(True, str(folder), f"skipped: {reason}")
    found, shared = _diagnose_folder(folder), shared_memory(place.project, folder)
    return found._replace(detail=f"{found.detail}. {shared}") if shared else found


def _diagnose_folder(folder: Path) -> Diagnosis:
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
