"""The record of what mnemo changed: JSON Lines, appended before each write, in two files of bounded size."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import state
from mnemo.changes.locks import write_lock

ROTATE_BYTES = 8 * 1024 * 1024
_HEADER = ("action", "at", "summary", "project", "subject", "group")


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
    group: str = ""  # changes that share one are undone together

    def is_called(self, ref: str) -> str | None:
        """Its own id or its memory's, if `ref` is the start or the end of one."""
        ref = ref.strip().lower()
        return next(
            (each for each in (self.id, self.subject) if ref and (each.startswith(ref) or each.endswith(ref))), None
        )

    @property
    def is_idle(self) -> bool:
        """A repeat that wrote nothing is recorded only so that `patterns` can count it."""
        return self.action == "repeat" and not self.steps


def _files() -> tuple[Path, Path]:
    """The older file, then the one being written."""
    folder = state.home() / "journal"
    return folder / "previous.jsonl", folder / "current.jsonl"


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
    """Oldest first."""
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
            found[change_id].steps.append(record)
    return list(found.values())


def added_text(step: Mapping[str, Any]) -> str:
    """What an edit added, on one line."""
    return " ".join(word for hunk in step.get("hunks", ()) for line in hunk[2] for word in line.split())


def erase(change_ids: Collection[str], traces: Collection[str]) -> None:
    """Remove these changes, and from the others any line that holds one of `traces`."""

    def has_trace(value: Any) -> bool:
        if isinstance(value, dict | list):
            return any(map(has_trace, value.values() if isinstance(value, dict) else value))
        return isinstance(value, str) and any(trace in value for trace in traces)

    def scrubbed(value: Any) -> Any:
        if isinstance(value, list):
            return [scrubbed(item) for item in value]
        return "" if isinstance(value, str) and has_trace(value) else value

    with write_lock():
        for path in filter(Path.exists, _files()):
            kept = []
            for record in _records([path]):
                if record["id"] not in change_ids:
                    clean = {key: scrubbed(value) for key, value in record.items()}
                    # A step that has lost its file or its text keeps its place, so that the others keep their numbers.
                    is_changed = any(clean.get(key) != record.get(key) for key in ("path", "to", "text"))
                    # Only the agent store's handles hold other memories' texts and names.
                    if is_changed or (record.get("backend") == "agent_store" and has_trace(record["handle"])):
                        clean = {"id": record["id"], "event": "erased", "reversed": True}
                    kept.append(state.dump_record(clean))
            state.write_private(path, b"".join(kept))


def _records(paths: Sequence[Path]) -> Iterator[dict[str, Any]]:
    for path in paths:
        for line in path.read_bytes().splitlines() if path.exists() else ():
            try:
                record = state.load_record(line, path)
            except ValueError:
                continue  # a torn line: the step it announced never ran
            if isinstance(record.get("id"), str) and "event" in record:
                yield record
