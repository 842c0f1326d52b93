"""What became of the files that a note is about, since it was saved or last reviewed.

The number of git calls grows with the repositories, and with chains of renames, but not with the notes.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mnemo import git
from mnemo.dates import parse_date
from mnemo.git.history import LOG, NAME_STATUS, RENAMES, file_changes
from mnemo.projects import Project, known_roots
from mnemo.search.index import Entry
from mnemo.vault.note import listed_files
from mnemo.workspace import Workspace

REVIEWED_COMMIT = "reviewed_commit"

_RENAMES_FOLLOWED = 8
_COMMITS_PER_COMMAND = 500  # Windows limits the length of a command line
_SHOWN = 3
_LITERAL_PATHS = {"GIT_LITERAL_PATHSPECS": "1"}


class Commit(NamedTuple):
    id: str
    day: datetime.date
    subject: str


class FileDrift(NamedTuple):
    path: str
    now: str | None  # where it is today; None if it was deleted
    commits: list[Commit]  # oldest first

    def __str__(self) -> str:
        if self.now == self.path:
            return f"{self.path} was changed"
        return f"{self.path} was renamed to {self.now}" if self.now else f"{self.path} was deleted"


class Drift(NamedTuple):
    entry: Entry
    files: list[FileDrift]

    @property
    def commits(self) -> list[Commit]:
        """The commits that changed the files, newest first."""
        distinct = dict.fromkeys(commit for file in self.files for commit in reversed(file.commits))
        return sorted(distinct, key=lambda commit: commit.day, reverse=True)

    @property
    def gravity(self) -> int:
        return 100 * sum(file.now != file.path for file in self.files) + len(self.commits)

    def __str__(self) -> str:
        commits = [f"{commit.id[:7]} “{commit.subject}”" for commit in self.commits]
        return f"{_some([str(file) for file in self.files])} in {_some(commits)}"


class _Claim(NamedTuple):
    """A note was true of these files at this commit or, failing that, at the end of this day."""

    entry: Entry
    files: list[str]
    commit: str | None
    day: datetime.date


class _Touch(NamedTuple):
    commit: Commit
    status: str  # git's letter: A, M, D or T
    order: int


def checkout_of(repo: str, workspace: Workspace, roots: dict[str, Path]) -> Path | None:
    """The work tree that the command runs in, if it is that repository's; else its main checkout."""
    here = workspace.project
    return here.worktree if here.in_git and (repo == here.identity or roots.get(repo) == here.root) else roots.get(repo)


def find_drift(workspace: Workspace, entries: Iterable[Entry]) -> list[Drift]:
    """Find the notes whose files later commits changed, worst first. Repositories on other machines are skipped."""
    by_repo: dict[str, list[_Claim]] = defaultdict(list)
    for entry in entries:
        if '"files"' in entry.properties_json and (claim := _claim(entry)).files:
            by_repo[str(entry.properties.get("repo"))].append(claim)
    roots = known_roots() if by_repo else {}
    found = []
    for repo, claims in by_repo.items():
        if folder := checkout_of(repo, workspace, roots):
            found += _drift_in(folder, claims)
    return sorted(found, key=lambda drift: (-drift.gravity, drift.entry.path))


def changed_files(project: Project, entry: Entry, file: str) -> list[str]:
    """Which of a note's files, and of `file`, later commits changed. It asks git once, to spare a hook's time."""
    claim = _claim(entry)
    if not project.commit or (claim.commit and project.commit.startswith(claim.commit)):
        return []
    return _changed_since(project.worktree, project.commit, claim.commit, claim.day, (file, *claim.files))


@lru_cache(maxsize=256)
def _changed_since(
    folder: Path, head: str, commit: str | None, day: datetime.date, files: tuple[str, ...]
) -> list[str]:
    # A file that was new when the note was saved has not changed by being committed.
    names = ("--name-only", "-z", "--no-renames", "--diff-filter=MD")
    paths = ("--", *(f":(literal){each}" for each in files))
    changed = git.ask(folder, "diff-tree", "-r", *names, commit, head, *paths) if commit else None
    if changed is None:
        changed = git.ask(folder, "log", "--format=", f"--since={day} 23:59:59", *names, head, *paths)
    return list(dict.fromkeys(filter(None, (changed or "").replace("\n", "").split("\0"))))


def _claim(entry: Entry) -> _Claim:
    properties = entry.properties
    paths = listed_files(properties)
    files = [path for path in paths if path.isprintable() and not re.search(r"^\w:/|(^|/)\.{0,2}(/|$)", path)]
    written, reviewed = parse_date(entry.date or entry.modified), parse_date(properties.get("reviewed"))
    day = max(written or datetime.date.min, reviewed or datetime.date.min)
    # A `reviewed` date that was typed in names no commit, and outdates the one that the note was saved at.
    commit = str(properties.get(REVIEWED_COMMIT) or (day == written and properties.get("commit")))
    return _Claim(entry, files, commit if re.fullmatch(r"[0-9a-fA-F]{7,64}", commit) else None, day)


