"""The agent store backend: saving, following, erasing and undoing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mnemo.backends.agent_store import entries, layout, moving, policy
from mnemo.backends.agent_store import sources as sources
from mnemo.backends.agent_store.adding import Placed, files_about
from mnemo.backends.agent_store.entries import Addition
from mnemo.backends.agent_store.layout import INDEX
from mnemo.backends.agent_store.local import LocalStorage
from mnemo.backends.agent_store.operations import plan_operation
from mnemo.backends.agent_store.removing import body_digest, created_by, edited_file, lines_written
from mnemo.backends.agent_store.settings import store_root
from mnemo.backends.agent_store.store import Applied, Store, open_store, reversal, transact
from mnemo.backends.agent_store.tree import Edit, Tree
from mnemo.backends.base import CaughtUp, Delivery, Diagnosis, Erased, Fate, Followed, Note, Place, Step, Target
from mnemo.changes import journal
from mnemo.changes.executor import Change
from mnemo.changes.reversal import Reversal
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.markdown import frontmatter
from mnemo.memory import Action, Outcome, fingerprint, today
from mnemo.textfile import read_text

if TYPE_CHECKING:
    from mnemo.compaction.result import Compacted, Wanted

NAME = "agent_store"

_CHECK_SECONDS = 5.0


def deliver(delivery: Delivery) -> Outcome:
    if delivery.action is Action.MOVE:
        return _refile(delivery)
    if reason := policy.refusal(delivery.memory):
        return Outcome(NAME, "skipped", reason=reason)
    store, dry_run = open_store(delivery.config), delivery.change.dry_run
    if not dry_run and store.is_new_here() and store.root.is_dir() and not (store.root / INDEX).exists():
        store.catch_up(patiently=False)
    _require_index(store.root)
    entry = _entry(delivery)
    near = store.local.mentioning(entry.target) if entry.target else []
    # A commit message cannot be forgotten later, so it names the memory only by its id.
    operation = {"op": "add", "message": f"Save {entry.kind} {entry.id}", "entry": entry._asdict(), "near": near}
    placed, edits = store.preview(partial(plan_operation, operation))
    applied = Applied(placed, edits, "", {})
    if not dry_run:
        # Journalled first, as a crash may come between a server's answer and the next line here.
        if edits:
            # Another memory's file is not named, or forgetting that memory would erase this record too.
            created = created_by(edits)
            handle = {
                "op": "retract",
                "cancels": entry.change,
                "digest": created,
                "near": [placed.path] * bool(created),
            }
            handle["lines"] = lines_written((edit.before, edit.after) for edit in edits)
            delivery.change.record_remote(NAME, {**handle, "message": f"Undo {entry.change}", "root": str(store.root)})
        applied = store.submit(operation)
    delivery.warnings += policy.contradictions(store.root, entry.text)
    return _outcome(delivery, store, applied)


def follow(note: Note, change: Change) -> Iterator[Followed]:
    """Follow a reworded, hidden or moved note. Corrections arrive as saves, and a deleted note's copy stays."""
    memory = note.memory
    is_reworded = memory and not note.says_the_same and memory.kind != "session" and not policy.refusal(memory)
    if not note.steps or not (is_reworded or note.fate in (Fate.HIDDEN, Fate.MOVED)):
        return
    store = _store_at(note.place.config, note.steps[-1]["handle"].get("root"))
    _require_root(store.root)
    if memory:
        text, near = memory.text.strip(), store.local.mentioning(note.id)
        operation = {"op": "reword", "message": f"Update {note.id}", "id": note.id, "text": text, "near": near}
    else:
        operation = _forgetting(store, note.id, "")
    edits = store.preview(partial(plan_operation, operation))[1]
    edited = edited_file(Tree(store.local), note.id, note.steps, operation["near"], in_doubt=bool(memory))
    if note.fate is Fate.MOVED:
        edited = edited or moving.corrected_file(files_about(Tree(store.local), note.id, operation["near"]), note.id)
    if edited and memory and note.says_the_same is None and text in read_text(store.root / edited):
        return  # nothing shows that the note was edited too
    if edited and (edits or note.says_the_same is False):
        yield Followed(str(store.root / edited), is_edited=True)
    elif edits:
        if not change.dry_run:
            change.record_remote(NAME, {**reversal(edits, f"Undo {change.id}"), "root": str(store.root)})
            store.submit(operation, everywhere=not memory)
        yield Followed(str(store.root / _foremost(edits).path))


