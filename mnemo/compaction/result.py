"""What a compaction is asked to do, and its report, which lists contradictions and repeats for a person to settle."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mnemo.changes.plan import Step, unified_diff
from mnemo.compaction.draft import Action, Draft
from mnemo.hosts.claude.memory_index import INDEX_NAME
from mnemo.masking.secrets import mask
from mnemo.relations.relation import judge
from mnemo.text.stemming import stem_set
from mnemo.text.titles import one_line

_CANDIDATES = 4
_NEWEST_PER_WORD = 200  # keeps a word that is everywhere from making this quadratic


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
    return Compacted(name, status, str(root), draft.actions, (before, after), verified, list(_pairs(said)), diff)


def _pairs(statements: Iterable[Statement]) -> Iterator[Pair]:
    earlier: list[Statement] = []
    by_word: defaultdict[str, list[int]] = defaultdict(list)
    for new in statements:
        words = sorted(stem_set(new.text))
        shared = Counter(number for word in words for number in by_word[word][-_NEWEST_PER_WORD:])
        for number, count in shared.most_common(_CANDIDATES):
            old = earlier[number]
            if count < 2 or (old.project and new.project and old.project != new.project):
                continue
            if (relation := judge(old.text, new.text)[0]) != "related":
                yield Pair(relation, (old.path, new.path), (_shown(old.text), _shown(new.text)))
        for word in words:
            by_word[word].append(len(earlier))
        earlier.append(new)


def _shown(text: str) -> str:
    return one_line(mask(text)[0], 200)
