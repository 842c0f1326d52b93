"""Two versions of a store file made into one. Where both changed the same line, both lines stay."""

from mnemo.changes import hunks
from mnemo.markdown.frontmatter import body_start


def merge(base: str | None, mine: str | None, theirs: str | None) -> str | None:
    """`theirs`, with what changed from `base` to `mine`. None is no file; an edit outlasts a removal."""
    if mine in (base, theirs):
        return theirs
    if theirs == base:
        return mine
    if mine is None or theirs is None:
        return theirs if mine is None else mine
    (base_head, base_body), (my_head, my_body), (their_head, their_body) = map(_parts, (base or "", mine, theirs))
    return _header(base_head, my_head, their_head) + _body(base_body, my_body, their_body)


def _parts(text: str) -> tuple[str, str]:
    start = body_start(text)
    return text[:start], text[start:]


def _header(base: str, mine: str, theirs: str) -> str:
    """A property cannot stand twice, so theirs wins where both changed one."""
    if theirs == base or not theirs:
        return mine
    old, new, merged = _properties(base), _properties(mine), _properties(theirs)
    for key in {**old, **new}:
        if merged.get(key) == old.get(key):
            merged[key] = new.get(key, "")
    return f"---\n{''.join(merged.values())}---\n"


def _properties(header: str) -> dict[str, str]:
    """Each property's lines, as they are written."""
    found: dict[str, str] = {}
    key = ""
    for line in hunks.lines_of(header)[1:-1]:
        if line[:1] not in ("", " ", "\t", "-", "#"):
            key = line.partition(":")[0]
        found[key] = f"{found.get(key, '')}{line}\n"
    return found


def _body(base: str, mine: str, theirs: str) -> str:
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
