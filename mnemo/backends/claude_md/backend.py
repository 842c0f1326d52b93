"""The marked section's part in a memory's life. Its lines have no ids, so the journal records each one's text."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from mnemo.backends.base import (
    Delivery,
    Diagnosis,
    Erased,
    Fate,
    Followed,
    Note,
    Place,
    Step,
    Target,
    left_in_files,
    reverse_file,
)
from mnemo.backends.claude_md import SECTION
from mnemo.backends.claude_md import sources as sources
from mnemo.backends.registry import owner
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan, Write
from mnemo.changes.reversal import Reversal
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.hosts import instructions, marked, syncing
from mnemo.hosts.claude import globs, rules
from mnemo.hosts.registry import runtime, runtimes
from mnemo.hosts.saved_items import edited_items, saved_item
from mnemo.memory import Outcome, RoutineReason
from mnemo.projects import Project, checkouts
from mnemo.scope.everywhere import holds_everywhere
from mnemo.scope.given import meant_scope
from mnemo.text.titles import one_line
from mnemo.textfile import read_any

NAME = "claude_md"
_EMPTY_SECTION = "## Saved by mnemo\n\n"
_LINE_LIMIT = 300


def deliver(delivery: Delivery) -> Outcome:
    memory, project = delivery.memory, delivery.memory.project
    is_rule = memory.kind == "rule"
    if memory.replaces and (outcome := _follow_correction(delivery)):
        return outcome
    user_level = memory.user_level or (is_rule and holds_everywhere(memory.text))
    if not user_level and not project.worktree.is_dir():
        raise UnavailableError(f"{project.worktree} is gone; bring it back and run `mnemo retry`")
    agent = reader = runtime(memory.runtime)
    own, users = agent.instruction_files(project)
    path, limit, taken = users if user_level else own
    if not user_level and not project.in_git and not path.is_file():
        if not is_rule:
            return Outcome(NAME, "skipped", reason=f"not in a repository; use --global for your own {path.name}")
        (path, limit, taken), user_level = users, True
    if not user_level:
        path = path if os.path.lexists(path) else agent.file_to_create(project)
        # Whoever writes to it, the file must stay within what each of its readers reads.
        files = ((each, each.instruction_files(project)[0]) for each in runtimes())
        reader, (_, limit, taken) = next(
            (each for each in files if each[1].limit and each[1].path == path), (agent, own)
        )
    if obstacle := rules.obstacle_to_instructions(path, None if user_level else project.worktree):
        return Outcome(NAME, "skipped", reason=obstacle)

    scope = meant_scope(memory.paths if is_rule else (), project, user_level=user_level)
    only_for = (*scope.globs, *scope.outside)
    text = memory.text if is_rule else _as_line(memory.text)

    def add(plan: Plan) -> None:
        if memory.moved_rule[:1] == (str(path),):
            _plan_replacing(plan, path, memory.moved_rule[1:2], None)
        _add(plan, path, text, only_for)
        size = taken + sum(len(step.data or b"") for step in plan.steps if isinstance(step, Write))
        if limit and plan.steps and size > limit:
            raise MnemoError(
                f"it would pass the {limit:,} bytes that {reader.TITLE} reads; shorten it by {size - limit:,}"
            )

    try:
        # The section is a step of its own, so that undo can take out one item and leave later ones their markers.
        if not delivery.change.dry_run:
            delivery.apply(partial(_open_section, path=path, add=add))
        is_new = not user_level and not os.path.lexists(path)
        with delivery.change.about(item=text):
            _, changed = delivery.apply(add)
        if is_new:
            delivery.warnings += delivery.apply(partial(syncing.plan_creation, top=project.worktree, path=path))[0]
    except UnavailableError:
        raise
    except MnemoError as error:
        return Outcome(NAME, "skipped", reason=f"{path}: {error}")
    if memory.moved_rule[:1] not in ((), (str(path),)):
        changed |= _replace(delivery.change, Path(memory.moved_rule[0]), memory.moved_rule[1:2], None)
    if not changed:
        return Outcome(NAME, "unchanged", str(path), "it is already there")
    if is_rule:
        delivery.warnings.append(f"the rule is always on: {path.name} loads in every session")
    return Outcome(NAME, "written", str(path))


def follow(note: Note, change: Change) -> Iterator[Followed]:
    text = note.memory.text if note.memory else None
    said = [text, *(each for _, each in note.amendments)] if text else []
    still_said = {instructions.item_key(_as_line(each)) for each in said}
    if note.rule and _replace(change, Path(note.rule[0]), note.rule[1:2], None):
        change.apply(partial(_drop_empty_section, path=Path(note.rule[0])))
        yield Followed(note.rule[0])
        return
    items = [item for step in note.steps if (item := saved_item(step))]
    if outdated := [item for item in items if instructions.item_key(item) not in still_said]:
        for path in _files(checkouts(note.place.project), note.steps):
            if _replace(change, path, outdated, text):
                if note.fate is Fate.MOVED:
                    change.apply(partial(_drop_empty_section, path=path))
                yield Followed(str(path))
            elif any(
                instructions.item_key(each.text) not in still_said for each in edited_items(_items(path), outdated)
            ):
                yield Followed(str(path), is_edited=True)


def erase(target: Target, change: Change) -> Erased:
    files, failed = _files(target.projects, target.steps), []
    for path in files:
        try:
            if _replace(change, path, [*target.texts], None):
                change.apply(partial(_drop_empty_section, path=path))
        except MnemoError as error:
            if any(_as_line(text).rstrip("…") in " ".join(read_any(path).split()) for text in target.texts):
                failed.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    left = left_in_files((step for step in target.steps if owner(step) == NAME), files)
    return left._replace(failed=[*failed, *left.failed])


def reverse(step: Step, place: Place, change: Change) -> Reversal:
    return reverse_file(step, change, lambda: _files([place.project], ()) if saved_item(step) else ())


def diagnose(place: Place) -> Diagnosis:
    project = place.project
    path = runtime("claude").instruction_files(project)[not project.in_git].path
    try:
        obstacle = rules.obstacle_to_instructions(path, project.worktree if project.in_git else None)
        text = Plan().read(path) or ""
        section = marked.find_section(text, SECTION)
    except (OSError, MnemoError) as error:
        return Diagnosis(False, str(path), describe(error))
    if obstacle:
        return Diagnosis(False, str(path), obstacle)
    count = len(instructions.items(text[section[0] : section[1]])) if section else 0
    return Diagnosis(True, str(path), f"{count} saved item{'s' * (count != 1)}, loaded in every session")


def _follow_correction(delivery: Delivery) -> Outcome | None:
    """Put the new claim where the old one stood. None if there was no such line, and this memory gets one anyway."""
    memory = delivery.memory
    for path in _files([memory.project], ()):
        if _replace(delivery.change, path, memory.replaced_texts, memory.text):
            return Outcome(NAME, "written", str(path))
    if NAME in delivery.only_replacing:
        return Outcome(NAME, "skipped", reason=RoutineReason("what it replaces had no line here"))
    return None


def _files(projects: Iterable[Project], steps: Iterable[Step]) -> list[Path]:
    """Every host's files for these projects, and those that the steps wrote an item to."""
    paths = [file.path for project in projects for each in runtimes() for file in each.instruction_files(project)]
    paths += [Path(step["path"]) for step in steps if saved_item(step)]
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def _replace(change: Change, path: Path, texts: Sequence[str], successor: str | None) -> bool:
    with change.about(item=successor and _as_line(successor)):
        return change.apply(lambda plan: _plan_replacing(plan, path, texts, successor))


