"""Keeping a record by the steps of a save. A note goes to the vault alone, so nothing returns to its source."""

import uuid
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mnemo.backends.base import Delivery
from mnemo.backends.registry import BACKENDS, RULE_HOMES, VAULT, backend
from mnemo.cascade import relating
from mnemo.cascade.copies import recorded_steps
from mnemo.cascade.options import check_text
from mnemo.cascade.prepare import Request, build_memory, read_request
from mnemo.cascade.routing import Routing, route
from mnemo.cascade.save import Saver
from mnemo.changes.plan import Plan
from mnemo.classify.classifier import classify
from mnemo.errors import MnemoError
from mnemo.imports.base import Job, Record
from mnemo.imports.ledger import key
from mnemo.markdown.frontmatter import as_list, set_properties
from mnemo.masking.secrets import mask, masked
from mnemo.memory import Memory, fingerprint
from mnemo.projects import Project
from mnemo.scope.everywhere import is_for_user
from mnemo.search.documents import masked_digest
from mnemo.search.index import Entry
from mnemo.search.standing import latest_version
from mnemo.text.titles import one_line
from mnemo.textfile import fold
from mnemo.vault.linking import without_phantom_links
from mnemo.vault.names import note_name, safe_name

MAX_RULES = 50  # that one import makes of a list's items
MAX_ALWAYS_ON_CHARS = 1000  # of those

_FULL_MOC_BYTES = 64 * 1024
_MAX_FILES = 20
_MAX_UNDER_CHARS = 80


class _Standing(NamedTuple):
    """How a record stands to what is kept."""

    keys: list[str]
    digests: list[str]
    new_text: str = ""  # empty if it adds nothing
    note: Entry | None = None  # that holds it, or an earlier form of it


