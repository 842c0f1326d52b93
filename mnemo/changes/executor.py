"""The one place where plans are applied, so that locking, dry runs and the journal exist once."""

import datetime
import hashlib
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from mnemo.changes import disk, hunks, journal
from mnemo.changes.locks import write_lock
from mnemo.changes.plan import Move, Plan, Step
from mnemo.errors import UnavailableError
from mnemo.memory import new_id
from mnemo.textfile import decode, decode_any

T = TypeVar("T")

_ATTEMPTS = 12


class Change:
    """Something that `mnemo log` lists and `mnemo undo` takes back. It enters the journal with its first step."""

    def __init__(
        self,
        action: str,
        summary: str,
        project: str,
        *,
        change_id: str | None = None,
        subject: str = "",
        dry_run: bool = False,
        journalled: bool = True,
        **header: str | bool,
    ) -> None:
        self.id = change_id or new_id()
        self.dry_run = dry_run
        self.steps: list[Step] = []
        self._header: dict[str, Any] = {"action": action, "summary": summary, "project": project, "subject": subject}
        self._header |= {name: value for name, value in header.items() if value}
        self._tags: dict[str, Any] = {}
        self._wants_journal = journalled and not dry_run
        self.is_journalled = False

    def apply(self, planner: Callable[[Plan], T], root: Path | None = None) -> T:
        """Run `planner` and carry out its plan.

        If a file changes in between, the planner runs again, possibly after some of its steps were made.
        So does a held save. A planner must therefore add only what is not there yet.
        """
        if self.dry_run:
            plan = Plan(root)
            result = planner(plan)
            self.steps += plan.steps
            return result
        with write_lock():
            for attempt in range(_ATTEMPTS):
                plan = Plan(root)
                result = planner(plan)
                try:
                    for step in plan.steps:
                        self._perform(step)
                except disk.StalePlanError as error:
                    busy = error.args[0]
                    time.sleep(0.003 * attempt)
                else:
                    return result
        raise UnavailableError(f"another program keeps changing {busy}, or has it open; try again when it is done")

    @contextmanager
    def about(self, **tags: object) -> Iterator[None]:
        """Journal the steps made in here with these tags, which `journal` explains."""
        outer, self._tags = self._tags, {**self._tags, **{name: value for name, value in tags.items() if value}}
        try:
            yield
        finally:
            self._tags = outer

    def record_remote(self, backend: str, handle: Mapping[str, Any]) -> None:
        """Note something done outside the file system; `handle` is what that backend needs to take it back."""
        self._record("remote", {"backend": backend, "handle": handle})

    def mark(self, event: str, **details: object) -> None:
        """Journal something that later commands must know, and that leaves nothing for an undo to reverse."""
        self._record(event, {"root": None, **details, "reversed": True})

    def begin(self) -> None:
        if self._wants_journal and not self.is_journalled:
            now = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
            journal.append(self.id, "begin", {"at": now, **self._header})
            self.is_journalled = True

    def _record(self, event: str, details: Mapping[str, Any]) -> None:
        if self._wants_journal:
            self.begin()
            journal.append(self.id, event, {**self._tags, **details})

    def _perform(self, step: Step) -> None:
        if self._wants_journal:
            self._record(*_describe(step))
        try:
            disk.perform(step)
        except (OSError, UnavailableError, disk.StalePlanError):
            with suppress(OSError):
                self._record("failed", {})
            raise
        self.steps.append(step)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def _mixed_line_ends(data: bytes) -> dict[str, list[int]]:
    """Which lines end in CRLF, if only some do: an undo could not tell that of the lines that it puts back."""
    if data.count(b"\r\n") in (0, data.count(b"\n")):
        return {}
    return {"crlf": [at for at, line in enumerate(data.split(b"\n")[:-1]) if line.endswith(b"\r")]}


def _describe(step: Step) -> tuple[str, dict[str, Any]]:
    place = {"path": str(step.path), "root": step.root and str(step.root)}
    if isinstance(step, Move):
        return "move", {**place, "to": str(step.to)}
    if step.after is None:
        original = decode(step.found or b"")
        return "remove", {**place, "text": original.raw, "encoding": original.encoding, "bom": original.bom.hex()}
    if step.after == step.before and step.found is not None:
        original = decode_any(step.found)
        return "recode", {**place, "encoding": original.encoding, "bom": original.bom.hex()}
    if step.whole:
        return "create", {**place, "after": digest(step.after)}
    made = hunks.diff(step.before, step.after)
    return "edit", {
        **place,
        "created": step.found is None,
        "before": digest(step.before),
        "after": digest(step.after),
        "final_newline": step.before.endswith("\n"),
        "hunks": made,
        "overflow": step.overflow and str(step.overflow),
        **(_mixed_line_ends(step.found or b"") if any(hunk.removed for hunk in made) else {}),
    }
