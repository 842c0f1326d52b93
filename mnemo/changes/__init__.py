"""Edits as data, and the one executor that applies, journals and reverses them."""