def erase(target: Target, change: Change) -> Erased:
    """Remove a memory from every store that got it. For a storage that is down, the removal is queued."""
    config, removed, failed = target.place.config, [], []
    left: list[str] = []
    roots = [step["handle"].get("root") for step in target.steps if step.get("backend") == NAME and "handle" in step]
    stores = [_store_at(config, root) for root in (*roots, None) if root or config[f"cascade.{NAME}.root"]]
    for store in {each.root: each for each in stores}.values():
        if not store.root.is_dir():
            if roots or config.enabled(NAME):
                failed.append(f"the agent store, since {store.root} is missing")
            continue
        paths = []
        for memory_id, text in zip_longest(target.ids, target.texts, fillvalue=""):
            operation = _forgetting(store, memory_id, text)
            edits = store.preview(partial(plan_operation, operation))[1]
            if edits or roots or config.enabled(NAME):
                applied = store.submit(operation, everywhere=True)
                paths += [str(store.root / edit.path) for edit in (*edits, *applied.edits) if edit.before]
                owed = applied.failures.items()
                left += [f"{name}, until it is back and `mnemo retry` has run ({why})" for name, why in owed]
        left += [f"{store.root / path}, which quotes it" for path in store.local.mentioning(*target.texts)]
        if paths and store.remotes:
            copies = {"git": "the history of {}", "s3": "older versions in {}, if the bucket keeps any"}
            left += [copies[each.name].format(each.address) for each in store.remotes if each.name in copies]
            left.append("other machines' copies, until they next save or run `mnemo retry`")
        removed += paths
    return Erased(removed, left, failed)


def reverse(step: Step, place: Place, change: Change) -> Reversal:
    handle, store = step["handle"], open_store(place.config)
    if handle.get("root", str(store.root)) != str(store.root):
        raise MnemoError(f"this was saved in {handle['root']}; set `cascade.{NAME}.root` to that and undo again")
    _require_root(store.root)
    if is_save := handle["op"] == "retract":
        near = [*handle["near"], *store.local.mentioning(handle["cancels"], *handle["digest"])]
        handle, memory_id = {**handle, "near": near}, next(iter(handle["digest"]), handle["cancels"])
        if edited := edited_file(Tree(store.local), memory_id, [step], near, in_doubt=False):
            return Reversal(str(store.root / edited), "kept", "it was edited since")
    if change.dry_run:
        applied = Applied(*store.preview(partial(plan_operation, handle)), "", {})
    else:
        applied = store.submit(handle, everywhere=is_save, patiently=True)
    if applied.result:
        return Reversal(str(store.root / applied.result[0]), "kept", "it was edited or amended since")
    notes = [f"{', '.join(applied.failures)} will follow when back"] if applied.failures else []
    if not applied.edits:
        path = [*handle["near"], INDEX][0] if is_save else handle["files"][0][0]
        return Reversal(str(store.root / path), "unchanged", "; ".join(notes) or None)
    edit = _foremost(applied.edits)
    if is_save and edit.after is not None:
        notes.insert(0, "its line was taken out")
    elif not is_save and (others := len(applied.edits) - 1):
        notes.insert(0, f"with {others} more of the store's files")
    return Reversal(
        str(store.root / edit.path), "removed" if edit.after is None else "restored", "; ".join(notes) or None
    )


def compact(place: Place, wanted: "Wanted", change: Change) -> "Compacted":
    from mnemo.backends.agent_store.compacting import compact_store

    return compact_store(change, open_store(place.config), wanted.cutoff)


