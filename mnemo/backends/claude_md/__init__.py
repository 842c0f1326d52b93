"""A marked section of CLAUDE.md, or of AGENTS.md for Codex: gotchas, and rules that have no rule file to go to."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mnemo.backends.base import Delivery, Diagnosis
from mnemo.changes.plan import Plan, Write
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.hosts import claude, codex, instructions, marked
from mnemo.hosts.claude import globs, rules
from mnemo.memory import KINDS, Outcome, RoutineReason
from mnemo.projects import Project
from mnemo.scope.everywhere import holds_everywhere
from mnemo.scope.given import given_scope
from mnemo.text.titles import one_line

NAME = "claude_md"
_SECTION = "saved"
_EMPTY_SECTION = "## Saved by mnemo\n\n"
_LINE_LIMIT = 300


def deliver(delivery: Delivery) -> Outcome:
    memory, project = delivery.memory, delivery.memory.project
    is_rule = memory.kind == "rule"
    if memory.replaces and (outcome := _follow_correction(delivery)):
        return outcome
    if memory.properties.get("private"):
        return Outcome(NAME, "skipped", reason="the memory is private")
    user_level = memory.user_level or (is_rule and holds_everywhere(memory.text))
    if not user_level and not project.worktree.is_dir():
        raise UnavailableError(f"{project.worktree} is gone; bring it back and run `mnemo retry`")
    path = _instructions_file(project, memory.runtime, user_level=user_level)
    if not user_level and not project.in_git and not path.is_file():
        if not is_rule:
            return Outcome(NAME, "skipped", reason=f"not in a repository; use --global for your own {path.name}")
        path, user_level = _instructions_file(project, memory.runtime, user_level=True), True
    if obstacle := rules.obstacle_to_instructions(path, None if user_level else project.worktree):
        return Outcome(NAME, "skipped", reason=obstacle)

    scope = given_scope(memory.paths if is_rule else (), project, user_level=user_level)
    only_for = (*scope.globs, *scope.outside)
    text = memory.text if is_rule else _as_line(memory.text)
    is_limited = memory.runtime == "codex" and not user_level
    room = codex.AGENTS_LIMIT - codex.size_below(project.worktree, project.cwd) if is_limited else None
    try:
        # The section is a step of its own, so that undo can take out one item and leave later ones their markers.
        if not delivery.change.dry_run:
            delivery.apply(lambda plan: _open_section(plan, path, text, only_for, room))
        _, changed = delivery.apply(lambda plan: _add(plan, path, text, only_for, room))
    except UnavailableError:
        raise
    except MnemoError as error:
        return Outcome(NAME, "skipped", reason=f"{path}: {error}")
    if not changed:
        return Outcome(NAME, "unchanged", str(path), "it is already there")
    if is_rule:
        delivery.warnings.append(f"the rule is always on: {path.name} loads in every session")
    return Outcome(NAME, "written", str(path))


def diagnose(config: Config, project: Project, vault: str) -> Diagnosis:
    path = _instructions_file(project, "claude", user_level=not project.in_git)
    try:
        obstacle = rules.obstacle_to_instructions(path, project.worktree if project.in_git else None)
        text = Plan().read(path) or ""
        section = marked.find_section(text, _SECTION)
    except (OSError, MnemoError) as error:
        return Diagnosis(False, str(path), describe(error))
    if obstacle:
        return Diagnosis(False, str(path), obstacle)
    count = len(instructions.items(text[section[0] : section[1]])) if section else 0
    return Diagnosis(True, str(path), f"{count} saved item{'s' * (count != 1)}, loaded in every session")


def _instructions_file(project: Project, runtime: str, *, user_level: bool) -> Path:
    if runtime == "codex":
        return codex.agents_file(codex.codex_home() if user_level else project.worktree)
    if user_level:
        return claude.config_dir() / "CLAUDE.md"
    usual, tucked_away = project.worktree / "CLAUDE.md", project.worktree / ".claude" / "CLAUDE.md"
    return tucked_away if project.in_git and tucked_away.is_file() and not usual.exists() else usual


def _follow_correction(delivery: Delivery) -> Outcome | None:
    """Put the new claim where the old one stood. None if there was no such line, and this memory gets one anyway."""
    memory = delivery.memory
    successor = None if memory.properties.get("private") else memory.text
    for path in instruction_files(memory.project):
        if delivery.apply(partial(plan_replacement, path=path, texts=memory.replaced_texts, successor=successor))[1]:
            return Outcome(NAME, "written", str(path))
    if NAME in (*KINDS[memory.kind].backends, *memory.also):
        return None
    return Outcome(NAME, "skipped", reason=RoutineReason("what it replaces had no line here"))


def instruction_files(project: Project) -> list[Path]:
    files = (
        _instructions_file(project, runtime, user_level=level)
        for runtime in ("claude", "codex")
        for level in (False, True)
    )
    return [path for path in files if path.is_file()]


def plan_replacement(plan: Plan, path: Path, texts: Sequence[str], successor: str | None) -> None:
    """Take the lines for these texts out of the marked section; the first gives its place to `successor`."""
    whole = plan.read(path) or ""
    section = marked.find_section(whole, _SECTION)
    if not section:
        return
    content = whole[section[0] : section[1]]
    for text in texts:
        items = instructions.items(content)
        if item := instructions.find_item(items, _as_line(text)):
            others = [each for each in items if each != item]
            if successor and not instructions.find_item(others, _as_line(successor)):
                content = instructions.replace_item(content, item, _as_line(successor))
            else:
                content = instructions.remove_item(content, item)
    plan.write(path, marked.with_section(whole, _SECTION, content))


def _as_line(text: str) -> str:
    text = one_line(text, _LINE_LIMIT)
    # On one line, a fence's backticks would open a block.
    return text.replace("```", "`").replace("~~~", "`")


def _open_section(plan: Plan, path: Path, text: str, only_for: tuple[str, ...], room: int | None) -> None:
    current, trial = plan.read(path), Plan()
    if current is None or marked.find_section(current, _SECTION):
        return
    _add(trial, path, text, only_for, room)
    if trial.steps:
        plan.write(path, marked.with_section(current, _SECTION, _EMPTY_SECTION))


def _add(plan: Plan, path: Path, text: str, only_for: tuple[str, ...], room: int | None) -> None:
    key = instructions.item_key(text)
    present = (item for item in instructions.items(plan.read(path) or "") if instructions.item_key(item.text) == key)
    if any(globs.covers(item.only_for, only_for) for item in present):
        return

    def revise(current: str) -> str:
        section = marked.find_section(current, _SECTION)
        content = current[section[0] : section[1]] if section else _EMPTY_SECTION
        last = next(reversed(instructions.items(content)), None)
        after = last if last and last.marker else None
        return marked.with_section(
            current, _SECTION, instructions.add_item(content, text, after=after, only_for=only_for)
        )

    plan.edit(path, revise, skeleton=marked.with_section("", _SECTION, _EMPTY_SECTION))
    size = sum(len(step.data or b"") for step in plan.steps if isinstance(step, Write))
    if room is not None and size > room:
        limit = f"{codex.AGENTS_LIMIT:,} bytes that Codex reads"
        raise MnemoError(f"it would pass the {limit}; shorten it by {size - room:,}")
