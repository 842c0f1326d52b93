"""The rule files' part in a memory's life. A rule is no copy of a note, so it follows only a move."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from mnemo import git
from mnemo.backends.base import (
    Delivery,
    Diagnosis,
    Erased,
    Followed,
    Note,
    Place,
    Step,
    Target,
    left_in_files,
    reverse_file,
)
from mnemo.backends.project_rules import clashes, guarding, moving
from mnemo.backends.project_rules import sources as sources
from mnemo.backends.project_rules.saving import (
    DeclinedError,
    Placed,
    is_rule_file,
    obstacle,
    plan_departure,
    plan_hosts,
    plan_removal,
    plan_save,
)
from mnemo.backends.registry import owner
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan
from mnemo.changes.reversal import Reversal
from mnemo.errors import UnavailableError
from mnemo.hosts import syncing
from mnemo.hosts.claude import rules
from mnemo.hosts.glob_forms import Forms
from mnemo.hosts.registry import runtime
from mnemo.hosts.saved_items import saved_item
from mnemo.memory import Action, Memory, Outcome
from mnemo.projects import Project
from mnemo.scope.everywhere import is_for_user
from mnemo.scope.given import Scope, given_scope, unmatched
from mnemo.scope.stated import stated_scope

NAME = "project_rules"


def deliver(delivery: Delivery) -> Outcome:
    memory = delivery.memory
    top = memory.project.worktree
    is_users = is_for_user(memory.text, memory.project, asked=memory.user_level)
    if memory.moved_rule:  # it stays the user's or the project's
        is_users = memory.user_level
    base = None if is_users or _corrects_user_rule(memory) else top
    agent = runtime(memory.runtime)
    if delivery.action is not Action.SUPERSEDE and not agent.reads_rules(base):
        remedy = (
            ""
            if delivery.config.enabled("claude_md")
            else f"; enable cascade.claude_md to use {agent.instruction_files(memory.project)[0].path.name}"
        )
        return Outcome(NAME, "skipped", reason=f"{agent.TITLE} does not read {rules.RULES_FOLDER}{remedy}")
    if base and not base.is_dir():
        raise UnavailableError(f"{base} is gone; bring it back and run `mnemo retry`")
    scope = _scope(memory, user_level=base is None)
    beyond = f"no rule can load for {', '.join(scope.outside)}, which is outside the project"
    if scope.outside and not scope.globs:
        return Outcome(NAME, "skipped", reason=f"{beyond}; save it from there")
    earlier = len(delivery.change.steps)
    try:
        with delivery.change.about(item=memory.text, taken_out=moving.taken_out(memory.moved_rule)):
            (placed, warnings), _ = delivery.apply(lambda plan: plan_save(plan, memory, scope.globs, base))
    except DeclinedError as error:
        return Outcome(NAME, "skipped", reason=str(error))

    rule = placed.rule
    delivery.scope, delivery.guards = rule.paths, placed.guards
    delivery.warnings += [*warnings, *guarding.warnings(memory, rule, base)]
    touched = {str(step.path) for step in delivery.change.steps}
    if touched.isdisjoint([str(rule.path), *memory.replaces_rule[:1], *memory.moved_rule[:1]]):
        return Outcome(NAME, "unchanged", str(rule.path), "the rule is already there")
    delivery.warnings += [beyond] if scope.outside else []
    delivery.warnings += [] if placed.in_place else _warnings(placed, scope.globs, delivery)
    delivery.warnings += clashes.warnings(rule, memory.text, memory.project)
    return Outcome(NAME, "written", str(rule.path), _copies(delivery, earlier))


def _copies(delivery: Delivery, since: int) -> str | None:
    """The other agents' files that changed with the rule's, and belong in the same commit."""
    top, paths = delivery.memory.project.worktree, (step.path for step in delivery.change.steps[since:])
    names = [path.relative_to(top).as_posix() for path in paths if path.is_relative_to(top) and not is_rule_file(path)]
    return f"also changed: {', '.join(names)}" if names else None


def follow(note: Note, change: Change) -> Iterable[Followed]:
    if not note.rule:
        return ()
    with change.about(taken_out=moving.taken_out(note.rule)):
        return [Followed(note.rule[0])] * change.apply(partial(plan_departure, moved_rule=note.rule))


def erase(target: Target, change: Change) -> Erased:
    written = [Path(step["path"]) for step in target.steps if saved_item(step)]
    # A note may say what a rule says, and the rule is then a memory of its own.
    known = list(filter(is_rule_file, (*target.files, *written)))
    paths = [*known, *(path for project in target.projects for path in _rule_files(project))] if known else []
    holders = [
        path
        for path in dict.fromkeys(paths)
        for text in target.texts
        if change.apply(partial(plan_removal, path=path, text=text))
    ]
    for project in target.projects if known else ():  # also if the rule had already left its file
        withdrawn = max(target.texts, key=len, default=None)
        change.apply(partial(syncing.plan_rules, top=project.worktree, withdrawn=withdrawn))
    steps = (step for step in target.steps if owner(step) == NAME)
    left = left_in_files(steps, dict.fromkeys(known))
    history = [f"the git history of {path}, if it was committed" for path in dict.fromkeys([*holders, *known[:1]])]
    return left._replace(out_of_reach=[*left.out_of_reach, *history])


def reverse(step: Step, place: Place, change: Change) -> Reversal:
    def elsewhere() -> Iterable[Path]:
        files = _rule_files(place.project) if saved_item(step) else ()
        return (path for path in files if not moving.is_back_in(path, step))

    return reverse_file(step, change, elsewhere, moving.plan_undo)


def plan_after_undo(plan: Plan, step: Step) -> None:
    """A host's own form of the rules may have been made, or have grown, since the rule file's change."""
    plan_hosts(plan, Path(step["path"]))


def diagnose(place: Place) -> Diagnosis:
    project = place.project
    base = project.worktree if project.in_git else None
    folder = rules.project_folder(project) if base else rules.user_folder()
    if problem := obstacle(folder, base):
        return Diagnosis(False, str(folder), problem)
    if not os.access(next(place for place in (folder, *folder.parents) if place.exists()), os.W_OK):
        return Diagnosis(False, str(folder), "it cannot be written to; check its permissions")
    found = rules.project_rules(project) if base else rules.user_rules()
    faults = [f"{rule.path.name}, line {fault.line}: {fault.message}" for rule in found for fault in rule.faults]
    if faults:
        return Diagnosis(False, str(folder), faults[0] + (f" (and {len(faults) - 1} more)" if faults[1:] else ""))
    always_on = sum(not rule.paths for rule in found)
    detail = f"{len(found)} rule file{'s' * (len(found) != 1)}, {always_on} always on" if found else "no rules yet"
    return Diagnosis(True, str(folder), detail if base else f"{detail}; outside a repository, rules are user-level")


def _rule_files(project: Project) -> list[Path]:
    found = (*rules.all_rules(project.worktree, git.list_files(project.worktree)), *rules.user_rules())
    return [rule.path for rule in found if rule.loads]


def _scope(memory: Memory, *, user_level: bool) -> Scope:
    if memory.paths:
        return given_scope(memory.paths, memory.project, user_level=user_level)
    # One that was held, or that the rule had before a move, may be in an older form.
    inferred = memory.inferred_paths
    if inferred is None:
        inferred = stated_scope(memory.text, None if user_level else memory.project).governed
    return Scope(Forms(None if user_level else memory.project.worktree).for_writing(inferred))


def _corrects_user_rule(memory: Memory) -> bool:
    return bool(memory.replaces_rule) and Path(memory.replaces_rule[0]).is_relative_to(rules.user_folder())


def _warnings(placed: Placed, scope: tuple[str, ...], delivery: Delivery) -> list[str]:
    rule, memory = placed.rule, delivery.memory
    ref = "REF" if delivery.change.dry_run else memory.id[-8:]
    warnings = [f"{rule.path.name}, line {fault.line}: {fault.message}" for fault in rule.faults]
    if placed.added_globs:
        warnings.append(f"{rule.path.name} now also loads for {', '.join(placed.added_globs)}")
    if not rule.paths and not (memory.moved_from and memory.paths):  # a move that asked for just that
        where = "of this project" if rule.base else "of every project"
        remedy = f"{rule.path.name} has no `paths:`" if scope else f"`mnemo move {ref} --paths GLOB` scopes it"
        warnings.append(f"the rule is always on: it loads in every session {where}; {remedy}")
    if rule.base:
        dead = unmatched(scope, memory.project)
        warnings += (f"{glob} matches no file in {memory.project.name}; check its spelling" for glob in dead)
    return warnings
