"""The record of what mnemo changed: JSON Lines, appended before each write, in two files of bounded size.

A step that makes or changes a copy of a memory is tagged, so that the copy can be found again without a search:
`backend`, `subject` (the memory's id), `digest` (of the text that was copied), `note` and `vault` (absolute paths),
`runtime`, `user_level`, `item` (in a file that keeps no ids), and `follows` if it only brought the copy in step with
its note: "updated", "withdrawn" or "copied". Journals of the first release have no tags.
A rule's steps also have what its file cannot keep: `title`, `date`, `tags` and `source`.
The steps of a change that moves lines into new files have `takes_from`, the file that loses them.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import state
from mnemo.changes.locks import write_lock

ROTATE_BYTES = 8 * 1024 * 1024
# A move's records that change no file: a memory has left a backend, or is now the `item` in the file at `path`.
LEFT, PLACED = "left", "placed"
_HEADER = ("action", "at", "summary", "project", "subject", "group", "run", "private")


class Logged(NamedTuple):
    """One change, gathered from its records."""

    id: str
    action: str
    at: str
    summary: str
    project: str  # its identity
    subject: str  # the id of the memory that it concerns
    steps: list[dict[str, Any]]
    undone: bool = False
    group: str = ""  # shared by the items of a list, which are always undone together
    run: str = ""  # shared by the changes of one command, which a bare `undo` takes back together
    private: bool = False

    def is_called(self, ref: str) -> str | None:
        """Its own id or its memory's, if `ref` is the start or the end of one."""
        ref = ref.strip().lower()
        return next(
            (each for each in (self.id, self.subject) if ref and (each.startswith(ref) or each.endswith(ref))), None
        )

    @property
    def vaults(self) -> list[str]:
        """The vaults that it wrote in, or whose notes it copied."""
        return list(dict.fromkeys(filter(None, (step.get("root") or step.get("vault") for step in self.steps))))

    @property
    def is_idle(self) -> bool:
        """Whether there is nothing to undo: a repeat that only `patterns` counts, or an unfinished `forget`."""
        return self.action == "forget" or (self.action == "repeat" and not self.steps)


def _files() -> tuple[Path, Path]:
    """The older file, then the one being written."""
    folder = state.home() / "journal"
    return folder / "previous.jsonl", folder / "current.jsonl"


def exists() -> bool:
    return any(map(Path.exists, _files()))


def append(change_id: str, event: str, details: Mapping[str, Any]) -> None:
    previous, current = _files()
    line = state.dump_record({"id": change_id, "event": event, **details})
    with write_lock():
        # Only between changes, so that one change's steps stay together.
        if event == "begin" and current.exists() and current.stat().st_size > ROTATE_BYTES:
            state.rename_over(current, previous)
        with open(state.open_private(current, os.O_RDWR | os.O_APPEND), "a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # torn by a crash; it must not swallow this line too
                    line = b"\n" + line
            file.write(line)


def entries() -> list[Logged]:
    """Every change in the journal, oldest first."""
    found: dict[str, Logged] = {}
    for record in _records(_files()):
        change_id, event = record["id"], record["event"]
        if event == "begin":
            header: dict[str, Any] = {key: record.get(key, "") for key in _HEADER}
            found.setdefault(change_id, Logged(id=change_id, steps=[], **header))
        elif change_id not in found:
            continue
        elif event == "undone":
            found[change_id] = found[change_id]._replace(undone=True)
        elif event == "failed":
            del found[change_id].steps[-1:]
        elif event == "reversed":
            for step in found[change_id].steps[record["step"] : record["step"] + 1]:
                step["reversed"] = True
        else:
            found[change_id].steps.append({"subject": found[change_id].subject, **record})
    return list(found.values())


def rewrite(revise: Callable[[dict[str, Any]], dict[str, Any] | None]) -> None:
    """Replace each record, or drop it for None. Steps are known by number, so only a whole change may be dropped."""
    with write_lock():
        for path in filter(Path.exists, _files()):
            state.write_private(path, b"".join(map(state.dump_record, filter(None, map(revise, _records([path]))))))


def _records(paths: Sequence[Path]) -> Iterator[dict[str, Any]]:
    for path in paths:
        for line in path.read_bytes().splitlines() if path.exists() else ():
            try:
                record = state.load_record(line, path)
            except ValueError:
                continue  # a torn line: the step it announced never ran
            if isinstance(record.get("id"), str) and "event" in record:
                yield record
