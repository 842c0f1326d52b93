"""One compaction of the store: read all, draft, verify, and only then write."""

from functools import partial

from mnemo.backends.agent_store import compacting, compacting_files, layout
from mnemo.backends.agent_store.store import Store, reversal
from mnemo.backends.agent_store.tree import Tree
from mnemo.changes.executor import Change
from mnemo.changes.plan import Write, unified_diff
from mnemo.compaction.draft import Draft
from mnemo.compaction.result import Compacted, compacted
from mnemo.compaction.verify import verify
from mnemo.memory import today


def compact_store(change: Change, opened: Store, cutoff: str) -> Compacted:
    def planner(tree: Tree) -> tuple[Draft, int]:
        files = tree.existing(filter(layout.is_store_path, tree.paths()))
        draft = compacting.compact(files, partial(tree.size, layout.INDEX), today(), cutoff)
        roots = compacting.roots(draft.files)
        verified = verify(draft, roots, compacting_files.row_target)
        for path, text in draft.changes(roots):
            tree.write(path, text)
        return draft, verified

    diff = ""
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
    return compacted("agent_store", opened.root, draft, verified, change, compacting.statements)._replace(diff=diff)
