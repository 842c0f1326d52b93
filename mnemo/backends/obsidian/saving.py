"""Planning a save in the vault: where its note goes, and which lists name it."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

from mnemo.backends.base import Delivery, Listing
from mnemo.backends.obsidian import handoff
from mnemo.backends.obsidian.note_text import link_to, render_moc, render_note
from mnemo.backends.obsidian.succession import current_path, opening_events, plan_succession
from mnemo.changes.plan import Plan
from mnemo.config import Config, NoteType
from mnemo.errors import UnavailableError
from mnemo.markdown.frontmatter import set_properties
from mnemo.markdown.lines import MARKER
from mnemo.memory import KINDS, Action, Memory, fingerprint
from mnemo.search.index import Index
from mnemo.search.related import best_moc
from mnemo.text.entities import entities
from mnemo.textfile import fold
from mnemo.vault import history
from mnemo.vault.appending import add_event
from mnemo.vault.files import is_away, refuse_away
from mnemo.vault.linking import list_in_moc, render_hub, without_phantom_links
from mnemo.vault.links import scan
from mnemo.vault.names import name_problem, note_name, safe_name
from mnemo.vault.note import stem, without_prefix
from mnemo.vault.settings import read_settings

# Past this, a project's list goes on in a second MOC: Obsidian opens it at once, and a save need not rewrite more.
_FULL_MOC_BYTES = 128 * 1024


def note_folder(root: Path, note_type: NoteType) -> str:
    """Empty, or ending in `/`."""
    folder = read_settings(root).new_note_folder if note_type.folder is None else note_type.folder
    return f"{folder}/" if folder else ""


def plan_save(delivery: Delivery, vault: Index, plan: Plan) -> str:
    """Returns the note's path in the vault."""
    path = (_plan_existing if delivery.memory.existing_note else plan_new)(delivery, vault, plan)
    plan_succession(plan, vault, delivery.config, delivery.memory, path)
    return path


def _plan_existing(delivery: Delivery, vault: Index, plan: Plan) -> str:
    memory = delivery.memory
    path = current_path(vault, memory.id, memory.existing_note or "")
    note = plan.read(vault.root / path)
    if note is None:  # deleted while this save was held
        refuse_away(vault.root / path)
        return plan_new(delivery, vault, plan)
    if memory.private and (entry := vault.entry(path)) and not entry.private:
        note = set_properties(note, {delivery.config.property_name("private"): True})
        plan.write(vault.root / path, note)
        _warn(delivery, f"{path} was public, and is now private")
    text = without_phantom_links(memory.text)
    if delivery.action is Action.AMEND and all(
        fingerprint(event.text) != fingerprint(text) for event in history.read_history(note)
    ):
        amendment = history.Event(memory.date, history.AMENDED, text)
        plan.write(vault.root / path, add_event(note, amendment, delivery.config))
    return path


