"""Erasing a memory for privacy. This is the one destructive command: it leaves nothing to undo."""

import json
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mnemo import patterns, state
from mnemo.backends import agent_store, claude_md, project_rules
from mnemo.backends.memory_dir import retirement
from mnemo.cascade import outbox
from mnemo.cascade.relating import project_of
from mnemo.cascade.undo import reverse_step
from mnemo.changes import journal
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan
from mnemo.compiled.store import store_path
from mnemo.curate import drafts
from mnemo.curate.consolidate import ALSO_PUT_AS
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.memory import fingerprint
from mnemo.search import database, model
from mnemo.search.index import Entry
from mnemo.search.refs import UnknownRefError, find_note
from mnemo.search.show import backlinks
from mnemo.search.standing import lifecycle
from mnemo.search.uses import forget_uses
from mnemo.text.titles import slugify
from mnemo.textfile import read_text
from mnemo.vault.lifecycle import without_references
from mnemo.vault.links import replace_links, scan
from mnemo.vault.note import parse_note, stem
from mnemo.vault.resolve import link_key
from mnemo.workspace import Workspace

_SLUG_CHARS = 30  # every file name made from a title starts with this much of it
_TELLING_CHARS = 12  # a shorter line would match other memories' records


class Target(NamedTuple):
    id: str | None
    title: str
    text: str
    entry: Entry | None  # None for one that is only held, or undone


class Forgotten(NamedTuple):
    removed: list[str]
    out_of_reach: list[str]


def find_target(workspace: Workspace, ref: str) -> Target:
    try:
        searcher = workspace.searcher()
        entry = find_note(searcher, ref)
    except MnemoError as error:
        changes = [change for change in journal.entries() if len(ref) > 3 and change.is_called(ref) and change.subject]
        if len({change.subject for change in changes}) != 1 or not isinstance(
            error, UnknownRefError | UnavailableError
        ):
            raise
        held = (parcel.memory.text for parcel in outbox.parcels() if parcel.memory.id == changes[0].subject)
        return Target(changes[0].subject, changes[0].summary, next(held, ""), None)
    if entry.home == "rule" and ref.lower().endswith(".md") and len(searcher.find("path = ?", entry.path)) > 1:
        raise MnemoError(f"{entry.path} has several rules; give the text of the one to forget")
    if "row_for" in entry.properties or (entry.home == "memory" and Path(entry.path).name.startswith("MEMORY")):
        raise MnemoError(f"that is a line of {entry.path}; delete it there")
    return Target(entry.id, entry.title, searcher.index.text(entry), entry)


def forget(workspace: Workspace, target: Target) -> Forgotten:
    result = Forgotten([], [])
    change = Change("forget", "", workspace.project.identity, journalled=False)
    recorded = [entry for entry in journal.entries() if _concerns(entry, target)]
    ids = {*filter(None, [target.id]), *(entry.subject for entry in recorded if entry.subject)}
    result.removed.extend(f"what was held for {name}" for name in outbox.cancel(ids))
    # The note goes last, so that a run that is cut short can be repeated with the same REF.
    for erase in (_from_services, _from_agent_files, _from_vault):
        try:
            erase(workspace, change, target, recorded, result)
        except (MnemoError, OSError) as error:
            result.out_of_reach.append(describe(error))
    result.removed.extend(dict.fromkeys(str(step.path) for step in change.steps))
    names = {stem(step.path.name) for step in change.steps if getattr(step, "after", "") is None}
    _from_own_state(workspace, target, ids, recorded, names, result)
    result.removed.append("the index and the journal")
    result.out_of_reach.append("backups, sync services, other machines, and conversations that were shown it")
    return result


def _concerns(change: journal.Logged, target: Target) -> bool:
    if (target.id and change.subject == target.id) or (
        change.summary == target.title and _left_no_note(change, target)
    ):
        return True
    is_rule = target.entry and target.entry.home == "rule"
    return bool(is_rule) and any(" ".join(target.text.split()) in journal.added_text(step) for step in change.steps)


def _left_no_note(change: journal.Logged, target: Target) -> bool:
    """An earlier save of the same claim, whose note was undone or deleted."""
    made = [step["path"] for step in change.steps if step["event"] == "create" and step["root"]]
    is_reused = any(target.entry and Path(path).as_posix().endswith(f"/{target.entry.path}") for path in made)
    return change.undone or is_reused or any(not os.path.lexists(path) for path in made[:1])


def _from_services(
    workspace: Workspace, change: Change, target: Target, recorded: list[journal.Logged], result: Forgotten
) -> None:
    sent = [step for entry in recorded for step in entry.steps if step.get("backend") == "claude_mem"]
    for step in sent:
        try:
            result.removed.append(reverse_step(workspace, change, step).path)
        except MnemoError as error:
            result.out_of_reach.append(f"claude-mem's observation {step['handle']['id']} ({error})")
    is_corrected = target.entry and lifecycle(target.entry).superseded_by
    if workspace.config.enabled("claude_mem") and (is_corrected or not recorded):
        result.out_of_reach.append(
            "claude-mem, where a correction names it or the journal no longer says what was sent"
        )
    from_store = agent_store.forget(workspace.config, target.id or "", target.text)
    result.removed.extend(from_store.removed)
    result.out_of_reach.extend(from_store.out_of_reach)


