"""The texts that result from a set of moves."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from mnemo.curate.split.outline import Heading, Outline, Section
from mnemo.curate.split.relinking import Relinker
from mnemo.errors import MnemoError
from mnemo.hosts import instructions
from mnemo.hosts.claude.rule_header import entries_for, read_header, render_header
from mnemo.markdown import frontmatter
from mnemo.text.titles import one_line

_POINTER_TITLE_CHARS = 80
_POINTER_GLOB_CHARS = 60


class Target(NamedTuple):
    """A new rule file."""

    path: Path
    paths: tuple[str, ...]
    sections: list[Section]  # in the file's order
    by_reach: tuple[str, ...]  # its globs, the one with the most files first


class Rewritten(NamedTuple):
    texts: dict[Path, str]  # the new files, then the source
    pointers: dict[Section, str]  # by the section in whose place each stands
    moved_anchors: set[str]


def rewrite(outline: Outline, source: Path, targets: Sequence[Target], base: Path) -> Rewritten:
    homes = {line: each.path for each in targets for part in each.sections for line in range(part.start, part.end)}
    context = {each.path: _context(each.sections, outline) for each in targets}
    copied = {path: [heading for above in own.values() for heading in above] for path, own in context.items()}
    relinker = Relinker(outline, source, homes, copied)
    texts = {}
    for target in targets:
        blocks: list[str] = []
        for section in target.sections:
            blocks += (
                f"{'#' * each.level} {instructions.escape(each.title)}" for each in context[target.path][section]
            )
            blocks.append("\n".join(relinker.lines[section.start : section.end]))
        body = _with_definitions("\n\n".join(blocks), relinker.missing_definitions(target.path))
        texts[target.path] = f"{render_header(target.paths)}\n{body}\n"

    pointers = {each.sections[0]: _pointer(each.sections, each, base) for each in targets}
    for target in targets:
        for section in target.sections[1:]:
            if _leaves_heading_bare(section, outline, homes, pointers):
                pointers[section] = _pointer([section], target, base)
    kept = _with_pointers(relinker.lines, homes, {section.start: text for section, text in pointers.items()})
    texts[source] = _with_definitions("\n".join(kept), relinker.missing_definitions(source)) + "\n"
    return Rewritten(texts, pointers, relinker.moved_anchors)


def with_scope(text: str, paths: Sequence[str]) -> str:
    """An always-on rule file's text, with `paths:`."""
    has_header = frontmatter.body_start(text) and frontmatter.split(text).properties
    scoped = (
        frontmatter.set_properties(text, {"paths": entries_for(paths)}) if has_header else render_header(paths) + text
    )
    if read_header(scoped).paths != tuple(paths):
        raise MnemoError("Claude Code would not read `paths:` in that file's frontmatter; simplify it, or remove it")
    return scoped


def _context(sections: Sequence[Section], outline: Outline) -> dict[Section, list[Heading]]:
    """The headings to repeat above each section: "Naming" says little without the "Frontend" that it was under."""
    found, seen = {}, set[Section]()
    for section in sections:
        above = [each for each in section.ancestors if each not in seen]
        is_title = outline.root.children == above[:1] and not (section.is_passage and section.parent in above[:1])
        found[section] = [each.heading for each in above[is_title:]]
        seen.update(above)
    return found


def _leaves_heading_bare(section: Section, outline: Outline, gone: Container[int], pointed: Iterable[Section]) -> bool:
    """Whether the heading above would have nothing below it, not even a pointer."""
    above = section.parent
    if not above or any(map(above.holds, pointed)):
        return False
    return all(line in gone or not outline.lines[line].strip() for line in range(above.heading.end, above.end))


def _pointer(sections: Sequence[Section], target: Target, base: Path) -> str:
    bare = (re.sub(r'[`<>\[\]"“”]', "", section.title) for section in sections)
    titles = (one_line(re.sub(r"^[\W\d_]+(?=\w)|[\s.:]+$", "", title), _POINTER_TITLE_CHARS) for title in bare)
    subject = _first_few(list(dict.fromkeys(titles)), "; ", _POINTER_TITLE_CHARS).lstrip("#>-+*=~| ") or "More"
    listed = [f"`{glob.removeprefix('/')}`" for glob in target.by_reach if not glob.startswith("!")]
    where = _first_few(listed, ", ", _POINTER_GLOB_CHARS)
    return instructions.escape(f"{subject}: read `{target.path.relative_to(base).as_posix()}` when working on {where}.")


def _first_few(items: Sequence[str], separator: str, room: int) -> str:
    """As many whole ones as fit, and at least one."""
    fitting = max(1, sum(end - len(separator) <= room for end in accumulate(len(each + separator) for each in items)))
    return separator.join(items[:fitting]) + " etc" * (fitting < len(items))


def _with_pointers(lines: Sequence[str], homes: Mapping[int, Path], pointers: Mapping[int, str]) -> list[str]:
    """The lines that stay. Each pointer is a paragraph of its own."""
    kept: list[str] = []
    is_in_gap = needs_blank = False
    for number, line in enumerate(lines):
        if number in pointers:
            kept += [""] * bool(kept and kept[-1].strip()) + [pointers[number]]
            is_in_gap = needs_blank = True
        elif number in homes:
            is_in_gap = True
        elif is_in_gap and not line.strip():
            needs_blank = True
        else:
            kept += [""] * (needs_blank and bool(kept[-1].strip())) + [line]
            is_in_gap = needs_blank = False
    while is_in_gap and not kept[-1].strip():
        kept.pop()
    return kept


def _with_definitions(text: str, definitions: Sequence[str]) -> str:
    return "\n".join([instructions.closed(text), "", *definitions]) if definitions else text
