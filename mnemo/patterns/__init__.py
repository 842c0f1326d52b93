"""What keeps recurring: noticing it, and letting the user accept or dismiss it."""

from mnemo.patterns.actions import accept, dismiss, list_patterns, observe, scan
from mnemo.patterns.ledger import erase
from mnemo.patterns.records import CATEGORIES, Pattern

__all__ = ["CATEGORIES", "Pattern", "accept", "dismiss", "erase", "list_patterns", "observe", "scan"]
