"""What inferring a rule's scope adds to its save, and how `rules check` grows, in generated repositories."""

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


def rules_check(bench: Bench) -> Iterator[Row]:
    floor = None
    for rules, size in ((30, 5_000), (300, 5_000), (300, 50_000)):
        sandbox = bench.mnemo_sandbox()
        _write_files(sandbox.work, size, file_words=1)
        _write_rules(sandbox.work, rules)
        commit_all(sandbox)
        name, command = f"mnemo rules check, {rules} rule files, {size:,} files", [MNEMO, "rules", "check", "--json"]
        yield Row(name, sandbox, command, _finds_what_is_gone, floor=floor, by_processor=True)
        floor = floor or name


def _finds_what_is_gone(stdout: str) -> bool:
    return {each["check"] for each in json.loads(stdout)["findings"]} >= {"rule", "dead_reference"}


def _write_rules(top: Path, count: int) -> None:
    """Each has three globs, of which one is dead, and names two files, of which one is not there."""
    subjects = _SUBJECTS.split()
    (top / ".claude/rules").mkdir(parents=True)
    for number in range(count):
        folder = f"services/{subjects[number % len(subjects)]}"
        globs = [f"{folder}/src/**/*.py", f"**/unit{number}.py", f"services/*/legacy{number}/**"]
        (top / f".claude/rules/rule{number}.md").write_text(
            f"---\npaths: {json.dumps(globs)}\n---\n- Keep `unit{number}.py` in step with `{folder}/gone{number}.py`.\n"
        )


def _is_scoped(stdout: str) -> bool:
    return bool(json.loads(stdout)["paths"])


def _write_files(top: Path, count: int, file_words: int = _FILE_WORDS) -> None:
    chance, subjects = random.Random(count), _SUBJECTS.split()
    words = ["".join(chance.choices("etaoinshrdlcum", k=7)) for _ in range(5000)]
    for number in range(count):
        subject = subjects[number % len(subjects)]
        folder = top / "services" / subject / ("tests" if number % 5 == 0 else "src") / f"part{number // 300}"
        folder.mkdir(parents=True, exist_ok=True)
        opening = "class RoundingPolicy" if number == 4 else f"class {subject.title()}{number}"
        (folder / f"unit{number}.py").write_text(f"{opening}:\n    # {' '.join(chance.choices(words, k=file_words))}\n")


GROUPS = {"scope": scope, "rules": rules_check}