class Recorder:
    def __init__(self, job: Job, format: str, group: str = "") -> None:
        self._job, self._format, self._group = job, format, group
        self._index = job.workspace.index()
        self._unindexed: set[str] = set()  # the names and ids of notes that the index has yet to read
        self._mocs: dict[str, str] = {}
        self._always_on_chars = self._held_back = 0

    def is_new(self, record: Record) -> bool:
        try:
            standing = self._standing(record)
        except MnemoError:
            return False
        self._job.ledger.add(*standing.keys)  # so that a repeat within the source is not counted
        # mnemo's own copy is better taken from its vault, even if that is another one.
        return bool(standing.new_text) and not (record.saved_as and record.saved_as in self._vaults)

    def take(self, record: Record) -> bool:
        """Whether it added anything."""
        job, standing = self._job, self._standing(record)
        note = standing.note
        if not standing.new_text:
            if note and job.is_resumed and "imported" in note.properties:  # it may not have reached its MOC
                memory = self._memory(record, self._request(record, record.text), standing)
                self._deliver(replace(memory, id=str(note.id)))
                job.ledger.add(*standing.keys)
            return False
        request = self._request(record, standing.new_text)
        may_be_rule = record.may_be_rule and not record.properties.get("private")
        is_added = self._as_rule(request, _under(record)) if may_be_rule else None
        if is_added is None:
            memory, is_added = self._memory(record, request, standing), True
            self._deliver(relating.as_part_of(note, memory, amends=True) if note else memory)
        job.masked += request.masked * is_added
        job.warnings += filter(None, [record.remark])
        job.ledger.add(*standing.keys)
        return is_added

    def index_notes(self) -> None:
        """Have the index read what was written, in one go."""
        steps, root = self._job.change.steps, self._index.root
        if not self._job.change.dry_run:
            paths = {getattr(step, "to", step.path) for step in steps if step.root}
            progress, self._index.progress = self._index.progress, None  # the import's own bar stays
            self._index.update(path.relative_to(root).as_posix() for path in paths)
            self._index.progress = progress
        steps.clear()
        self._unindexed.clear()
        self._mocs.clear()

    def warnings(self) -> Iterator[str]:
        if self._held_back:
            yield (
                f"{self._held_back:,} that read like rules are kept as notes, so that sessions do not load too much; "
                "`mnemo move REF --kind rule` makes one a rule"
            )

    def _standing(self, record: Record) -> _Standing:
        job, project = self._job, record.project or self._job.workspace.project
        text = mask(check_text(record.text) if not record.parts else record.text)[0]
        digests = list(dict.fromkeys(map(masked_digest, record.recalled_as))) or [fingerprint(text)]
        # By its source too, for a later run from another project.
        places = [project.name] if record.project else [project.name, job.path]
        keys = [key(place, digests) for place in places]
        if record.section is not None:  # known by its section too, in case it gets a twin later
            in_section = masked_digest(f"{record.section} / {text}")
            keys = [key(place, in_section) for place in places] + keys * (not record.has_twin)
            digests = [in_section] if record.has_twin else digests
        parts = {key(self._format, record.name, masked_digest(part)): part for part in record.parts}
        standing = _Standing([*keys, *parts], digests)
        if any(each in job.ledger for each in keys) or self._was_saved_here(record.saved_as):
            return standing
        if record.name and (lasting := self._id(record)):
            if lasting in self._unindexed:
                self.index_notes()
            note = self._index.with_id(lasting)
            note = note and latest_version(self._index, note)
            said = " ".join(self._index.text(note).split()) if note else ""
            fresh = [part for each, part in parts.items() if each not in job.ledger and not _says(said, part)]
            if note or len(fresh) < len(parts):
                gap = "\n" if all(part.startswith("- ") for part in fresh) else "\n\n"
                return standing._replace(new_text=gap.join(fresh), note=note)
        as_saved = [] if record.has_twin else [fingerprint(without_phantom_links(text))]
        for digest in (*as_saved, *(digests if len(digests) == 1 else ())):
            if note := next((each for each in self._index.marked(f"text:{digest}") if _is_of(each, project)), None):
                return standing._replace(note=note)
        return standing._replace(new_text=record.text)

    def _was_saved_here(self, memory_id: str | None) -> bool:
        """Whether this vault has that memory, or had it until someone deleted it."""
        root = str(self._index.root)
        return bool(memory_id and (self._index.with_id(memory_id) or root in self._vaults.get(memory_id, ())))

    @cached_property
    def _vaults(self) -> dict[str, set[str]]:
        """By memory: where the journal says that its note was written."""
        steps = recorded_steps().items()
        return {subject: {step.get("root", "") for step in own} for (name, subject), own in steps if name == VAULT}

    def _id(self, record: Record) -> str:
        """The same on every run and machine."""
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"mnemo:{self._format}:{mask(ascii(record.name))[0]}"))

    @staticmethod
    def _request(record: Record, text: str) -> Request:
        return read_request(text, {name: getattr(record, name) for name in ("title", "kind", "date", "source", "tags")})

    def _as_rule(self, request: Request, under: str) -> bool | None:
        """Whether saving it as a rule added anything; None if it is to be a note."""
        job, place, verdict = self._job, self._job.workspace, classify(request.text)
        if verdict.route != "rule" or verdict.unsure or not place.config.enabled(RULE_HOMES[0]):
            return None
        if job.rules + self._held_back >= MAX_RULES or is_for_user(request.text, place.project, asked=False):
            self._held_back += 1
            return None
        routing = route(request.text, request.options, place)
        text = f"{under}: {request.text}" if under else request.text
        always_on_chars = self._always_on_chars + (0 if routing.scope else len(text))
        if routing.kind != "rule" or always_on_chars > MAX_ALWAYS_ON_CHARS:
            self._held_back += 1
            return None
        options = request.options.copy()
        options.update({"kind": "rule", "dry_run": job.change.dry_run})
        options["skip"] = [name for name in BACKENDS if name not in (RULE_HOMES[0], VAULT)]
        if routing.scope:
            options["paths"] = routing.scope
        # The project may have the rule already, without the heading.
        if (
            under
            and self._saver.save_request(request._replace(options={**options, "dry_run": True})).status == "duplicate"
        ):
            return False
        receipt = self._saver.save_request(request._replace(text=text, options=options, group=self._group))
        if receipt.status == "duplicate":
            return False
        if not (path := next((each.path for each in receipt.backends if each.name == RULE_HOMES[0]), None)):
            return True  # no rule file could take it, so the save has made a note
        self._always_on_chars = always_on_chars
        job.count_rule(job.path, Path(path), always_on=not receipt.paths)
        return True

    @cached_property
    def _saver(self) -> Saver:
        return Saver(self._job.workspace)

    def _memory(self, record: Record, request: Request, standing: _Standing) -> Memory:
        # It was not learned at the commit that is checked out now.
        project = (record.project or self._job.workspace.project)._replace(commit=None)
        kind = request.options.get("kind")
        routing = Routing(kind if kind and kind not in ("rule", "noop") else classify(request.text).recall_kind)
        memory = build_memory(request, routing, self._job.workspace.at(project), self._index)
        stated = {name: value for name, value in record.properties.items() if value}
        (properties, files), hidden = masked((stated, record.files))
        self._job.masked += hidden
        return replace(
            memory,
            id=self._id(record) if record.name else memory.id,
            title=one_line(": ".join(filter(None, (_under(record), memory.title))), 200),
            files=tuple(dict.fromkeys([*files, *memory.files]))[:_MAX_FILES],
            moc=self._moc(memory.project),
            properties={**memory.properties, **properties, "imported": standing.digests},
        )

    def _moc(self, project: Project) -> str:
        """An import has lists of its own, so that it does not swamp those that someone keeps by hand."""
        if project.name not in self._mocs:
            prefix = self._job.workspace.config.note_type("moc").prefix
            first = safe_name(f"{project.name}, from {self._format}")
            names = (f"{first} ({number})" if number > 1 else first for number in count(1))
            self._mocs[project.name] = next(name for name in names if self._has_room(prefix + name))
        return self._mocs[project.name]

    def _has_room(self, moc: str) -> bool:
        return all(entry.size < _FULL_MOC_BYTES for entry in map(self._index.entry, self._index.named(moc)) if entry)

    def _deliver(self, memory: Memory) -> None:
        job, name = self._job, fold(note_name(memory.title))
        if name in self._unindexed:  # its namesake may differ in letter case, which only the index can tell
            self.index_notes()
        self._unindexed |= {name, memory.id}
        delivery = Delivery(memory, job.workspace, job.change)
        delivery.unlisted = job.unlisted
        with job.change.about(backend=VAULT, subject=memory.id):
            backend(VAULT).deliver(delivery)
            if memory.existing_note and (note := self._index.entry(memory.existing_note)):
                job.change.apply(lambda plan: self._plan_origin(plan, note, memory), self._index.root)

    def _plan_origin(self, plan: Plan, note: Entry, memory: Memory) -> None:
        """An amended note also stands for its source's new text."""
        digests = [*as_list(note.properties.get("imported")), *memory.properties["imported"]]
        changes = {self._index.config.property_name("imported"): list(dict.fromkeys(digests))}
        plan.edit(self._index.root / note.path, lambda text: set_properties(text, changes))


def _under(record: Record) -> str:
    """Masked before it is cut, since half a secret is not recognised."""
    return one_line(mask(record.under)[0], _MAX_UNDER_CHARS)


def _says(said: str, part: str) -> bool:
    return f" {' '.join(mask(part)[0].split())} " in f" {said} "


def _is_of(entry: Entry, project: Project) -> bool:
    """Each project has its own memory, as in a save."""
    return not entry.project or entry.project == project.name or entry.properties.get("repo") == project.identity
