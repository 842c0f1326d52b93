"""The compiled store: a vault's ordinary notes as one JSON file, which can always be made again.

Beside it a ledger, which holds no text, records enough of every note to choose the entries on any later day. A quick
run takes the unchanged ones from the last store, and reads a note only if it has changed or is to return.
"""

import datetime
import hashlib
import json
import os
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mnemo import __version__, aging, state
from mnemo.changes.locks import lock
from mnemo.compiled.memory_types import classify
from mnemo.config import Config
from mnemo.dates import parse_date
from mnemo.errors import MnemoError
from mnemo.markdown.frontmatter import as_list
from mnemo.masking.secrets import masked
from mnemo.memory import today
from mnemo.search import database, schema
from mnemo.search.parallel import in_order
from mnemo.search.privacy import without_names
from mnemo.search.reader import Reader
from mnemo.search.standing import expiry
from mnemo.vault import files
from mnemo.vault.location import vault_root
from mnemo.vault.resolve import link_key
from mnemo.vault.settings import read_settings
from mnemo.workspace import Workspace

CONTENT_CHARS = 2000

_BATCH = 250
_DATE_PROPERTIES = ("updated", "modified", "reviewed")

StoreEntry = dict[str, Any]


class Compiled(NamedTuple):
    path: Path
    notes: int
    read: int
    types: dict[str, int]  # how many entries each has
    left_out: dict[str, int]  # by reason

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "path": str(self.path), "entries": sum(self.types.values())}


class _Seen(NamedTuple):
    """A note's line in the ledger."""

    stamp: int
    left_out: str | None = None  # a reason that time does not change
    type: str = ""
    updated: str = ""
    hash: str = ""
    seal: str = ""  # tells whether a store still has its entry as it was made


def store_path(root: Path) -> Path:
    return state.home() / "compiled" / f"{database.vault_key(root)}.json"


def compile_vault(workspace: Workspace, *, quick: bool = False, output: Path | None = None) -> Compiled:
    root, config = vault_root(workspace.vault), workspace.config
    target = _checked(output) if output else store_path(root)
    ledger_path, signature = database.cache_path(root, "compiled"), _signature(root, config)
    with lock(f"compile-{database.vault_key(root)}"):
        stamps = {path: stamp for path, stamp in files.walk(root).items() if path.lower().endswith(".md")}
        known = _ledger(ledger_path, signature) if quick else {}
        seen = {path: line for path, line in known.items() if stamps.get(path) == line.stamp}
        stored = _stored(target) if seen else {}
        entries = {path: stored[line.seal] for path, line in seen.items() if line.seal in stored}
        unread, read = sorted(stamps.keys() - seen.keys()), 0
        while True:
            for path, (line, entry) in _read(workspace, root, unread).items():
                seen[path], entries[path] = line, entry
            read += len(unread)
            chosen, left_out = _choose(seen)
            if not (unread := [path for path in chosen if path not in entries]):
                break
        private = {link_key(path) for path, line in seen.items() if line.left_out in ("private", "unreadable")}
        kept = [{**_without_private_links(entries[path], private), "confidence": chosen[path]} for path in chosen]
        state.write_state(target, {"compiled": today().isoformat(), "entries": kept})
        state.write_state(ledger_path, {"signature": signature, "notes": seen})
    types = Counter(entry["type"] for entry in kept)
    return Compiled(target, len(seen), read, dict(types.most_common()), dict(left_out.most_common()))


def _without_private_links(entry: StoreEntry, private: set[str]) -> StoreEntry:
    """The entry without the names of private notes. That breaks its seal, so a quick run reads it afresh."""
    links = [link for link in entry["links"] if link_key(link) not in private]
    if links == entry["links"]:
        return entry
    return {**entry, "links": links, "content": without_names(entry["content"], private)[: len(entry["content"])]}


def _checked(output: Path) -> Path:
    target = Path(os.path.realpath(os.path.expanduser(output)))
    if target.exists() and not target.is_file():
        raise MnemoError(f"{output} is not a file; give --output a file name, such as {output / 'store.json'}")
    if target.name.lower().endswith(files.READ_SUFFIXES):
        raise MnemoError(f"{output} is a note's name, and the store is JSON; give --output a name that ends in .json")
    return target


def _signature(root: Path, config: Config) -> str:
    return _digest([__version__, schema.VERSION, config.raw, ascii(read_settings(root))])


