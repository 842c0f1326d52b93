"""Fit the relation model on scripts/training/relation_data/, print its cross-validation and write its weights.
It also rebuilds meanings/en.json from the English word lists.

Needs the `train` and `semantic` extras.
"""

import argparse
import json
import re
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from mnemo.relations.claims import read_claim
from mnemo.relations.differences import differences, likeness_signs
from mnemo.relations.relation import RELATIONS, WEIGHTS_PATH, closeness, decide
from mnemo.relations.vocabulary import ENGLISH_PATH, build_vocabulary
from mnemo.search.embedder import load_embedder
from mnemo.text.words import is_latin

DATA = Path(__file__).parent / "relation_data"
ROUTER_DATA = DATA.with_name("router_data")
WEIGHTS = {"loose": 2.0, "reworded": 2.0, "team-facts": 1.5, "english": 1.0, "other-languages": 1.0}
DETAILS = ("in Dublin", "at Acme", "as agreed", "under the 2024 policy", "for simplicity", "as a rule")
VAULT_SIZE = 400
COST = 1.0
FOLDS = 5


class Pair(NamedTuple):
    old: str
    new: str
    relation: str
    line: int  # pairs from one line share a fold
    source: str
    weight: float = 1.0


def read_lines(name):
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [[text.strip() for text in line.split("|")] for line in lines if not line.startswith("#")]


def read_pairs():
    pairs = []
    rows = [(source, *row) for source in WEIGHTS for row in read_lines(f"{source}.txt")]
    for line, (source, old, duplicate, conflict, distinct) in enumerate(rows):
        news = zip((duplicate, conflict, distinct), RELATIONS, strict=True)
        pairs += [Pair(old, new, relation, line, source, WEIGHTS[source]) for new, relation in news]
        pairs += [
            Pair(duplicate, old, "duplicate", line, "derived", 0.4),
            Pair(conflict, old, "conflict", line, "derived", 0.4),
            Pair(distinct, old, "related", line, "derived", 0.4),
            Pair(duplicate, conflict, "conflict", line, "derived", 0.3),
            Pair(duplicate, distinct, "related", line, "derived", 0.3),
        ]
        if line % 4 == 0:
            detailed = f"{old.rstrip('.')} {DETAILS[line // 4 % len(DETAILS)]}." if old.isascii() else old
            pairs += [Pair(*texts, "duplicate", line, "detailed", 0.5) for texts in ((old, detailed), (detailed, old))]
        # What a save mostly meets: the nearest note about something else.
        # The closest are left out, since two lines may by chance repeat or contradict each other.
        others = (row[1] for row in rows if closeness(row[1], old) < 0.4)
        pairs.append(Pair(max(others, key=lambda text: closeness(text, old)), old, "related", line, "nearest", 0.5))
    for line, texts in enumerate(read_lines("neighbours.txt"), len(rows)):
        pairs += [Pair(old, new, "related", line, "neighbours", 0.5) for old, new in combinations(texts, 2)]
    return pairs


def read_strangers(embedder, first_line):
    """The router's examples, each with those that share the most words with it and yet mean something else."""
    rows = [json.loads(line) for path in sorted(ROUTER_DATA.glob("*.jsonl")) for line in path.open(encoding="utf-8")]
    texts = [row["text"] for row in rows if row["kind"] != "noop" and len(row["text"]) < 220][::2]
    vectors = np.stack([each.vector for each in embedder.texts(texts)])
    alike = embedder.likeness(vectors @ vectors.T)
    pairs = []
    for start in range(0, len(texts), VAULT_SIZE):
        vault = range(start, min(start + VAULT_SIZE, len(texts)))
        for new in vault:
            nearest = sorted(vault, key=lambda old: -closeness(texts[old], texts[new]))[1:4]
            for old in nearest:
                overlap = closeness(texts[old], texts[new])
                if alike[old, new] < 0.55 if is_latin(texts[old] + texts[new]) else overlap < 0.35:
                    pairs.append(Pair(texts[old], texts[new], "related", first_line + new, "strangers", 0.5))
    return pairs


def fit(matrix, pairs):
    labels = [RELATIONS.index(pair.relation) for pair in pairs]
    return LogisticRegression(C=COST, max_iter=2000).fit(matrix, labels, [pair.weight for pair in pairs])


def train(name, pairs, signs, show_errors):
    matrix = np.array([list(each.values()) for each in signs], float)
    chances = np.zeros((len(pairs), len(RELATIONS)))
    for known, unseen in GroupKFold(FOLDS).split(matrix, groups=[pair.line for pair in pairs]):
        chances[unseen] = fit(matrix[known], [pairs[at] for at in known]).predict_proba(matrix[unseen])
    decided = [decide(each, dict(zip(RELATIONS, row, strict=True))) for each, row in zip(signs, chances, strict=True)]
    verdicts = [each.relation for each in decided]
    counts = Counter((pair.source, pair.relation, verdict) for pair, verdict in zip(pairs, verdicts, strict=True))
    print(f"{name:24}", *(f"{relation:>9}" for relation in RELATIONS))
    for source, relation in dict.fromkeys((pair.source, pair.relation) for pair in pairs):
        print(f"  {source:11} {relation:10}", *(f"{counts[source, relation, verdict]:9}" for verdict in RELATIONS))
    sure = Counter(pair.relation for pair, each in zip(pairs, decided, strict=True) if each.is_sure_conflict)
    print(f"  {'sure conflicts that are':22}", *(f"{sure[relation]:9}" for relation in RELATIONS))
    for pair, verdict in zip(pairs, verdicts, strict=True):
        if show_errors and verdict != pair.relation and pair.source != "derived":
            print(f"{pair.relation} taken as {verdict}: {pair.old} | {pair.new}")
    model = fit(matrix, pairs)
    rows = np.vstack([model.intercept_, model.coef_.T]).round(2).tolist()
    return dict(zip(["bias", *signs[0]], rows, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True, help="a folder with the default sentence model")
    parser.add_argument("--errors", action="store_true", help="list the pairs judged wrongly")
    parser.add_argument("--output", type=Path, default=Path(WEIGHTS_PATH), help="where to write the weights")
    options = parser.parse_args()

    english = json.dumps(build_vocabulary("en"), indent=0, separators=(",", ":"))
    Path(ENGLISH_PATH).write_text(english + "\n", encoding="utf-8")
    embedder = load_embedder(options.model)
    pairs = read_pairs()
    pairs += read_strangers(embedder, first_line=len(pairs))
    signs = [differences(read_claim(pair.old), read_claim(pair.new)) for pair in pairs]
    weights = {"words_only": train("words only", pairs, signs, show_errors=False)}

    texts = sorted({text for pair in pairs for text in (pair.old, pair.new)})
    vectors = {text: each.vector for text, each in zip(texts, embedder.texts(texts), strict=True)}
    for pair, each in zip(pairs, signs, strict=True):
        each |= likeness_signs(each, float(embedder.likeness(vectors[pair.old] @ vectors[pair.new])))
    latin = [at for at, pair in enumerate(pairs) if is_latin(pair.old + pair.new)]
    pairs, signs = [pairs[at] for at in latin], [signs[at] for at in latin]
    weights["with_likeness"] = train("with likeness", pairs, signs, options.errors)

    one_sign_to_a_line = re.sub(r"\s+(?=-?\d|\])", " ", json.dumps(weights, indent=1))
    options.output.write_text(one_sign_to_a_line + "\n", encoding="utf-8")
    print(f"Wrote {options.output}")


if __name__ == "__main__":
    main()
