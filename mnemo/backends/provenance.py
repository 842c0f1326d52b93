"""How a memory's other homes refer to its vault note."""

from pathlib import Path

from mnemo.backends.base import Delivery


def note_name(delivery: Delivery) -> str | None:
    """None while the vault does not hold the memory."""
    outcome = delivery.outcomes.get("obsidian")
    in_vault = outcome and outcome.status in ("written", "unchanged", "planned") and outcome.path
    path = in_vault or delivery.memory.existing_note
    return Path(path).stem if path else None
