"""The vault: a note, its line in a MOC, and hub notes for the short names that it links to."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

from mnemo.backends.base import Delivery, Diagnosis, VaultLookup, link_name
from mnemo.backends.obsidian import handoff
from mnemo.backends.obsidian.note_text import link_to, render_hub, render_moc, render_note, without_phantom_links
from mnemo.backends.obsidian.succession import opening_events, plan_succession
from mnemo.changes.plan import Plan
from mnemo.config import Config, NoteType
from mnemo.errors import UnavailableError
from mnemo.markdown.sections import add_to_list
from mnemo.memory import KINDS, Memory, Outcome, fingerprint
from mnemo.projects import Project
from mnemo.text.entities import entities
from mnemo.textfile import fold
from mnemo.vault import history
from mnemo.vault.links import scan
from mnemo.vault.location import vault_root
from mnemo.vault.names import name_problem, note_name, safe_name
from mnemo.vault.note import stem, without_prefix
from mnemo.vault.settings import read_settings

NAME = "obsidian"

# Past this, a project's list goes on in a second MOC: Obsidian opens it at once, and a save need not rewrite more.
_FULL_MOC_BYTES = 128 * 1024


def deliver(delivery: Delivery) -> Outcome:
    memory = delivery.memory
    is_new_vault = os.path.isabs(memory.vault) and not os.path.exists(memory.vault)
    root = vault_root(memory.vault, create=not delivery.change.dry_run)
    vault = delivery.open_vault()
    path, changed = delivery.apply(partial(_plan, memory, vault, delivery.config), root)
    if is_new_vault and not delivery.change.dry_run:
        delivery.warnings.append(f"made a new vault at {root}; open it in Obsidian, or run `mnemo init` to use yours")
    return Outcome(NAME, "written" if changed else "unchanged", str(root / path))


def diagnose(config: Config, project: Project, vault: str) -> Diagnosis:
    try:
        root = vault_root(vault)
    except UnavailableError as error:
        return Diagnosis(False, vault, str(error))
    if not root.exists():
        return Diagnosis(True, str(root), "the first save makes this vault; run `mnemo init` to use your own")
    if not os.access(root, os.W_OK):
        return Diagnosis(False, str(root), "the vault is read-only; allow writing to it, then run `mnemo retry`")
    folder = note_folder(root, config.note_type("fact"))
    return Diagnosis(True, str(root), f"new notes go to {folder or 'its top folder'}")


def note_folder(root: Path, note_type: NoteType) -> str:
    """Empty, or ending in `/`."""
    folder = read_settings(root).new_note_folder if note_type.folder is None else note_type.folder
    return f"{folder}/" if folder else ""


def list_in_moc(moc: str, name: str, config: Config) -> str:
    if f"[[{name}]]" in moc or f"[[{name}|" in moc:
        return moc
    return add_to_list(moc, f"[[{name}]]", skip_section=config.links_section)


def _plan(memory: Memory, vault: VaultLookup, config: Config, plan: Plan) -> str:
    path = (_plan_existing if memory.existing_note else _plan_new)(memory, vault, config, plan)
    plan_succession(plan, vault, config, memory, path)
    return path


def _plan_existing(memory: Memory, vault: VaultLookup, config: Config, plan: Plan) -> str:
    path = vault.path_of(memory.id) or memory.existing_note or ""
    note = plan.read(vault.root / path)
    if note is None:  # deleted while this save was held
        return _plan_new(memory, vault, config, plan)
    text = without_phantom_links(memory.text)
    if memory.amends and all(fingerprint(event.text) != fingerprint(text) for event in history.read_history(note)):
        plan.write(vault.root / path, history.add_event(note, history.Event(memory.date, history.AMENDED, text)))
    return path


def _plan_new(memory: Memory, vault: VaultLookup, config: Config, plan: Plan) -> str:
    note_type = config.note_type(KINDS[memory.kind].role)
    moc_type = config.note_type("moc")
    moc, for_project = _choose_moc(memory, vault, moc_type)
    path = vault.path_of(memory.id) or _free_path(memory, vault, note_type, moc, plan)
    handoff_path = _handoff_path(vault, config) if memory.kind == "session" else None
    note = plan.read(vault.root / path)
    is_listed = note is not None and _is_listed(plan, vault, note, link_name(vault, path))
    if note is None:
        named = partial(_name_for_title, vault, config)
        memory = replace(memory, links=tuple(map(named, memory.links)), cites=tuple(map(named, memory.cites)))
        names = [link_name(vault, moc), *memory.links, *(() if memory.links_block else _ghosts(memory, stem(path)))]
        names += [stem(handoff_path)] if handoff_path else []
        links = list({fold(link): link for link in map(link_to, reversed(names))}.values())[::-1]
        note = render_note(memory, note_type, links, config)
        plan.write(vault.root / path, reduce(history.add_event, opening_events(memory, vault), note))
    if not is_listed:
        skeleton = render_moc(stem(moc), moc_type, memory, config, for_project=for_project)
        plan.edit(vault.root / moc, lambda text: list_in_moc(text, link_name(vault, path), config), skeleton=skeleton)
    if handoff_path:
        pointing = partial(handoff.with_pointer, memory=memory, session_name=link_name(vault, path))
        plan.edit(vault.root / handoff_path, pointing, skeleton=handoff.skeleton(stem(handoff_path)))
    _plan_hubs(plan, vault, note, moc, moc_type)
    return path


def _name_for_title(vault: VaultLookup, config: Config, link: str) -> str:
    """Callers know a note by its title, but a link reaches it only by its name."""
    title = link.removeprefix("[[").removesuffix("]]")
    prefixes = {each.prefix for each in config.taxonomy.values() if each != config.note_type("moc")}
    names = [note_name(title, prefix) for prefix in prefixes]
    found = [] if vault.named(title) else [path for name in names for path in vault.named(name)]
    return link_name(vault, found[0]) if len(found) == 1 else link


def _is_listed(plan: Plan, vault: VaultLookup, note: str, name: str) -> bool:
    """By an earlier attempt, in a MOC that may no longer be the one chosen: it may have filled up, for one."""
    linked = (path for link in scan(note).links for path in vault.named(link.target) if path.lower().endswith(".md"))
    row = re.compile(rf"(?m)^[ \t]*(?:[-*+]|\d+[.)]) \[\[{re.escape(name)}\]\]")
    return any(row.search(plan.read(vault.root / path) or "") for path in linked)


def _handoff_path(vault: VaultLookup, config: Config) -> str:
    given = config["handoff_note"]
    name = safe_name(stem(given))
    return next(
        iter(vault.named(given) or vault.named(name)), f"{note_folder(vault.root, config.note_type('moc'))}{name}.md"
    )


def _plan_hubs(plan: Plan, vault: VaultLookup, note: str, moc: str, moc_type: NoteType) -> None:
    for short in dict.fromkeys(link.target for link in scan(note).links):
        if moc_type.prefix and short == safe_name(short) and not vault.named(short):
            long_name = moc_type.prefix + short
            found = [moc] if fold(stem(moc)) == fold(long_name) else vault.named(long_name)
            hub = vault.root / f"{found[0].removesuffix(found[0].rpartition('/')[2])}{short}.md" if found else None
            if hub and plan.read(hub) is None:
                plan.write(hub, render_hub(stem(found[0])))


def _ghosts(memory: Memory, own_name: str) -> list[str]:
    linked = {fold(link.target) for link in scan("\n" + memory.text).links} | {fold(own_name)}
    names = (safe_name(name) if name_problem(name) else name for name in entities(memory.text))
    return [name for name in names if fold(name) not in linked]


def _free_path(memory: Memory, vault: VaultLookup, note_type: NoteType, moc: str, plan: Plan) -> str:
    """A name that no note in any folder has, so that a bare link finds this one; or where it was already written."""
    folder = note_folder(vault.root, note_type)
    base = note_name(memory.title, note_type.prefix)
    # In brackets, since `Use Vue 2` is another claim than `Use Vue`.
    for name in (base, *(f"{base} ({mark})" for mark in (*range(2, 10), memory.id[-12:]))):
        path = f"{folder}{name}.md"
        if os.path.lexists(vault.root / path):
            if (vault.root / path).is_file() and memory.id in (plan.read(vault.root / path) or ""):
                return path
        elif not vault.named(name) and fold(name) != fold(stem(moc)):
            return path
    raise UnavailableError(f"every name for “{base}” is taken; save it with another --title")


def _choose_moc(memory: Memory, vault: VaultLookup, moc_type: NoteType) -> tuple[str, bool]:
    """Its path, and whether it is the project's own."""
    folder = note_folder(vault.root, moc_type)
    if memory.moc:
        given = memory.moc.strip().removeprefix("[[").removesuffix("]]").partition("|")[0]
        name = moc_type.prefix + safe_name(without_prefix(stem(given), moc_type))
        by_path = [path for path in vault.named(given) if "/" in given and fold(path).startswith(fold(given))]
        found = [path for path in (*by_path, *vault.named(name), *vault.named(given)) if path.lower().endswith(".md")]
        return found[0] if found else f"{folder}{name}.md", False
    best = None if memory.kind == "session" else vault.best_moc(memory)
    if best and _has_room(vault.root / best):
        return best, False
    paths = (next(iter(vault.named(name)), f"{folder}{name}.md") for name in _project_mocs(memory, moc_type))
    return next(path for path in paths if _has_room(vault.root / path)), True


def _project_mocs(memory: Memory, moc_type: NoteType) -> Iterator[str]:
    name = moc_type.prefix + safe_name(memory.project.name)
    yield name
    for number in range(2, 10**6):
        yield f"{name} ({number})"


def _has_room(moc: Path) -> bool:
    return not moc.exists() or moc.stat().st_size < _FULL_MOC_BYTES
