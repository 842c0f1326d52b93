"""Tidying an always-loaded index and the files beneath it, with proof that no fact is lost."""
