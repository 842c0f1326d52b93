"""From what a user typed to one note."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from mnemo.errors import MnemoError
from mnemo.memory import fingerprint
from mnemo.search.documents import INSTRUCTION
from mnemo.search.index import Entry
from mnemo.search.recall import Searcher
from mnemo.search.terms import storable
from mnemo.textfile import fold
from mnemo.vault.names import note_name, safe_name
from mnemo.vault.resolve import link_key

_SHORTEST_ID = 4


class UnknownRefError(MnemoError):
    pass


def find_note(searcher: Searcher, ref: str) -> Entry:
    """`ref` is an id, a unique start or end of one, a title, a path or FILE:LINE. A note goes before its copies."""
    wanted = storable(ref).replace("\0", "").strip().removeprefix("[[").removesuffix("]]")
    passages: list[Entry] = []  # of CLAUDE.md and the like, which are meant only if no memory is
    for found in _own_first(_readings(searcher, wanted)) if wanted else ():
        passages += (entry for entry in found if is_passage(entry))
        found = [entry for entry in found if not is_passage(entry)]
        found = [entry for entry in found if not (searcher.for_agent and searcher.main_home(entry).private)]
        found = [entry for entry in found if entry.home == "vault"] or found
        # A line in CLAUDE.md has no id, but is one memory with a copy that has the same text and an id.
        identified = {entry.digest for entry in found if entry.id and entry.home != "vault"}
        found = [entry for entry in found if entry.id or entry.digest not in identified]
        if len({entry.path for entry in found}) > 1 and found[0].home != "vault":  # they may be one note's copies
            found = [each for each in searcher.marked(f"text:{fingerprint(wanted)}") if each.home == "vault"] or found
        notes = [entry for entry in found if entry.role != "hub"] or found
        paths = sorted({entry.path for entry in notes})
        if len(paths) > 1 and (notes[0].home == "vault" or len({entry.id or entry.path for entry in notes}) > 1):
            raise MnemoError(
                f"“{wanted[:60]}” could be {len(paths)} notes ({'; '.join(paths[:3])}); give a path or an id"
            )
        if notes and notes[0].home != "vault" and notes[0].id and notes[0].kind != "rule":
            return _rule(searcher, notes[0].id) or notes[0]  # a copy may have stayed when its note became a rule
        if notes:
            return notes[0]
    if passages:
        return passages[0]
    raise UnknownRefError(f"no note has the id, title or path “{wanted[:60]}”; look for it with `mnemo recall`")


def find_to_show(searcher: Searcher, ref: str) -> Entry:
    """An id stands for what recall gave under it, which may be a team-mate's rewording of the user's note."""
    entry = find_note(searcher, ref)
    corrected = searcher.as_corrected(entry)
    return corrected if corrected.id == entry.id and ref.strip().lower() in (entry.id or "") else entry


def is_passage(entry: Entry) -> bool:
    return entry.home != "vault" and entry.kind == INSTRUCTION


def refuse_passage(entry: Entry) -> None:
    if is_passage(entry):
        raise UnknownRefError(f"that is line {entry.properties['line']} of {entry.path}, and no memory; edit it there")


def _own_first(readings: Iterator[list[Entry]]) -> Iterator[list[Entry]]:
    """A file from a repository could give itself the end of a note's id as its own id or title."""
    later = []
    for found in readings:
        later.append([entry for entry in found if entry.is_untrusted])
        yield [entry for entry in found if not entry.is_untrusted]
    yield from later


def _readings(searcher: Searcher, ref: str) -> Iterator[list[Entry]]:
    """The entries that `ref` could name, for each way of reading it, most exact first."""
    yield searcher.marked(f"id:{ref.lower()}")
    named = searcher.find("key = ?", link_key(ref.replace("\\", "/")))
    for path in _as_paths(searcher.index.root, ref):
        yield [entry for entry in named if entry.path in (path, f"{path}.md")]
        yield [entry for entry in named if fold(entry.path) in (fold(path), fold(f"{path}.md"))]
    ending = fold(f"/{ref}").removesuffix(".md")
    yield [entry for entry in named if fold(f"/{entry.path}").removesuffix(".md").endswith(ending)]
    yield searcher.marked(f"title:{fold(ref)}")
    yield searcher.marked(f"alias:{fold(ref)}")
    for spelling in (note_name, safe_name):  # typed without its backticks; a note known only by an escaped name
        yield searcher.marked(f"title:{fold(spelling(ref))}")
    yield searcher.find("source != '' AND path = ?", storable(os.path.abspath(os.path.expanduser(ref))))
    yield searcher.marked(f"text:{fingerprint(ref)}")
    if place := re.fullmatch(r"(.+):([0-9]{1,9})", ref):
        in_file = searcher.in_file(storable(os.path.abspath(os.path.expanduser(place[1]))))
        yield [entry for entry in in_file if entry.properties.get("line") == int(place[2])]
    if len(ref) >= _SHORTEST_ID:
        starts_or_ends = "mark >= 'id:' AND mark < 'id;' AND (instr(mark, ?) = 1 OR substr(mark, ?) = ?)"
        with_id = f"row IN (SELECT row FROM marks WHERE {starts_or_ends})"
        yield searcher.find(with_id, f"id:{ref.lower()}", -len(ref), ref.lower())
        yield [*filter(None, [_rule(searcher, ref)])]


def _rule(searcher: Searcher, ref: str) -> Entry | None:
    from mnemo.search.saved_rules import find_rule

    return find_rule(searcher, ref)


def _as_paths(root: Path, ref: str) -> Iterator[str]:
    if "/" in ref or os.sep in ref or ref.lower().endswith(".md"):
        yield ref.replace("\\", "/").removeprefix("./")
        for resolve in (os.path.abspath, os.path.realpath):
            path, base = Path(resolve(os.path.expanduser(ref))), resolve(root)
            if path.is_relative_to(base):
                yield path.relative_to(base).as_posix()