def _plan_replacing(plan: Plan, path: Path, texts: Sequence[str], successor: str | None) -> bool:
    """Take the lines for these texts out of the marked section; the first gives its place to `successor`."""
    whole = plan.read(path) or ""
    start, end = marked.find_section(whole, SECTION) or (0, 0)
    content = whole[start:end]
    for text in texts:
        items = instructions.items(content)
        if item := instructions.find_item(items, text) or instructions.find_item(items, _as_line(text)):
            others = [each for each in items if each != item]
            if successor and not instructions.find_item(others, _as_line(successor)):
                content = instructions.replace_item(content, item, _as_line(successor))
            else:
                content = instructions.remove_item(content, item)
    if content != whole[start:end]:
        plan.write(path, whole[:start] + content + whole[end:])
    return bool(plan.steps)


def _items(path: Path) -> list[instructions.Item]:
    text = read_any(path)
    start, end = marked.find_section(text, SECTION) or (0, 0)
    return instructions.items(text[start:end])


def _drop_empty_section(plan: Plan, path: Path) -> None:
    text, empty = plan.read(path) or "", marked.with_section("", SECTION, _EMPTY_SECTION.rstrip() + "\n")
    if text == empty and not path.is_symlink():
        plan.remove(path)
    elif empty in text:
        plan.write(path, text.replace(f"\n\n{empty}", "\n").replace(empty, ""))


def _as_line(text: str) -> str:
    text = one_line(text, _LINE_LIMIT)
    # On one line, a fence's backticks would open a block.
    return text.replace("```", "`").replace("~~~", "`")


def _open_section(plan: Plan, path: Path, add: Callable[[Plan], None]) -> None:
    current, trial = plan.read(path), Plan()
    if current is None or marked.find_section(current, SECTION):
        return
    add(trial)
    if trial.steps:
        plan.write(path, marked.with_section(current, SECTION, _EMPTY_SECTION))


def _add(plan: Plan, path: Path, text: str, only_for: tuple[str, ...]) -> None:
    key = instructions.item_key(text)
    present = (item for item in instructions.items(plan.read(path) or "") if instructions.item_key(item.text) == key)
    if any(globs.covers(item.only_for, only_for) for item in present):
        return

    def revise(current: str) -> str:
        section = marked.find_section(current, SECTION)
        content = current[section[0] : section[1]] if section else _EMPTY_SECTION
        last = next(reversed(instructions.items(content)), None)
        after = last if last and last.marker else None
        return marked.with_section(
            current, SECTION, instructions.add_item(content, text, after=after, only_for=only_for)
        )

    plan.edit(path, revise, skeleton=marked.with_section("", SECTION, _EMPTY_SECTION))
