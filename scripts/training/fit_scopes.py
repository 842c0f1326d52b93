"""Prints the factors for mnemo/scope/signs.py that best explain the authors' own globs in the calibration set.

    python -m scripts.training.fit_scopes CLONES CHECKOUTS

Needs the `train` extra. An area's chance is the softmax of its signs times the factors, and is fitted to how nearly the
area matches the author's files.
"""

from pathlib import Path

import numpy as np
from scipy import optimize, special

from mnemo.projects import find_project
from mnemo.scope.areas import f1
from mnemo.scope.findings import look_up
from mnemo.scope.signs import FACTORS, signs_of
from scripts.measuring.real_text.checkouts import parse_arguments, without_instructions
from scripts.measuring.real_text.items import clones_of, read_set

SHARPNESS = 8  # how much more a better match counts
PENALTY = 0.002

Case = tuple[np.ndarray, np.ndarray]  # each area's signs, and the chance that it should get


def case_of(text: str, paths: tuple[str, ...], top: Path) -> Case | None:
    evidence = look_up(text, find_project(top)).evidence
    theirs, areas = evidence.survey.matching(paths), evidence.candidates()
    fits = np.array([f1(area.members, theirs) for area in areas])
    if not fits.any():
        return None
    wanted = (fits / fits.max()) ** SHARPNESS
    rows = [[signs[name] for name in FACTORS] for signs in (signs_of(area, evidence) for area in areas)]
    return np.array(rows, dtype=float), wanted / wanted.sum()


def fit(cases: list[Case]) -> np.ndarray:
    def loss(factors: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = 0.0, np.zeros_like(factors)
        for signs, wanted in cases:
            logs = special.log_softmax(signs @ factors)
            value -= wanted @ logs
            slope += (np.exp(logs) - wanted) @ signs
        return value / len(cases) + PENALTY * factors @ factors, slope / len(cases) + 2 * PENALTY * factors

    return optimize.minimize(loss, np.zeros(cases[0][0].shape[1]), jac=True, method="L-BFGS-B").x


def main() -> None:
    arguments = parse_arguments(__doc__, with_set=False)
    clones = clones_of("calibration", arguments.clones)
    tops = {clone.folder.name: without_instructions(clone, arguments.checkouts) for clone in clones}
    items = [item for name in ("calibration-scopes", "calibration") for item in read_set(name, arguments.clones)]
    rules = dict.fromkeys(item for item in items if item.paths and item.route != "noop")
    cases = [case_of(rule.text, rule.paths, tops[rule.repo]) for rule in rules]
    for name, factor in zip(FACTORS, fit([case for case in cases if case]), strict=True):
        print(f'    "{name}": {round(factor, 1) + 0.0},')


if __name__ == "__main__":
    main()
