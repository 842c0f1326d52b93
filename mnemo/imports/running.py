"""Running an import as one change, and finding what there is to import."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import projects
from mnemo.backends.registry import VAULT
from mnemo.changes.executor import Change
from mnemo.changes.locks import lock
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError, UnavailableError
from mnemo.hosts.claude.rules import RULES_FOLDER, personal_files
from mnemo.imports.base import Bad, Copy, Item, Job, Reading, RuleTally, shown_path
from mnemo.imports.ledger import Attempt, Ledger
from mnemo.imports.records import Recorder
from mnemo.imports.registry import FORMATS, format_name
from mnemo.markdown.sections import add_to_list
from mnemo.masking.secrets import mask
from mnemo.memory import new_id
from mnemo.search.index import Progress
from mnemo.vault.location import vault_root
from mnemo.workspace import Workspace

ACTION = "import"

_BATCH = 200  # records that are listed, indexed and entered in the ledger together
_SHOWN_EVERY = 25


class Imported(NamedTuple):
    imported: int
    skipped: int  # those that were there already, and the bad ones
    change: str | None  # None if nothing was changed
    format: str
    rules: int  # how many of the imported ones are rules
    masked: int
    errors: list[Bad]
    warnings: list[str]
    dry_run: bool
    rule_files: list[RuleTally]

    def to_json(self) -> dict[str, Any]:
        lists = {name: [each._asdict() for each in getattr(self, name)] for name in ("errors", "rule_files")}
        return {**self._asdict(), **lists}


class Found(NamedTuple):
    format: str
    path: Path
    count: int  # type: ignore[assignment]  # of the records that are not imported yet


def run_import(
    workspace: Workspace,
    source: Path,
    format: str | None = None,
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
    project: str | None = None,
    all_projects: bool = False,
    again: bool = False,
    only_saved: bool = False,
) -> Imported:
    """Import a file or folder. `again` also brings back what was imported before and has gone since."""
    path = Path(os.path.abspath(os.path.expanduser(source)))
    if not path.exists():
        raise MnemoError(f"{path} does not exist; `mnemo import` alone lists what there is to import")
    path = Path(os.path.realpath(path.parent), path.name)
    name, place = format_name(path, format), workspace.at(workspace.project_for(project))
    if only_saved and name != "vault":
        raise MnemoError(f"--only-saved is for a vault, and this is {FORMATS[name].TITLE}; leave the option out")
    if not workspace.config.enabled(VAULT):
        raise MnemoError(f"an import goes to the vault, which is off; set `cascade.{VAULT}.enabled` to true")
    with ExitStack() as held:
        if not dry_run:
            held.enter_context(lock(ACTION))
        workspace.rescan()
        ledger = Ledger(place.index().root, again=again)
        change_id, earlier = new_id(), ledger.unfinished(path)
        attempt = earlier or Attempt(change_id, workspace.run)
        place.ask, place.run = None, attempt.run
        summary = f"{FORMATS[name].TITLE} at {shown_path(path, place.project)}"
        identity = workspace.project.identity
        change = Change(ACTION, summary, identity, change_id=change_id, dry_run=dry_run, **attempt._asdict())
        job = Job(place, path, change, ledger, project, all_projects, only_saved, is_resumed=bool(earlier))
        reading = FORMATS[name].read(job)
        if not dry_run:
            vault_root(workspace.vault, create=True)
            projects.remember(workspace.project)
            ledger.start(path, attempt)
        recorder = Recorder(job, name, attempt.group)
        imported, skipped, errors = _take_all(job, recorder, reading, progress or workspace.progress)
        if not dry_run:
            ledger.finish(path)
    workspace.rescan()
    if personal := personal_files(place.project.worktree, job.rule_sources):
        job.warnings.append(
            f"git ignores {personal[0]}, but not the rules made of it; look through {RULES_FOLDER}/ before you commit"
        )
    warnings = [mask(each)[0] for each in dict.fromkeys([*job.warnings, *recorder.warnings()])]
    made = change.id if change.is_journalled else None
    return Imported(
        imported, skipped, made, name, job.rules, job.masked, errors, warnings, dry_run, [*job.rule_files.values()]
    )


def discover(
    workspace: Workspace, *, project: str | None = None, all_projects: bool = False, again: bool = False
) -> list[Found]:
    """The sources of this project that hold something new. It changes nothing."""
    found, workspace = [], workspace.at(workspace.project_for(project))
    for name, source in FORMATS.items():
        for path in {os.path.realpath(each): each for each in source.find(workspace) if os.path.exists(each)}.values():
            ledger = Ledger(workspace.index().root, again=again)
            job = Job(workspace, path, workspace.change(ACTION, "", dry_run=True), ledger, project, all_projects)
            with suppress(MnemoError, OSError):  # importing it would say why
                if count := sum(_new_ones(Recorder(job, name), source.read(job))):
                    found.append(Found(name, path, count))
    return found


def _new_ones(recorder: Recorder, reading: Reading) -> Iterator[bool]:
    for item in reading.items:
        if isinstance(item, Copy):
            yield item.is_new and item.counts
        elif not isinstance(item, Bad):
            yield recorder.is_new(item)


def _take_all(job: Job, recorder: Recorder, reading: Reading, progress: Progress | None) -> tuple[int, int, list[Bad]]:
    imported, skipped, errors = 0, 0, []
    try:
        for number, item in enumerate(reading.items):
            if progress and number % _SHOWN_EVERY == 0 and number < reading.total:
                progress("Importing", number, reading.total)
            outcome = _take(job, recorder, item)
            if isinstance(outcome, Bad):
                errors.append(Bad(mask(outcome.where)[0], mask(outcome.reason)[0]))
            if not isinstance(item, Copy) or item.counts:
                imported, skipped = imported + (outcome is True), skipped + (outcome is not True)
            if number % _BATCH == _BATCH - 1:
                _settle(job, recorder, imported)
    except BaseException:
        with suppress(MnemoError, OSError):  # the next run makes up for it
            _settle(job, recorder, imported)
        raise
    _settle(job, recorder, imported)
    if progress and reading.total:
        progress("Importing", reading.total, reading.total)
    return imported, skipped, errors


def _take(job: Job, recorder: Recorder, item: Item) -> bool | Bad:
    """Whether it added anything."""
    if isinstance(item, Bad):
        return item
    try:
        if not isinstance(item, Copy):
            return recorder.take(item)
        if is_added := item.is_new and item.write():
            job.ledger.add(item.key)
        return is_added
    except UnavailableError:
        raise
    except MnemoError as error:
        return Bad(item.where, str(error))


def _settle(job: Job, recorder: Recorder, imported: int) -> None:
    """The ledger comes last: what it does not have yet is looked at again by the next run."""
    for (moc, skeleton), listed in groupby(sorted(job.unlisted, key=lambda each: each.moc), lambda each: each[:2]):
        planner = partial(_plan_listing, job=job, moc=moc, skeleton=skeleton, names=[each.name for each in listed])
        with job.change.about(backend=VAULT, lists=True):
            job.change.apply(planner, job.workspace.index().root)
    job.unlisted.clear()
    recorder.index_notes()
    if imported or job.change.is_journalled or job.is_resumed:
        job.ledger.write(job.change)


def _plan_listing(plan: Plan, job: Job, moc: Path, skeleton: str, names: list[str]) -> None:
    def revise(text: str) -> str:
        links = [f"[[{name}]]" for name in dict.fromkeys(names) if f"[[{name}]]" not in text]
        if not links:
            return text
        # The first finds the place and the list's style, and the others follow it.
        text = add_to_list(text, links[0], skip_section=job.workspace.config.links_section)
        start = text.index(links[0])
        marker = text[text.rfind("\n", 0, start) + 1 : start]
        return text.replace(links[0], f"\n{marker}".join(links), 1)

    plan.edit(moc, revise, skeleton=skeleton)