def catch_up(config: Config) -> CaughtUp:
    """Deliver what fell back, and fetch other machines' entries."""
    store = open_store(config)
    return store.catch_up() if store.root.is_dir() else CaughtUp(0, store.waiting())


def policy_file(config: Config) -> Path:
    return store_root(config) / "SOUL.md"


def retained(config: Config) -> Iterator[tuple[Path, Mapping[str, Any], str | None]]:
    local = LocalStorage(store_root(config))
    for path in sorted(local.paths()):
        with suppress(OSError, MnemoError):
            text = read_text(local.root / path)
            own_id = layout.property_of(text, "doc-id") if layout.is_entry(path) else None
            yield local.root / path, frontmatter.split(text).properties, own_id


def create_tree(config: Config) -> list[str]:
    """Make what is missing, or fetch it if a storage has it. Returns the new files, by absolute path."""
    store = open_store(config)
    store.root.mkdir(parents=True, exist_ok=True)
    before = set(store.local.paths())

    def plan(tree: Tree) -> None:
        for path in (INDEX, *map(layout.listing_path, layout.STORES)):
            if tree.read(path) is None:
                tree.write(path, layout.skeleton(path, str(today())))

    with suppress(UnavailableError):  # a later save takes the files there
        store.run(plan, "Create the agent store")
    transact(store.local, plan, "")
    return [str(store.root / path) for path in sorted(set(store.local.paths()) - before)]


def diagnose(place: Place) -> Diagnosis:
    config = place.config
    if not config.enabled(NAME):
        return Diagnosis(True, None, f"off; set `cascade.{NAME}.enabled` to true to use it")
    root = None
    try:
        store = open_store(config)
        root = str(store.root)
        _require_index(store.root)
        size, waiting = (store.root / INDEX).stat().st_size, store.waiting()
    except (MnemoError, OSError) as error:
        return Diagnosis(False, root, describe(error))
    problems = ["the index is over its limit; run `mnemo compact`"] if size > layout.INDEX_LIMIT else []
    for storage in store.remotes:
        try:
            storage.timeout = _CHECK_SECONDS
            storage.check()
        except MnemoError as error:
            problems.append(str(error))
    problems += [f"{waiting:,} still to be delivered; run `mnemo retry`"] if waiting else []
    order = ", then ".join(each.name for each in (*store.remotes, store.local))
    summary = f"{order}; {INDEX} has {size:,} of {layout.INDEX_LIMIT:,} bytes"
    return Diagnosis(not problems, root, "; ".join([summary, *problems]))


def _refile(delivery: Delivery) -> Outcome:
    memory, change, steps = delivery.memory, delivery.change, delivery.copy.steps
    store = open_store(delivery.config)
    _require_index(store.root)
    near, tree = store.local.mentioning(memory.id), Tree(store.local)
    texts = files_about(tree, memory.id, near)
    # Its details and consent are only here, or in the journal if it has been a rule meanwhile.
    removed = (before for step in delivery.departure for _, _, before in step["handle"].get("files", ()))
    old = moving.own_entry([*texts.values(), *removed], memory.id)
    days = layout.property_of(old, "retention")
    memory = replace(
        memory,
        details=moving.details_of(old, memory.text, memory.files),
        consent=days.isdecimal(),
        retention=int(days) if days.isdecimal() else None,
    )
    if reason := policy.refusal(memory):
        if found := next(follow(delivery.copy, change), None):
            if found.is_edited:
                return Outcome(NAME, "unchanged", found.path, f"{reason}, but this was edited by hand")
            change.mark(journal.LEFT)
            return Outcome(NAME, "written", found.path, f"taken out: {reason}")
        return Outcome(NAME, "skipped", reason=reason)
    if path := moving.corrected_file(texts, memory.id):
        return Outcome(NAME, "unchanged", str(store.root / path), "it stays with what it corrects")
    if path := edited_file(tree, memory.id, steps, near, in_doubt=False):
        return Outcome(NAME, "unchanged", str(store.root / path), "it was edited by hand, so it stays where it is")
    entry = _entry(Delivery(memory, delivery.place, change))._replace(change=memory.id)
    operation: dict[str, Any] = {"op": "refile", "message": f"Move {memory.id} to {memory.kind}"}
    operation |= {"entry": entry._asdict(), "amendments": memory.amendments, "near": near}
    applied = Applied(*store.preview(partial(plan_operation, operation)), "", {})
    if not change.dry_run:
        if applied.edits:
            handle = {**reversal(applied.edits, f"Undo {change.id}"), "root": str(store.root)}
            change.record_remote(NAME, {**handle, "digest": {memory.id: body_digest(entries.render(entry))}})
        applied = store.submit(operation)
    return _outcome(delivery, store, applied)


