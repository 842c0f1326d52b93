"""Obsidian's formats."""
