"""The part of a CLAUDE.md or AGENTS.md that lies between two of mnemo's markers."""

import re

from mnemo.errors import MnemoError
from mnemo.markdown.code import fenced_blocks


def find_section(text: str, name: str) -> tuple[int, int] | None:
    """The offsets of the lines between the markers. Markers that are indented or in a code block are only text."""
    blocks = {start for start, _ in fenced_blocks(text).spans}
    pattern = rf"(?m)^<!-- mnemo:{re.escape(name)}:(begin|end) -->[ \t]*$"
    marks = [mark for mark in re.finditer(pattern, text) if mark.start() in blocks]
    if not marks:
        return None
    if [mark[1] for mark in marks[:2]] != ["begin", "end"]:
        line = text.count("\n", 0, marks[0].start()) + 1
        raise MnemoError(f"the marker on line {line} has lost its partner; put that back, or remove both")
    return marks[0].end() + 1, marks[1].start()


def with_section(text: str, name: str, content: str) -> str:
    """`text` with these whole lines between the markers, which are added at its end if need be."""
    if found := find_section(text, name):
        return text[: found[0]] + content + text[found[1] :]
    if text and not text.endswith("\n"):
        text += "\n"
    if closer := fenced_blocks(text).closer:
        text += f"{closer}\n"
    gap = "\n" if text and not text.endswith("\n\n") else ""
    return f"{text}{gap}<!-- mnemo:{name}:begin -->\n{content}<!-- mnemo:{name}:end -->\n"
