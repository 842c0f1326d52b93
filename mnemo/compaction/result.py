"""What a compaction is asked to do, and its report, which lists contradictions and repeats for a person to settle."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.changes.plan import Step, unified_diff
from mnemo.compaction.draft import Action, Draft
from mnemo.hosts.claude.memory_index import INDEX_NAME
from mnemo.masking.secrets import mask
from mnemo.relations.pairing import alike_pairs
from mnemo.relations.relation import judge
from mnemo.text.titles import one_line


class Statement(NamedTuple):
    path: str
    text: str
    project: str = ""


class Pair(NamedTuple):
    relation: str  # conflict or duplicate
    paths: tuple[str, str]
    texts: tuple[str, str]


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
    pairs: Iterable[Pair] = ()
    diff: str = ""  # in a dry run
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        record = {**self._asdict(), "actions": [action._asdict() for action in self.actions]}
        del record["pairs"]
        for name, relation in (("contradictions", "conflict"), ("possible_repeats", "duplicate")):
            record[name] = [{"paths": p.paths, "texts": p.texts} for p in self.pairs if p.relation == relation]
        return record


def compacted(
    name: str, root: Path, draft: Draft, verified: int, said: Iterable[Statement], steps: Iterable[Step], dry_run: bool
) -> Compacted:
    status = "unchanged" if draft.files == draft.before else "planned" if dry_run else "written"
    before, after = (len(files.get(INDEX_NAME, "").encode("utf-8", "replace")) for files in (draft.before, draft.files))
    diff = unified_diff(steps) if dry_run else ""
    return Compacted(name, status, str(root), draft.actions, (before, after), verified, [*_pairs([*said])], diff)


def _pairs(statements: Sequence[Statement]) -> Iterator[Pair]:
    """Those within a project. A statement of no project is compared with every other."""
    for first, second in _alike(statements):
        old, new = statements[first], statements[second]
        if old.project and new.project and old.project != new.project:
            continue
        if (relation := _relation(old.text, new.text)) != "related":
            yield Pair(relation, (old.path, new.path), (_shown(old.text), _shown(new.text)))


def _alike(statements: Sequence[Statement]) -> list[tuple[int, int]]:
    """Each project is also paired by itself, since the nearest few to a statement may all be of other projects."""
    projects: defaultdict[str, list[int]] = defaultdict(list)
    for at, each in enumerate(statements):
        if each.project:
            projects[each.project].append(at)
    found = set(alike_pairs([each.text for each in statements]))
    for places in projects.values() if len(projects) > 1 else ():
        found.update((places[a], places[b]) for a, b in alike_pairs([statements[at].text for at in places]))
    return sorted(found)


@lru_cache(maxsize=10_000)  # each backend has much the same pairs
def _relation(old: str, new: str) -> str:
    return judge(old, new)[0]


def _shown(text: str) -> str:
    return one_line(mask(text)[0], 200)
