"""Refiling a memory as another kind, or a rule under another scope. The save pipeline carries it out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mnemo.backends.base import Delivery
from mnemo.backends.registry import BACKENDS, REGISTERED, RULE_HOMES, VAULT, backend
from mnemo.cascade import outbox
from mnemo.cascade.copies import memory_of, recorded_steps
from mnemo.cascade.options import SaveOptions, check_options, check_text
from mnemo.cascade.relating import lasting_id, project_of
from mnemo.cascade.routing import Routing, route
from mnemo.cascade.save import Saver
from mnemo.cascade.sharing import ignored_rule_warning
from mnemo.changes import journal
from mnemo.errors import MnemoError
from mnemo.guards import comments
from mnemo.hosts import instructions
from mnemo.hosts.claude import globs, rules
from mnemo.masking.secrets import mask, masked
from mnemo.memory import KINDS, MAX_TEXT_BYTES, Memory, Outcome, Receipt, RoutineReason, fingerprint, new_id, route_of
from mnemo.projects import Project, find_project, known_roots
from mnemo.scope.given import given_scope
from mnemo.scope.named import named_files
from mnemo.search.documents import INSTRUCTION
from mnemo.search.index import Entry
from mnemo.search.queries import has_own_file
from mnemo.search.recall import Searcher
from mnemo.search.refs import UnknownRefError, find_note
from mnemo.search.saved_rules import is_rule, note_and_rule, saves_of
from mnemo.search.standing import latest_version
from mnemo.search.tagging import suggest_tags
from mnemo.text.titles import make_title
from mnemo.textfile import read_text, size_label
from mnemo.vault.note import listed_files
from mnemo.workspace import Workspace

_EVERY_FILE = "**"  # a rule with this glob is always on
_NO_TARGETS = {
    "noop": "a memory cannot be moved to noop; `mnemo undo` or `mnemo forget` removes it",
    "session": "a memory cannot become a session note; write one with `mnemo session`",
}
TARGETS = [kind for kind in KINDS if kind not in _NO_TARGETS]


def move(
    workspace: Workspace,
    ref: str,
    *,
    kind: str | None = None,
    paths: Sequence[str] = (),
    always: bool = False,
    shared: Mapping[str, bool | None] | None = None,
    dry_run: bool = False,
    for_agent: bool = False,
) -> Receipt:
    """`paths` and `always` imply a rule. `shared` says which shared backends are to have it, and which not.

    For an agent, a private note does not exist.
    """
    also, leaves = (tuple(name for name, is_in in (shared or {}).items() if is_in is each) for each in (True, False))
    options, _ = masked(
        _wanted(kind, paths, always) if kind or paths or always or not (also or leaves) else SaveOptions()
    )
    asked, saver = {*options}, Saver(workspace, for_agent=for_agent)
    warnings = () if dry_run else tuple(saver.bring_up_to_date())
    try:
        searcher, note, rule = _find(workspace, ref, for_agent)
    except UnknownRefError:
        workspace = workspace.at(_project_saved_in(ref))
        searcher, note, rule = _find(workspace, ref, for_agent)
    if note:
        workspace = workspace.at(project_of(note, workspace.project), str(searcher.index.root))
    memory = replace(_memory(workspace, searcher, note, rule), run=workspace.run)
    _refuse_while_held(memory)
    was = memory.kind
    kind = options.setdefault("kind", was if was in KINDS else "fact")
    if kind == "rule":
        ignored = ignored_rule_warning(memory.project, rule.path) if also and rule else None
        warnings += (ignored or "a rule needs no --team; it is shared by committing its file",) * bool(also)
        to_share, also, leaves = also if "kind" in asked else (), (), ()
    elif also and memory.private:
        raise MnemoError("a private note is not put in the repository; make it public first")
    if note:
        memory = _with_sharing(memory, searcher, note, also, leaves)
    elif also:
        memory = replace(memory, also=also)
    receipt = Receipt(status="duplicate", route=route_of(kind), kind=kind, certainty=1.0, dry_run=dry_run)
    receipt = replace(receipt, warnings=warnings, moved_from=was)
    if _is_there(memory, rule, options) and not (memory.also or memory.leaves):
        known_id = next((each.id for each in (note, rule) if each and each.id), None)
        unmoved = tuple(Outcome(name, "skipped", reason=RoutineReason("nothing changes")) for name in BACKENDS)
        receipt = replace(receipt, id=known_id, title=memory.title, paths=_scope_of(rule), backends=unmoved)
        return replace(receipt, guards=tuple(memory.guards))
    is_adopted = note and note.home == "vault" and note.id != memory.id and was == kind != "rule"
    memory = replace(memory, kind=kind, moved_from="note" if is_adopted else was)
    if note and note.is_untrusted and kind != "rule" and not (rule or memory.leaves):
        return _refile_in_place(workspace, memory, note, receipt)
    if kind == "rule":
        memory, routing = _as_rule(workspace, replace(memory, also=to_share), note, rule, options)
        receipt = replace(receipt, scope_choices=routing.scope_choices)
        warnings = (*warnings, *filter(None, [routing.advice]))
    else:
        warnings = (*warnings, *(f"the guard {guard} ends, as only a rule can have one" for guard in memory.guards))
        alike = [] if note else [each for each in searcher.marked(f"text:{fingerprint(memory.text)}") if each.curated]
        warnings += tuple(f"{each.path} says the same; `mnemo consolidate` merges them" for each in alike[:1])
        text, count = mask(memory.text)
        memory, receipt = replace(memory, text=text, forbid=(), forbid_command=()), replace(receipt, masked=count)
    receipt = replace(receipt, warnings=warnings)
    if memory.also and "kind" not in asked and not dry_run:  # a refusal must leave a person's own note as it is
        _refuse_if_declined(saver.move(memory, replace(receipt, dry_run=True)), memory.also)
    moved = saver.move(memory, receipt)
    if "kind" not in asked:
        _refuse_if_declined(moved, memory.also)
    return moved


def _refile_in_place(workspace: Workspace, memory: Memory, note: Entry, receipt: Receipt) -> Receipt:
    """A note that came with the repository gains no other home, where it would pass for the user's own."""
    change = workspace.change(memory.action.value, memory.title, subject=memory.id, dry_run=receipt.dry_run)
    with change.about(backend=note.home):
        outcome = backend(note.home).deliver(Delivery(replace(memory, moved_files=(note.path,)), workspace, change))
    if outcome.status == "skipped":
        raise MnemoError(f"not moved: {outcome.reason}")
    outcome = outcome._replace(status="planned") if receipt.dry_run else outcome
    reason = RoutineReason("it stays in the repository")
    outcomes = tuple(outcome if name == note.home else Outcome(name, "skipped", reason=reason) for name in BACKENDS)
    return replace(receipt, status="updated", id=note.id, title=memory.title, backends=outcomes)


