"""One compaction of a memory folder: read all, draft, verify, and only then write."""

from pathlib import Path

from mnemo.backends.memory_dir import compacting
from mnemo.changes.executor import Change
from mnemo.changes.plan import Plan, unified_diff
from mnemo.compaction.draft import Draft
from mnemo.compaction.result import Compacted, compacted
from mnemo.compaction.verify import verify
from mnemo.hosts.claude import topics
from mnemo.hosts.claude.memory_index import INDEX_NAME
from mnemo.vault.files import modified_on


def compact_folder(change: Change, root: Path, cutoff: str) -> Compacted:
    drafts: list[Draft] = []

    def planner(plan: Plan) -> int:
        paths = {path.relative_to(root).as_posix(): path for path in topics.files(root) if path.is_file()}
        paths |= {name: root / name for name in compacting.INDEXES}
        files = {name: text for name, path in paths.items() if (text := plan.read(path)) is not None}
        modified = {name: modified_on(paths[name].stat()) for name in files}
        draft = compacting.compact(files, modified, {name for name in files if paths[name].is_symlink()}, cutoff)
        verified = verify(draft, [INDEX_NAME], compacting.row_target)
        for name, text in draft.changes(compacting.INDEXES):
            if text is None:
                plan.remove(root / name)
            else:
                plan.write(root / name, text)
        drafts.append(draft)
        return verified

    verified = change.apply(planner)
    result = compacted("memory_dir", root, drafts[-1], verified, change, compacting.statements)
    diff = unified_diff(change.steps) if change.dry_run else ""
    return result._replace(status="written" if change.steps and not change.dry_run else result.status, diff=diff)
