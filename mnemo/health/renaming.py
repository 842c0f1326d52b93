"""Giving a file another name, together with every link to it."""

import json
import os
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial

from mnemo.changes.plan import Plan
from mnemo.errors import MnemoError
from mnemo.health.subject import Subject
from mnemo.markdown.code import code_spans
from mnemo.markdown.frontmatter import body_start
from mnemo.textfile import fold, read_text
from mnemo.vault.links import Link, scan
from mnemo.vault.note import stem
from mnemo.vault.resolve import choose, link_key

_CANVAS_FIELD = r'("(file|text)"\s*:\s*)("(?:[^"\\]|\\.)*+")'
_CUTS_A_LINK_SHORT = "#|[]"

Reaches = Callable[[str], bool]


class Renamer:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    def plan(self, path: str, new_name: str, plan: Plan) -> None:
        root, graph = self._subject.root, self._subject.graph
        new_path = root / posixpath.dirname(path) / new_name
        if not os.path.lexists(root / path):
            return
        if os.path.lexists(new_path):
            raise MnemoError(f"{new_name} is taken; rename it by hand")
        sources = {*graph.incoming.get(path, ()), *([path] if path in self._subject.by_path else [])}
        if any(mark in stem(path) for mark in _CUTS_A_LINK_SHORT):  # the index knows no such link
            sources.update(source for source, text in self._texts.items() if fold(stem(path)) in text)
        for source in sorted(sources):
            if (text := plan.read(root / source)) is not None:
                reaches = partial(self._reaches, path, source)
                relink = _relink_canvas if source.lower().endswith(".canvas") else _relink
                plan.write(root / source, relink(text, path, new_name, reaches))
        plan.move(root / path, new_path)

    def _reaches(self, path: str, source: str, target: str) -> bool:
        candidates = self._subject.graph.paths_by_key.get(link_key(target))
        return bool(candidates and choose(target, source, candidates) == path)

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts = {}
        for entry in self._subject.entries:
            with suppress(OSError, MnemoError):
                texts[entry.path] = fold(read_text(self._subject.root / entry.path))
        return texts


def _relink(text: str, path: str, new_name: str, reaches: Reaches) -> str:
    links = [link for link in scan(text).links if reaches(link.target)] + _spelled_out(text, path, reaches)
    pieces, position, body = [], 0, body_start(text)
    for link in sorted(links, key=lambda link: link.target_start):
        if link.target_start < position:
            continue
        folder, slash, name = link.target.rpartition("/")
        target = folder + slash + (new_name if name.lower().endswith(".md") else stem(new_name))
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
    code = list(code_spans(text, body_start(text))) if found else []
    return [
        Link(match[1], 0, *match.span(), *match.span(1), embed=False, wiki=True)
        for match in found
        if not any(start <= match.start() < end for start, end in code)
    ]


def _relink_canvas(text: str, path: str, new_name: str, reaches: Reaches) -> str:
    def relinked(field: re.Match[str]) -> str:
        try:
            old = json.loads(field[3])
        except ValueError:
            return field[0]
        if field[2] == "text":
            new = _relink(old, path, new_name, reaches)
        else:
            new = posixpath.join(posixpath.dirname(old), new_name) if reaches(old) else old
        return field[0] if new == old else field[1] + json.dumps(new, ensure_ascii=False)

    return re.sub(_CANVAS_FIELD, relinked, text)