def _drift_in(folder: Path, claims: list[_Claim]) -> list[Drift]:
    if not git.resolve(folder, "HEAD"):
        return []
    names = {f"{claim.commit}^{{commit}}" for claim in claims if claim.commit}
    names |= {f"{at}:{path}" for claim in claims for at in (claim.commit, "HEAD") if at for path in claim.files}
    objects = _object_ids(folder, sorted(names))

    def is_as_it_was(claim: _Claim, path: str) -> bool:
        """Whether the file has the content that it had then, also after a revert, a rebase or a squash."""
        then = objects.get(f"{claim.commit}:{path}")
        return then is not None and then == objects.get(f"HEAD:{path}")

    claims = [claim._replace(files=[path for path in claim.files if not is_as_it_was(claim, path)]) for claim in claims]
    claims = [claim for claim in claims if claim.files]
    if not claims:
        return []
    starts = [objects.get(f"{claim.commit}^{{commit}}") for claim in claims]
    history = _History(folder, starts, {path for claim in claims for path in claim.files})
    found = []
    for claim, start in zip(claims, starts, strict=True):
        files = [history.follow(path, start, claim.day) for path in claim.files]
        if drifted := [file for file in files if file.commits]:
            found.append(Drift(claim.entry, drifted))
    return found


class _History:
    """The commits on HEAD that touch some paths, and which of them each starting commit already had."""

    def __init__(self, folder: Path, starts: Sequence[str | None], paths: set[str]) -> None:
        self._folder = folder
        self._bits = {start: 1 << number for number, start in enumerate(dict.fromkeys(filter(None, starts)))}
        self._range = ["HEAD", *(self._shared_past() if all(starts) else [])]
        self._known_to = self._ancestry()
        self._renames: dict[tuple[str, str], str] = {}
        for _ in range(_RENAMES_FOLLOWED):
            self._touches = self._log(paths)
            self._read_renames()
            new_names = {new for (_, old), new in self._renames.items() if old in paths}
            if new_names <= paths:
                break
            paths = paths | new_names

    def follow(self, path: str, start: str | None, day: datetime.date) -> FileDrift:
        def is_later(commit: Commit) -> bool:
            return not self._known_to.get(commit.id, 0) & self._bits[start] if start else commit.day > day

        commits: list[Commit] = []
        now, after = path, -1
        while True:
            touches = [each for each in self._touches.get(now, ()) if each.order > after and is_later(each.commit)]
            # A file that was new when the note was saved has not drifted by being committed.
            touches = touches[1:] if touches and touches[0].status == "A" and now == path else touches
            commits += [touch.commit for touch in touches]
            if not touches or touches[-1].status != "D":
                return FileDrift(path, now, commits)
            renamed = self._renames.get((touches[-1].commit.id, now))
            if renamed is None:
                return FileDrift(path, None, commits)
            now, after = renamed, touches[-1].order

    def _shared_past(self) -> list[str]:
        """The argument that leaves out the commits that every start already had."""
        starts, base = list(self._bits), "HEAD"
        for at in range(0, len(starts), _COMMITS_PER_COMMAND):
            found = git.ask(self._folder, "merge-base", "--octopus", base, *starts[at : at + _COMMITS_PER_COMMAND])
            if not found:
                return []
            base = found
        return [f"^{base}"]

    def _ancestry(self) -> dict[str, int]:
        """For each commit, one bit for each start that has it."""
        known_to = dict(self._bits)
        listing = _git(self._folder, ["rev-list", "--topo-order", "--parents", "--stdin"], [*known_to, *self._range])
        for line in listing.splitlines():
            commit, *parents = line.split()
            for parent in parents if commit in known_to else ():
                known_to[parent] = known_to.get(parent, 0) | known_to[commit]
        return known_to

    def _log(self, paths: set[str]) -> dict[str, list[_Touch]]:
        options = ["--topo-order", "--reverse", "--no-renames", "--root", *NAME_STATUS, "--format=%H %ct %s", "--stdin"]
        listing = _git(self._folder, [*LOG, *options], [*self._range, "--", *sorted(paths)])
        touches = defaultdict(list)
        for order, (header, changes) in enumerate(groupby(file_changes(listing), lambda change: change.commit)):
            commit_id, seconds, subject = header.split(" ", 2)
            commit = Commit(commit_id, datetime.date.fromtimestamp(int(seconds)), subject)
            for change in changes:
                touches[change.path].append(_Touch(commit, change.status, order))
        return touches

    def _read_renames(self) -> None:
        deleting = {touch.commit.id for touches in self._touches.values() for touch in touches if touch.status == "D"}
        listing = _git(self._folder, ["diff-tree", "--stdin", *RENAMES], sorted(deleting)) if deleting else ""
        self._renames |= {(change.commit, change.path): change.new_path for change in file_changes(listing)}


def _object_ids(folder: Path, names: list[str]) -> dict[str, str]:
    """Look up the id of each name. Those that git does not know are left out."""
    answers = _git(folder, ["cat-file", "--batch-check=%(objectname)"], names).split("\n")
    return {name: answer for name, answer in zip(names, answers, strict=False) if answer.isalnum()}


def _git(folder: Path, command: list[str], lines: list[str]) -> str:
    stdin = "".join(f"{line}\n" for line in lines).encode("utf-8", "replace")
    what, remedy = f"git cannot read the history of {folder}", "; run `git fsck` there"
    printed = git.output(folder, *command, what=what, remedy=remedy, stdin=stdin, timeout=120, env=_LITERAL_PATHS)
    return printed.decode("utf-8", "replace")


def _some(items: list[str]) -> str:
    return ", ".join(items[:_SHOWN]) + (f" and {len(items) - _SHOWN} more" if len(items) > _SHOWN else "")
