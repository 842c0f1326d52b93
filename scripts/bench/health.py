"""`mnemo health`, from nothing and with every cache warm."""

import functools
import json
from collections.abc import Iterator

from scripts.bench.scenarios import LINK_REPORT, MNEMO, PARSE_FLOOR, Bench, Row, configure


def health(bench: Bench) -> Iterator[Row]:
    sandbox = bench.mnemo_sandbox()
    edited = sandbox.vault / "Benchmark scratch note.md"
    edited.write_text("A note that keeps changing.\n")
    command = [MNEMO, "health", "--json"]

    def saw_the_graph(stdout: str) -> bool:
        report = json.loads(stdout)
        orphans = [finding["path"] for finding in report["findings"] if finding["check"] == "orphan"]
        return report["notes"] > 1 and edited.name in orphans

    def edit() -> None:
        edited.write_text(edited.read_text() + "One more line.\n")

    row = functools.partial(Row, sandbox=sandbox, command=command, check=saw_the_graph)
    reset = functools.partial(configure, sandbox)
    yield row("mnemo health, cold", before=reset, floor=PARSE_FLOOR, task=LINK_REPORT, max_runs=3)
    yield row("mnemo health, warm", task=LINK_REPORT)
    yield row("mnemo health, after one edit", before=edit, task=LINK_REPORT)


GROUPS = {"health": health}