def _foremost(edits: Sequence[Edit]) -> Edit:
    """The edit to name: an entry's before a line's, and that before a listing's."""
    return min(edits, key=lambda edit: (layout.is_listing(edit.path), not layout.store_of(edit.path)))


def _store_at(config: Config, root: str | None) -> Store:
    """The configured store; or only the files of one that the config named earlier."""
    is_configured = (config[f"cascade.{NAME}.root"] or "").strip() and root in (None, str(store_root(config)))
    return Store(LocalStorage(Path(root)), []) if root and not is_configured else open_store(config)


def _forgetting(store: Store, memory_id: str, text: str) -> dict[str, Any]:
    digest = fingerprint(text) if text.strip() else None
    memory_id = memory_id or f"text {digest}"
    near = store.local.mentioning(memory_id, max(text.split("\n"), key=len))
    return {"op": "forget", "message": f"Forget {memory_id}", "cancels": memory_id, "digest": digest, "near": near}


def _require_root(root: Path) -> None:
    if not root.is_dir():
        raise UnavailableError(f"{root} is missing, and {INDEX} with it; bring it back, or run `mnemo init` to make it")


def _require_index(root: Path) -> None:
    _require_root(root)
    try:
        text = read_text(root / INDEX)
    except FileNotFoundError:
        raise UnavailableError(f"{root / INDEX} is missing; bring it back, or run `mnemo init` to make it") from None
    except OSError as error:
        raise UnavailableError(f"{root / INDEX} is unreadable ({error.strerror}); mend it") from None
    if "\0" in text:
        raise UnavailableError(f"{root / INDEX} is unreadable, as it is not text; restore it from a copy")


def _entry(delivery: Delivery) -> Addition:
    memory = delivery.memory
    amendment = target = None
    if supersedes := memory.properties.get("supersedes"):
        amendment, target = layout.CORRECTED, str(supersedes)
    elif delivery.action in (Action.AMEND, Action.REPEAT):
        amendment, target = layout.ADDED if delivery.action is Action.AMEND else layout.CONFIRMED, memory.id
    return Addition(
        change=delivery.change.id,
        id=memory.id,
        kind=memory.kind,
        title=memory.title,
        text=memory.text.strip(),
        date=memory.date,
        saved=str(today()),
        tags=memory.tags,
        details=memory.details,
        files=memory.files,
        source=memory.source,
        project=memory.project.name,
        unsure=memory.unsure,
        retention=memory.retention if memory.consent else None,
        amendment=amendment,
        target=target,
    )


def _outcome(delivery: Delivery, store: Store, applied: Applied) -> Outcome:
    placed: Placed = applied.result
    changed = any(edit.path == INDEX for edit in applied.edits)
    notes = ["index changed" if changed else "index unchanged"]
    if placed.index_full:
        notes = ["index changed, and is full" if changed else "index unchanged, as it is full"]
        delivery.warnings.append(f"the agent store's {INDEX} has no room for this; run `mnemo compact`")
    if applied.failures:
        causes = "; ".join(f"{name}: {why}" for name, why in applied.failures.items())
        notes.append(f"fell back to {applied.storage} ({causes})")
        delivery.warnings.append(f"a later save or `mnemo retry` delivers it to {store.remotes[0].name}")
    elif store.remotes and applied.storage:
        notes.append(f"in {applied.storage}")
    return Outcome(NAME, "written" if applied.edits else "unchanged", str(store.root / placed.path), "; ".join(notes))
