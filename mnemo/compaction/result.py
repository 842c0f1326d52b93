"""What a compaction is asked to do, and what it reports."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.changes.executor import Change
from mnemo.compaction import compare
from mnemo.compaction.draft import Action, Draft
from mnemo.hosts.claude.memory_index import INDEX_NAME


class Wanted(NamedTuple):
    cutoff: str  # rows from before this day are archived
    runtime: str
    user_level: bool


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


def compacted(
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
