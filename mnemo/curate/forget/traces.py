"""Removing what mnemo's own records say of a forgotten memory, and naming the files that still do."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mnemo.backends.base import Target
from mnemo.backends.registry import owner
from mnemo.cascade import outbox
from mnemo.changes import journal
from mnemo.errors import MnemoError
from mnemo.hosts import instructions
from mnemo.memory import fingerprint
from mnemo.textfile import read_text
from mnemo.vault.resolve import link_key

_TELLING_CHARS = 20  # a shorter line could stand in anyone's sentence, so it counts only as a whole line
_PHRASE_CHARS = 80  # a copy may have been cut short
_PLACES = ("path", "to", "root", "overflow", "vault", "note", "project", "id", "subject")
_TAGS = ("id", "event", "backend", "subject", "digest", "vault", "root")


class Traces:
    """What tells of the memory: its ids, its texts, links to its notes, and the names of its files."""

    def __init__(self, target: Target, title: str, erased: Iterable[str], names_in_use: Collection[str]) -> None:
        made = (step["path"] for step in target.steps if step["event"] == "create")
        self.ids = target.ids
        self.files = {
            path
            for path in (*map(str, target.files), *made, *filter(os.path.isabs, erased))
            if not os.path.lexists(path)
        }
        names_in_use = {*names_in_use, "readme", "claude", "agents"}  # these tell nothing of the memory
        self._keys = {link_key(path) for path in self.files} - names_in_use
        names = (f"{path.parent.name}/" if path.name == "README.md" else path.name for path in map(Path, self.files))
        named = "|".join(re.escape(name) for name in names if link_key(name) not in names_in_use or name[-1] == "/")
        self._names = re.compile(rf"(?<![\w-])(?:{named or '(?!)'})")
        self._digests = set(map(instructions.item_key, filter(None, (*target.texts, title))))
        texts = target.texts or {title}  # of a save that was undone, only the title is left
        lines = (_plain(line).strip("-*+ .!?") for text in texts for line in (text, *text.split("\n")))
        self._phrases = {line[:_PHRASE_CHARS] for line in lines if len(line) >= _TELLING_CHARS}

    def are_quoted_in(self, text: str) -> bool:
        plain = _plain(text)
        return any(phrase in plain for phrase in self._phrases) or bool(self._names.search(text))

    def are_in(self, value: Any) -> bool:
        if isinstance(value, dict | list | tuple):
            return any(map(self.are_in, value.values() if isinstance(value, dict) else value))
        if not isinstance(value, str) or not value:
            return False
        links = re.findall(r"\[\[([^\[\]|#]+)", value)
        return (
            self.are_quoted_in(value)
            or any(each in value for each in self.ids)
            or any(link_key(link) in self._keys for link in links)
            or any(instructions.item_key(label) in self._digests for label in re.findall(r"\[([^\[\]]+)\]\(", value))
            or any(instructions.item_key(item.text) in self._digests for item in instructions.items(value))
        )


def scrub_journal(traces: Traces, changes: Collection[str], unfinished: Collection[str]) -> list[str]:
    """Drop these changes, and scrub the others. Returns the files of the scrubbed steps, which may still have the text.

    Of the steps of the `unfinished` backends, enough stays for another `forget` to find the copy: all of a step on a
    file, which still has the text anyway, and otherwise only where it went.
    """
    files: list[str] = []

    def is_trace(above: str | None, record: dict[str, Any]) -> bool:
        """The line above an edit may be the forgotten rule's guard, which has left its file with it."""
        if above and instructions.is_guard_line(above):
            with suppress(OSError, MnemoError):
                return above not in read_text(record["path"])
            return True
        return traces.are_in(above)

    def revised(record: dict[str, Any]) -> dict[str, Any] | None:
        event, closed = record["event"], {"id": record["id"], "event": "erased", "reversed": True}
        if record["id"] in changes and (not unfinished or event in ("failed", "reversed", "undone")):
            return None
        if event == "begin":
            is_own = record["id"] in changes
            record = {**record, "action": "forget", "run": "", "group": ""} if is_own else record
            return {**record, "summary": ""} if is_own or traces.are_in(record["summary"]) else record
        if record["id"] in changes or record.get("subject") in traces.ids:
            if owner(record) in unfinished and "path" in record and _can_be_reached(record):
                return {**record, "reversed": True}
            kept = {key: record[key] for key in _TAGS if key in record and record.get("backend") in unfinished}
            return {**kept, **closed, **({"handle": _bare(record["handle"])} if kept and "handle" in record else {})}
        if traces.files & {record.get("path"), record.get("to")}:
            return closed  # there is nothing left for it to take back
        hunks = [[*hunk[:3], "" if is_trace(hunk[3], record) else hunk[3]] for hunk in record.get("hunks", ())]
        if record.get("lists"):  # one line for each of many notes: the others can still be taken back
            hunks = [[*hunk[:2], [line for line in hunk[2] if not traces.are_in(line)], hunk[3]] for hunk in hunks]
        said = [value for key, value in record.items() if key not in (*_PLACES, "hunks")]
        if traces.are_in([said, ["\n".join(lines) for hunk in hunks for lines in hunk[1:3]]]):
            files.extend(filter(None, [record.get("path")]))
            return {"id": record["id"], "event": "scrubbed"}
        record = {key: value for key, value in record.items() if not (key == "note" and value in traces.files)}
        return {**record, "hunks": hunks} if hunks else record

    journal.rewrite(revised)
    return files


def scrub_outbox(traces: Traces, target: Target) -> None:
    """A held correction quotes what it replaces, and any held save may name a similar note."""
    names = {path.name for path in target.files}
    for parcel in outbox.parcels():
        memory = parcel.memory
        replaces = {
            old: path for old, path in memory.replaces.items() if old not in traces.ids and Path(path).name not in names
        }
        properties = {
            key: value for key, value in memory.properties.items() if key == "private" or not traces.are_in(value)
        }
        clean = replace(
            parcel,
            memory=replace(
                memory,
                replaces=replaces,
                replaced_texts=tuple(text for text in memory.replaced_texts if not traces.are_in(text)),
                replaces_rule=() if traces.are_in(memory.replaces_rule[1:]) else memory.replaces_rule,
                properties=properties,
            ),
            outcomes={
                name: each._replace(path=None, reason=None) if traces.are_in(each[2:]) else each
                for name, each in parcel.outcomes.items()
            },
            frozen=parcel.frozen if replaces == memory.replaces else {},
            neighbours={path: score for path, score in parcel.neighbours.items() if Path(path).name not in names},
        )
        if clean != parcel:
            outbox.put(clean)


def _can_be_reached(step: dict[str, Any]) -> bool:
    """A vault that is gone may never come back."""
    return not step.get("root") or os.path.isdir(step["root"])


def _bare(handle: dict[str, Any]) -> dict[str, Any]:
    """Where a service keeps something, without what."""
    mark = {"mark": fingerprint(handle["title"])} if "title" in handle else {}
    return {key: value for key, value in handle.items() if key in ("url", "id", "mark", "root")} | mark


def _plain(text: str) -> str:
    return " ".join(text.replace("\\", "").casefold().split())
