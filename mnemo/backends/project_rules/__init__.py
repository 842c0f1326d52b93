"""A rule goes into `.claude/rules/`, scoped so that Claude Code loads it on touching the code that it governs."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.backends.base import Delivery, Diagnosis
from mnemo.backends.project_rules import placement
from mnemo.changes.plan import Plan
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError
from mnemo.hosts import instructions
from mnemo.hosts.claude import globs, rules
from mnemo.hosts.claude.rule_header import render_header
from mnemo.hosts.claude.rules import RuleFile
from mnemo.hosts.codex import agents_section
from mnemo.markdown import frontmatter
from mnemo.memory import Memory, Outcome
from mnemo.projects import Project
from mnemo.scope.everywhere import is_for_user
from mnemo.scope.given import Scope, given_scope, unmatched
from mnemo.scope.stated import stated_scope
from mnemo.text.keywords import content_words
from mnemo.text.titles import one_line

NAME = "project_rules"


class _DeclinedError(Exception):
    """The host would not load the rule from here."""


class _Placed(NamedTuple):
    rule: RuleFile  # as it is with the rule in it
    added_globs: tuple[str, ...] = ()
    in_place: bool = False  # of the item that it corrects


def deliver(delivery: Delivery) -> Outcome:
    memory = delivery.memory
    if memory.properties.get("private"):
        return Outcome(NAME, "skipped", reason="the memory is private, and a rule file is for the agent to read")
    top = memory.project.worktree
    is_users = is_for_user(memory.text, memory.project, asked=memory.user_level)
    base = None if is_users or _corrects_user_rule(memory) else top
    if memory.runtime == "codex" and not memory.replaces_rule and not (base and agents_section.exists(top)):
        remedy = "" if delivery.config.enabled("claude_md") else "; enable cascade.claude_md to use AGENTS.md"
        return Outcome(NAME, "skipped", reason=f"Codex does not read {rules.RULES_FOLDER}{remedy}")
    if base and not base.is_dir():
        raise UnavailableError(f"{base} is gone; bring it back and run `mnemo retry`")
    scope = _scope(memory, user_level=base is None)
    beyond = f"no rule can load for {', '.join(scope.outside)}, which is outside the project"
    if scope.outside and not scope.globs:
        return Outcome(NAME, "skipped", reason=f"{beyond}; save it from there")
    try:
        (placed, unsynced), _ = delivery.apply(lambda plan: _plan_save(plan, memory, scope.globs, base))
    except _DeclinedError as error:
        return Outcome(NAME, "skipped", reason=str(error))

    rule = placed.rule
    delivery.scope = rule.paths
    delivery.warnings += unsynced
    touched = {str(step.path) for step in delivery.change.steps}
    if touched.isdisjoint([str(rule.path), *memory.replaces_rule[:1]]):
        return Outcome(NAME, "unchanged", str(rule.path), "the rule is already there")
    delivery.warnings += [beyond] if scope.outside else []
    delivery.warnings += [] if placed.in_place else _warnings(placed, scope.globs, memory)
    delivery.warnings += _clashes(rule, memory.text)
    return Outcome(NAME, "written", str(rule.path))


def plan_removal(plan: Plan, path: Path, text: str) -> bool:
    """Take a rule out of its file and out of the section of AGENTS.md. False if the file does not have it."""
    if not _remove(plan, path, text):
        return False
    if top := _top_of(path):
        agents_section.plan_refresh(plan, top, withdrawn=text)
    return True


def refresh_after_undo(plan: Plan, step: Mapping[str, Any]) -> None:
    """The section of AGENTS.md may have been made, or have grown, since the rule file's change."""
    if "path" in step and (top := _top_of(Path(step["path"]))):
        agents_section.plan_refresh(plan, top)


