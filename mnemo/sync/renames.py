"""Telling the journal that a saved note gave up its name, so that undoing the save spares the note that has it now."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mnemo.changes import journal
from mnemo.changes.executor import digest
from mnemo.errors import MnemoError
from mnemo.textfile import read_text
from mnemo.vault.note import stem


def follow_renames(vault: Path, renamed: Mapping[str, str]) -> None:
    """Call while the notes still have their old names. Each step that names one is closed, and recorded anew."""
    moves = {str(vault / old): vault / new for old, new in renamed.items()}
    for entry in journal.entries() if moves else ():
        steps = [(number, step) for number, step in enumerate(entry.steps) if not step.get("reversed")]
        own = next((step["path"] for _, step in steps if step.get("path") in moves), None)
        for number, step in steps if own and not entry.undone else ():
            if (revised := _revised(step, Path(str(own)), moves[str(own)])) != step:
                details = {key: value for key, value in revised.items() if key not in ("version", "id", "event")}
                journal.append(entry.id, "reversed", {"step": number})
                journal.append(entry.id, step["event"], details)


def with_new_title(text: str, old: str, new: str) -> str:
    return f"\n{text}".replace(f"\n# {stem(old)}\n", f"\n# {stem(new)}\n", 1)[1:]


def _revised(step: dict[str, Any], old: Path, new: Path) -> dict[str, Any]:
    if step.get("path") == str(old):
        with suppress(OSError, MnemoError):
            if digest(text := read_text(old)) == step.get("after"):
                step = {**step, "after": digest(with_new_title(text, old.name, new.name))}
        return {**step, "path": str(new)}
    if step["event"] != "edit" or not step["root"]:
        return step
    hunks = [
        [at, removed, [line.replace(f"{old.stem}]]", f"{new.stem}]]") for line in added], above]
        for at, removed, added, above in step["hunks"]
    ]
    # With no digest to match, undo looks for the lines instead of trusting their numbers.
    return step if hunks == step["hunks"] else {**step, "hunks": hunks, "after": ""}
