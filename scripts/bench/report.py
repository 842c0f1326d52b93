"""The results, as Markdown."""

import os
import platform
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from scripts.bench.process import PSS_FILE
from scripts.bench.scenarios import FIRST_INDEX, Bench, Row


def report(benches: Sequence[Bench]) -> Iterator[str]:
    memory = "the sampled peak PSS of the whole process tree" if PSS_FILE else "not measured, for want of /proc"
    yield (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}. Times are medians of whole processes, interleaved. Memory is {memory}."
    )
    yield "\nQueries: " + "; ".join(f"{label} `{query}`" for label, query in benches[0].queries.items()) + "."
    for bench in benches:
        yield from _results(bench)
    if len(benches) > 1:
        yield from _growth(benches)


def _results(bench: Bench) -> Iterator[str]:
    vault = bench.vault
    yield f"\n### {vault.name}: {vault.notes:,} notes, {vault.size / 1e6:.1f} MB\n"
    headings = ("Command", "Median", "Range", "Runs", "Against the floor", "Against peers", "Peak memory")
    yield from _table(headings, (_cells(row, _measured(bench)) for row in bench.rows))
    if bench.watcher_bytes:
        yield f"\nThe watcher itself held up to {_megabytes(bench.watcher_bytes)} between commands."


def _cells(row: Row, measured: dict[str, Row]) -> Sequence[str]:
    if row.name not in measured:
        return (row.name, "failed", *[""] * 5)
    seconds = median(row.seconds)
    floor = measured.get(row.floor)
    rivals = [other for other in measured.values() if other.peer and not row.peer and other.task == row.task]
    return (
        row.name,
        f"{seconds:.3f} s" + " of processor time" * row.by_processor,
        f"{min(row.seconds):.3f}–{max(row.seconds):.3f}",
        str(len(row.seconds)),
        f"{seconds / median(floor.seconds):.2f}× {floor.name}" if floor else "",
        "; ".join(_comparison(seconds, rival) for rival in rivals),
        _megabytes(row.peak_bytes),
    )


def _comparison(seconds: float, rival: Row) -> str:
    ratio = median(rival.seconds) / seconds
    return f"{ratio:.1f}× faster than {rival.peer}" if ratio >= 1 else f"{1 / ratio:.1f}× slower than {rival.peer}"


def _growth(benches: Sequence[Bench]) -> Iterator[str]:
    sizes = [bench.vault.notes for bench in benches]
    measured = [_measured(bench) for bench in benches]
    lines = []

    def add(label: str, values: Sequence[float], unit: str) -> None:
        lines.append((label, *(f"{value:.3f} {unit}" for value in values), f"{values[-1] / values[0]:.2f}×"))

    for name, first in measured[0].items():
        if not all(name in rows for rows in measured):
            continue
        runs = [(rows[name], notes) for rows, notes in zip(measured, sizes, strict=True)]
        if first.task == FIRST_INDEX:
            add(f"{name}: time per note", [1000 * median(row.seconds) / notes for row, notes in runs], "ms")
            if all(row.peak_bytes for row, _ in runs):
                add(f"{name}: memory per note", [row.peak_bytes / 1000 / notes for row, notes in runs], "kB")
        elif first.watched:
            add(name, [median(row.seconds) for row, _ in runs], "s")
    if lines:
        yield "\n### Growth\n"
        yield from _table(("Measure", *(f"{notes:,} notes" for notes in sizes), "Largest against smallest"), lines)


def _measured(bench: Bench) -> dict[str, Row]:
    return {row.name: row for row in bench.rows if row.seconds and not row.failure}


def _megabytes(count: int | None) -> str:
    return f"{count / 1e6:.0f} MB" if count else ""


def _table(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> Iterator[str]:
    for cells in (headings, ["---"] * len(headings), *lines):
        yield f"| {' | '.join(cells)} |"
