"""The pipeline: mask, route, find related notes, journal, deliver, and give a receipt."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from mnemo import projects, state
from mnemo.backends.registry import BACKENDS, REGISTERED, RULE_HOMES, SHARED, VAULT, homes, sources
from mnemo.cascade import outbox, relating
from mnemo.cascade.choices import Choice, choose
from mnemo.cascade.courier import Courier
from mnemo.cascade.following import follow_changes
from mnemo.cascade.options import SaveOptions
from mnemo.cascade.outbox import Parcel
from mnemo.cascade.prepare import Request, build_memory, read_request
from mnemo.cascade.routing import Routing, doubt, how_to_move, route
from mnemo.cascade.splitting import list_receipt, split_request
from mnemo.changes.locks import LockBusyError, write_lock
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.memory import (
    Action,
    Memory,
    Outcome,
    Receipt,
    Related,
    RoutineReason,
    Status,
    fingerprint,
    new_id,
    route_of,
)
from mnemo.search import model
from mnemo.search.index import Entry, Index
from mnemo.search.outside import refresh_outside
from mnemo.search.related import Match, find_related, is_from_another
from mnemo.search.standing import lifecycle
from mnemo.text.titles import one_line
from mnemo.vault.linking import without_phantom_links
from mnemo.workspace import Workspace

NOOP_ADVICE = "nothing here seems worth keeping; add --force to save it anyway"
_LOCK_SECONDS = 20.0  # then the save is held: the lock's holder may be stopped, as by Ctrl-Z
_DISPUTED = "it disagrees with {}; both are kept until `mnemo resolve`"
_HOW_TO_CHOOSE = {
    "duplicate": "it is close to {}; save it again with on_duplicate update, create or skip",
    "conflict": "it disagrees with {}; save it again with on_conflict supersede, keep or auto",
}


class Saver:
    """Saves one text or many. A batch shares one scan of the vault and one view of which services are down."""

    def __init__(self, workspace: Workspace, *, for_agent: bool = False, follows_once: bool = False) -> None:
        """`follows_once` is for saves that each change notes, and so would each have every copy compared again."""
        self._workspace = workspace
        self._for_agent = for_agent  # private notes are then neither matched nor named
        self._courier = Courier(workspace)
        self._caught_up = False
        self._follows_once, self._has_followed = follows_once, False
        self._outside: dict[projects.Project, list[str]] = {}

    def save(self, text: object, options: Mapping[str, Any]) -> Receipt:
        request = read_request(text, options)
        split = split_request(request, self._workspace.ask)
        if not split.items:
            return _warned(self.save_request(request), split.advice)
        group = new_id()
        return list_receipt([self._save_item(item._replace(group=group)) for item in split.items])

    def _save_item(self, item: Request) -> Receipt:
        """An item that is not kept is named, and stops none of the others."""
        try:
            receipt = self.save_request(item)
        except MnemoError as error:
            receipt = Receipt(status="error", error=str(error))
        return replace(receipt, title=receipt.title or one_line(item.text, 80), item_text=item.text)

    def save_request(self, request: Request, relate: Callable[[Memory], Memory] | None = None) -> Receipt:
        """`relate` is for a caller that knows how the text stands to other memories, and so needs no choice made."""
        routing = route(request.text, request.options, self._workspace, infer_scope=not relate)
        receipt = self._save_routed(request, routing, relate)
        memory_id = None if receipt.dry_run and receipt.status == "saved" else receipt.id
        if receipt.status == "duplicate" and receipt.id and request.options.get("kind", receipt.kind) != receipt.kind:
            remedy = how_to_move(memory_id, routing.kind, for_agent=self._for_agent)
            return _warned(receipt, f"it stays a {receipt.kind}; to change that: {remedy}")
        if receipt.kind == routing.kind or routing.may_be_a_rule:
            advice = doubt(routing, memory_id, for_agent=self._for_agent)
            return replace(receipt, warnings=(advice, *receipt.warnings)) if advice else receipt
        return receipt

    def bring_up_to_date(self) -> list[str]:
        """Deliver what is held, and have copies follow their notes, as every save does first. Returns warnings."""
        caught_up = self._catch_up(dry_run=False)
        return [*filter(None, [caught_up]), *(self._follow_changes() if self._index() else ())]

    def move(self, memory: Memory, receipt: Receipt) -> Receipt:
        """Raises if the new place declines it, and then nothing has changed."""
        moved = self._deliver(memory, {}, None, (), receipt)
        if all(each.status == "skipped" for each in moved.backends):
            place = RULE_HOMES[0] if memory.kind == "rule" else VAULT
            reason = next(each.reason for each in moved.backends if each.name == place)
            raise MnemoError(f"not moved, as {place} did not take it: {reason}")
        return moved

    def _save_routed(self, request: Request, routing: Routing, relate: Callable[[Memory], Memory] | None) -> Receipt:
        options = request.options
        receipt = Receipt(
            status="noop",
            route=route_of(routing.kind),
            kind=routing.kind,
            certainty=routing.certainty,
            masked=request.masked,
            scope_choices=routing.scope_choices,
            dry_run=options.get("dry_run", False),
        )
        if routing.kind == "noop":
            return replace(receipt, warnings=(NOOP_ADVICE,))
        receipt = _warned(receipt, routing.advice, self._catch_up(receipt.dry_run))
        index = self._index()
        if index and not receipt.dry_run and not (self._follows_once and self._has_followed):
            self._has_followed = True
            receipt = _warned(receipt, *self._follow_changes())
        index = None if routing.kind == "rule" else index
        memory = build_memory(request, routing, self._workspace, index)
        if relate:
            return self._deliver(relate(memory), options, index, (), receipt)
        if memory.kind == "rule" and not memory.guards:
            from mnemo.cascade.guarding import save_with_offers

            deliver = partial(self._deliver, options=options, index=None, related=())
            return save_with_offers(memory, receipt, self._workspace.ask, deliver)

        related: list[Match] = []
        if index and not self._same_text(index, memory):
            try:
                related = find_related(
                    index,
                    memory.text,
                    memory.project,
                    title=memory.title,
                    deep=options.get("deep", False),
                    for_agent=self._for_agent,
                    outside=self._hand_written(index, memory.project),
                )
            except Exception as error:  # a comparison that fails must not cost the save
                state.log_exception()
                receipt = _warned(receipt, f"not compared with other notes ({describe(error)})")
        if options.get("deep") and not model.is_ready(self._workspace.config):
            receipt = _warned(receipt, f"compared by word only; {model.how_to_get(self._workspace.config)}")
        listed = tuple(Related(match.entry.path, match.relation, match.score) for match in related)
        receipt = replace(receipt, title=memory.title, related=listed)
        repeated = (each.entry.path for each in related if each.entry.is_untrusted and each.relation == "duplicate")
        receipt = _warned(receipt, *(f"the repository has a note that says much the same: {each}" for each in repeated))
        choice = choose(memory, related, options, index, self._workspace.ask)
        return self._carry_out(choice, memory, options, index, related, receipt)

    def settle(self, winner: Entry, loser: Entry, reason: str | None = None, *, dry_run: bool = False) -> Receipt:
        """One note that is already in the vault supersedes another, in every home."""
        workspace, options = self._workspace, SaveOptions(tags=[], dry_run=dry_run)
        request = read_request(relating.written_text(workspace.index(), winner)[:16_000] or winner.title, options)
        memory = build_memory(request, Routing("correction"), workspace, None)
        memory = replace(relating.as_part_of(winner, memory), id=relating.lasting_id(workspace.index(), winner))
        receipt = Receipt(status="updated", route="recall", certainty=1.0, dry_run=dry_run)
        return self._deliver(relating.superseding(workspace.index(), loser, memory, reason), options, None, (), receipt)

    def _carry_out(
        self,
        choice: Choice,
        memory: Memory,
        options: SaveOptions,
        index: Index | None,
        related: Sequence[Match],
        receipt: Receipt,
    ) -> Receipt:
        if choice.match is None or choice.action == "create":
            return self._deliver(memory, options, index, related, receipt)
        other = choice.match.entry
        if choice.action == "ask":
            advice = _HOW_TO_CHOOSE.get(choice.match.relation, _HOW_TO_CHOOSE["conflict"]).format(other.path)
            return _warned(replace(receipt, status="needs_choice"), advice)
        if choice.action == "skip":
            outcomes = [Outcome(name, "skipped", reason=RoutineReason(f"{other.path} stands")) for name in BACKENDS]
            return replace(receipt, status="duplicate", id=other.id, backends=tuple(outcomes))
        disputed = [match.entry for match in related if match.relation == "conflict" and match.entry != other]
        if choice.action == "update" and other.is_untrusted:
            receipt = _warned(
                receipt, f"it is a note of its own, since {other.path} is not yours; edit that to add to it"
            )
        elif choice.action == "update":
            memory = relating.as_part_of(other, memory, amends=True)
        elif choice.action == "supersede":
            memory = relating.superseding(self._workspace.index(), other, memory, choice.reason)
            receipt = _warned(receipt, f"it supersedes {other.path}; `mnemo undo` takes that back")
        elif choice.action == "flag":
            disputed.insert(0, other)
        else:
            memory = relating.yielding_to(other, memory, choice.reason)
            options = {**options, "skip": [name for name in BACKENDS if name != VAULT]}
            receipt = _warned(receipt, f"{other.path} stands ({choice.reason}), so this is kept only as history")
        if choice.action in ("supersede", "flag"):
            memory = relating.in_conflict_with(disputed, memory)
            receipt = _warned(receipt, *(_DISPUTED.format(each.path) for each in disputed))
        return self._deliver(memory, options, index, related, receipt)

    def _catch_up(self, dry_run: bool) -> str | None:
        if dry_run or self._caught_up:
            return None
        self._caught_up = True
        completed = self._courier.catch_up()
        return f"also delivered {completed} save{'s' * (completed > 1)} held earlier" if completed else None

    def _hand_written(self, index: Index, project: projects.Project) -> list[str]:
        """The sources outside the vault that a save may contradict. A batch reads them once."""
        if project not in self._outside:
            names = (name for name, each in REGISTERED.items() if each.is_hand_written)
            self._outside[project] = refresh_outside(index, sources(self._workspace.at(project), names))
        return self._outside[project]

    def _follow_changes(self) -> list[str]:
        try:
            return follow_changes(self._workspace, for_agent=self._for_agent)
        except Exception as error:  # other memories' copies must not cost this save
            if not isinstance(error, MnemoError | OSError):
                state.log_exception()
            return ["copies of changed notes were not brought in step; run `mnemo health --fix`"]

    def _index(self) -> Index | None:
        if self._workspace.config.enabled(VAULT):
            with suppress(UnavailableError):  # the backend will say why, and its share is held
                return self._workspace.index()
        return None

    def _same_text(self, index: Index, memory: Memory) -> Entry | None:
        """A correction may say again what was once superseded, and a merger what its parents say."""
        found = index.marked(f"text:{fingerprint(without_phantom_links(memory.text))}")
        found = [entry for entry in found if entry.path not in memory.replaces.values()]
        # Each repository has its own memory, or correcting one would correct the other's.
        found = [entry for entry in found if memory.user_level or not is_from_another(entry, memory.project)]
        found = [entry for entry in found if not (self._for_agent and entry.private)]
        standing = [entry for entry in found if not lifecycle(entry).superseded_by]
        return next(iter(standing if standing or memory.replaces or memory.kind == "correction" else found), None)

    def _deliver(
        self, memory: Memory, options: SaveOptions, index: Index | None, related: Sequence[Match], receipt: Receipt
    ) -> Receipt:
        dry_run, change_id = receipt.dry_run, new_id() if memory.existing_note or memory.moved_from else memory.id
        blocked = None
        with ExitStack() as claims:
            with ExitStack() as writing:
                try:
                    if not dry_run:
                        claims.enter_context(outbox.claim(change_id))
                        writing.enter_context(write_lock(_LOCK_SECONDS))
                except LockBusyError as error:
                    blocked = str(error)
                except OSError as error:
                    raise _not_journalled(error) from None
                # Under the lock, since another process may have just saved the same text.
                if same := self._same_text(index, memory) if index else None:
                    memory = relating.as_part_of(same, memory)
                    receipt = replace(receipt, related=(Related(same.path, "duplicate", 1.0),))
                    if lifecycle(same).superseded_by:
                        return _superseded_receipt(receipt, same)
                elif held := _held_already(memory):
                    return _receipt(receipt, held, options, "duplicate" if held.has_a_home else "held")
                neighbours = {match.entry.path: match.score for match in related}
                parcel = Parcel(change_id, memory, _destinations(memory, options, related), neighbours=neighbours)
                if not dry_run:
                    _accept(parcel)
                if blocked:
                    self._courier.hold(parcel, blocked)
                    return _receipt(receipt, parcel, options, "held")
                delivery = self._courier.start(parcel, dry_run=dry_run)
            self._courier.finish(parcel, delivery)
        if memory.private and memory.existing_note and not dry_run:  # its note may have been public until now
            receipt = _warned(receipt, *self._follow_changes())
        receipt = replace(receipt, paths=tuple(delivery.scope), guards=tuple(delivery.guards))
        receipt = _warned(receipt, projects.git_problem(memory.project), *delivery.warnings)
        if memory.kind == "rule" and _is_for_others(parcel):
            from mnemo.cascade.sharing import ignored_rule_warning

            files = (each.path for name, each in parcel.outcomes.items() if name in RULE_HOMES and name != VAULT)
            ignored = {ignored_rule_warning(memory.project, file) for file in files}
            receipt = _warned(receipt, *ignored.difference(receipt.warnings))
        return _receipt(receipt, parcel, options, _status(parcel))


def _is_for_others(parcel: Parcel) -> bool:
    """Whether it was to be shared, or has just left a shared backend."""
    return any(name in parcel.memory.also or each.path for name, each in parcel.outcomes.items() if name in SHARED)


def _not_journalled(error: OSError) -> UnavailableError:
    remedy = "allow writing there" if isinstance(error, PermissionError) else "free some room"
    return UnavailableError(f"not saved, as it cannot be journalled ({describe(error)}); {remedy}")


def _held_already(memory: Memory) -> Parcel | None:
    held = None if memory.replaces or memory.moved_from else outbox.holding(memory)
    return held if held and set(memory.guards) <= set(held.memory.guards) else None


def _accept(parcel: Parcel) -> None:
    try:
        outbox.put(parcel)
    except OSError as error:
        raise _not_journalled(error) from None
    if parcel.memory.replaces:  # what is now known to be wrong must not arrive anywhere later
        outbox.cancel(parcel.memory.replaces)
    projects.remember(parcel.memory.project)


def _destinations(memory: Memory, options: SaveOptions, related: Sequence[Match]) -> list[str]:
    if memory.keeps_its_place:
        return [VAULT, *memory.also, *memory.leaves]
    if memory.moved_from:  # any of them may have a copy
        return list(BACKENDS)
    # Whichever homes the old memory had must hear that it is replaced.
    following = [name for name in BACKENDS if REGISTERED[name].kinds] if memory.replaces else []
    if memory.replaces or memory.amends or any(match.entry.is_untrusted for match in related):
        following += SHARED  # they may have what it replaces, adds to or repeats
    wanted = dict.fromkeys([*homes(memory.kind), *following, *memory.also])
    names = [name for name in wanted if name in BACKENDS and name not in options.get("skip", ())]
    if not names:
        raise MnemoError(f"--skip leaves no home for this {memory.kind}; skip less, or add one with --also")
    return names


def _status(parcel: Parcel) -> Status:
    memory = parcel.memory
    if not parcel.has_a_home:
        return "held"
    if memory.existing_note or memory.moved_from:
        return "duplicate" if memory.action is Action.REPEAT else "updated"
    return "saved" if any(each.status in ("written", "planned") for each in parcel.outcomes.values()) else "duplicate"


def _warned(receipt: Receipt, *warnings: str | None) -> Receipt:
    return replace(receipt, warnings=(*receipt.warnings, *filter(None, warnings)))


def _superseded_receipt(receipt: Receipt, entry: Entry) -> Receipt:
    reason = RoutineReason("it was saved before, and superseded since")
    outcomes = tuple(Outcome(name, "skipped", reason=reason) for name in BACKENDS)
    successor = str(lifecycle(entry).superseded_by)[-8:]
    advice = f"{reason}; if it is true again, run `mnemo contradict {successor}` with this text"
    return _warned(replace(receipt, status="duplicate", id=entry.id, title=entry.title, backends=outcomes), advice)


def _receipt(receipt: Receipt, parcel: Parcel, options: SaveOptions, status: Status) -> Receipt:
    memory = parcel.memory

    def left_out(name: str) -> Outcome:
        if name in parcel.pending:
            return Outcome(name, "held", reason="an earlier save of this text has yet to be delivered")
        reason = "left out of this save" if name in options.get("skip", ()) else f"not a home for kind {memory.kind}"
        reason = f"only with --{name}" if name in SHARED and name not in options.get("skip", ()) else reason
        return Outcome(name, "skipped", reason=RoutineReason(reason))

    outcomes = tuple(parcel.outcomes.get(name) or left_out(name) for name in BACKENDS)
    if parcel.pending and not receipt.dry_run:
        held = ", ".join(each.name for each in outcomes if each.status == "held") or "a backend that is switched on"
        receipt = _warned(receipt, f"held for {held}; a later save or `mnemo retry` delivers it")
    if memory.guards and not receipt.guards:
        is_owed = RULE_HOMES[0] in parcel.pending
        cause = " until the rule is delivered" if is_owed else ", since no file in .claude/rules/ took it as a rule"
        receipt = _warned(receipt, f"the guard is not in force{cause}")
    # A repeat that no note answers for, such as a rule's, has stored nothing under its new id.
    stored = status != "duplicate" or memory.existing_note or parcel.pending
    return replace(
        receipt,
        status=status,
        id=memory.id if stored else None,
        title=memory.title,
        kind=memory.kind,
        backends=outcomes,
    )
