"""Planning a rule's arrival in its file, its correction and its removal. Other hosts follow in the same plan."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.backends.project_rules import guarding, placement
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.hosts import instructions, syncing
from mnemo.hosts.claude import globs, rule_repair, rules
from mnemo.hosts.claude.rule_header import entries_for, read_header, render_header
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.glob_forms import Forms
from mnemo.hosts.instructions import Item
from mnemo.markdown import frontmatter
from mnemo.memory import Guard, Memory
from mnemo.projects import is_inside
from mnemo.scope.given import meant_scope
from mnemo.scope.stated import stated_scope


class DeclinedError(Exception):
    """The host would not load the rule from here."""


class Placed(NamedTuple):
    rule: RuleFile  # as it is with the rule in it
    added_globs: tuple[str, ...] = ()
    in_place: bool = False  # of the item that it corrects
    guards: tuple[Guard, ...] = ()


def top_of(path: Path) -> Path | None:
    """The checkout that a rule file belongs to."""
    base = rules.base_of(path)
    return base and rules.checkout_of(base)


def plan_save(plan: Plan, memory: Memory, scope: tuple[str, ...], base: Path | None) -> tuple[Placed, list[str]]:
    """Where the rule went, and warnings: of what became of its guards, and why AGENTS.md could not follow."""
    inherited, warnings = guarding.inherited(plan, memory)
    if any("/" not in glob.removesuffix("/**/*") for glob in scope):
        scope = Forms(base).as_in(scope, rules.read_folder(base))
    corrected = _correct(plan, memory, scope, base) if memory.replaces_rule else None
    left = _leave(plan, memory.moved_rule)
    placed = corrected or _to_guard(plan, memory, base) or _place(plan, memory, scope, base)
    guards = guarding.plan_guards(plan, memory, placed.rule, scope, inherited)
    placed = placed._replace(rule=_mend_globs(plan, placed.rule))
    if left:
        plan.put_last(left)  # so that the rule is in force at every moment
    old_file, old_text = memory.replaces_rule or (left or placed.rule.path, None)
    tops = dict.fromkeys(filter(None, (top_of(Path(old_file)), top_of(placed.rule.path))))
    warnings += [warning for top in tops for warning in syncing.plan_rules(plan, top, old_text)]
    return placed._replace(guards=guards), warnings


def plan_removal(plan: Plan, path: Path, text: str) -> bool:
    """False if the file does not have the rule."""
    if is_removed := _remove(plan, path, text):
        plan_hosts(plan, path, text)
    return is_removed


def plan_departure(plan: Plan, moved_rule: Sequence[str]) -> bool:
    """Take out a rule that is moved elsewhere. False if no rule file has it."""
    left = _leave(plan, moved_rule)
    plan_hosts(plan, Path(moved_rule[0]), moved_rule[1])  # also if an earlier attempt got only this far
    return bool(left)


def plan_hosts(plan: Plan, path: Path, withdrawn: str | None = None) -> None:
    """Have the other hosts follow a change to this rule file."""
    if top := top_of(path):
        syncing.plan_rules(plan, top, withdrawn)


def moved_item(plan: Plan, moved_rule: Sequence[str]) -> tuple[RuleFile, Item] | None:
    """The item that `Memory.moved_rule` describes, if a rule file has it."""
    if not moved_rule or not is_rule_file(path := Path(moved_rule[0])):
        return None
    rule = rules.parse_rule(plan.read(path) or "", path, None)
    item = instructions.find_item(
        (each for each in rule.items if each.only_for == tuple(moved_rule[2:])), moved_rule[1]
    )
    return (rule, item) if item else None


def is_rule_file(path: Path) -> bool:
    return bool(rules.base_of(path)) or path.is_relative_to(rules.user_folder())


def _mend_globs(plan: Plan, rule: RuleFile) -> RuleFile:
    """A file that is written to must bring the rule to every host. Its globs keep their meaning."""
    if not rule.paths or rule.faults or not any(step.path == rule.path for step in plan.steps):
        return rule
    plan.edit(rule.path, lambda text: rule_repair.with_paths(text, Forms(rule.base).mended))
    return rules.parse_rule(plan.read(rule.path) or "", rule.path, rule.base)


def _leave(plan: Plan, moved_rule: Sequence[str]) -> Path | None:
    if found := moved_item(plan, moved_rule):
        _remove_item(plan, *found)
    return found[0].path if found else None


def _correct(plan: Plan, memory: Memory, scope: tuple[str, ...], base: Path | None) -> Placed | None:
    """Put the rule where the one that it replaces stood. None if it has to be placed as a new one."""
    path, old_text = Path(memory.replaces_rule[0]), memory.replaces_rule[1]
    before = rules.parse_rule(plan.read(path) or "", path, rules.base_of(path))
    old, new = (instructions.find_item(before.items, text) for text in (old_text, memory.text))
    standing = old or new
    if standing is None:
        return None
    held_for = standing.only_for or before.paths
    is_same_scope = before.base == base and globs.covers(held_for, scope) and globs.covers(scope, held_for)
    if (memory.paths and not is_same_scope) or (before.base and memory.user_level):
        _remove(plan, path, old_text)
        return None
    if old and new and new != old and new.only_for == old.only_for:
        _remove(plan, path, old_text)
    elif old:
        plan.edit(path, lambda text: instructions.replace_item(text, old, memory.text))
    return Placed(_read_back(plan, before, memory.text, before.paths), in_place=True)


def _to_guard(plan: Plan, memory: Memory, base: Path | None) -> Placed | None:
    """The rule that is saved again to be guarded. Unless the caller gives a scope, it keeps the one that it has."""
    if not memory.guards or memory.paths or memory.rule_file or memory.replaces_rule:
        return None
    found = rules.all_rules(base, git.list_files(base)) if base else rules.user_rules()
    key = instructions.item_key(memory.text)
    return next((Placed(rule) for rule in rules.as_planned(found, plan, base) if key in rule.keys), None)


def _remove(plan: Plan, path: Path, text: str) -> bool:
    rule = rules.parse_rule(plan.read(path) or "", path, None)
    if item := instructions.find_item(rule.items, text):
        _remove_item(plan, rule, item)
    return bool(item)


def _remove_item(plan: Plan, rule: RuleFile, item: Item) -> None:
    rest = instructions.remove_item(plan.read(rule.path) or "", item)
    header = read_header(rest)
    has_only_globs = set(header.properties) <= {"paths"} and not re.search(r"(?m)(?:^|\s)#", rest[: header.end])
    if has_only_globs and rest[header.end :].strip() == placement.heading(rule.paths):
        plan.remove(rule.path)
    else:
        plan.edit(rule.path, lambda _: rest)


def skeleton_for(scope: tuple[str, ...]) -> str:
    return f"{render_header(scope)}\n{placement.heading(scope)}\n\n".lstrip()


def _place(plan: Plan, memory: Memory, scope: tuple[str, ...], base: Path | None) -> Placed:
    folder = rules.project_folder(memory.project) if base else rules.user_folder()
    own = rules.as_planned(rules.project_rules(memory.project) if base else rules.user_rules(), plan, base)
    own = [rule for rule in own if rule.base == base]
    if holder := placement.holder([*own, *(rules.user_rules() if base else ())], memory.text, scope):
        return Placed(holder)
    if memory.moved_from:  # whoever asks for a scope means that it loads for no more
        own = [rule for rule in own if globs.covers(scope, rule.paths)]
    if memory.rule_file:
        path = folder / rules.rule_file_name(memory.rule_file)
    elif best := placement.best_file(own, memory.text, scope, is_guess=_is_guess(memory)):
        path = best.path
    else:
        typed = meant_scope(memory.paths, memory.project, user_level=base is None).globs
        path = placement.new_file(folder, typed or scope, memory.text)
    if problem := obstacle(path.parent, base):
        raise DeclinedError(problem)
    if memory.rule_file and os.path.lexists(path) and not (named := rules.read_rule(path, base)).loads:
        raise DeclinedError(f"{path}: {named.faults[0].message}")
    if base and not is_inside(path, base):
        raise DeclinedError(f"{path} is a symlink into .git; make it a real file")

    skeleton = skeleton_for(scope)
    text = plan.read(path)
    before = rules.parse_rule(skeleton if text is None else text, path, base)
    if placement.holder([before], memory.text, scope or before.paths):
        return Placed(before)
    missing = tuple(glob for glob in scope if glob not in before.paths and not globs.covers(before.paths, [glob]))
    added_globs = tuple(glob for glob in missing if not glob.startswith("!"))
    # A file that loads more widely would stretch the rule, unless its own words say where it holds.
    only_for = scope if memory.paths and not globs.covers(scope, before.paths) else ()

    def revise(text: str) -> str:
        after = placement.item_to_follow(before, memory.text)
        text = instructions.add_item(text, memory.text, after=after, only_for=only_for)
        return _with_paths(text, [*before.paths, *added_globs], path) if added_globs else text

    plan.edit(path, revise, skeleton=skeleton)
    return Placed(_read_back(plan, before, memory.text, scope), added_globs)


def _with_paths(text: str, paths: list[str], path: Path) -> str:
    try:
        return frontmatter.set_properties(text, {"paths": entries_for(paths)})
    except MnemoError:
        raise DeclinedError(f"{path} does not load for this rule's files; add them to its `paths:`") from None


def _read_back(plan: Plan, before: RuleFile, text: str, scope: tuple[str, ...]) -> RuleFile:
    """The planned file as the host would read it. Nothing is written unless the rule loads and imports nothing."""
    after = rules.parse_rule(plan.read(before.path) or "", before.path, before.base)
    reaches = set(scope) <= set(after.paths) or globs.covers(after.paths, scope)
    if instructions.item_key(text) not in after.keys or len(after.imports) > len(before.imports) or not reaches:
        raise DeclinedError(f"Claude Code would not read the rule as meant from {before.path}; add it by hand")
    return after


def _is_guess(memory: Memory) -> bool:
    if not memory.inferred_paths:
        return False
    written = Forms(memory.project.worktree).for_writing
    return written(memory.inferred_paths) != written(stated_scope(memory.text, memory.project).governed)


def obstacle(folder: Path, base: Path | None) -> str | None:
    if base and rules.leaves_project(folder, base):
        return f"{folder} is a symlink to outside the project, so Claude Code does not load it; make it a real folder"
    taken = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    return None if taken.is_dir() else f"{taken} is not a folder; move it away"
