"""Measures how well `mnemo recall` finds things, through the command itself, in temporary homes.

    python -m scripts.measuring.measure_recall --model DIR [--clones DIR] [--vault HUB] [--locomo DIR]

Each set in recall_data/ has memories, which are saved in one project, and questions. A memory is a text, or the first
paragraph of a commit's body in one of the clones. Look only at totals: the ranking was not tuned on these sets.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean

from scripts.measuring.running import read_lines, run_mnemo

DATA = Path(__file__).with_name("recall_data")
MODES = {"keyword": ["--keyword"], "hybrid": []}
UNTUNED_CONVERSATIONS = ("44", "47", "48", "49", "50")

Figures = defaultdict[str, list[float]]


class Trial:
    """One home for several vaults in turn, so that the notes which they share are embedded once."""

    def __init__(self, home: str, model: Path) -> None:
        self.home, self.vault = home, Path(home, "notes")
        config = {"vault": str(self.vault), "semantic": {"model": str(model.resolve())}}
        Path(home, "config.json").write_text(json.dumps(config))

    def fill(self, texts: list[str], notes: dict[str, str] | None = None, base: Path | None = None) -> list[str]:
        """Start a new vault and project. Returns the ids of the saved texts."""
        shutil.rmtree(self.vault, ignore_errors=True)
        shutil.copytree(base, self.vault, ignore=shutil.ignore_patterns(".git")) if base else self.vault.mkdir()
        for name, text in (notes or {}).items():
            (self.vault / name).write_text(text, encoding="utf-8")
        project = tempfile.mkdtemp(dir=self.home)
        subprocess.run(["git", "init", "-q", project], check=True)
        self.run = partial(run_mnemo, self.home, cwd=project)
        lines = [{"text": text, "kind": "fact", "split": False} for text in texts]
        receipts = self.run("save", "--batch", "-", lines=lines) if texts else []
        self.run("index", "--semantic", "--json")
        return [receipt["id"] for receipt in receipts]

    def ask(self, questions: list[dict]) -> Iterator[tuple[str, dict, list[dict]]]:
        """Each mode and question, with its top ten results."""
        for mode, options in MODES.items():
            answers = self.run("recall", "--batch", "-", *options, lines=[{"query": q["query"]} for q in questions])
            yield from ((mode, question, each["results"]) for question, each in zip(questions, answers, strict=True))


def text_of(memory: dict, clones: Path) -> str:
    if "text" in memory:
        return memory["text"]
    clone = clones / memory["repo"].replace("/", "+")
    body = subprocess.check_output(["git", "-C", clone, "show", "-s", "--format=%b", memory["commit"]], text=True)
    return " ".join(body.strip().split("\n\n")[0].split())


def measure_set(trial: Trial, name: str, figures: Figures, clones: Path = Path(), vault: Path | None = None) -> None:
    lines = read_lines(DATA / f"{name}.jsonl")
    memories, questions = [each for each in lines if "memory" in each], [each for each in lines if "query" in each]
    ids = trial.fill([text_of(memory, clones) for memory in memories], base=vault)
    id_of = {memory["memory"]: saved for memory, saved in zip(memories, ids, strict=True)}
    for mode, question, results in trial.ask(questions + (read_lines(DATA / "hub-notes.jsonl") if vault else [])):
        kind, answer = question["type"], id_of.get(question["answer"], question["answer"])
        places = [answer in (each["id"], each["path"]) for each in results] if answer else []
        for group in (kind, "any memory" if answer in ids else "unsaved" if answer is None else None):
            if group and answer:
                figures[f"{mode}, {group}: first"].append(any(places[:1]))
                figures[f"{mode}, {group}: in the top five"].append(any(places[:5]))
            if group:
                figures[f"{mode}, {group}: nothing but weak results"].append(all(each["weak"] for each in results))
        if vault and answer in ids:
            figures[f"{mode}, any memory: other notes among the top five"] += [r["id"] not in ids for r in results[:5]]


def measure_conversation(trial: Trial, file: Path, figures: Figures) -> None:
    """A question scores the share of its evidence that the results carry. Adversarial ones have no answer."""
    conversation = json.loads(file.read_text(encoding="utf-8"))
    evidence_in = re.compile(r"D\d+:\d+").findall
    asked = (
        (each["question"], evidence_in(str(each["evidence"]))) for each in conversation["qa"] if each["category"] != 5
    )
    questions = [{"query": query, "evidence": set(evidence)} for query, evidence in asked if evidence]
    parts = [part for name, part in conversation.items() if name.endswith("_observation")]
    observations = [each for part in parts for speaker in part.values() for each in speaker]
    ids, carried = trial.fill([text for text, _ in observations]), defaultdict(set)
    for saved, (_, evidence) in zip(ids, observations, strict=True):
        carried[saved].update(evidence_in(str(evidence)))
    for mode, question, results in trial.ask(questions):
        found = {each for result in results for each in carried[result["id"]]}
        figures[f"{mode}, observations: recall@10"].append(mean(each in found for each in question["evidence"]))

    notes = {}
    for name in filter(re.compile(r"session_\d+").fullmatch, conversation):
        turns = (f"{turn['speaker']}: {turn['text']}" for turn in conversation[name])
        notes[f"Session {name.partition('_')[2]}.md"] = "\n\n".join([conversation[f"{name}_date_time"], *turns])
    trial.fill([], notes)
    for mode, question, results in trial.ask(questions):
        wanted = {f"Session {each[1:].partition(':')[0]}.md" for each in question["evidence"]}
        found = {result["path"] for result in results[:5]}
        figures[f"{mode}, whole sessions: recall@5"].append(len(wanted & found) / len(wanted))


def report(title: str, figures: Figures) -> None:
    for name, values in sorted(figures.items()):
        print(f"{title}, {name} {mean(values):.3f} (of {len(values)})", flush=True)
    figures.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, required=True, help="a folder with the sentence model")
    parser.add_argument("--clones", type=Path, help="has go-vikunja+vikunja and readest+readest")
    parser.add_argument("--vault", type=Path, help="the hub vault, to save the commits' memories into")
    parser.add_argument("--locomo", type=Path, help="the folder of JSON files in LoCoMo's locomo10.zip")
    options = parser.parse_args()
    figures: Figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        trial = Trial(home, options.model)
        measure_set(trial, "written", figures)
        report("written", figures)
        for name in ("vikunja", "readest") if options.clones else ():
            measure_set(trial, name, figures, options.clones, options.vault)
        report("commits", figures)
        for name in UNTUNED_CONVERSATIONS if options.locomo else ():
            measure_conversation(trial, options.locomo / f"{name}.json", figures)
        report("LoCoMo", figures)


if __name__ == "__main__":
    main()
