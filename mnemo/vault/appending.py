"""Adds a line to a note's links or to its history."""

from mnemo.config import Config
from mnemo.markdown import frontmatter
from mnemo.markdown.sections import append_to_section
from mnemo.vault import history
from mnemo.vault.note import own_sections_start, read_properties, written_by_mnemo


def add_event(note: str, event: history.Event, config: Config) -> str:
    return _append(note, history.HEADING, event.line, config)


def add_link_lines(note: str, lines: str, config: Config) -> str:
    return _append(note, config.links_section, lines, config, before=history.HEADING)


def _append(note: str, heading: str, line: str, config: Config, before: str | None = None) -> str:
    """A saved text is left alone, whatever headings or plugins' markers it quotes."""
    is_saved = written_by_mnemo(read_properties(frontmatter.split(note), config))
    start = own_sections_start(note, config) if is_saved else 0
    return note[:start] + append_to_section(note[start:], heading, line, before=before)
