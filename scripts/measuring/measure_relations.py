"""Measures how well a save tells duplicates from conflicts, through the command itself, in temporary homes.

    python -m scripts.measuring.measure_relations --model DIR [--locomo FILE]

Pairs: every old text of tests/relations/held-out-pairs.jsonl goes into one vault, and then every new one is saved.
False alarms: memories that hold together are saved one after another, and each flagged save is counted.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from scripts.measuring.running import TESTS, read_lines, run_mnemo, use_model

LABELS = ("duplicate", "conflict", "distinct")


def save_all(texts: list[str], model: Path, deep: bool) -> list[dict]:
    """The receipts of saving these into a new vault."""
    with tempfile.TemporaryDirectory() as home:
        use_model(home, model)
        lines = [{"text": text} for text in texts]
        return run_mnemo(home, "save", "--kind=fact", "--batch", "-", *["--deep"] * deep, lines=lines)


def measure_pairs(model: Path, deep: bool) -> dict:
    pairs = read_lines(TESTS / "relations/held-out-pairs.jsonl")
    receipts = save_all([pair[side] for side in ("old", "new") for pair in pairs], model, deep)
    verdicts, found, merged = Counter(), [], 0
    for pair, old, new in zip(pairs, receipts[: len(pairs)], receipts[len(pairs) :], strict=True):
        name = Path(next(each["path"] for each in old["backends"] if each["name"] == "obsidian")).name
        listed = {Path(each["path"]).name: each["relation"] for each in new["related"]}
        verdicts[pair["relation"], listed.get(name, "related").replace("related", "distinct")] += 1
        if pair["relation"] != "distinct":
            found.append(name in list(listed)[:3])
        merged += pair["relation"] != "duplicate" and (new["status"] != "saved" or new["id"] == old["id"])
    return {
        "in_top_three": sum(found) / len(found),
        "right": sum(verdicts[label, label] for label in LABELS) / len(pairs),
        "merged": merged,
        "verdicts": {label: {verdict: verdicts[label, verdict] for verdict in LABELS} for label in LABELS},
    }


def measure_false_alarms(vaults: list[list[str]], model: Path, deep: bool) -> dict:
    receipts = [receipt for texts in vaults for receipt in save_all(texts, model, deep)]
    flagged = Counter(relation for each in receipts for relation in {other["relation"] for other in each["related"]})
    return {"saves": len(receipts), "conflict": flagged["conflict"], "duplicate": flagged["duplicate"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, required=True, help="a folder with the sentence model")
    parser.add_argument("--locomo", type=Path, help="JSON Lines of {memories}")
    options = parser.parse_args()
    held_out = read_lines(TESTS / "classify/held-out.jsonl")
    sets = {"memories": [[row["text"] for row in held_out if row["route"] != "noop"]]}
    if options.locomo:
        sets["locomo"] = [[memory["text"] for memory in row["memories"]] for row in read_lines(options.locomo)]
    for mode, deep in (("words", False), ("deep", True)):
        figures = {name: measure_false_alarms(vaults, options.model, deep) for name, vaults in sets.items()}
        print(json.dumps({"mode": mode, "pairs": measure_pairs(options.model, deep), **figures}), flush=True)


if __name__ == "__main__":
    main()
