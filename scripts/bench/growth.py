"""`consolidate`, `compact` and the SessionStart hook, on ten times the memories that mnemo saved in one project."""

import functools
import itertools
import json
import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mnemo
from scripts.bench import vaults
from scripts.bench.agent import save_memories
from scripts.bench.process import Sandbox
from scripts.bench.scenarios import MNEMO, Bench, Row, configure

SIZES = (500, 5_000)

_REPEAT_EVERY = 50
_KINDS = ("decision", "gotcha", "decision", "gotcha", "fact")
_FRAMES = (
    "We chose {} over {} for the {} {} because the {} was too {}.",
    "The {} {} fails when the {} is {}, so {} the {} first.",
    "{} and {} share one {}; a {} in the {} breaks both.",
    "After the {} {}, every {} needs its own {} and a {} {}.",
    "Our {} keeps the {} {} in the {}, not in the {} {}.",
    "Do not trust the {} {}: it hides a {} {} behind the {}. The {} {} shows the real {}, unless its {} is {}.",
    "Since the {} was {}, {} {} goes through the {} {}.",
)


def texts(count: int) -> Iterator[str]:
    """Sentences over a skewed vocabulary. A few repeat an earlier one with a word more."""
    chance = random.Random(0)
    words = (Path(mnemo.__file__).parent / "text" / "ordinary-words.txt").read_text("utf-8").split()
    chance.shuffle(words)
    zipf = list(itertools.accumulate(1 / rank for rank in range(10, len(words) + 10)))
    said: list[str] = []
    for number in range(1, count + 1):
        if number % _REPEAT_EVERY:
            said.append(chance.choice(_FRAMES).format(*chance.choices(words, cum_weights=zipf, k=10)).capitalize())
            yield said[-1]
        else:
            yield f"{said.pop(chance.randrange(len(said))).removesuffix('.')}, as agreed."


def _filled(bench: Bench, count: int) -> Sandbox:
    """A vault of nothing but these memories, with their topic files and an agent store. A copy is kept."""
    sandbox = Sandbox(Path(tempfile.mkdtemp(dir=bench.scratch)), {})
    sandbox.vault.mkdir()
    configure(sandbox, cascade={"agent_store": {"enabled": True, "root": str(sandbox.home / "store")}})
    sandbox.run(["git", "init"])
    sandbox.run([MNEMO, "init", "--yes"])
    kinds = itertools.cycle(_KINDS)
    save_memories(sandbox, [{"memory": text, "text": text, "kind": next(kinds)} for text in texts(count)])
    sandbox.run([MNEMO, "index"])
    for folder in (sandbox.home, sandbox.vault):
        vaults.copy(folder, folder.with_suffix(".kept"))
    return sandbox


def _restore(sandbox: Sandbox) -> None:
    for folder in (sandbox.home, sandbox.vault):
        shutil.rmtree(folder)
        vaults.copy(folder.with_suffix(".kept"), folder)
    sandbox.run([MNEMO, "index"])


def _lists(key: str, count: int, stdout: str) -> bool:
    """Whether it found most of the repeats."""
    return len(json.loads(stdout)[key]) >= count // _REPEAT_EVERY // 2


def _checked_all(count: int, stdout: str) -> bool:
    return [each["verified"] > count // 2 for each in json.loads(stdout)["backends"]] == [True, True]


def growth(bench: Bench) -> Iterator[Row]:
    for size in SIZES:
        sandbox = _filled(bench, size)
        writes = {"after": functools.partial(_restore, sandbox), "slow": True, "max_runs": 3}
        compacted = functools.partial(_checked_all, size)
        for what, check, settings in (
            ("hook SessionStart", lambda stdout: "Key memories" in stdout, {"stdin": "{}"}),
            ("consolidate", functools.partial(_lists, "groups", size), {}),
            ("compact --dry-run", compacted, {}),
            ("compact", compacted, writes),
            ("consolidate --yes", functools.partial(_lists, "merged", size), writes),
        ):
            smaller = f"mnemo {what}, {SIZES[0]:,} memories" if size > SIZES[0] else None
            name, command = f"mnemo {what}, {size:,} memories", [MNEMO, *what.split(), "--json"]
            yield Row(name, sandbox, command, check, floor=smaller, by_processor=True, **settings)


GROUPS = {"growth": growth}
