"""Writing a new path in the place and style of the old one."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from mnemo.health.references.judging import Dead
from mnemo.health.references.mention import Mention

_SAFE_IN_COMMANDS = r"[\w.@+][\w./@+-]*"
_SAFE_IN_TEXT = r"[\w./@+\[\]()$-]+"


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edits(dead: Dead) -> list[Edit]:
    """Empty if git knows no new path, or it cannot simply take the old one's place."""
    mention, text = dead.mention, dead.document.text
    if dead.may_be_elsewhere or not (dead.former and dead.former.new):
        return []
    old, new = dead.former.old, dead.former.new
    if not (spelling := _spelling(mention, text, old, new, dead.former.start)):
        return []
    found = [Edit(mention.start, mention.end, spelling)]
    # A link's label often repeats the path, or its last name.
    near = text[max(mention.start - 400, 0) : mention.start]
    if label := re.search(r"\[`?([^\[\]`\n]+?)/?`?\]\((?:mdc:|<)?$", near):
        names = {posixpath.basename(old): posixpath.basename(new), old: new}
        names[mention.written.rstrip("/")] = spelling.rstrip("/")
        if label[1] in names and not re.search(r"[`\r\n]", names[label[1]]):
            start = mention.start - len(near) + label.start(1)
            found.append(Edit(start, start + len(label[1]), names[label[1]]))
    return found


def rewritten(text: str, changes: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for start, end, new in sorted(changes):
        if start >= position:
            pieces += [text[position:start], new]
            position = end
    return "".join([*pieces, text[position:]])


def _spelling(mention: Mention, text: str, old: str, new: str, folder: str) -> str | None:
    written = mention.written.replace("\\", "/")
    path, start = posixpath.relpath(f"/{new}", f"/{folder}"), ""
    if path.startswith("../"):
        if mention.form == "tree":
            return None  # the entry belongs under another branch
        is_relative = mention.form == "link" or mention.folder or written.startswith(("./", "../"))
        path = path if is_relative and not written.startswith("/") else new
    if written.startswith("/"):
        start = written.rstrip("/").removesuffix(old) if written.rstrip("/").endswith(old) else "/"
    elif not path.startswith("../") and (
        written.startswith("./") or (mention.form == "run" and "/" in written and "/" not in path)
    ):
        start = "./"
    if text.endswith(("](", "](mdc:", "]: "), 0, mention.start):
        path = re.sub(r"[\s()<>#?%\"\\]", lambda character: quote(character[0], safe=""), path)
    elif not re.fullmatch(
        _SAFE_IN_COMMANDS if mention.form in ("run", "argument") else _SAFE_IN_TEXT,
        path.replace(" ", "") if text.endswith("](<", 0, mention.start) else path,
    ):
        return None
    spelling = start + path + "/" * written.endswith("/")
    return spelling.replace("/", "\\") if "\\" in mention.written else spelling
