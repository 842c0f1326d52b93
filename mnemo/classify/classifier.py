"""The router: a linear model that says whether a text is recall, a rule or a noop, and of which kind."""

import math
import os
import re
import struct
from functools import cache
from typing import NamedTuple

from mnemo.classify.features import BUCKETS, feature_groups
from mnemo.errors import MnemoError

RECALL_KINDS = ("fact", "insight", "decision", "gotcha", "source", "preference", "correction", "person", "project")
KINDS = (*RECALL_KINDS, "rule", "noop")

# The file is this header (format tag, the value of one step, a bias for each kind),
# then for each bucket one signed byte for each kind.
WEIGHTS_PATH = os.path.join(os.path.dirname(__file__), "router.weights")
WEIGHTS_TAG = b"mnemo-router-1"
WEIGHTS_HEADER = struct.Struct(f"<{len(WEIGHTS_TAG)}sf{len(KINDS)}f")

# The model is too sure of real text, and too slow to call it noise. scripts/training/fit_routes.py prints these.
TEMPER, RULE_BIAS, NOOP_BIAS = 0.69, -0.02, 0.38

# Probabilities, chosen on the calibration set. The costlier a wrong guess, the more it needs.
SURE_ALWAYS_ON = 0.75
SURE_NOOP = 0.76
SURE_RULE = 0.65
SURE_RECALL = 0.5
SURE_KIND = 0.4
_LONGEST_NOOP = 300  # characters; whoever saves more has taken some trouble, and may lose more

_TO_KEEP = r"\W*(?:todo\b|reminder\b|remember (?:that|to)\b|note to self|don'?t forget)"
_LEARNED = r"\s*(?:TIL|til:|[Tt]oday I learned)[:,]? (?:that )?(?=\S)"
_REMEDY = (
    r"(?i)\W{0,3}(?:if|when)\b[^.,`\"]{0,60}\b(?:you (?:see|get|hit)|says|prints|complains|(?:fails|dies|crashes) with)"
    r"(?: the error| an error)?:? [`\"“][^`\"”]*[ :]|[^.`\"]{0,20}[`\"“][^`\"”]* [^`\"”]*[`\"”] means\b"
)


class Verdict(NamedTuple):
    route: str  # recall, rule or noop
    kind: str
    certainty: float  # The probability of `kind`.
    unsure: bool
    recall_kind: str  # The kind to use if the text is kept as a note after all.

    def if_always_on(self) -> "Verdict":
        return self._replace(unsure=self.unsure or self.certainty < SURE_ALWAYS_ON)


def classify(text: str) -> Verdict:
    """Where `text` belongs. A doubtful noop comes back as unsure recall, since dropping a memory is the worst error."""
    if not any(map(str.isalnum, text)):
        return Verdict("noop", "noop", 1.0, False, "fact")
    if lead_in := re.match(_LEARNED, text):
        # Its writer has said what it is: something learned, so neither noise nor an instruction.
        verdict = decide(calibrated(model_scores(text[lead_in.end() :])))
        return verdict if verdict.route == "recall" else Verdict("recall", "fact", SURE_KIND, False, "fact")
    may_drop = len(text.strip()) <= _LONGEST_NOOP and not re.match(_TO_KEEP, text, re.IGNORECASE)
    verdict = decide(calibrated(model_scores(text)), may_drop=may_drop)
    if verdict.route == "rule" and re.match(_REMEDY, text):
        # It is wanted when that message is printed, not whenever some file is open.
        return Verdict("recall", "gotcha", SURE_KIND, False, "gotcha")
    return verdict


def route_scores(scores: list[float]) -> tuple[float, float, float]:
    """The scores of recall, rule and noop, from those of the kinds."""
    *recall, rule, noop = scores
    return max(recall) + math.log(sum(math.exp(score - max(recall)) for score in recall)), rule, noop


def calibrated(scores: list[float]) -> list[float]:
    """Rescale the scores so that a route's probability matches its accuracy on real text."""
    recall, rule, noop = route_scores(scores)
    kinds = [score - recall + TEMPER * recall for score in scores[: len(RECALL_KINDS)]]
    return [*kinds, TEMPER * rule + RULE_BIAS, TEMPER * noop + NOOP_BIAS]


def decide(scores: list[float], *, may_drop: bool = True) -> Verdict:
    """The verdict for the model's scores, given in the order of KINDS."""
    odds = [math.exp(score - max(scores)) for score in scores]
    chance = {kind: odd / sum(odds) for kind, odd in zip(KINDS, odds, strict=True)}
    recall_kind = max(RECALL_KINDS, key=chance.__getitem__)
    recall = 1 - chance["rule"] - chance["noop"]
    if may_drop and chance["noop"] >= SURE_NOOP:
        return Verdict("noop", "noop", round(chance["noop"], 2), False, recall_kind)
    if chance["rule"] > max(recall, chance["noop"]):
        return Verdict("rule", "rule", round(chance["rule"], 2), chance["rule"] < SURE_RULE, recall_kind)
    unsure = recall < SURE_RECALL or chance[recall_kind] < SURE_KIND
    return Verdict("recall", recall_kind, round(chance[recall_kind], 2), unsure, recall_kind)


def model_scores(text: str) -> list[float]:
    """The model's raw score for each kind, in the order of KINDS."""
    step, biases, table = _weights()
    scores, width = list(biases), len(KINDS)
    for group, value in feature_groups(text):
        rows = memoryview(b"".join([table[bucket * width : (bucket + 1) * width] for bucket in group])).cast("b")
        for kind in range(width):
            scores[kind] += sum(rows[kind::width]) * step * value
    return scores


@cache
def _weights() -> tuple[float, list[float], memoryview]:
    try:
        with open(WEIGHTS_PATH, "rb") as file:
            data = file.read()
    except OSError as error:
        raise MnemoError(f"Cannot read {WEIGHTS_PATH} ({error.strerror}). Reinstall mnemo, or pass --kind.") from error
    if not data.startswith(WEIGHTS_TAG) or len(data) != WEIGHTS_HEADER.size + BUCKETS * len(KINDS):
        raise MnemoError(f"{WEIGHTS_PATH} is damaged or from another version. Reinstall mnemo, or pass --kind.")
    _, step, *biases = WEIGHTS_HEADER.unpack_from(data)
    return step, biases, memoryview(data)[WEIGHTS_HEADER.size :]
