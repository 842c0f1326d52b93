"""What is timed. A group is a function from a Bench to its rows; list a new one in GROUPS or PEERS."""

import contextlib
import functools
import itertools
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from scripts.bench import floor, vaults
from scripts.bench.process import BenchmarkError, Command, Sandbox, tree_memory

MNEMO = shutil.which("mnemo", path=Path(sys.executable).parent) or "mnemo"
STAT_FLOOR, PARSE_FLOOR = "stat floor", "parse floor"
# A row and a peer's row are compared when they name the same task.
FIRST_INDEX, UNCHANGED_INDEX, SAVE, LINK_REPORT = "first index", "unchanged index", "save", "link report"

BASIC_MEMORY_NOTES = 1000
BASIC_MEMORY_VARIABLES = {
    "BASIC_MEMORY_NO_PROMOS": "1",
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    "BASIC_MEMORY_LOGFIRE_ENABLED": "false",
    "BASIC_MEMORY_FORCE_LOCAL": "true",
    "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",
}


@dataclass
class Row:
    name: str
    sandbox: Sandbox
    command: Command | Callable[[int], Command]  # a function gets the number of the run
    check: Callable[[str], object] | None = None  # true if stdout shows that the work was done
    stdin: str = ""
    before: Callable[[], object] | None = None  # not timed
    after: Callable[[], object] | None = None  # not timed
    floor: str | None = STAT_FLOOR
    task: str | None = None
    peer: str | None = None
    max_runs: int | None = None
    slow: bool = False  # no warm-up: memory is sampled in the first timed run
    watched: bool = False
    by_processor: bool = False  # its time is the processor's, which other work on the machine disturbs less
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int | None = None
    failure: str | None = None


@dataclass
class Bench:
    """One vault and all that is measured on it."""

    vault: vaults.Vault
    queries: dict[str, str]
    model: Path | None
    scratch: Path
    cleanup: contextlib.ExitStack
    rows: list[Row] = field(default_factory=list)
    watcher_bytes: int = 0

    def sandbox(self, variables: dict[str, str] | None = None, at_most: int | None = None) -> Sandbox:
        sandbox = Sandbox(Path(tempfile.mkdtemp(dir=self.scratch)), variables or {})
        vaults.copy(self.vault.path, sandbox.vault, at_most)
        return sandbox

    def mnemo_sandbox(self, **config: object) -> Sandbox:
        """mnemo as it is used: configured, in a git repository, beside a Claude Code folder."""
        sandbox = self.sandbox()
        configure(sandbox, **config)
        (sandbox.work / "README.md").write_text("A shop.\n")
        sandbox.run(["git", "init"])
        commit_all(sandbox)
        return sandbox

    @functools.cached_property
    def indexed(self) -> Sandbox:
        """mnemo with a warm index and no watcher, for any group to use."""
        sandbox = self.mnemo_sandbox()
        sandbox.run([MNEMO, "index"])
        return sandbox


def commit_all(sandbox: Sandbox) -> None:
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    for arguments in (["add", "."], ["commit", "-q", "-m", "Add the files"]):
        sandbox.run([*git, *arguments])


def configure(sandbox: Sandbox, **config: object) -> None:
    """Start from a home that holds nothing of mnemo's but its config."""
    sandbox.empty_home()
    (sandbox.home / ".mnemo").mkdir()
    (sandbox.home / ".mnemo" / "config.json").write_text(json.dumps({"vault": str(sandbox.vault), **config}))


def floors(bench: Bench) -> Iterator[Row]:
    sandbox = bench.sandbox()
    for name, mode in ((STAT_FLOOR, "stat"), (PARSE_FLOOR, "parse")):
        command = [sys.executable, floor.__file__, mode, sandbox.vault]
        yield Row(name, sandbox, command, lambda stdout: int(stdout) == bench.vault.notes, floor=None)


def index(bench: Bench) -> Iterator[Row]:
    fresh = bench.mnemo_sandbox()
    command, reset = [MNEMO, "index"], functools.partial(configure, fresh)
    yield Row("mnemo index, first", fresh, command, before=reset, floor=PARSE_FLOOR, task=FIRST_INDEX, max_runs=3)
    yield Row("mnemo index, unchanged", fresh, command, task=UNCHANGED_INDEX)


def save(bench: Bench) -> Iterator[Row]:
    yield Row("mnemo save", bench.indexed, _save_command, _saved_a_decision, task=SAVE)


def recall(bench: Bench) -> Iterator[Row]:
    commands, numbers = dict(_keyword_commands(bench)), itertools.count(200)
    # The first also reads what the save wrote, so it has a row of its own.
    yield Row(
        "mnemo recall --keyword, first after a save",
        bench.indexed,
        next(iter(commands.values())),
        _found_by("keyword"),
        before=lambda: bench.indexed.run(_save_command(next(numbers))),
    )
    for label, command in commands.items():
        yield Row(f"mnemo recall --keyword, {label}", bench.indexed, command, _found_by("keyword"), task=label)


