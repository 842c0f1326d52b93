"""Every number behind a memory's weight, confidence and rank, and the arithmetic on them.

Decay is worked out when a memory is read, so time alone rewrites no file.
"""

from typing import NamedTuple

# Weight: how readily a memory surfaces.
START_WEIGHT = 0.5
CAPTURED_WEIGHT = 0.6
MIN_WEIGHT, MAX_WEIGHT = 0.05, 1.0
MONTHLY_DECAY = 0.95
DAYS_PER_MONTH = 30
LAYERS = (("active", 0.7), ("dormant", 0.3), ("deep", 0.0))
VALIDATION_GAIN = {"human": 0.2, "consistency": 0.1, "tests": 0.3}
FAILED_VALIDATION = -0.2
CORRECTION_GAIN, CONTRADICTED_LOSS = 0.2, -0.3

# The evidence score: each part's share, and the counts at which validations and uses are full.
EVIDENCE_SHARES = {"validations": 0.4, "recency": 0.3, "use": 0.2, "anchor": 0.1}
FULL_VALIDATIONS, FULL_USES = 5, 10

# Rank: relevance is multiplied by RANK_BASE + RANK_PER_WEIGHT × weight + the adjustments that apply.
RANK_BASE, RANK_PER_WEIGHT = 0.8, 0.4
RANK_ANCHOR, RANK_RECENCY, RANK_CONTRADICTED = 0.1, 0.05, -0.2

# Confidence: how likely it is to be true.
DRAFT_BELOW = 0.5
CAPTURED_CONFIDENCE = 0.4
NEWER_ADVANTAGE = 0.15  # in a conflict, the older memory wins only if it is more confident by more than this


class MemoryType(NamedTuple):
    days_to_live: int | None = None
    confidence: float = 0.6
    falls: tuple[tuple[int, float], ...] = ()  # from this age in days, confidence is this much lower
    gain_per_validation: float = 0.0


MEMORY_TYPES: dict[str, MemoryType] = {
    "raw": MemoryType(7, 0.3),
    "working": MemoryType(30, 0.5),
    "semantic": MemoryType(365, 0.8),
    "episodic": MemoryType(180, 0.7),
    "procedural": MemoryType(365, 0.8),
    "preference": MemoryType(365, 0.6, falls=((30, 0.1), (90, 0.2))),
    "decision": MemoryType(730, 0.7, falls=((180, 0.05),)),
    "context": MemoryType(falls=((14, 0.1),)),
    "observation": MemoryType(falls=((7, 0.15), (30, 0.3))),
    "learning": MemoryType(gain_per_validation=0.05),
    **dict.fromkeys(("relationship", "instruction", "goal", "commitment", "event", "artifact", "error"), MemoryType()),
}
_TYPE_OF_KIND = {
    "decision": "decision",
    "preference": "preference",
    "gotcha": "procedural",
    "session": "episodic",
    "project": "working",
    "activity": "working",
}


def type_of_kind(kind: str | None) -> str:
    return _TYPE_OF_KIND.get(kind or "", "semantic")


def clamp(weight: float) -> float:
    return round(min(max(weight, MIN_WEIGHT), MAX_WEIGHT), 3)


def freshness(days: int) -> float:
    """The share of a weight that is left after this many days without use."""
    return float(MONTHLY_DECAY ** (max(days, 0) / DAYS_PER_MONTH))


def layer(weight: float) -> str:
    return next(name for name, lowest in LAYERS if weight >= lowest)


def confidence(start: float, memory_type: str, age_days: int, validations: int) -> float:
    rules = MEMORY_TYPES[memory_type]
    fall = max((amount for days, amount in rules.falls if age_days >= days), default=0.0)
    return round(min(max(start - fall + rules.gain_per_validation * validations, 0.0), 1.0), 3)


def evidence(validations: int, idle_days: int, uses: int, anchored: bool) -> dict[str, float]:
    """The parts of the evidence score, which is their sum."""
    parts = {
        "validations": min(validations / FULL_VALIDATIONS, 1),
        "recency": freshness(idle_days),
        "use": min(uses / FULL_USES, 1),
        "anchor": float(anchored),
    }
    return {name: round(EVIDENCE_SHARES[name] * part, 3) for name, part in parts.items()}


def rank_factor(weight: float, age_days: int, anchored: bool, contradicted: bool) -> float:
    """Never near zero, so age lowers a good answer but cannot hide it."""
    adjustments = RANK_ANCHOR * anchored + RANK_RECENCY * freshness(age_days) + RANK_CONTRADICTED * contradicted
    return RANK_BASE + RANK_PER_WEIGHT * weight + adjustments


class Claim(NamedTuple):
    age_days: int
    confidence: float


def prevails(later_saved: Claim, other: Claim) -> tuple[bool, str]:
    """Whether the first of two conflicting memories wins, and why the winner does."""
    first_is_newer = later_saved.age_days <= other.age_days
    newer, older = (later_saved, other) if first_is_newer else (other, later_saved)
    lead = older.confidence * freshness(older.age_days - newer.age_days) - newer.confidence
    if round(lead, 3) > NEWER_ADVANTAGE:
        return not first_is_newer, "more confident"
    return first_is_newer, "newer and more confident" if newer.confidence > older.confidence else "newer"
