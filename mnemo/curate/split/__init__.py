"""Moving the sections of an always-loaded file that concern only part of the tree into scoped rule files."""

from mnemo.curate.split.proposal import Move, Proposal, Splitter, Stay, propose

__all__ = ["Move", "Proposal", "Splitter", "Stay", "propose"]