def watch(bench: Bench) -> Iterator[Row]:
    sandbox = bench.mnemo_sandbox()
    sandbox.run([MNEMO, "index"])
    watcher = bench.cleanup.enter_context(sandbox.resident([MNEMO, "watch"], ready="Watching"))

    def settle() -> None:
        time.sleep(0.3)  # the watcher's work on a save must not fall into the next row's time
        if watcher.poll() is not None:
            raise BenchmarkError(f"`mnemo watch` exited with {watcher.returncode}")
        bench.watcher_bytes = max(bench.watcher_bytes, tree_memory(watcher.pid))

    row = functools.partial(Row, after=settle, watched=True)
    yield row("mnemo save, watched", sandbox, _save_command, _saved_a_decision, task=SAVE)
    for label, command in _keyword_commands(bench):
        yield row(f"mnemo recall --keyword, watched, {label}", sandbox, command, _found_by("keyword"), task=label)


def hybrid(bench: Bench) -> Iterator[Row]:
    if not bench.model:
        return
    sandbox = bench.mnemo_sandbox(semantic={"model": str(bench.model)})
    sandbox.run([MNEMO, "index", "--semantic"])
    for label, query in bench.queries.items():
        yield Row(f"mnemo recall, hybrid, {label}", sandbox, [MNEMO, "recall", query, "--json"], _found_by("hybrid"))


def _save_command(run: int) -> Command:
    return [MNEMO, "save", vaults.decision(run), "--on-duplicate", "create", "--on-conflict", "keep", "--json"]


def _saved_a_decision(stdout: str) -> bool:
    receipt = json.loads(stdout)
    written = {backend["name"] for backend in receipt["backends"] if backend["status"] == "written"}
    return receipt["kind"] == "decision" and written >= {"obsidian", "memory_dir"}


def _keyword_commands(bench: Bench) -> Iterator[tuple[str, Command]]:
    for label, query in bench.queries.items():
        yield label, [MNEMO, "recall", query, "--keyword", "--limit", "10", "--json"]


def _found_by(mode: str) -> Callable[[str], object]:
    return lambda stdout: (answer := json.loads(stdout))["mode"] == mode and answer["results"]


def qmd(bench: Bench, program: str) -> Iterator[Row]:
    sandbox = bench.sandbox()
    row = functools.partial(Row, peer="qmd")
    add = [program, "collection", "add", sandbox.vault, "--name", "notes"]
    reset = sandbox.empty_home
    yield row("qmd collection add", sandbox, add, before=reset, floor=PARSE_FLOOR, task=FIRST_INDEX, max_runs=3)
    yield row("qmd update", sandbox, [program, "update"], task=UNCHANGED_INDEX)
    for label, query in bench.queries.items():
        yield row(f"qmd search, {label}", sandbox, [program, "search", query, "-n", "10", "--json"], task=label)


def basic_memory(bench: Bench, program: str) -> Iterator[Row]:
    sandbox = bench.sandbox(BASIC_MEMORY_VARIABLES, at_most=BASIC_MEMORY_NOTES)
    sandbox.run([program, "project", "add", "notes", sandbox.vault, "--no-wait", "--default"])
    part = f" on {BASIC_MEMORY_NOTES:,} notes" if bench.vault.notes > BASIC_MEMORY_NOTES else ""
    row = functools.partial(Row, peer=f"basic-memory{part}", floor=None, slow=True, max_runs=3)

    def write_note(run: int) -> Command:
        note = ["--title", f"Decision {run}", "--folder", "memories", "--content", vaults.decision(run)]
        return [program, "tool", "write-note", *note, "--project", "notes"]

    reindex = [program, "reindex", "--search", "-p", "notes"]
    search = [program, "tool", "search-notes", bench.queries["common words"], "--project", "notes", "--json"]
    yield row(f"bm reindex{part}, first", sandbox, reindex, task=FIRST_INDEX, max_runs=1)
    yield row(f"bm reindex{part}, unchanged", sandbox, reindex, task=UNCHANGED_INDEX)
    yield row(f"bm tool search-notes{part}, common words", sandbox, search, task="common words")
    yield row(f"bm tool write-note{part}", sandbox, write_note, task=SAVE)


def obsidiantools(bench: Bench, program: str) -> Iterator[Row]:
    sandbox = bench.sandbox()
    code = "import sys, pathlib, obsidiantools.api as o; o.Vault(pathlib.Path(sys.argv[1])).connect()"
    row = functools.partial(Row, peer="obsidiantools", floor=PARSE_FLOOR, slow=True, max_runs=1)
    yield row("obsidiantools link report", sandbox, [program, "-c", code, sandbox.vault], task=LINK_REPORT)


GROUPS = {"index": index, "save": save, "recall": recall, "watch": watch, "hybrid": hybrid}
# By the program to look for on PATH. obsidiantools-python is any Python that can import obsidiantools.
PEERS = {"qmd": qmd, "bm": basic_memory, "obsidiantools-python": obsidiantools}
