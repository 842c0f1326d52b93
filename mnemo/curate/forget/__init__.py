"""Erasing a memory for privacy. This is the one destructive command: it leaves nothing to undo."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mnemo import patterns, state
from mnemo.backends.base import Erased, Target
from mnemo.backends.registry import REGISTERED, VAULT, backend, sources
from mnemo.cascade import following, outbox
from mnemo.changes.executor import Change
from mnemo.compiled.store import store_path
from mnemo.curate.consolidate import ALSO_PUT_AS
from mnemo.curate.forget.finding import Found, target_of
from mnemo.curate.forget.traces import Traces, scrub_journal, scrub_outbox
from mnemo.errors import MnemoError, UnavailableError, describe
from mnemo.markdown.plugins import without_data
from mnemo.memory import fingerprint
from mnemo.search import database, model, queries
from mnemo.search.index import Index
from mnemo.search.outside import stamps
from mnemo.search.standing import lifecycle
from mnemo.textfile import decode_any, is_wide, read_bytes
from mnemo.workspace import Workspace


class Forgotten(NamedTuple):
    removed: list[str]
    out_of_reach: list[str]
    is_complete: bool  # if not, forgetting again may reach the rest


def forget(workspace: Workspace, found: Found) -> Forgotten:
    target, recorded = target_of(workspace, found)
    # Not the notes that it had merged, which say what it says.
    is_correction = found.entry and found.entry.home == "vault" and not lifecycle(found.entry).parents
    corrected = workspace.index().marked(f"before:{found.id}") if is_correction else []
    change = Change("forget", "", workspace.project.identity, journalled=False)
    removed = [f"what was held for {name}" for name in outbox.cancel(target.ids)]
    left: list[str] = []
    unfinished = []
    # The note goes last, so that a run that is cut short can be repeated with the same REF.
    for name in sorted(REGISTERED, key=VAULT.__eq__):
        try:
            erased = backend(name).erase(target, change)
        except (MnemoError, OSError) as error:
            erased = Erased(failed=[describe(error)])
        removed += erased.removed
        left += [*erased.failed, *erased.out_of_reach]
        unfinished += [name] * bool(erased.failed)
    removed += (str(step.path) for step in change.steps)

    workspace.rescan()
    for note in corrected:
        with suppress(MnemoError, OSError):  # the note itself stands, and recall finds it
            following.copy_revived(workspace, note)
    indexes = list(_open(workspace, target.vaults))
    traces = Traces(target, found.title, removed, {key for index in indexes for key, _ in queries.all_files(index)})
    scrubbed = scrub_journal(traces, {each.id for each in recorded}, unfinished)
    scrub_outbox(traces, target)
    left += (each for index in indexes for each in _notes_that_have_it(index, target))
    places = (source for project in target.projects for source in sources(workspace.at(project)))
    files = [
        *scrubbed,
        *(step["path"] for step in target.steps if "path" in step),
        *(path for place in places for path in stamps(place)),
    ]
    left += _files_that_have_it(files, traces, "\n".join(left), indexes)
    for trace in (*target.ids, *target.texts):
        patterns.erase(trace)
    left += _discard_caches(workspace, indexes)
    left.append("backups, sync services, other machines, and conversations that were shown it")
    if unfinished:
        left.append("the journal's record of those, until `mnemo forget` has finished")
    removed.append("the index" if unfinished else "the index and the journal")
    return Forgotten([*dict.fromkeys(removed)], [*dict.fromkeys(left)], not unfinished)


def _open(workspace: Workspace, vaults: Iterable[str]) -> Iterator[Index]:
    for vault in vaults:
        with suppress(UnavailableError):
            yield workspace.index(vault)


def _notes_that_have_it(index: Index, target: Target) -> Iterator[str]:
    digests = set(map(fingerprint, target.texts))
    longest = (max(text.split("\n"), key=len).strip() for text in target.texts)
    # The index has a person's note without its mathematics.
    lines = dict.fromkeys(each for line in longest for each in (line, without_data(line, is_drawing=False)))
    notes = [note for line in lines if len(line.split()) > 3 for note in queries.containing(index, line)]
    for note in dict.fromkeys([*notes, *(note for digest in digests for note in index.marked(f"text:{digest}"))]):
        text = index.text(note)
        is_same = digests & {note.digest, *map(fingerprint, text.split(f"\n\n{ALSO_PUT_AS}"))}
        yield f"{note.path}, which says the same; forget that too" if is_same else f"{note.path}, which quotes it"


def _files_that_have_it(files: Iterable[str], traces: Traces, named: str, indexes: list[Index]) -> Iterator[str]:
    """Unless they are `named` already. The index has answered for the vaults, but for what it cannot read."""
    for path in dict.fromkeys(files):
        with suppress(OSError, MnemoError):
            data = read_bytes(path)
            is_indexed = not is_wide(data) and any(Path(path).is_relative_to(index.root) for index in indexes)
            is_named = path in named.replace(f"history of {path}", "")
            if not (is_indexed or is_named) and traces.are_quoted_in(decode_any(data).text):
                yield f"{path}, which quotes it"


def _discard_caches(workspace: Workspace, indexes: list[Index]) -> list[str]:
    """Returns those that are in use."""
    (state.home() / "error.log").unlink(missing_ok=True)
    for index in indexes:
        store_path(index.root).unlink(missing_ok=True)
        vectors = database.cache_path(index.root, "vectors")
        if vectors.exists() and model.is_ready(workspace.config):
            from mnemo.search.vectors import vectors_for

            vectors_for(index).update(index, seconds=10)  # so that what is kept is not pruned with it
            vectors_for(index).prune(workspace.at(vault=str(index.root)).searcher().index, vacuum=True)
        else:
            database.discard(vectors)
    # A database keeps traces of deleted rows, and any vault's index may have read its topic file.
    workspace.close()
    in_use = []
    for cache in (state.home() / "index").glob("*.*"):
        if not cache.suffix.startswith((".vectors", ".watched")):
            try:
                cache.unlink(missing_ok=True)
            except PermissionError:  # Windows, while another process has it open
                in_use.append(f"{cache}; end `mnemo watch` and `mnemo mcp`, then delete it")
    return in_use