def _with_sharing(
    memory: Memory, searcher: Searcher, note: Entry, also: Sequence[str], leaves: Sequence[str]
) -> Memory:
    """Without what is so already."""
    marks = (f"id:{memory.id.lower()}", f"text:{note.digest}")
    copies = [each for mark in marks for each in searcher.marked(mark) if each.is_untrusted]
    has = {each.home for each in copies}
    # Someone else's rewording stays, unless it is the very thing that is moved, or is asked to go.
    going = (each.path for each in copies if each.home in leaves or each.row == note.row)
    return replace(
        memory,
        also=tuple(name for name in also if not any(each.home == name and each.id == note.id for each in copies)),
        leaves=tuple(name for name in leaves if name in has),
        moved_files=(*memory.moved_files, *going),
    )


def _refuse_if_declined(receipt: Receipt, asked: Sequence[str]) -> None:
    for each in receipt.backends:
        if each.name in asked and each.status == "skipped":
            raise MnemoError(f"not shared: {each.reason}")


def _wanted(kind: str | None, paths: Sequence[str], always: bool) -> SaveOptions:
    options = check_options({"kind": kind, "paths": list(paths)})
    if always and options.get("paths"):
        raise MnemoError("a rule is either always on or for some paths; give one of the two")
    scope = [_EVERY_FILE] if always else options.get("paths")
    kind = options.get("kind") or ("rule" if scope else None)
    if kind is None:
        raise MnemoError("say where to move it: give a kind, such as --kind gotcha, or --paths GLOB for a rule")
    if kind in _NO_TARGETS:
        raise MnemoError(_NO_TARGETS[kind])
    if scope and kind != "rule":
        raise MnemoError(f"only a rule has a scope, and a {kind} has none; leave out the kind or the scope")
    return SaveOptions(kind=kind, paths=scope) if scope else SaveOptions(kind=kind)


