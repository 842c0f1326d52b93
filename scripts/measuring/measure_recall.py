"""Measures how well `mnemo recall` finds things, through the command itself, in temporary homes.

    python -m scripts.measuring.measure_recall --model DIR [--locomo FILE]

Paraphrases: the recall memories of tests/classify/held-out.jsonl go into one vault, first alone and then with its rules
as further notes; a question counts if its memory is among the top 5.
LoCoMo: one vault for each conversation; a question scores the share of its evidence in the top 10.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from statistics import mean

from scripts.measuring.running import TESTS, read_lines, run_mnemo, use_model

MODES = {"keyword": ["--keyword"], "hybrid": []}


class Trial:
    def __init__(self, home: str, model: Path, texts: list[str]) -> None:
        self.run = partial(run_mnemo, home)
        use_model(home, model)
        receipts = self.run("save", "--kind", "fact", "--batch", "-", lines=[{"text": text} for text in texts])
        self.ids = [receipt["id"] for receipt in receipts]
        self.run("index", "--semantic", "--json")

    def top(self, queries: list[str], limit: int, mode: str) -> list[set[int]]:
        """For each query, the numbers of the texts that were found."""
        answers = self.run(
            "recall", "--batch", "-", f"--limit={limit}", *MODES[mode], lines=[{"query": q} for q in queries]
        )
        found = [{result["id"] for result in answer["results"]} for answer in answers]
        return [{number for number, each in enumerate(self.ids) if each in ids} for ids in found]


def paraphrases(model: Path, routes: tuple[str, ...]) -> None:
    examples = read_lines(TESTS / "classify/held-out.jsonl")
    lines = [number for number, example in enumerate(examples, 1) if example["route"] in routes]
    questions = read_lines(Path(__file__).parent / "recall_data/paraphrases.jsonl")
    with tempfile.TemporaryDirectory() as home:
        trial = Trial(home, model, [examples[line - 1]["text"] for line in lines])
        for mode in MODES:
            found = trial.top([question["query"] for question in questions], 5, mode)
            hits = [lines.index(question["line"]) in top for question, top in zip(questions, found, strict=True)]
            print(f"paraphrases, {mode}: hit@5 {mean(hits):.3f} ({len(hits)} questions, {len(lines)} notes)")


def locomo(model: Path, file: Path) -> None:
    scores: dict[str, list[list[float]]] = {mode: [] for mode in MODES}
    for conversation in read_lines(file):
        memories, questions = conversation["memories"], conversation["questions"]
        with tempfile.TemporaryDirectory() as home:
            trial = Trial(home, model, [memory["text"] for memory in memories])
            for mode in MODES:
                found = trial.top([question["query"] for question in questions], 10, mode)
                carried = [{each for number in top for each in memories[number]["evidence"]} for top in found]
                wanted = [set(question["evidence"]) for question in questions]
                scores[mode].append([len(w & c) / len(w) for w, c in zip(wanted, carried, strict=True)])
    for mode, by_conversation in scores.items():
        each = ", ".join(f"{mean(values):.3f}" for values in by_conversation)
        print(f"LoCoMo, {mode}: recall@10 {mean(v for values in by_conversation for v in values):.3f} ({each})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, required=True, help="a folder with the sentence model")
    parser.add_argument("--locomo", type=Path, help="JSON Lines of {memories, questions}")
    options = parser.parse_args()
    paraphrases(options.model, ("recall",))
    paraphrases(options.model, ("recall", "rule"))
    if options.locomo:
        locomo(options.model, options.locomo)
