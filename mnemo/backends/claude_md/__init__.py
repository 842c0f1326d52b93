"""A marked section of CLAUDE.md, or of AGENTS.md for Codex: gotchas, and rules that have no rule file to go to."""

from collections.abc import Iterable
from pathlib import Path

from mnemo.backends.base import Place
from mnemo.hosts.registry import runtimes
from mnemo.search.documents import Document, Source

SECTION = "saved"


def sources(place: Place) -> Iterable[Source]:
    for own, users in (host.instruction_files(place.project) for host in runtimes()):
        yield Source("claude_md", own.path, _documents, place.project.name)
        yield Source("claude_md", users.path, _documents)


def _documents(path: Path, text: str) -> Iterable[Document]:
    if f"mnemo:{SECTION}:" in text:
        from mnemo.hosts import instructions, marked
        from mnemo.text.titles import one_line

        start, end = marked.find_section(text, SECTION) or (0, 0)
        # A line that was cut short could not be told for a copy of its note.
        whole = (item.text for item in instructions.items(text[start:end]) if not item.text.endswith("…"))
        yield from (Document(one_line(each, 100), each) for each in whole)