def _find(workspace: Workspace, ref: str, for_agent: bool) -> tuple[Searcher, Entry | None, Entry | None]:
    """The memory's note, or the file that stands for one, and its item in a rule file. It has at least one."""
    searcher = workspace.searcher(for_agent=for_agent)
    found = find_note(searcher, ref)
    if found.kind == INSTRUCTION:
        raise MnemoError(f"that is a passage of {found.path}; `mnemo rules split` moves sections of such a file")
    if is_rule(found) and not found.id and ref.lower().endswith(".md") and len(searcher.in_file(found.path)) > 1:
        raise MnemoError(f"{found.path} has several rules; give the text of the one to move, or FILE:LINE")
    found = found if found.kind == "rule" else searcher.main_home(found)
    if found.home == "vault" and (project := project_of(found, workspace.project)) != workspace.project:
        searcher = workspace.at(project).searcher(for_agent=for_agent)
    note, rule = note_and_rule(searcher, found)
    if note:
        _check_note(searcher, note)
    return searcher, note, rule


def _project_saved_in(ref: str) -> Project | None:
    """A rule is found only in its own project, which the journal knows by the rule's id."""
    projects = {change.project for change in journal.entries() if change.is_called(ref) and not change.undone}
    root = known_roots().get(projects.pop()) if len(projects) == 1 else None
    return find_project(root) if root else None


def _check_note(searcher: Searcher, note: Entry) -> None:
    index = searcher.index
    if searcher.for_agent and note.private:
        raise MnemoError("part of that memory is private; move it at a terminal")
    if note.home == "draft":
        raise MnemoError("that is a captured draft; promote it with `mnemo review` first")
    if not (note.home == "vault" or has_own_file(index, note)) or note.role not in ("note", "ignored"):
        raise MnemoError(f"{note.path} is not a memory that can be moved; give a note, a topic file or a rule")
    if note.kind == "session":
        raise MnemoError("a session note stays one; save what is worth keeping from it as a memory of its own")
    if (latest := latest_version(index, note)) is not note:
        successor = searcher.shown(latest.reference)
        raise MnemoError(f"that memory is superseded; move the one that replaced it, {successor}")
    if note.home == "vault" and note.kind and note.kind not in KINDS:
        raise MnemoError(
            f"{note.path} has its own `kind`; give mnemo another name with `properties.kind` in the config"
        )
    if note.size > 2 * MAX_TEXT_BYTES or len(index.text(note).encode()) > MAX_TEXT_BYTES:
        raise MnemoError(f"{note.path} is over the limit of {size_label(MAX_TEXT_BYTES)}; save a summary of it")


def _memory(workspace: Workspace, searcher: Searcher, note: Entry | None, rule: Entry | None) -> Memory:
    """The memory as it is now."""
    entry = note or rule
    assert entry
    memory = _of_note(workspace, entry) if entry.home == "vault" else _of_text(workspace, searcher, entry)
    if not memory.text.strip():
        raise MnemoError(f"{entry.path} has no text; write in it first")
    alike = (each for each in searcher.marked(f"text:{entry.digest}") if not each.id)
    memory = replace(memory, moved_files=tuple(each.path for each in alike if has_own_file(searcher.index, each)))
    if not rule:
        return memory
    path, text = Path(rule.path), searcher.index.text(rule)
    items = rules.parse_rule(read_text(path), path, None).items
    same = [item for item in items if instructions.item_key(item.text) == instructions.item_key(text)]
    item = next((each for each in same if each.line == rule.properties.get("line")), same[0] if same else None)
    if item is None:
        raise MnemoError(f"{path} has just changed; try again")
    guards = comments.guards_of(item)
    return replace(
        memory,
        kind="rule",
        moved_rule=(rule.path, item.text, *item.only_for),
        user_level=rule.project is None,
        forbid=tuple(guard.text for guard in guards if not guard.is_command),
        forbid_command=tuple(guard.text for guard in guards if guard.is_command),
    )