def diagnose(config: Config, project: Project, vault: str) -> Diagnosis:
    base = project.worktree if project.in_git else None
    folder = rules.project_folder(project) if base else rules.user_folder()
    if obstacle := _obstacle(folder, base):
        return Diagnosis(False, str(folder), obstacle)
    if not os.access(next(place for place in (folder, *folder.parents) if place.exists()), os.W_OK):
        return Diagnosis(False, str(folder), "it cannot be written to; check its permissions")
    found = rules.project_rules(project) if base else rules.user_rules()
    faults = [f"{rule.path.name}, line {fault.line}: {fault.message}" for rule in found for fault in rule.faults]
    if faults:
        return Diagnosis(False, str(folder), faults[0] + (f" (and {len(faults) - 1} more)" if faults[1:] else ""))
    always_on = sum(not rule.paths for rule in found)
    detail = f"{len(found)} rule file{'s' * (len(found) != 1)}, {always_on} always on" if found else "no rules yet"
    return Diagnosis(True, str(folder), detail if base else f"{detail}; outside a repository, rules are user-level")


def _scope(memory: Memory, *, user_level: bool) -> Scope:
    if memory.paths:
        return given_scope(memory.paths, memory.project, user_level=user_level)
    if memory.inferred_paths is not None:
        return Scope(memory.inferred_paths)
    return Scope(stated_scope(memory.text, None if user_level else memory.project).governed)


def _is_guess(memory: Memory) -> bool:
    return bool(memory.inferred_paths) and memory.inferred_paths != stated_scope(memory.text, memory.project).governed


def _obstacle(folder: Path, base: Path | None) -> str | None:
    if base and rules.leaves_project(folder, base):
        return f"{folder} is a symlink to outside the project, so Claude Code does not load it; make it a real folder"
    taken = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    return None if taken.is_dir() else f"{taken} is not a folder; move it away"


def _clashes(rule: RuleFile, text: str) -> list[str]:
    """The agent loads a file whole, so it would be given both. Similarity only suggests: neither is touched."""
    words, key = set(content_words(text)), instructions.item_key(text)
    others = (item.text for item in rule.items if instructions.item_key(item.text) != key)
    shared = sorted(((len(words.intersection(content_words(other))), other) for other in others), reverse=True)
    close = [other for count, other in shared[:3] if count > 1 and 2 * count >= len(words)]
    if not close:
        return []
    from mnemo.relations.relation import judge

    verbs = {"conflict": "disagrees with", "duplicate": "repeats"}
    verdicts = ((verbs.get(judge(other, text)[0]), one_line(other, 100)) for other in close)
    remedy = "to replace that rule, run `mnemo undo`, then `mnemo contradict` with its text and the new one"
    return [f"it {verb} “{other}” in {rule.path.name}; {remedy}" for verb, other in verdicts if verb][:1]


def _corrects_user_rule(memory: Memory) -> bool:
    return bool(memory.replaces_rule) and Path(memory.replaces_rule[0]).is_relative_to(rules.user_folder())


def _top_of(path: Path) -> Path | None:
    """The checkout that a rule file belongs to."""
    base = rules.base_of(path)
    return base and next((folder for folder in (base, *base.parents) if os.path.lexists(folder / ".git")), base)


def _plan_save(plan: Plan, memory: Memory, scope: tuple[str, ...], base: Path | None) -> tuple[_Placed, list[str]]:
    """Where the rule went, and why AGENTS.md could not follow, if so."""
    corrected = _correct(plan, memory, scope, base) if memory.replaces_rule else None
    placed = corrected or _place(plan, memory, scope, base)
    old_file, old_text = memory.replaces_rule or (placed.rule.path, None)
    tops = dict.fromkeys(filter(None, (_top_of(Path(old_file)), _top_of(placed.rule.path))))
    return placed, [warning for top in tops for warning in agents_section.plan_refresh(plan, top, old_text)]


def _correct(plan: Plan, memory: Memory, scope: tuple[str, ...], base: Path | None) -> _Placed | None:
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
    return _Placed(_read_back(plan, before, memory.text, before.paths), in_place=True)


