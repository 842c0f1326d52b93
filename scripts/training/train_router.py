"""Train the router on scripts/training/router_data/*.jsonl, print its cross-validation and write its weights.

Needs the `train` extra. Several linear models are blended by a logistic regression on their out-of-fold scores.
The blend of linear models is itself linear, so it ships as one table.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special
from sklearn.svm import LinearSVC

from mnemo.classify import classifier
from mnemo.classify.classifier import KINDS, RECALL_KINDS
from mnemo.classify.features import BUCKETS, feature_groups

DATA = Path(__file__).parent / "router_data"
HELD_OUT = Path(__file__).parents[2] / "tests" / "classify" / "held-out.jsonl"
COST = 0.4
FOLDS = 5
# These imitate what people type to a memory tool. The rest imitate repositories, and would outnumber them.
TYPED = ("basics", "boundaries", "everyday", "languages", "platforms", "services", "sessions", "terse")
TYPED_WEIGHT = 2.5


class Example(NamedTuple):
    text: str
    kind: str
    lang: str
    file: str


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def letters(text):
    return "".join(filter(str.isalnum, text.casefold()))


def read_examples():
    """The distinct examples, less any that happens to equal a held-out text."""
    held_out = {letters(row["text"]) for row in read_rows(HELD_OUT)}
    examples = {}
    for path in sorted(DATA.glob("*.jsonl")):
        for row in read_rows(path):
            examples.setdefault(letters(row["text"]), Example(row["text"], row["kind"], row["lang"], path.stem))
    return [example for key, example in examples.items() if key not in held_out]


def assign_folds(examples):
    """A file's English texts share a fold, so each is judged by a model that never saw its writer's habits."""
    sizes, fold_of = [0] * FOLDS, {}
    for file, size in Counter(example.file for example in examples if example.lang == "en").most_common():
        fold_of[file] = sizes.index(min(sizes))
        sizes[fold_of[file]] += size
    return np.array([fold_of[e.file] if e.lang == "en" else at % FOLDS for at, e in enumerate(examples)])


def feature_matrix(examples):
    rows, columns, values = [], [], []
    for row, example in enumerate(examples):
        for group, value in feature_groups(example.text):
            rows += [row] * len(group)
            columns += group
            values += [value] * len(group)
    return sparse.csr_matrix((values, (rows, columns)), shape=(len(examples), BUCKETS))


def fit_one(features, wanted, weights, scale):
    """The weights, bias last, that tell the wanted texts from the rest when each feature is scaled so."""
    scale = scale / np.sqrt(np.mean(scale[features.indices] ** 2))
    scaled = features.copy()
    scaled.data *= scale[scaled.indices]
    model = LinearSVC(C=COST, dual=True, tol=0.02, random_state=0).fit(scaled, wanted, weights)
    return np.append(model.coef_[0] * scale, model.intercept_)


def rarity(features, wanted):
    return np.sqrt(np.log(features.shape[0] / (1 + features.getnnz(axis=0))).clip(0.1))


def contrast(features, wanted):
    """Naive Bayes log ratios (Wang and Manning, 2012), softened."""
    inside, outside = (1 + features[rows].getnnz(axis=0) for rows in (wanted, ~wanted))
    return np.sqrt(np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))))


def fit_models(features, labels, weights):
    """Weights as (model, bucket, kind): each kind against the rest, recall against the rest, and within recall."""
    is_recall = labels < len(RECALL_KINDS)
    recall_columns = np.arange(len(KINDS)) < len(RECALL_KINDS)
    models, everything = [], slice(None)
    for scaling in (rarity, contrast):

        def fit(wanted, among=everything, scaling=scaling):
            rows, wanted = features[among], wanted[among]
            return fit_one(rows, wanted, weights[among], scaling(rows, wanted))

        kinds = np.column_stack([fit(labels == kind) for kind in range(len(KINDS))])
        within = [fit(labels == kind, is_recall) for kind in range(len(RECALL_KINDS))]
        models += [kinds * recall_columns, kinds * ~recall_columns, np.outer(fit(is_recall), recall_columns)]
        models.append(np.pad(np.column_stack(within), ((0, 0), (0, len(KINDS) - len(RECALL_KINDS)))))
    return np.array(models)


def fit_blend(scores, labels):
    """A factor for each model and a bias for each kind that make the blended scores log-probabilities."""
    truth = np.eye(len(KINDS))[labels]

    def loss(parameters):
        blended = np.tensordot(parameters[: len(scores)], scores, 1) + parameters[len(scores) :]
        logs = special.log_softmax(blended, axis=1)
        error = np.exp(logs) - truth
        return -(logs * truth).sum(), np.append(np.tensordot(scores, error, 2), error.sum(axis=0))

    best = optimize.minimize(loss, np.zeros(len(scores) + len(KINDS)), jac=True, method="L-BFGS-B").x
    return best[: len(scores)], best[len(scores) :]


def out_of_fold_scores(features, labels, weights, folds):
    scores = None
    for fold in np.unique(folds):
        models = fit_models(features[folds != fold], labels[folds != fold], weights[folds != fold])
        if scores is None:
            scores = np.zeros((len(models), len(labels), len(KINDS)))
        scores[:, folds == fold] = [features[folds == fold] @ model[:-1] + model[-1] for model in models]
    return scores


def report(examples, scores):
    verdicts = [classifier.decide(classifier.calibrated(list(row))) for row in scores]
    print("language  texts  route   kind  memories dropped  noops kept  rules unsure")
    for lang in ("all", *sorted({example.lang for example in examples})):
        pairs = [(e.kind, v) for e, v in zip(examples, verdicts, strict=True) if lang in ("all", e.lang)]
        route = np.mean([v.route == ("recall" if kind in RECALL_KINDS else kind) for kind, v in pairs])
        right = np.mean([v.kind == kind for kind, v in pairs])
        dropped = np.mean([v.route == "noop" for kind, v in pairs if kind != "noop"])
        kept = np.mean([v.route != "noop" for kind, v in pairs if kind == "noop"])
        unsure = np.mean([v.route == "rule" and v.unsure for kind, v in pairs if kind == "rule"])
        print(f"{lang:8} {len(pairs):6} {route:6.3f} {right:6.3f} {dropped:17.3f} {kept:11.3f} {unsure:13.3f}")


def write_weights(path, table, biases):
    step = np.abs(table).max() / 127
    header = classifier.WEIGHTS_HEADER.pack(classifier.WEIGHTS_TAG, step, *biases)
    path.write_bytes(header + np.round(table / step).astype(np.int8).tobytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path(classifier.WEIGHTS_PATH), help="where to write the weights")
    output = parser.parse_args().output

    examples = read_examples()
    features = feature_matrix(examples)
    labels = np.array([KINDS.index(example.kind) for example in examples])
    weights = np.array([TYPED_WEIGHT if example.file.startswith(TYPED) else 1 for example in examples])
    scores = out_of_fold_scores(features, labels, weights, assign_folds(examples))
    factors, biases = fit_blend(scores, labels)
    report(examples, np.tensordot(factors, scores, 1) + biases)

    table = np.tensordot(factors, fit_models(features, labels, weights), 1)
    write_weights(output, table[:-1], table[-1] + biases)
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()
