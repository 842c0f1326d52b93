"""Lifting lines out of an index, each with the headings and table head that give it its meaning."""

import re
from collections.abc import Collection
from typing import NamedTuple

from mnemo.markdown.code import fenced_blocks
from mnemo.markdown.frontmatter import body_start

_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")


class Passage(NamedTuple):
    title: str  # empty for what stands under no heading but the file's own
    text: str


def lift(text: str, numbers: Collection[int]) -> tuple[str, list[Passage]]:
    """The text without these 1-based lines and what only led to them, and the lines by section."""
    if not numbers:
        return text, []
    lines, start = text.split("\n"), text.count("\n", 0, body_start(text))
    code = code_lines(text)
    passages: dict[tuple[int, ...], list[int]] = {}
    trail: list[tuple[int, int]] = []  # the level and line of each heading above
    table: list[int] = []
    needed: set[int] = set()  # headings and table heads that still lead to something
    for at in range(start, len(lines)):
        line = lines[at]
        if at + 1 not in code and (heading := _HEADING.match(line)):
            is_title = len(heading[1]) == 1 and not any(map(str.strip, lines[start:at]))
            trail = [step for step in trail if step[0] < len(heading[1])] + [(len(heading[1]), at)] * (not is_title)
            table = []
        elif "|" in line and at + 1 < len(lines) and at + 1 not in code and _is_rule(lines[at + 1]):
            table = [at, at + 1]
        elif at not in table:
            table = table if "|" in line else []
            above = tuple(number for _, number in trail)
            if at + 1 in numbers:
                taken = passages.setdefault(above, list(above))
                taken += [number for number in table if number not in taken] + [at]
            elif any(map(str.isalnum, line)):
                needed.update(above, table)
    gone = {at for taken in passages.values() for at in taken} - needed
    kept: list[str] = []
    for at, line in enumerate(lines):
        if at not in gone and (line.strip() or at - 1 not in gone or (kept and kept[-1].strip())):
            kept.append(line)
        elif at not in gone:
            gone.add(at)
    lifted = [Passage(_title(lines, above), _joined(lines, taken)) for above, taken in passages.items()]
    return "\n".join(kept).rstrip("\n") + "\n", lifted


def code_lines(text: str) -> set[int]:
    """The 1-based lines in code blocks and block comments."""
    found: set[int] = set()
    number, position = 1, 0
    for begin, end in fenced_blocks(text, body_start(text)).spans:
        number, position = number + text.count("\n", position, begin), begin
        found.update(range(number, number + text.count("\n", begin, end) + 1))
    return found


def _is_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t")


def _title(lines: list[str], headings: tuple[int, ...]) -> str:
    return " - ".join(lines[at].strip("# \t") for at in headings[-2:])


def _joined(lines: list[str], taken: list[int]) -> str:
    """Blank lines and rules between the taken ones come along."""
    parts: list[str] = []
    for previous, at in zip([taken[0], *taken], taken, strict=False):
        between = lines[previous + 1 : at]
        is_layout = not any(char.isalnum() for line in between for char in line)
        parts += [*(between if is_layout else [""] * ("" in between)), lines[at]]
    return "\n".join(parts)
