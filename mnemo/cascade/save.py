"""The pipeline: mask, route, find related notes, journal, deliver, and give a receipt."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from mnemo import projects
from mnemo.backends.note_text import without_phantom_links
from mnemo.backends.registry import BACKENDS
from mnemo.cascade import outbox
from mnemo.cascade.courier import Courier
from mnemo.cascade.options import SaveOptions
from mnemo.cascade.outbox import Parcel
from mnemo.cascade.prepare import Request, build_memory, read_request, route
from mnemo.cascade.workspace import Question, Workspace
from mnemo.changes.locks import write_lock
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.memory import KINDS, Memory, Outcome, Receipt, Related, Status, fingerprint, new_id, route_of
from mnemo.search.index import Entry, Index
from mnemo.search.related import Match, find_related

NOOP_ADVICE = "nothing here seems worth keeping; add --force to save it anyway"


class Saver:
    """Saves one text or many. A batch shares one scan of the vault and one view of which services are down."""

    def __init__(self, workspace: Workspace, *, for_agent: bool = False) -> None:
        self._workspace = workspace
        self._for_agent = for_agent  # private notes are then neither matched nor named
        self._courier = Courier(workspace)
        self._caught_up = False

    def save(self, text: object, options: Mapping[str, Any]) -> Receipt:
        return self.save_request(read_request(text, options))

    def save_request(self, request: Request) -> Receipt:
        options = request.options
        routing = route(request, self._workspace)
        receipt = Receipt(
            status="noop",
            route=route_of(routing.kind),
            kind=routing.kind,
            certainty=routing.certainty,
            masked=request.masked,
            dry_run=options.get("dry_run", False),
        )
        if routing.kind == "noop":
            return replace(receipt, warnings=(NOOP_ADVICE,))
        warnings = (*filter(None, [routing.advice]), *self._catch_up(receipt.dry_run))
        index = self._index(routing.kind)
        memory = build_memory(request, routing, self._workspace, index)
        receipt = replace(receipt, title=memory.title, warnings=warnings)

        related = find_related(index, memory.text) if index and not _same_text(index, memory) else []
        receipt = replace(receipt, related=tuple(Related(m.entry.path, m.relation, m.score) for m in related))
        near = next((match for match in related if match.relation == "duplicate"), None)
        choice = self._on_duplicate(near, memory, options) if near and memory.kind != "session" else "create"
        if near and choice == "ask":
            advice = f"it is close to {near.entry.path}; save it again with on_duplicate update, create or skip"
            return replace(receipt, status="needs_choice", warnings=(*warnings, advice))
        if near and choice == "skip":
            outcomes = [Outcome(name, "skipped", reason=f"close to {near.entry.path}") for name in BACKENDS]
            return replace(receipt, status="duplicate", id=near.entry.id, backends=tuple(outcomes))
        if near and choice == "update":
            memory = replace(_as_part_of(near.entry, memory), amends=True)
        return self._deliver(memory, options, index, related, receipt)

    def _catch_up(self, dry_run: bool) -> list[str]:
        if dry_run or self._caught_up:
            return []
        self._caught_up = True
        completed = self._courier.catch_up()
        return [f"also delivered {completed} save{'s' * (completed > 1)} held earlier"] if completed else []

    def _index(self, kind: str) -> Index | None:
        if kind != "rule" and self._workspace.config.enabled("obsidian"):
            with suppress(UnavailableError):  # the backend will say why, and its share is held
                return self._workspace.index()
        return None

    def _on_duplicate(self, near: Match, memory: Memory, options: SaveOptions) -> str:
        ask = self._workspace.ask
        choice = options.get("on_duplicate", "ask" if ask else "create")
        if choice != "ask" or not ask:
            return choice
        shown = ((near.entry.path, near.text), ("new", memory.text))
        return ask(Question("A note says much the same: update or create?", ("create", "update", "skip"), shown))

    def _deliver(
        self, memory: Memory, options: SaveOptions, index: Index | None, related: Sequence[Match], receipt: Receipt
    ) -> Receipt:
        dry_run, change_id = receipt.dry_run, new_id() if memory.amends else memory.id
        with ExitStack() as claims:
            with ExitStack() as writing:
                if not dry_run:
                    claims.enter_context(outbox.claim(change_id))
                    writing.enter_context(write_lock())
                # Under the lock, since another process may have just saved the same text.
                same = _same_text(index, memory) if index else None
                if same:
                    memory = replace(_as_part_of(same, memory), amends=False)
                    receipt = replace(receipt, related=(Related(same.path, "duplicate", 1.0),))
                elif held := outbox.holding(memory):
                    return _receipt(receipt, held, options, "duplicate" if held.has_a_home else "held")
                parcel = Parcel(change_id, memory, _destinations(memory, options))
                if not dry_run:
                    _accept(parcel)
                delivery = self._courier.start(parcel, related, dry_run=dry_run)
            self._courier.finish(parcel, delivery)
        receipt = replace(receipt, paths=tuple(delivery.scope), warnings=(*receipt.warnings, *delivery.warnings))
        return _receipt(receipt, parcel, options, _status(parcel))


def _accept(parcel: Parcel) -> None:
    try:
        outbox.put(parcel)
    except OSError as error:
        raise UnavailableError(f"not saved, as it cannot be journalled ({describe(error)}); free some room") from None
    projects.remember(parcel.memory.project)


def _same_text(index: Index, memory: Memory) -> Entry | None:
    return next(iter(index.marked(f"text:{fingerprint(without_phantom_links(memory.text))}")), None)


def _as_part_of(entry: Entry, memory: Memory) -> Memory:
    return replace(
        memory,
        id=entry.id if entry.curated and entry.id else memory.id,
        title=entry.title,
        kind=entry.kind if entry.curated and entry.kind in KINDS and route_of(entry.kind) == "recall" else memory.kind,
        existing_note=entry.path,
        properties={**memory.properties, **({"private": True} if entry.private else {})},
    )


def _destinations(memory: Memory, options: SaveOptions) -> list[str]:
    wanted = dict.fromkeys([*KINDS[memory.kind].backends, *memory.also])
    names = [name for name in wanted if name in BACKENDS and name not in options.get("skip", ())]
    if not names:
        raise MnemoError(f"--skip leaves no home for this {memory.kind}; skip less, or add one with --also")
    return names


def _status(parcel: Parcel) -> Status:
    memory = parcel.memory
    if not parcel.has_a_home:
        return "held"
    if memory.existing_note:
        return "updated" if memory.amends else "duplicate"
    return "saved" if any(each.status in ("written", "planned") for each in parcel.outcomes.values()) else "duplicate"


def _receipt(receipt: Receipt, parcel: Parcel, options: SaveOptions, status: Status) -> Receipt:
    memory = parcel.memory

    def left_out(name: str) -> Outcome:
        reason = "left out by --skip" if name in options.get("skip", ()) else f"not a home for kind {memory.kind}"
        return Outcome(name, "skipped", reason=reason)

    outcomes = tuple(parcel.outcomes.get(name) or left_out(name) for name in BACKENDS)
    warnings = receipt.warnings
    if parcel.pending and not receipt.dry_run:
        warnings += (f"held for {', '.join(parcel.pending)}; a later save or `mnemo retry` delivers it",)
    # A repeat that no note answers for, such as a rule's, has stored nothing under its new id.
    stored = status != "duplicate" or memory.existing_note or parcel.pending
    receipt = replace(receipt, id=memory.id if stored else None, title=memory.title, kind=memory.kind)
    return replace(receipt, status=status, backends=outcomes, warnings=warnings)
