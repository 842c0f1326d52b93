"""Prints the three numbers with which mnemo/classify/classifier.py calibrates the router's certainty.

    python -m scripts.training.fit_routes CLONES

Needs the `train` extra. Run it after training.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import optimize, special

from mnemo.classify.classifier import model_scores, route_scores
from scripts.measuring.real_text.items import read_set

ROUTES = ("recall", "rule", "noop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, help="the folder of clones, each named OWNER+NAME")
    items = read_set("calibration", parser.parse_args().clones)
    scores = np.array([route_scores(model_scores(item.text)) for item in items])
    truth = np.array([[item.kept_as == route for route in ROUTES] for item in items])

    def loss(numbers: np.ndarray) -> float:
        return -special.log_softmax(numbers[0] * scores + np.array([0, *numbers[1:]]), axis=1)[truth].mean()

    print("TEMPER, RULE_BIAS, NOOP_BIAS =", ", ".join(f"{each:.2f}" for each in optimize.minimize(loss, [1, 0, 0]).x))


if __name__ == "__main__":
    main()
