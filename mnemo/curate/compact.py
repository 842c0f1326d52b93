"""One compaction of each place: read all, draft, verify, and only then write."""

import datetime
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.backends.agent_store import compacting as store
from mnemo.backends.agent_store import compacting_files, layout
from mnemo.backends.agent_store.store import open_store, reversal
from mnemo.backends.agent_store.tree import Tree
from mnemo.backends.memory_dir import compacting as folder
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan, Write, unified_diff
from mnemo.compaction import compare
from mnemo.compaction.draft import Action, Draft
from mnemo.compaction.verify import verify
from mnemo.errors import MnemoError, describe
from mnemo.hosts import claude
from mnemo.hosts.claude import topics
from mnemo.hosts.claude.memory_index import INDEX_NAME
from mnemo.memory import today
from mnemo.vault.files import modified_on
from mnemo.workspace import Workspace

AGED_DAYS = 180


class Compacted(NamedTuple):
    name: str  # the backend's
    status: str  # written, planned, unchanged or failed
    path: str = ""
    actions: Iterable[Action] = ()
    index_bytes: tuple[int, int] = (0, 0)  # before and after
    verified: int = 0  # facts
    pairs: Iterable[compare.Pair] = ()
    diff: str = ""  # in a dry run
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        record = {**self._asdict(), "actions": [action._asdict() for action in self.actions]}
        del record["pairs"]
        for name, relation in (("contradictions", "conflict"), ("possible_repeats", "duplicate")):
            record[name] = [{"paths": p.paths, "texts": p.texts} for p in self.pairs if p.relation == relation]
        return record


def compact(
    workspace: Workspace,
    *,
    only: str | None = None,
    memory_dir: Path | None = None,
    older_than: int = AGED_DAYS,
    dry_run: bool = False,
) -> tuple[str | None, list[Compacted]]:
    """Returns the change's id, if anything was written, and what became of each place. One failing spares the other."""
    change = Change("compact", "memory indexes and their files", workspace.project.identity, dry_run=dry_run)
    cutoff = str(today() - datetime.timedelta(older_than))
    places: dict[str, Callable[[], Compacted]] = {
        "memory_dir": lambda: _compact_folder(change, memory_dir or claude.memory_dir(workspace.project), cutoff),
        "agent_store": lambda: _compact_store(change, workspace, cutoff),
    }
    results = []
    for name in [only] if only else filter(workspace.config.enabled, places):
        try:
            results.append(places[name]())
        except (MnemoError, OSError) as error:
            results.append(Compacted(name, "failed", reason=describe(error)))
    return change.id if any(result.status == "written" for result in results) else None, results


def _compact_folder(change: Change, root: Path, cutoff: str) -> Compacted:
    drafts: list[Draft] = []

    def planner(plan: Plan) -> int:
        paths = {path.relative_to(root).as_posix(): path for path in topics.files(root) if path.is_file()}
        paths |= {name: root / name for name in folder.INDEXES}
        files = {name: text for name, path in paths.items() if (text := plan.read(path)) is not None}
        modified = {name: modified_on(paths[name].stat()) for name in files}
        draft = folder.compact(files, modified, {name for name in files if paths[name].is_symlink()}, cutoff)
        verified = verify(draft, [INDEX_NAME], folder.row_target)
        for name, text in draft.changes(folder.INDEXES):
            if text is None:
                plan.remove(root / name)
            else:
                plan.write(root / name, text)
        drafts.append(draft)
        return verified

    verified = change.apply(planner)
    result = _result("memory_dir", root, drafts[-1], verified, change, folder.statements)
    diff = unified_diff(change.steps) if change.dry_run else ""
    return result._replace(status="written" if change.steps and not change.dry_run else result.status, diff=diff)


def _compact_store(change: Change, workspace: Workspace, cutoff: str) -> Compacted:
    def planner(tree: Tree) -> tuple[Draft, int]:
        files = tree.existing(filter(layout.is_store_path, tree.paths()))
        draft = store.compact(files, partial(tree.size, layout.INDEX), today(), cutoff)
        roots = store.roots(draft.files)
        verified = verify(draft, roots, compacting_files.row_target)
        for path, text in draft.changes(roots):
            tree.write(path, text)
        return draft, verified

    opened, diff = open_store(workspace.config), ""
    if change.dry_run:
        (draft, verified), edits = opened.preview(planner)
        diff = unified_diff(
            Write(opened.root / e.path, None if e.before is None else b"", e.before or "", e.after, e.data, None, None)
            for e in edits
        )
    else:
        (draft, verified), edits = opened.run(planner, "Compact the store")
        if edits:
            change.record_remote("agent_store", {**reversal(edits, "Undo a compaction"), "root": str(opened.root)})
    return _result("agent_store", opened.root, draft, verified, change, store.statements)._replace(diff=diff)


def _result(
    name: str,
    root: Path,
    draft: Draft,
    verified: int,
    change: Change,
    statements: Callable[[Mapping[str, str]], Iterable[compare.Statement]],
) -> Compacted:
    status = "unchanged" if draft.files == draft.before else "planned" if change.dry_run else "written"
    before, after = (len(files.get(INDEX_NAME, "").encode("utf-8", "replace")) for files in (draft.before, draft.files))
    pairs = list(compare.pairs(statements(draft.files)))
    return Compacted(name, status, str(root), draft.actions, (before, after), verified, pairs)
