"""A move in the vault: a note changes its kind, makes way for a rule, or comes back from being one."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mnemo import aging
from mnemo.backends.base import Delivery
from mnemo.backends.obsidian.erasing import LISTING
from mnemo.backends.obsidian.saving import free_path, note_folder, plan_new
from mnemo.backends.obsidian.succession import current_path, move_event
from mnemo.changes.plan import Plan
from mnemo.changes.reversal import plan_reversal
from mnemo.config import Config, NoteType
from mnemo.markdown import frontmatter
from mnemo.memory import KINDS, Memory, fingerprint
from mnemo.search import queries
from mnemo.search.index import Entry, Index
from mnemo.textfile import Decoded, fold
from mnemo.vault import history
from mnemo.vault.lifecycle import Lifecycle, number, read_lifecycle, revise
from mnemo.vault.links import scan
from mnemo.vault.note import Note, parse_note, stem
from mnemo.vault.relinking import relinked
from mnemo.vault.resolve import choose, link_key

_ALWAYS_WRITTEN = {"type", "kind", "date", "source", "id", "confidence"}
_ALSO_WRITTEN = (
    "tags cites project ttl aliases repo commit files classification-confidence memory_type retention "
    "origin weighed reviewed private"
)


def move_note(delivery: Delivery, vault: Index) -> tuple[str | None, str | None]:
    """The note's path, if the memory has or had one here, and what became of it."""
    memory, root = delivery.memory, vault.root
    vault.refresh()
    path = current_path(vault, memory.id, memory.existing_note or "")
    has_note = bool(path) and (root / path).is_file()
    if memory.kind == "rule":
        if not has_note:
            delivery.note = None
            return None, None
        reason = delivery.apply(partial(_plan_leaving, delivery, vault, path), root)[0]
        if reason is None:
            delivery.note = None
            return path, "taken out"
        if memory.moved_from != "rule":
            delivery.warnings.append(f"{path} stays in the vault as the rule's note, since {reason}")
    elif not (has_note and memory.existing_note):
        if not has_note and (returned := delivery.apply(partial(_plan_return, delivery, vault), root)[0]):
            if delivery.change.dry_run:
                return returned, None
            vault.scan()
        path = delivery.apply(partial(plan_new, delivery, vault), root)[0]
        if delivery.change.dry_run:
            return path, None
        vault.update([path])
    return delivery.apply(partial(_plan_refiling, delivery, vault, path), root)[0], None


def _plan_refiling(delivery: Delivery, vault: Index, path: str, plan: Plan) -> str:
    """Returns the new path. Of a person's own note, only the properties that are mnemo's change."""
    memory, config = delivery.memory, delivery.config
    text = plan.read(vault.root / path) or ""
    note, new_type = parse_note(path, text, config), config.note_type(KINDS[memory.kind])
    was = memory.moved_from or ""
    changes: dict[str, object] = {"kind": memory.kind, "classification-confidence": None, **_ageing(note, memory)}
    # A rule's note waits, as it is, to be a note again.
    is_retyped = _is_mnemos(note) and memory.kind != "rule" and (was == "rule" or KINDS.get(was) != KINDS[memory.kind])
    new_path = _path_for(memory, vault, path, note, new_type, plan) if is_retyped else path
    if is_retyped and note.type and (old_type := config.taxonomy[note.type]) != new_type:
        tags = [
            new_type.tag if tag == old_type.tag else tag for tag in frontmatter.as_list(note.properties.get("tags"))
        ]
        changes |= {"type": new_type.name, "tags": list(dict.fromkeys(filter(None, tags))) or None}
        start = frontmatter.body_start(text)
        heading = rf"\A(\n*# ){re.escape(old_type.prefix)}"
        text = text[:start] + re.sub(heading, lambda found: found[1] + new_type.prefix, text[start:])
    if memory.private and new_path != path and not note.private:  # it may be private only by where it is
        changes["private"] = True
    event = move_event(memory)
    if was != memory.kind and (note.scalar("kind") != memory.kind or history.read_history(text)[-1:] != [event]):
        plan.write(vault.root / path, revise(text, config, memory.id, changes, event))
    if new_path != path:
        for source in dict.fromkeys([*(each.path for each in _linking(vault, path)), path]):
            if (linking := plan.read(vault.root / source)) is not None:
                reaches = partial(_reaches, vault, path, source)
                plan.write(vault.root / source, relinked(linking, source, path, new_path, reaches))
        plan.move(vault.root / path, vault.root / new_path)
    return new_path


def _ageing(note: Note, memory: Memory) -> dict[str, object]:
    """What only followed from the old kind follows from the new one."""
    old, new = (aging.type_of_kind(kind) for kind in (note.scalar("kind"), memory.kind))
    if not _is_mnemos(note):
        return {"memory_type": new} if note.scalar("memory_type") in (None, old) else {}
    is_default = number(note.properties["confidence"]) == aging.MEMORY_TYPES[old].confidence
    return {"confidence": aging.MEMORY_TYPES[new].confidence} if is_default and not note.scalar("memory_type") else {}