def _ledger(path: Path, signature: str) -> dict[str, _Seen]:
    record = state.read_state(path)
    notes = record["notes"] if record.get("signature") == signature else {}
    return {name: _Seen(*line) for name, line in notes.items()}


def _stored(path: Path) -> dict[str, StoreEntry]:
    """The last store's entries by seal, so that an entry which was edited, or is from another run, matches nothing."""
    entries = state.read_state(path).get("entries")
    return {_seal(each): each for each in entries if isinstance(each, dict)} if isinstance(entries, list) else {}


def _choose(seen: Mapping[str, _Seen]) -> tuple[dict[str, float], Counter[str]]:
    """Today's entries with their confidence, in order of path, and why the other notes have none."""
    day = today()
    best: dict[str, tuple[float, str, str]] = {}
    left_out: Counter[str] = Counter()
    for path, line in sorted(seen.items()):
        if line.left_out:
            left_out[line.left_out] += 1
            continue
        rules = aging.MEMORY_TYPES[line.type]
        if (until := expiry(line.updated, rules.days_to_live)) and until < day.isoformat():
            left_out["expired"] += 1
            continue
        age = (day - datetime.date.fromisoformat(line.updated)).days
        rank = (aging.confidence(rules.confidence, line.type, age, 0), line.updated, path)
        if line.hash in best:
            left_out["duplicate"] += 1
        if line.hash not in best or rank[:2] > best[line.hash][:2]:
            best[line.hash] = rank
    return dict(sorted((path, confidence) for confidence, _, path in best.values())), left_out


def _read(workspace: Workspace, root: Path, paths: list[str]) -> dict[str, tuple[_Seen, StoreEntry]]:
    batches = [paths[at : at + _BATCH] for at in range(0, len(paths), _BATCH)]
    found = {}
    for batch in in_order(partial(_read_batch, root, workspace.config), batches):
        found.update(batch)
        if workspace.progress and len(batches) > 1:
            workspace.progress("Compiling notes", len(found), len(paths))
    return found


def _read_batch(root: Path, config: Config, paths: list[str]) -> dict[str, tuple[_Seen, StoreEntry]]:
    found = {record.path: _compiled(record) for record in Reader(root, config).read_all(paths)}
    return {path: found.get(path, (_Seen(files.UNSETTLED, "unreadable"), {})) for path in paths}


def _compiled(record: schema.Record) -> tuple[_Seen, StoreEntry]:
    note, words = record.note, record.words
    assert note  # only attachments have none
    reasons = {
        "unreadable": note.problem and note.properties_json == "{}",  # what could not be read may say `private: true`
        "private": note.private,
        note.role: note.role in ("template", "ignored", "hub"),
        "curated": note.curated,
        "empty": not words or not words.body.strip(),
    }
    reason = next((name for name, applies in reasons.items() if applies), None)
    if reason or not words:
        return _Seen(record.stamp, reason), {}
    text, properties = words.body.strip(), note.properties
    memory_type = classify(record.path, note.title, text, is_dated=bool(note.date))
    rules = aging.MEMORY_TYPES[memory_type]
    # Copying or cloning a vault resets its files' times, so dates that a note states come first.
    stated = [day.isoformat() for name in _DATE_PROPERTIES if (day := parse_date(properties.get(name)))]
    updated = max(filter(None, [note.date, *stated]), default=note.modified)
    entry = {
        "id": _digest(record.path),
        "type": memory_type,
        "title": note.title,
        "content": text[: 5 * CONTENT_CHARS],  # cut to size once masked: half a secret is not recognised
        "source": record.path,
        "confidence": rules.confidence,
        "created": note.date or min(updated, note.modified),
        "updated": updated,
        "valid_until": expiry(updated, rules.days_to_live),
        "ttl_days": rules.days_to_live,
        "tags": list(record.tags),
        "links": list(dict.fromkeys(target for _, _, target, *_ in record.links if target)),
        "superseded_by": next(iter(as_list(properties.get("superseded_by"))), None),
        "hash": note.digest,
    }
    free_text = ("title", "content", "source", "tags", "links", "superseded_by")
    safe: StoreEntry = entry | {name: masked(entry[name])[0] for name in free_text}
    safe["content"] = safe["content"][:CONTENT_CHARS]
    return _Seen(record.stamp, None, memory_type, updated, note.digest or "", _seal(safe)), safe


def _seal(entry: StoreEntry) -> str:
    return _digest({**entry, "confidence": None})  # which falls with age


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