def _remove(plan: Plan, path: Path, text: str) -> bool:
    current = plan.read(path) or ""
    rule = rules.parse_rule(current, path, None)
    if not (item := instructions.find_item(rule.items, text)):
        return False
    rest = instructions.remove_item(current, item)
    if rest.strip() == _skeleton(rule.paths).strip():
        plan.remove(path)
    else:
        plan.edit(path, lambda _: rest)
    return True


def _skeleton(scope: tuple[str, ...]) -> str:
    return f"{render_header(scope)}\n{placement.heading(scope)}\n\n".lstrip()


def _place(plan: Plan, memory: Memory, scope: tuple[str, ...], base: Path | None) -> _Placed:
    folder = rules.project_folder(memory.project) if base else rules.user_folder()
    own = rules.as_planned(rules.project_rules(memory.project) if base else rules.user_rules(), plan, base)
    own = [rule for rule in own if rule.base == base]
    if holder := placement.holder([*own, *(rules.user_rules() if base else ())], memory.text, scope):
        return _Placed(holder)
    if memory.rule_file:
        path = folder / rules.rule_file_name(memory.rule_file)
    elif best := placement.best_file(own, memory.text, scope, is_guess=_is_guess(memory)):
        path = best.path
    else:
        path = placement.new_file(folder, scope, memory.text)
    if obstacle := _obstacle(path.parent, base):
        raise _DeclinedError(obstacle)
    if memory.rule_file and os.path.lexists(path) and not (named := rules.read_rule(path, base)).loads:
        raise _DeclinedError(f"{path}: {named.faults[0].message}")

    skeleton = _skeleton(scope)
    text = plan.read(path)
    before = rules.parse_rule(skeleton if text is None else text, path, base)
    if placement.holder([before], memory.text, scope or before.paths):
        return _Placed(before)
    missing = tuple(glob for glob in scope if glob not in before.paths and not globs.covers(before.paths, [glob]))
    added_globs = tuple(glob for glob in missing if not glob.startswith("!"))
    # A file that loads more widely would stretch the rule, unless its own words say where it holds.
    only_for = scope if memory.paths and not globs.covers(scope, before.paths) else ()

    def revise(text: str) -> str:
        after = placement.item_to_follow(before, memory.text)
        text = instructions.add_item(text, memory.text, after=after, only_for=only_for)
        return _with_paths(text, [*before.paths, *added_globs], path) if added_globs else text

    plan.edit(path, revise, skeleton=skeleton)
    return _Placed(_read_back(plan, before, memory.text, scope), added_globs)


def _with_paths(text: str, paths: list[str], path: Path) -> str:
    try:
        return frontmatter.set_properties(text, {"paths": paths})
    except MnemoError:
        raise _DeclinedError(f"{path} does not load for this rule's files; add them to its `paths:`") from None


def _read_back(plan: Plan, before: RuleFile, text: str, scope: tuple[str, ...]) -> RuleFile:
    """The planned file as the host would read it. Nothing is written unless the rule loads and imports nothing."""
    after = rules.parse_rule(plan.read(before.path) or "", before.path, before.base)
    reaches = set(scope) <= set(after.paths) or globs.covers(after.paths, scope)
    if instructions.item_key(text) not in after.keys or len(after.imports) > len(before.imports) or not reaches:
        raise _DeclinedError(f"Claude Code would not read the rule as meant from {before.path}; add it by hand")
    return after


def _warnings(placed: _Placed, scope: tuple[str, ...], memory: Memory) -> list[str]:
    rule = placed.rule
    warnings = [f"{rule.path.name}, line {fault.line}: {fault.message}" for fault in rule.faults]
    if placed.added_globs:
        warnings.append(f"{rule.path.name} now also loads for {', '.join(placed.added_globs)}")
    if not rule.paths:
        where = "of this project" if rule.base else "of every project"
        remedy = f"{rule.path.name} has no `paths:`" if scope else "give --paths to scope it"
        warnings.append(f"the rule is always on: it loads in every session {where}; {remedy}")
    if rule.base:
        dead = unmatched(scope, memory.project)
        warnings += (f"{glob} matches no file in {memory.project.name}; check its spelling" for glob in dead)
    return warnings
