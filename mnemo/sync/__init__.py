"""Commit, pull and push a vault. Merges are worked out away from the notes, so none is ever left half done."""