def _path_for(memory: Memory, vault: Index, path: str, note: Note, new_type: NoteType, plan: Plan) -> str:
    """A name or a folder that a person chose stays."""
    others = [each for each in _note_types(vault.config) if each != new_type]
    folder, name = path.removesuffix(path.rpartition("/")[2]), fold(stem(path))
    has_relative_links = any(link.target.startswith(".") for link in note.links)
    if folder in (note_folder(vault.root, each) for each in others) and not has_relative_links:
        folder = note_folder(vault.root, new_type)
    prefixes = [each.prefix for each in (new_type, *others) if name.startswith(fold(each.prefix))]
    if max(prefixes, key=len, default=new_type.prefix) != new_type.prefix:
        return free_path(memory, vault, new_type, "", plan, folder)
    moved = folder + path.rpartition("/")[2]
    return path if os.path.lexists(vault.root / moved) else moved


def _note_types(config: Config) -> set[NoteType]:
    return {config.note_type(role) for role in KINDS.values()}


def _plan_leaving(delivery: Delivery, vault: Index, path: str, plan: Plan) -> str | None:
    """Remove the note and the lines that list it; or else return why it must stay."""
    memory = delivery.memory
    source = plan.read(vault.root / path) or ""
    note = parse_note(path, source, delivery.config)
    if memory.moved_from == "rule" and memory.moved_rule:
        return "it was kept before"
    if not _is_mnemos(note) or (vault.root / path).is_symlink():
        return "it is your own"
    if _says_more(note, source) or fingerprint("\n".join([note.text, *note.amendments])) != fingerprint(memory.text):
        return "it says more than the rule"
    saved = [step["digest"] for step in delivery.copy.steps if step["event"] == "create" and "digest" in step]
    if saved and saved[0] not in (fingerprint(note.text), fingerprint(memory.text)):
        return "you have written in it"
    if read_lifecycle(note.properties).conflicts_with or any(_relatives(vault, memory.id, path)):
        return "it corrects or disputes another note"
    shortened = {}
    for other in _linking(vault, path):
        text = plan.read(vault.root / other.path) or ""
        lines = text.split("\n")
        numbers = {link.line for link in scan(text).links if _reaches(vault, path, other.path, link.target)}
        is_a_list = other.role == "moc" or other.curated
        if other.role == "canvas" or not all(is_a_list and _only_lists(lines[at - 1]) for at in numbers):
            return "other notes link to it"
        shortened[other.path] = "\n".join(line for at, line in enumerate(lines, 1) if at not in numbers)
    for other_path, text in shortened.items():
        plan.write(vault.root / other_path, text)
    plan.remove(vault.root / path)
    return None


def _plan_return(delivery: Delivery, vault: Index, plan: Plan) -> str | None:
    """Bring back the note that made way for the rule, with its history and its place in lists."""
    memory = delivery.memory
    steps = [step for step in delivery.departure if step["root"] == str(vault.root)]
    removal = next((step for step in steps if step["event"] == "remove"), None)
    if removal is None:
        return None
    path = Path(removal["path"]).relative_to(vault.root).as_posix()
    if vault.named(stem(path)) or os.path.lexists(vault.root / path):
        path, steps = free_path(memory, vault, delivery.config.note_type(KINDS[memory.kind]), "", plan), []
    plan.restore(vault.root / path, Decoded(removal["text"], removal["encoding"], bytes.fromhex(removal["bom"])))
    for step in (step for step in steps if step["event"] == "edit"):
        plan_reversal(plan, step)
    return path


def _is_mnemos(note: Note) -> bool:
    """Whether a save made it. A person's note may have been given an id and a kind, but never all of these."""
    return note.curated and set(note.properties) >= _ALWAYS_WRITTEN


def _says_more(note: Note, source: str) -> bool:
    """Whether someone has written in it, outside its text."""
    known = {*_ALWAYS_WRITTEN, *_ALSO_WRITTEN.split(), *Lifecycle._fields}
    parts = frontmatter.split(source)
    past = parts.body.rpartition(f"\n{history.HEADING}\n")[2] if f"\n{history.HEADING}\n" in parts.body else ""
    return bool(
        set(note.properties) - known
        or note.first_name
        or re.search(r"(?m)(?:^|\s)# ", parts.raw)
        or set(frontmatter.as_list(note.properties.get("aliases"))) - {note.title}
        or not all(_only_lists(line) for line in (note.links_block or "").split("\n") if line.strip())
        or re.search(r"(?m)^(?!- \d{4}-\d\d-\d\d [\w ]+(?::|$)|  |$)", past)
    )


def _only_lists(line: str) -> bool:
    return bool(re.fullmatch(LISTING, line)) and "|" not in line


def _relatives(vault: Index, memory_id: str, path: str) -> Iterator[Entry]:
    for mark in (f"{mark}:{each.lower()}" for mark in ("before", "conflict") for each in (memory_id, path)):
        yield from vault.marked(mark)


def _linking(vault: Index, path: str) -> list[Entry]:
    return [each for each in queries.linking_to(vault, [link_key(path)]) if each.path != path]


def _reaches(vault: Index, path: str, source: str, target: str) -> bool:
    return link_key(target) == link_key(path) and choose(target, source, vault.named(path) or [path]) == path