def _of_note(workspace: Workspace, note: Entry) -> Memory:
    index = workspace.index()
    memory_id = lasting_id(index, note)
    steps = [step for (_, each), steps in recorded_steps().items() if each == memory_id for step in steps]
    memory, amendments = memory_of(workspace, VAULT, note, steps, is_reworded=False)
    return replace(
        memory,
        id=memory_id,
        kind=note.kind or "note",
        also=(),
        tags=tuple(index.tags_of(note)),
        files=tuple(listed_files(note.properties)),
        amendments=tuple(amendments),
        properties={"private": True} if note.private else {},
    )


def _of_text(workspace: Workspace, searcher: Searcher, entry: Entry) -> Memory:
    """Of a rule or a topic file, with what the journal knows of its save."""
    text = searcher.index.text(entry)
    saved = saves_of(searcher, [entry]).get(entry.row) if is_rule(entry) else None
    known: dict[str, Any] = dict(saved.step) if saved else {}
    if saved and instructions.escape(saved.text) == text:
        text = saved.text
    clean = mask(text)[0]
    return Memory(
        id=entry.id or new_id(),
        text=text,
        title=entry.title if entry.is_untrusted else (saved and saved.title) or make_title(clean),
        kind=entry.kind if entry.kind and entry.kind in KINDS else "note",
        date=entry.date or entry.modified,
        source=known.get("source") or Path(entry.path).name,
        project=workspace.project,
        vault=workspace.vault,
        tags=tuple(known.get("tags") or suggest_tags(clean, searcher.index, workspace.project.name)),
        files=tuple(dict.fromkeys([*listed_files(entry.properties), *named_files(clean, workspace.project)])),
        runtime=known.get("runtime") or "claude",
    )


def _refuse_while_held(memory: Memory) -> None:
    """A service takes what it is owed in order. Files must be settled first, since they say what the memory is now."""
    for parcel in outbox.parcels():
        if parcel.memory.id == memory.id and not all(REGISTERED[name].is_remote for name in parcel.pending):
            raise MnemoError("an earlier change to this memory is still held; run `mnemo retry`, or undo it")


def _scope_of(rule: Entry | None) -> tuple[str, ...]:
    return tuple(rule.properties.get("paths", ())) if rule else ()


def _is_there(memory: Memory, rule: Entry | None, options: SaveOptions) -> bool:
    if options["kind"] != "rule":
        return memory.kind == options["kind"]
    if not rule or "paths" not in options:
        return bool(rule)
    wanted = given_scope(options["paths"], memory.project, user_level=memory.user_level)
    is_nested = rules.base_of(Path(rule.path)) not in (None, memory.project.worktree)
    held = memory.moved_rule[2:] or _scope_of(rule)
    return not (wanted.outside or is_nested) and globs.covers(held, wanted.globs) and globs.covers(wanted.globs, held)


def _as_rule(
    workspace: Workspace, memory: Memory, note: Entry | None, rule: Entry | None, options: SaveOptions
) -> tuple[Memory, Routing]:
    if note and note.private:
        raise MnemoError("a private note cannot become a rule, which agents read; make it public first")
    if rule and (personal := rules.personal_files(memory.project.worktree, [Path(rule.path)])):
        raise MnemoError(f"git ignores {personal[0]}, and a move would share its rule; change its `paths:` by hand")
    if rule and note:  # the rule's own words move, whatever its note has come to say
        text = memory.moved_rule[1]
    else:
        text = "\n\n".join([memory.text, *(text for _, text in memory.amendments)])
    memory = replace(memory, text=check_text(text), paths=tuple(options.get("paths", ())))
    if not memory.paths and (earlier := _earlier_scope(memory.id)) is not None:
        return replace(memory, inferred_paths=earlier), Routing("rule")
    options = {**options, "global_": memory.user_level, "runtime": memory.runtime}
    routing = route(memory.text, options, workspace)
    return replace(memory, inferred_paths=routing.scope), routing


def _earlier_scope(memory_id: str) -> tuple[str, ...] | None:
    """The one that it had when it last was a rule."""
    for change in reversed(journal.entries()):
        for step in change.steps if change.subject == memory_id and not change.undone else ():
            if step.get("backend") == RULE_HOMES[0] and "taken_out" in step:
                return tuple(step["taken_out"]["scope"])
    return None
