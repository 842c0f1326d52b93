"""The team backend: following, erasing and undoing."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mnemo import git
from mnemo.backends.base import Delivery, Diagnosis, Erased, Fate, Followed, Note, Place, Step, Target, reverse_file
from mnemo.backends.team import records, records_folder, saving
from mnemo.backends.team import sources as sources
from mnemo.backends.team.folder import Copy, Folder, plan_removal, plan_writing
from mnemo.backends.team.note_file import parse
from mnemo.backends.team.publishing import publish, refusal
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan
from mnemo.changes.reversal import Reversal
from mnemo.errors import UnavailableError
from mnemo.markdown import frontmatter
from mnemo.memory import Memory, Outcome
from mnemo.projects import checkouts, is_inside
from mnemo.search.untrusted import MAX_BYTES, MAX_FILES, markdown_files

_CHECKOUT = "checkout"  # a tag of its steps, which an undo must stay inside


def deliver(delivery: Delivery) -> Outcome:
    with delivery.change.about(checkout=str(delivery.memory.project.worktree)):
        return saving.deliver(delivery)


def follow(note: Note, change: Change) -> Iterator[Followed]:
    here = note.place.project
    if not (here.in_git and (note.steps or note.files)):
        return
    # What is private leaves every work tree. Anything else reaches the others by git.
    for project in checkouts(here) if note.fate is Fate.HIDDEN else [here]:
        folder = Folder(note.place.config, project)
        for copy in folder.naming([note.id], note.files):
            if copy.note.id == note.id or str(copy.path) in note.files:
                owed = folder.branch if project is here else ""
                with change.about(checkout=str(project.worktree)):
                    followed = change.apply(partial(_plan_following, copy=copy, note=note, owed=owed))
                yield from filter(None, [followed])


def _plan_following(plan: Plan, copy: Copy, note: Note, owed: str) -> Followed | None:
    text, record, path = plan.read(copy.path), records.read(note.id, plan), str(copy.path)
    if text is None:
        return None
    copy = copy._replace(note=parse(text))
    is_mnemos = record.has_written(copy.note)
    if note.memory:
        return _plan_rewording(plan, copy, note, note.memory, is_mnemos=is_mnemos) if record.written else None
    if note.fate in (Fate.HIDDEN, Fate.MOVED):
        # A move names the files whose words it takes along. A private note's id is only on files that say what it does.
        is_named = path in note.files and (note.fate is Fate.MOVED or not record.written)
        if not (is_mnemos or is_named):
            return Followed(path, is_edited=True) if record.written else None
    elif not is_mnemos or record.is_withdrawn:
        return None  # it is the team's now, or git has brought it back
    plan_removal(plan, copy, None if note.fate is Fate.MOVED else owed)
    return Followed(path)


def _plan_rewording(plan: Plan, copy: Copy, note: Note, memory: Memory, *, is_mnemos: bool) -> Followed | None:
    wanted, text = publish(memory, note.place, note.amendments), plan.read(copy.path) or ""
    wordings = [saving.wording_of(memory)]
    if wanted.digest == copy.note.digest:
        plan_writing(plan, copy.path, text, wordings)
        return None
    if note.says_the_same:
        return None
    if not is_mnemos or copy.note.problem:
        return Followed(str(copy.path), is_edited=True)
    if reason := refusal(memory.kind, wanted):
        return Followed(str(copy.path), is_edited=True, why=reason)
    # The properties are kept, since a reviewer may have changed those alone.
    head, files = text[: frontmatter.body_start(text)], [*dict.fromkeys([*copy.note.files, *wanted.files])]
    head = frontmatter.set_properties(head, {"files": files}) if files != list(copy.note.files) else head
    wanted = wanted if copy.note.title else wanted._replace(title="")
    plan_writing(plan, copy.path, f"{head}\n{wanted.body}", wordings)
    return Followed(str(copy.path))


def erase(target: Target, change: Change) -> Erased:
    paths = set(map(str, target.files))
    found: dict[Path, Path] = {}  # each file that has or had it, with its checkout
    doomed = [records.path_of(each) for each in target.ids]
    for project in (each for each in target.projects if each.in_git):
        for copy in Folder(target.place.config, project).naming(target.ids, paths):
            if copy.note.id in target.ids or str(copy.path) in paths:
                found[copy.path] = project.worktree
                doomed += [copy.path, *([records.path_of(copy.note.id)] if copy.note.id and not target.ids else [])]
    for step in target.steps:  # the folder may have had another name
        if _CHECKOUT in step and "path" in step and is_inside(path := Path(step["path"]), Path(step[_CHECKOUT])):
            found[path] = Path(step[_CHECKOUT])
            doomed += [path] * (path.is_file() and parse(Plan().read(path) or "").id in target.ids)
    for path in dict.fromkeys(doomed):
        change.apply(partial(Plan.remove, path=path))
    history = ("log", "--all", "-1", "--format=%h", "--")
    committed = [path for path, top in found.items() if git.ask(top, *history, f":(literal){path.relative_to(top)}")]
    left = "the git history of {}, other branches and team-mates' clones; commit its removal"
    return Erased(out_of_reach=[left.format(path) for path in committed])


def reverse(step: Step, place: Place, change: Change) -> Reversal:
    path, top = Path(step["path"]), Path(step[_CHECKOUT])
    if path.parent == records_folder():
        return reverse_file(step, change)
    if not top.is_dir():
        return Reversal(str(path), "unchanged")
    if not is_inside(path, top) or path.is_symlink():
        raise UnavailableError(f"{path} is now a link, or behind one that leaves the repository; remove that link")
    folder = Folder(place.config, place.project._replace(worktree=top))
    return reverse_file(step, change, lambda: [each.path for each in folder.naming([step["subject"]])])


def diagnose(place: Place) -> Diagnosis:
    folder = Folder(place.config, place.project)
    if not place.project.in_git:
        return Diagnosis(True, None, "skipped: this is no git repository")
    if problem := folder.problem(place.vault):
        return Diagnosis(False, str(folder.path), problem)
    if not (files := markdown_files(folder.path, place.project.worktree)):
        return Diagnosis(True, str(folder.path), "no team notes yet; `mnemo save --team` writes the first")
    problems = [f"{each.path.name}: {each.note.problem}; mend it" for each in folder.copies() if each.note.problem]
    large = (os.path.basename(path) for path, status in files.items() if status.st_size > MAX_BYTES)
    problems += (f"{name} is over {MAX_BYTES // 1024} KB, so it is not read; shorten it" for name in large)
    if len(files) > MAX_FILES:
        problems.append(f"only {MAX_FILES:,} of its {len(files):,} notes are read; remove some")
    if saving.is_ignored(folder, folder.path / "note.md"):
        problems.append(f"git ignores this folder, so new notes will not reach the team; {saving.HOW_TO_TRACK}")
    count = f"{len(files):,} team note{'s' * (len(files) > 1)}"
    return Diagnosis(not problems, str(folder.path), next(iter(problems), count))
