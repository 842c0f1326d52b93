"""`mnemo import` of generated records into an empty vault, a second run of it, and its undo."""

import contextlib
import functools
import itertools
import json
import random
import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from pathlib import Path

from scripts.bench import vaults
from scripts.bench.process import Sandbox
from scripts.bench.scenarios import MNEMO, Bench, Row, configure

SIZES = (1_000, 10_000)
_FIRST_DAY_MS = 1_750_000_000_000


def _texts(count: int) -> Iterator[tuple[str, str]]:
    """Each a title, and a text of about 60 words."""
    chance = random.Random(count)
    words = ["".join(chance.choices("etaoinshrdlcum", k=7)) for _ in range(5000)]
    for number in range(count):
        title = f"The {' '.join(chance.choices(words, k=3))} job runs {number} times"
        yield title, f"{title}. {vaults.decision(number)} See {' '.join(chance.choices(words, k=30))}."


def _claude_mem(folder: Path, count: int) -> Path:
    rows = (
        (number, "shop", "discovery", title, text, json.dumps([f"It was seen {number} times"]), _FIRST_DAY_MS + number)
        for number, (title, text) in enumerate(_texts(count), 1)
    )
    with contextlib.closing(sqlite3.connect(folder / "claude-mem.db")) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        columns = "id INTEGER PRIMARY KEY, project, type, title, narrative, facts, created_at_epoch"
        database.execute(f"CREATE TABLE observations({columns})")
        database.executemany("INSERT INTO observations VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    return folder / "claude-mem.db"


def _mcp_memory(folder: Path, count: int) -> Path:
    texts = list(_texts(count))
    lines = [{"type": "entity", "name": name, "entityType": "job", "observations": [text]} for name, text in texts]
    pairs = itertools.pairwise(texts)
    lines += ({"type": "relation", "from": a[0], "to": b[0], "relationType": "runs_before"} for a, b in pairs)
    (folder / "memory.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return folder / "memory.jsonl"


def _markdown(folder: Path, count: int) -> Path:
    (folder / "LEARNINGS.md").write_text("# Learnings\n\n" + "".join(f"- {text}\n" for _, text in _texts(count)))
    return folder / "LEARNINGS.md"


def _claude_memory(folder: Path, count: int) -> Path:
    for number, (title, text) in enumerate(_texts(count)):
        header = f"name: job-{number}\ndescription: {title}\nmetadata:\n  type: project"
        (folder / f"job-{number}.md").write_text(f"---\n{header}\n---\n\n{text}\n")
    return folder


def _vault(folder: Path, count: int) -> Path:
    for number, (title, text) in enumerate(_texts(count)):
        header = f"type: atom\nkind: fact\nid: {uuid.UUID(int=number)}\ndate: 2026-01-09\nproject: shop"
        (folder / f"Atom — {title}.md").write_text(f"---\n{header}\n---\n\n{text}\n\n## Links\n- [[Jobs]]\n")
    return folder


_SOURCES = {
    "claude-mem": _claude_mem,
    "mcp-memory": _mcp_memory,
    "markdown": _markdown,
    "claude-memory": _claude_memory,
    "vault": _vault,
}


def _start_empty(sandbox: Sandbox) -> None:
    shutil.rmtree(sandbox.vault)
    sandbox.vault.mkdir()
    configure(sandbox)


def importing(bench: Bench) -> Iterator[Row]:
    for name, write in _SOURCES.items():
        for size in SIZES:
            sandbox = bench.mnemo_sandbox()
            folder = sandbox.vault.with_name("source")
            folder.mkdir()
            command = [MNEMO, "import", write(folder, size), "--from", name, "--json"]
            row = functools.partial(Row, sandbox=sandbox, max_runs=3, slow=True, by_processor=True)
            for what, settings in (
                ("mnemo import", {"command": command, "check": _imported(size)}),
                ("its second run", {"command": command, "check": _imported(0)}),
                ("its undo", {"command": [MNEMO, "undo", "--json"], "check": lambda out: json.loads(out)["complete"]}),
            ):
                before = functools.partial(_start_empty, sandbox) if what == "mnemo import" else None
                smaller = f"{what}, {name}, {SIZES[0]:,} records" if size > SIZES[0] else None
                yield row(f"{what}, {name}, {size:,} records", before=before, floor=smaller, **settings)


def _imported(count: int):
    return lambda stdout: json.loads(stdout)["imported"] == count


GROUPS = {"import": importing}
