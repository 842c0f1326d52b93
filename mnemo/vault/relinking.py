"""Making a note's or a canvas's links follow a file to its new name or folder."""

import json
import posixpath
import re
from collections.abc import Callable

from mnemo.markdown.frontmatter import body_start
from mnemo.vault.canvas import is_canvas
from mnemo.vault.links import Link, linkable, scan
from mnemo.vault.note import stem

_CANVAS_FIELD = r'("(file|text)"\s*:\s*)("(?:[^"\\]|\\.)*+")'

Reaches = Callable[[str], bool]


def relinked(text: str, source: str, path: str, new_path: str, reaches: Reaches) -> str:
    """The text of the file `source`. `reaches` says whether a link's target leads to `path`."""

    def retargeted(target: str, is_wiki: bool) -> str:
        folder, slash, name = target.rpartition("/")
        new_folder, _, new_name = new_path.rpartition("/")
        if new_folder != posixpath.dirname(path) and (slash or not is_wiki):
            is_relative = target.startswith(".") or not is_wiki
            folder = posixpath.relpath(f"/{new_folder}", f"/{posixpath.dirname(source)}") if is_relative else new_folder
            folder, slash = ("", "") if folder in ("", ".") else (folder, "/")
        return folder + slash + (new_name if name.lower().endswith(".md") else stem(new_name))

    return (_relink_canvas if is_canvas(source) else _relink)(text, path, retargeted, reaches)


def _relink(text: str, path: str, retargeted: Callable[[str, bool], str], reaches: Reaches) -> str:
    links = [link for link in scan(text).links if reaches(link.target)] + _spelled_out(text, path, reaches)
    pieces, position, body = [], 0, body_start(text)
    for link in sorted(links, key=lambda link: link.target_start):
        if link.target_start < position:
            continue
        target = retargeted(link.target, link.wiki)
        if not link.wiki and text[link.target_start - 1] != "<":
            target = re.sub(r"[ %()]", lambda mark: f"%{ord(mark[0]):02X}", target)
        if link.start < body and text[link.start - 1] == "'":
            target = target.replace("'", "''")
        pieces += [text[position : link.target_start], target]
        position = link.target_end
    return "".join([*pieces, text[position:]])


def _spelled_out(text: str, path: str, reaches: Reaches) -> list[Link]:
    """Links such as `[[C# tips]]`, which were meant for the file but cannot reach it under its old name."""
    pattern = rf"(?i)\[\[((?:[^\[\]|#\n]{{0,500}}/)?{re.escape(stem(path))}(?:\.md)?)(?=\]\]|\\?\||#)"
    found = [match for match in re.finditer(pattern, text) if reaches(match[1])]
    prose = linkable(text, body_start(text)) if found else ""
    return [
        Link(match[1], 0, *match.span(), *match.span(1), embed=False, wiki=True)
        for match in found
        if prose[match.start()] == "["
    ]


def _relink_canvas(text: str, path: str, retargeted: Callable[[str, bool], str], reaches: Reaches) -> str:
    def revised(field: re.Match[str]) -> str:
        try:
            old = json.loads(field[3])
        except ValueError:
            return field[0]
        if field[2] == "text":
            new = _relink(old, path, retargeted, reaches)
        else:
            new = retargeted(f"/{old}", True).removeprefix("/") if reaches(old) else old
        return field[0] if new == old else field[1] + json.dumps(new, ensure_ascii=False)

    return re.sub(_CANVAS_FIELD, revised, text)
