"""The notes that are due for a second look, and the stamp that says one is still true."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from mnemo import git
from mnemo.changes.plan import Plan
from mnemo.config import Config
from mnemo.curate.drift import REVIEWED_COMMIT, Drift, checkout_of, find_drift
from mnemo.errors import MnemoError
from mnemo.markdown import frontmatter
from mnemo.masking.secrets import mask, masked
from mnemo.memory import today
from mnemo.projects import known_roots
from mnemo.search.index import Entry
from mnemo.search.standing import Staleness, lifecycle, staleness
from mnemo.textfile import fold
from mnemo.vault.names import safe_name, sync_conflict_original
from mnemo.vault.note import read_properties, stem, vault_names
from mnemo.workspace import Workspace


class Due(NamedTuple):
    entry: Entry
    stale: Staleness | None
    drift: Drift | None

    @property
    def reasons(self) -> list[str]:
        reasons = [self.drift and str(self.drift), self.stale and describe_age(self.stale)]
        return [mask(reason)[0] for reason in reasons if reason]

    def to_json(self) -> dict[str, Any]:
        names = masked({"id": self.entry.id, "path": self.entry.path, "title": self.entry.title})[0]
        return {**names, "stale": bool(self.stale), "drifted": bool(self.drift), "reasons": self.reasons}


class Reviewed(NamedTuple):
    path: str
    reviewed: str
    commit: str | None  # drift is counted from here on
    change_id: str | None  # None if nothing was written

    def to_json(self) -> dict[str, Any]:
        return {"status": "reviewed", **self._asdict()}


def current(entries: Iterable[Entry], config: Config) -> list[Entry]:
    """Leave out notes that are superseded or merged, hub notes, conflict copies and the handoff note."""
    notes = [entry for entry in entries if entry.role in ("note", "moc")]
    lifecycles = {entry.row: lifecycle(entry) for entry in notes if entry.curated}
    merged = {parent for stored in lifecycles.values() for parent in stored.parents}
    handoff = {fold(name) for name in (stem(config["handoff_note"]), safe_name(stem(config["handoff_note"])))}
    return [
        entry
        for entry in notes
        if not (entry.curated and (lifecycles[entry.row].superseded_by or entry.id in merged))
        and fold(stem(entry.path)) not in handoff
        and not sync_conflict_original(entry.path)
    ]


def stale_notes(notes: Iterable[Entry], config: Config) -> list[tuple[Entry, Staleness]]:
    """Find the notes that are overdue for a review, the most overdue first."""
    ages = ((note, staleness(note, config)) for note in notes if note.type or '"ttl"' in note.properties_json)
    stale = [(note, age) for note, age in ages if age and age.is_stale]
    return sorted(stale, key=lambda pair: (pair[1].limit - pair[1].days, pair[0].path))


def describe_age(age: Staleness) -> str:
    return f"not reviewed for {age.days:,} day{'' if age.days == 1 else 's'} (the limit is {age.limit:g})"


def due(workspace: Workspace, *, for_agent: bool = False) -> list[Due]:
    """List the notes to review: drifted ones first, then stale ones."""
    notes = current(workspace.index().entries(), workspace.config)
    notes = [note for note in notes if not (for_agent and note.private)]
    ages = dict(stale_notes(notes, workspace.config))
    drifted = [Due(drift.entry, ages.pop(drift.entry, None), drift) for drift in find_drift(workspace, notes)]
    return drifted + [Due(note, age, None) for note, age in ages.items()]


def stamp(workspace: Workspace, entry: Entry, *, dry_run: bool = False) -> Reviewed:
    """Mark a note as still true today and at the current commit, and give its `files` their current names."""
    if entry.home != "vault" or entry.role == "canvas":
        raise MnemoError(f"{entry.path} is not a note in the vault, so it cannot be stamped; give a note")
    index, config = workspace.index(), workspace.config
    commit = _current_commit(workspace, entry)
    moved = {file.path: file.now for drift in find_drift(workspace, [entry]) for file in drift.files}

    def planner(plan: Plan) -> None:
        text = plan.read(index.root / entry.path)
        if text is None:
            raise MnemoError(f"{entry.path} is gone; run `mnemo review` again")
        changes: dict[str, Any] = {"reviewed": today(), REVIEWED_COMMIT: commit}
        listed = frontmatter.as_list(read_properties(frontmatter.split(text), config).get("files"))
        files = [moved.get(path, path) for path in listed]
        if files != listed:
            changes["files"] = list(dict.fromkeys(filter(None, files))) or None
        plan.write(index.root / entry.path, frontmatter.set_properties(text, vault_names(changes, config)))

    change = workspace.change("review", mask(entry.title)[0], subject=entry.id or "", dry_run=dry_run)
    change.apply(planner, index.root)
    index.update([entry.path])
    change_id = change.id if change.steps and not dry_run else None
    return Reviewed(mask(entry.path)[0], today().isoformat(), commit, change_id)


def _current_commit(workspace: Workspace, entry: Entry) -> str | None:
    properties = entry.properties
    folder = properties.get("files") and checkout_of(str(properties.get("repo")), workspace, known_roots())
    return git.resolve(folder, "HEAD") if folder else None
