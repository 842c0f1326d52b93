"""Lifting lines out of an index, each with the headings and table head that give it its meaning."""

from collections.abc import Collection
from typing import NamedTuple

from mnemo.markdown.lines import is_table_rule, read_line, read_lines


class Passage(NamedTuple):
    title: str  # empty for what stands under no heading but the file's own
    text: str


def lift(text: str, numbers: Collection[int]) -> tuple[str, list[Passage]]:
    """The text without these 1-based lines and what only led to them, and the lines by section."""
    if not numbers:
        return text, []
    lines, has_begun = text.split("\n"), False
    passages: dict[tuple[int, ...], list[int]] = {}
    trail: list[tuple[int, int]] = []  # the level and line of each heading above
    table: list[int] = []
    needed: set[int] = set()  # headings and table heads that still lead to something
    for read in read_lines(text):
        at, line = read.number - 1, read.text
        is_title, has_begun = read.level == 1 and not has_begun, has_begun or bool(line.strip())
        if read.level and read.content and not read.indent:
            trail = [step for step in trail if step[0] < read.level]
            if not is_title:
                trail.append((read.level, at))
            table = []
        elif "|" in line and at + 1 < len(lines) and not read.hidden and is_table_rule(lines[at + 1]):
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


def _title(lines: list[str], headings: tuple[int, ...]) -> str:
    return " - ".join(read_line(lines[at]).title for at in headings[-2:])


def _joined(lines: list[str], taken: list[int]) -> str:
    """Join the taken lines, with the blank lines and rules between them."""
    parts: list[str] = []
    for previous, at in zip([taken[0], *taken], taken, strict=False):
        between = lines[previous + 1 : at]
        is_layout = not any(char.isalnum() for line in between for char in line)
        gap = [""] if "" in between else []
        parts += [*(between if is_layout else gap), lines[at]]
    return "\n".join(parts)
