"""Measures how well a save tells duplicates from conflicts, through the command itself, in temporary homes.

    python -m scripts.measuring.measure_relations --model DIR [--pairs FILE]… [--locomo FILE]

Pairs: every old text of tests/relations/held-out-pairs.jsonl, or of another such file, goes into one vault, and then
every new one is saved.
False alarms: memories that hold together are saved one after another, and each flagged save is counted.
Retired: what `resolve --auto` then supersedes, and what each new text would if it were saved as a correction. That is
right only for the two texts of a pair that is labelled a conflict.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts.measuring.running import TESTS, read_lines, run_mnemo, use_model

HELD_OUT = TESTS / "relations/held-out-pairs.jsonl"
LABELS = ("duplicate", "conflict", "distinct")


@contextmanager
def new_home(model: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as home:
        use_model(home, model)
        yield home


def save_all(home: str, texts: Iterable[str], deep: bool, *options: str, kind: str = "fact") -> list[dict]:
    lines = [{"text": text} for text in texts]
    return run_mnemo(home, "save", f"--kind={kind}", "--batch", "-", *options, *["--deep"] * deep, lines=lines)


def note_name(receipt: dict) -> str:
    return Path(next(each["path"] for each in receipt["backends"] if each["name"] == "obsidian")).name


def settled_unasked(home: str) -> list[frozenset[str]]:
    """The names of the two notes of each conflict that `resolve --auto` would settle."""
    settled = run_mnemo(home, "resolve", "--auto", "--dry-run", "--json")[0]["settled"]
    return [frozenset(Path(each[side]).name for side in ("winner", "loser")) for each in settled]


def measure_pairs(model: Path, deep: bool, path: Path = HELD_OUT) -> dict:
    pairs = read_lines(path)
    with new_home(model) as home:
        olds = save_all(home, (pair["old"] for pair in pairs), deep)
        corrections = save_all(home, (pair["new"] for pair in pairs), deep, "--dry-run", kind="correction")
        news = save_all(home, (pair["new"] for pair in pairs), deep)
        settled = settled_unasked(home)
    verdicts, found, merged, labels, corrected = Counter(), [], 0, {}, []
    for pair, old, new, correction in zip(pairs, olds, news, corrections, strict=True):
        name = note_name(old)
        listed = {Path(each["path"]).name: each["relation"] for each in new["related"]}
        verdicts[pair["relation"], listed.get(name, "related").replace("related", "distinct")] += 1
        if pair["relation"] != "distinct":
            found.append(name in list(listed)[:3])
        merged += pair["relation"] != "duplicate" and (new["status"] != "saved" or new["id"] == old["id"])
        labels[frozenset((name, note_name(new)))] = pair["relation"]
        if target := re.search(r"^it supersedes (.+\.md);", "\n".join(correction["warnings"]), re.MULTILINE):
            corrected.append(pair["relation"] if Path(target[1]).name == name else "other_pair")
    return {
        "in_top_three": sum(found) / len(found),
        "right": sum(verdicts[label, label] for label in LABELS) / len(pairs),
        "merged": merged,
        "verdicts": {label: {verdict: verdicts[label, verdict] for verdict in LABELS} for label in LABELS},
        "retired_by_auto": tally(labels.get(names, "other_pair") for names in settled),
        "retired_by_correction": tally(corrected),
    }


def tally(labels: Iterable[str]) -> dict[str, int]:
    counts = Counter(labels)
    return {label: counts[label] for label in (*LABELS, "other_pair")}


def measure_false_alarms(vaults: list[list[str]], model: Path, deep: bool) -> dict:
    receipts, retired = [], 0
    for texts in vaults:
        with new_home(model) as home:
            receipts += save_all(home, texts, deep)
            retired += len(settled_unasked(home))
    flagged = Counter(relation for each in receipts for relation in {other["relation"] for other in each["related"]})
    return {
        "saves": len(receipts),
        "conflict": flagged["conflict"],
        "duplicate": flagged["duplicate"],
        "retired_by_auto": retired,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, required=True, help="a folder with the sentence model")
    parser.add_argument(
        "--pairs", type=Path, action="append", default=[], help="more JSON Lines of {old, new, relation}"
    )
    parser.add_argument("--locomo", type=Path, help="JSON Lines of {memories}")
    options = parser.parse_args()
    held_out = read_lines(TESTS / "classify/held-out.jsonl")
    sets = {"memories": [[row["text"] for row in held_out if row["route"] != "noop"]]}
    if options.locomo:
        sets["locomo"] = [[memory["text"] for memory in row["memories"]] for row in read_lines(options.locomo)]
    for mode, deep in (("words", False), ("deep", True)):
        for path in (HELD_OUT, *options.pairs):
            figures = measure_pairs(options.model, deep, path)
            print(json.dumps({"mode": mode, "set": path.name, **figures}), flush=True)
        for name, vaults in sets.items():
            figures = measure_false_alarms(vaults, options.model, deep)
            print(json.dumps({"mode": mode, "set": name, **figures}), flush=True)


if __name__ == "__main__":
    main()