def _from_agent_files(
    workspace: Workspace, change: Change, target: Target, recorded: list[journal.Logged], result: Forgotten
) -> None:
    entry = target.entry
    project = project_of(entry, workspace.project) if entry else workspace.project
    if entry and entry.home == "rule":
        change.apply(partial(project_rules.plan_removal, path=Path(entry.path), text=target.text))
        result.out_of_reach.append(f"the git history of {entry.path}, if it was committed")
    texts = [target.text, target.text.partition("\n\n")[0]]  # with and without later amendments
    for path in claude_md.instruction_files(project):
        change.apply(partial(claude_md.plan_replacement, path=path, texts=texts, successor=None))
    known = ([target.id or ""], texts, [entry.path] if entry else [])
    for folder, topic in retirement.topic_files(project, *known, set_aside=True):
        change.apply(partial(retirement.plan_retirement, folder=folder, topic=topic, spare_edits=False))


def _from_vault(
    workspace: Workspace, change: Change, target: Target, recorded: list[journal.Logged], result: Forgotten
) -> None:
    searcher, entry = workspace.searcher(), target.entry
    root = searcher.index.root
    if entry and entry.home == "vault":
        # If it was renamed outside Obsidian, lists still have its first name.
        made = (step["path"] for each in recorded for step in each.steps if step["event"] == "create" and step["root"])
        first_names = {link_key(Path(path).name) for path in made if not os.path.lexists(path)}
        keys = {link_key(entry.path), *(key for key in first_names if not searcher.index.named(key))}
        dangling = "row IN (SELECT row FROM links WHERE key IN (SELECT value FROM json_each(?)))"
        paths = {each.path for each in searcher.find(dangling, json.dumps([*keys - {link_key(entry.path)}]))}
        for linking in filter(None, map(searcher.index.entry, sorted(paths.union(backlinks(searcher, entry))))):
            if not change.apply(partial(_plan_unlinking, workspace, linking, keys, entry.reference), root):
                result.out_of_reach.append(f"your own words in {linking.path}, which name it")
            if target.text and fingerprint(target.text) in map(fingerprint, _wordings(searcher.index.text(linking))):
                result.out_of_reach.append(f"{linking.path}, which says the same; forget that too")
        change.apply(lambda plan: plan.remove(Path(os.path.realpath(root / entry.path))), root)
        (root / entry.path).unlink(missing_ok=True)  # it may have been a symlink
        forget_uses(root, entry)
    for trashed in sorted((root / ".trash").rglob("*.md")):
        with suppress(MnemoError):
            note = parse_note(trashed.name, read_text(trashed), workspace.config)
            if note.curated and (note.scalar("id") == target.id or fingerprint(note.text) == fingerprint(target.text)):
                change.apply(partial(Plan.remove, path=trashed), root)
    if any((folder / ".git").exists() for folder in (root, *root.parents)):
        result.out_of_reach.append("the vault's git history, if it was committed")
    elif entry and entry.home == "vault":
        result.out_of_reach.append("git history, wherever a copy was committed")


def _wordings(text: str) -> list[str]:
    return [text, *text.split(f"\n\n{ALSO_PUT_AS}")]


def _plan_unlinking(workspace: Workspace, note: Entry, keys: set[str], reference: str, plan: Plan) -> bool:
    """A name states its claim, so the lines that list it go too. Returns whether no link to it is left."""
    path = workspace.index().root / note.path
    text = plan.read(path) or ""
    numbers = {link.line for link in scan(text).links if link_key(link.target) in keys}
    listing = r"\s*(?:[-*+]|\d+[.)])\s+(?:\d{4}-\d\d-\d\d · [^\[]* · )?\[\[[^\[\]]*\]\](?: · \d+ open)?\s*"
    lines = text.split("\n")
    text = "\n".join(line for at, line in enumerate(lines, 1) if not (at in numbers and re.fullmatch(listing, line)))
    if note.curated:
        text = replace_links(text, lambda link: "a forgotten note" if link_key(link.target) in keys else None)
        text = without_references(text, workspace.config, reference)
    plan.write(path, text)
    return all(link_key(link.target) not in keys for link in scan(text).links)


def _from_own_state(
    workspace: Workspace,
    target: Target,
    ids: set[str],
    recorded: list[journal.Logged],
    names: set[str],
    result: Forgotten,
) -> None:
    lines = [target.title, slugify(target.title, _SLUG_CHARS), *names, *target.text.split("\n")]
    journal.erase({entry.id for entry in recorded}, {line.strip() for line in lines if len(line) >= _TELLING_CHARS})
    drafts.erase(workspace.config, ids | {fingerprint(target.text)})
    for trace in (*ids, target.text):
        patterns.erase(trace)
    (state.home() / "error.log").unlink(missing_ok=True)
    with suppress(UnavailableError):
        index = workspace.index()
        store_path(index.root).unlink(missing_ok=True)
        vectors = database.cache_path(index.root, "vectors")
        if vectors.exists() and model.is_ready(workspace.config):
            from mnemo.search.vectors import vectors_for

            index.scan()
            vectors_for(index).update(index, seconds=10)  # so that what is kept is not pruned with it
            vectors_for(index).prune(workspace.searcher().index, vacuum=True)
        else:
            database.discard(vectors)
    # A database keeps traces of deleted rows, and any vault's index may have read its topic file.
    workspace.close()
    for cache in (state.home() / "index").glob("*.*"):
        if not cache.suffix.startswith((".vectors", ".watched")):
            try:
                cache.unlink(missing_ok=True)
            except PermissionError:  # Windows, while another process has it open
                result.out_of_reach.append(f"{cache}; end `mnemo watch` and `mnemo mcp`, then delete it")
