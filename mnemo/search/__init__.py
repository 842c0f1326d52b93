"""The index of a vault, and everything that is looked up in it."""
