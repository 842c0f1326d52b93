"""What keeps recurring: noticing it, and letting the user accept or dismiss it."""

from mnemo.curate.patterns.actions import accept, dismiss, list_patterns, observe, scan
from mnemo.curate.patterns.ledger import erase
from mnemo.curate.patterns.records import CATEGORIES, Pattern

__all__ = ["CATEGORIES", "Pattern", "accept", "dismiss", "erase", "list_patterns", "observe", "scan"]
