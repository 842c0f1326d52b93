"""An agent's own two-tier memory: a tiny MEMORY.md over topical stores, in git, S3, MongoDB or local files."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.backends.agent_store import layout, policy
from mnemo.backends.agent_store.adding import Placed
from mnemo.backends.agent_store.entries import Addition
from mnemo.backends.agent_store.finding import mentioning
from mnemo.backends.agent_store.layout import INDEX
from mnemo.backends.agent_store.operations import plan_operation
from mnemo.backends.agent_store.removing import created_by
from mnemo.backends.agent_store.store import Applied, CatchUp, Store, open_store, transact
from mnemo.backends.agent_store.tree import Tree
from mnemo.backends.base import Delivery, Diagnosis
from mnemo.changes.reversal import Reversal
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.memory import Outcome, fingerprint, today
from mnemo.projects import Project
from mnemo.textfile import read_text

NAME = "agent_store"

_CHECK_SECONDS = 5.0


class Forgotten(NamedTuple):
    removed: list[str]  # the files that held it
    out_of_reach: list[str]  # where it may remain, in words


def deliver(delivery: Delivery) -> Outcome:
    if reason := policy.refusal(delivery.memory):
        return Outcome(NAME, "skipped", reason=reason)
    store, dry_run = open_store(delivery.config), delivery.change.dry_run
    if not dry_run and store.is_new_here() and store.root.is_dir() and not (store.root / INDEX).exists():
        store.catch_up(patiently=False)
    _require_index(store.root)
    entry = _entry(delivery)
    near = mentioning(store.local, entry.target) if entry.target else []
    # A commit message cannot be forgotten later, so it names the memory only by its id.
    operation = {"op": "add", "message": f"Save {entry.kind} {entry.id}", "entry": entry._asdict(), "near": near}
    placed, edits = store.preview(partial(plan_operation, operation=operation))
    applied = Applied(placed, edits, "", {})
    if not dry_run:
        # Journalled first, as a crash may come between a server's answer and the next line here.
        if edits:
            handle = {"op": "retract", "cancels": entry.change, "digest": created_by(edits), "near": [placed.path]}
            delivery.change.record_remote(NAME, {**handle, "message": f"Undo {entry.change}", "root": str(store.root)})
        applied = store.submit(operation)
    delivery.warnings += policy.contradictions(store.root, entry.text)
    return _outcome(delivery, store, applied)


def take_back(config: Config, handle: Mapping[str, Any]) -> Reversal:
    store = open_store(config)
    if handle.get("root", str(store.root)) != str(store.root):
        raise MnemoError(f"this was saved in {handle['root']}; set `cascade.{NAME}.root` to that and undo again")
    _require_root(store.root)
    if handle["op"] == "patch":
        applied, place = store.submit(handle, patiently=True), str(store.root)
    else:
        near = [*handle["near"], *mentioning(store.local, handle["cancels"], *handle["digest"])]
        applied = store.submit({**handle, "near": near}, everywhere=True)
        place = str(store.root / handle["near"][0])
        if applied.result:
            return Reversal(place, "kept", "it was edited or amended since")
    owed = f"{', '.join(applied.failures)} will follow when back" if applied.failures else None
    return Reversal(place, "removed" if handle.get("digest") else "restored", owed)


def forget(config: Config, memory_id: str, text: str, *, dry_run: bool = False) -> Forgotten:
    """Take a memory out of every storage. One that is down is owed the removal."""
    if not config.enabled(NAME):
        return Forgotten([], [])
    store = open_store(config)
    if not store.root.is_dir():
        return Forgotten([], [f"the agent store, since {store.root} is missing"])
    digest = fingerprint(text) if text.strip() else None
    memory_id = memory_id or f"text {digest}"
    operation = {"op": "forget", "message": f"Forget {memory_id}", "cancels": memory_id, "digest": digest}
    forgetting = {**operation, "near": mentioning(store.local, memory_id, max(text.split("\n"), key=len))}
    edits, left = store.preview(partial(plan_operation, operation=forgetting))[1], []
    if not dry_run:
        applied = store.submit(forgetting, everywhere=True)
        edits += applied.edits
        left += [
            f"{name}, until it is back and `mnemo retry` has run ({why})" for name, why in applied.failures.items()
        ]
        left += [f"{store.root / path}, which quotes it" for path in mentioning(store.local, text)]
    if edits:
        copies = {"git": "the history of {}", "s3": "older versions in {}, if the bucket keeps any"}
        left += [copies[each.name].format(each.address) for each in store.remotes if each.name in copies]
        left += ["other machines' copies, until they next save or run `mnemo retry`"] if store.remotes else []
    return Forgotten(list(dict.fromkeys(str(store.root / edit.path) for edit in edits)), left)


def catch_up(config: Config) -> CatchUp:
    """Deliver what fell back, and fetch other machines' entries."""
    if not config.enabled(NAME):
        return CatchUp(0, 0)
    store = open_store(config)
    return store.catch_up() if store.root.is_dir() else CatchUp(0, store.waiting())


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


def diagnose(config: Config, project: Project, vault: str) -> Diagnosis:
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
    elif memory.existing_note:
        amendment, target = layout.ADDED if memory.amends else layout.CONFIRMED, memory.id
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
