"""What this user has shared, kept in mnemo's own folder, where no repository can change it.

It tells a copy of the user's note from a team-mate's correction of it, and both from a file that only claims its id.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mnemo.backends.team import records_folder
from mnemo.backends.team.note_file import TeamNote
from mnemo.changes.executor import digest
from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError

_KEPT = 40


class Record(NamedTuple):
    wordings: Sequence[str] = ()  # the fingerprints of what the user's note has said, there and in the team's file
    written: Sequence[str] = ()  # the digests of the bodies that mnemo put in the file
    owed: str = ""  # where mnemo may write the file unasked: a checkout and branch, or `ANYWHERE`
    is_withdrawn: bool = False  # once, which git brings to the other branches
    is_unshared: bool = False  # on request, so the team no longer corrects the user's note

    def has_written(self, note: TeamNote) -> bool:
        return digest(note.body) in self.written

    def adding(self, wordings: Iterable[str], written: TeamNote | None = None) -> "Record":
        bodies = [digest(written.body)] if written else []
        return self._replace(
            wordings=list(dict.fromkeys([*wordings, *self.wordings]))[:_KEPT],
            written=list(dict.fromkeys([*bodies, *self.written]))[:_KEPT],
        )


ANYWHERE = "*"


def path_of(memory_id: str) -> Path:
    name = memory_id if memory_id.replace("-", "").isalnum() and len(memory_id) <= 64 else digest(memory_id)
    return records_folder() / f"{name}.json"


def read(memory_id: str | None, plan: Plan | None = None) -> Record:
    try:
        return Record(**json.loads((plan or Plan()).read(path_of(memory_id)) or "{}")) if memory_id else Record()
    except (OSError, MnemoError, ValueError, TypeError):  # then the file counts as a stranger's
        return Record()


def write(plan: Plan, memory_id: str, record: Record) -> None:
    """Through a plan, so that an undo takes it back with the file."""
    known = read(memory_id, plan)
    if {*record.wordings, *record.written} != {*known.wordings, *known.written} or record[2:] != known[2:]:
        plan.write(path_of(memory_id), json.dumps(record._asdict()) + "\n")
