"""What inferring a rule's scope adds to its save, in generated repositories."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from scripts.bench.scenarios import MNEMO, Bench, Row, commit_all

SIZES = (5_000, 50_000)
RULE = "Invoices are rounded with `RoundingPolicy` before the ledger posts them"
_FILE_WORDS = 500  # about 4 kB, the size of a middling source file
_SUBJECTS = "account basket catalog invoice ledger order payment refund report search shipment stock tax user"


def scope(bench: Bench) -> Iterator[Row]:
    for size in SIZES:
        sandbox = bench.mnemo_sandbox()
        _write_files(sandbox.work, size)
        commit_all(sandbox)
        save = [MNEMO, "save", RULE, "--kind", "rule", "--dry-run", "--json"]
        given = f"mnemo save, a rule with --paths, {size:,} files"
        yield Row(given, sandbox, [*save, "--paths", "services/"], _is_scoped)
        yield Row(f"mnemo save, its scope inferred, {size:,} files", sandbox, save, _is_scoped, floor=given)


def _is_scoped(stdout: str) -> bool:
    return bool(json.loads(stdout)["paths"])


def _write_files(top: Path, count: int) -> None:
    chance, subjects = random.Random(count), _SUBJECTS.split()
    words = ["".join(chance.choices("etaoinshrdlcum", k=7)) for _ in range(5000)]
    for number in range(count):
        subject = subjects[number % len(subjects)]
        folder = top / "services" / subject / ("tests" if number % 5 == 0 else "src") / f"part{number // 300}"
        folder.mkdir(parents=True, exist_ok=True)
        opening = "class RoundingPolicy" if number == 4 else f"class {subject.title()}{number}"
        (folder / f"unit{number}.py").write_text(
            f"{opening}:\n    # {' '.join(chance.choices(words, k=_FILE_WORDS))}\n"
        )


GROUPS = {"scope": scope}
