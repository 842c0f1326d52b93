"""Merging two edits of a store file. Where both changed the same line, both lines stay."""

from mnemo.changes import hunks
from mnemo.markdown.frontmatter import body_start
from mnemo.markdown.merging import merge_with_frontmatter


def merge(base: str | None, mine: str | None, theirs: str | None) -> str | None:
    """Apply to `theirs` what changed from `base` to `mine`. None is no file; an edit outlasts a removal."""
    if mine in (base, theirs):
        return theirs
    if theirs == base:
        return mine
    if mine is None or theirs is None:
        return theirs if mine is None else mine
    if base and not body_start(theirs):  # frontmatter, too, outlasts its removal
        theirs = base[: body_start(base)] + theirs
    # A property cannot stand twice, so theirs wins where both changed one.
    return merge_with_frontmatter(base or "", mine, theirs, _merge_lines, prefer="theirs")


def _merge_lines(base: str, mine: str, theirs: str) -> str:
    """Apply my edits where their lines are now. Unlike in a sync, a line is found even if they moved it."""
    lines = hunks.lines_of(theirs)
    their_new = set(lines) - set(hunks.lines_of(base))
    my_lines = hunks.lines_of(mine)
    kept = set(my_lines)
    for hunk in hunks.diff(base, mine):
        above = next((line for line in reversed(my_lines[: hunk.at]) if line.strip()), None)
        at = lines.index(above) + 1 if above is not None and above in lines else 0 if base and not above else len(lines)
        if hunk.above == "" and lines[at : at + 1] == [""]:
            at += 1
        for line in hunk.removed:
            if line in lines[at:] and (line.strip() or lines[at] == line):
                at = lines.index(line, at)
                del lines[at]
            elif line in lines and line.strip() and line not in kept:
                at -= 1
                lines.remove(line)
        added = [line for line in hunk.added if not line.strip() or line not in their_new]
        if any(line.strip() for line in added):
            lines[at:at] = added if base else [line for line in added if line.strip()]
    return "".join(f"{line}\n" for line in lines)