def plan_new(delivery: Delivery, vault: Index, plan: Plan) -> str:
    memory, config = delivery.memory, delivery.config
    note_type = config.note_type(KINDS[memory.kind])
    moc_type = config.note_type("moc")
    moc, for_project = _choose_moc(delivery, vault, moc_type)
    path = vault.path_of(memory.id) or free_path(memory, vault, note_type, moc, plan)
    handoff_path = _handoff_path(vault, config) if memory.kind == "session" else None
    note = plan.read(vault.root / path)
    is_listed = note is not None and _is_listed(plan, vault, note, vault.link_name(path))
    if note is None:
        named = partial(_name_for_title, vault, config)
        memory = replace(memory, links=tuple(map(named, memory.links)), cites=tuple(map(named, memory.cites)))
        names = [vault.link_name(moc), *memory.links, *(() if memory.links_block else _ghosts(memory, stem(path)))]
        names += [stem(handoff_path)] if handoff_path else []
        links = list({fold(link): link for link in map(link_to, reversed(names))}.values())[::-1]
        note = render_note(memory, note_type, links, config)
        plan.write(vault.root / path, reduce(partial(add_event, config=config), opening_events(memory, vault), note))
    if is_away(vault.root / moc):
        _warn(delivery, f"{moc} is not downloaded from iCloud; once it is, `mnemo health --fix` lists the note in it")
    elif not is_listed:
        skeleton = render_moc(stem(moc), moc_type, memory, config, for_project=for_project)
        name = vault.link_name(path)
        if delivery.unlisted is None:
            plan.edit(vault.root / moc, lambda text: list_in_moc(text, name, config), skeleton=skeleton)
        else:
            delivery.unlisted.append(Listing(vault.root / moc, skeleton, name))
    if handoff_path and is_away(vault.root / handoff_path):
        _warn(delivery, f"{handoff_path} is not downloaded from iCloud, so it does not point to this session")
    elif handoff_path:
        pointing = partial(handoff.with_pointer, memory=memory, session_name=vault.link_name(path))
        plan.edit(vault.root / handoff_path, pointing, skeleton=handoff.skeleton(stem(handoff_path)))
    _plan_hubs(plan, vault, note, moc, moc_type)
    return path


def _warn(delivery: Delivery, warning: str) -> None:
    """Only once, though a planner may run twice."""
    delivery.warnings[:] = dict.fromkeys([*delivery.warnings, warning])


def _name_for_title(vault: Index, config: Config, link: str) -> str:
    """Callers know a note by its title, but a link reaches it only by its name."""
    title = link.removeprefix("[[").removesuffix("]]")
    prefixes = {each.prefix for each in config.taxonomy.values() if each != config.note_type("moc")}
    names = [note_name(title, prefix) for prefix in prefixes]
    found = [] if vault.named(title) else [path for name in names for path in vault.named(name)]
    return vault.link_name(found[0]) if len(found) == 1 else link


def _is_listed(plan: Plan, vault: Index, note: str, name: str) -> bool:
    """By an earlier attempt, in a MOC that may no longer be the one chosen: it may have filled up, for one."""
    linked = (path for link in scan(note).links for path in vault.named(link.target) if path.lower().endswith(".md"))
    row = re.compile(rf"(?m)^[ \t]*{MARKER} \[\[{re.escape(name)}\]\]")
    return any(row.search(plan.read(vault.root / path) or "") for path in linked)


def _handoff_path(vault: Index, config: Config) -> str:
    given = config["handoff_note"]
    name = safe_name(stem(given))
    found = (path for each in (given, name) for path in vault.named(each) if path.lower().endswith(".md"))
    return next(found, f"{note_folder(vault.root, config.note_type('moc'))}{name}.md")


def _plan_hubs(plan: Plan, vault: Index, note: str, moc: str, moc_type: NoteType) -> None:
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


def free_path(
    memory: Memory, vault: Index, note_type: NoteType, moc: str, plan: Plan, folder: str | None = None
) -> str:
    """A name that no note in any folder has, so that a bare link finds this one; or where it was already written."""
    folder = note_folder(vault.root, note_type) if folder is None else folder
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


def _choose_moc(delivery: Delivery, vault: Index, moc_type: NoteType) -> tuple[str, bool]:
    """Its path, and whether it is the project's own."""
    memory, folder = delivery.memory, note_folder(vault.root, moc_type)
    if memory.moc:
        given = memory.moc.strip().removeprefix("[[").removesuffix("]]").partition("|")[0]
        name = moc_type.prefix + safe_name(without_prefix(stem(given), moc_type))
        by_path = [path for path in vault.named(given) if "/" in given and fold(path).startswith(fold(given))]
        found = [path for path in (*by_path, *vault.named(name), *vault.named(given)) if path.lower().endswith(".md")]
        return found[0] if found else f"{folder}{name}.md", False
    best = None if memory.kind == "session" else best_moc(vault, memory, delivery.neighbours)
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
