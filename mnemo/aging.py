"""Every number behind a memory's type and confidence."""

from typing import NamedTuple


class MemoryType(NamedTuple):
    days_to_live: int | None
    confidence: float


_ON_PURPOSE = MemoryType(None, 0.6)
MEMORY_TYPES: dict[str, MemoryType] = {
    "raw": MemoryType(7, 0.3),
    "working": MemoryType(30, 0.5),
    "semantic": MemoryType(365, 0.8),
    "episodic": MemoryType(180, 0.7),
    "procedural": MemoryType(365, 0.8),
    "preference": MemoryType(365, 0.6),
    "decision": MemoryType(730, 0.7),
    **dict.fromkeys(("relationship", "instruction", "goal", "commitment", "context"), _ON_PURPOSE),
    **dict.fromkeys(("event", "observation", "artifact", "error", "learning"), _ON_PURPOSE),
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
