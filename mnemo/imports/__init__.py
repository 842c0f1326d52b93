"""Bringing in what other tools, files and vaults already hold."""

from mnemo.imports.registry import FORMATS
from mnemo.imports.running import Found, Imported, discover, run_import

__all__ = ["FORMATS", "Found", "Imported", "discover", "run_import"]
