"""Telling which mentions are dead: not there, though the text and the checkout both suggest that they should be."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mnemo.errors import MnemoError
from mnemo.git import history
from mnemo.health.checkout import Checkout
from mnemo.health.references import names, reading
from mnemo.health.references.mention import Mention, extension
from mnemo.health.references.scripts import Scripts
from mnemo.health.references.wording import Wording
from mnemo.hosts.claude.rules import leaves_project
from mnemo.textfile import read_text

_MOST_PLACES = 20  # where one short path is looked for


class Document(NamedTuple):
    path: Path
    text: str
    base: str = ""  # the folder that it speaks for, from the top of the checkout


class Dead(NamedTuple):
    document: Document
    mention: Mention
    line: int
    old: str | None = None  # the path that git knew it by
    new: str | None = None
    start: str = ""  # the folder that the mention leads from
    defined_in: str | None = None  # the file that lacks a script
    why: str = ""


class _Missing(NamedTuple):
    mention: Mention
    path: str  # as meant: with forward slashes, no quoting, and the entries above it in a tree
    places: dict[str, str]  # where it would be, the likeliest first, each with the folder that it leads from
    is_elsewhere: bool  # there is such a path, but deeper down


class Judge:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._scripts = Scripts(checkout)

    def dead(self, documents: Iterable[Document]) -> list[Dead]:
        suspects = [suspect for document in documents for suspect in self._suspects(document)]
        probes = [self._ignore_probes(places) for _, places in suspects]
        ignored = self._checkout.would_ignore({path for each in probes for path in each})
        return [
            dead
            for (dead, _), each in zip(suspects, probes, strict=True)
            if ignored.isdisjoint(each) and (hasattr(self, "debug") or not dead.why.startswith(("-", "bare")))
        ]

    def _suspects(self, document: Document) -> Iterator[tuple[Dead, list[str]]]:
        wording, found = Wording(document.text), reading.mentions(document.text)
        missing = {mention: self._missing(mention, document) for mention in found if mention.form != "script"}
        alive = [mention for mention, each in missing.items() if each is None and self._is_known(mention)]
        absent, gone_folders = set(), set()
        for mention in found:
            if mention.form == "script":
                lacking = self._scripts.lacking(mention, document.base)
                if lacking and not wording.verdict(mention) and not names.is_placeholder_script(mention.written):
                    yield (
                        Dead(
                            document, mention, wording.line_of(mention).number, defined_in=lacking[0].path, why="script"
                        ),
                        [],
                    )
                continue
            if not (each := missing[mention]) or self._is_excused(each):
                continue
            if mention.form == "tree" and mention.folder in gone_folders:
                gone_folders.add(each.path)
                continue
            verdict = wording.verdict(mention)
            old = self._former(each, document)
            why = ""
            if verdict == "absent":
                why = "-absent"
            elif old and (not verdict or "/" in each.path or mention.form == "link"):
                why = "history" + ("-doubt" if verdict else "")
            elif each.is_elsewhere:
                continue
            elif names.is_placeholder(each.path):
                why = "-placeholder"
            elif verdict:
                why = "-doubt"
            else:
                why = self._evidence(each, alive, wording) or "-weak"
            if mention.form == "tree":
                gone_folders.add(each.path)
            new = self._checkout.new_path(old) if old else None
            places = [old] if old else [next(iter(each.places)), *self._homes(each)]
            yield (
                Dead(
                    document, mention, wording.line_of(mention).number, old, new, self._start(each, old or ""), why=why
                ),
                places,
            )

    def _missing(self, mention: Mention, document: Document) -> _Missing | None:
        """None if it is there, or is no path of this checkout."""
        top = self._checkout.top
        path = (unquote(mention.written) if mention.form == "link" else mention.written).replace("\\", "/")
        if path.startswith(f"{top.as_posix()}/"):
            path = path.removeprefix(top.as_posix())
        elif names.is_foreign(path, mention.form) or mention.folder.startswith(("~", "$")):
            return None
        if mention.form == "tree":
            path = posixpath.join(mention.folder, path.lstrip("/"))
        places = self._places(path, mention, document)
        if not places or any(os.path.lexists(os.path.join(top, place)) for place in places):
            return None
        if mention.form == "link" and os.path.lexists(document.path.parent / path.lstrip("/")):
            return None  # beside a topic file
        if any(self._is_there(place) for place in places):
            return None
        path = posixpath.normpath(path).lstrip("/")
        return _Missing(mention, path, places, self._is_elsewhere(path, mention))

    def _places(self, path: str, mention: Mention, document: Document) -> dict[str, str]:
        top, parent = self._checkout.top, document.path.parent
        own = ["/".join(parent.relative_to(top).parts)] if parent.is_relative_to(top) else []
        above = [document.base]
        while above[-1]:
            above.append(posixpath.dirname(above[-1]))
        is_relative = mention.form == "link" and not document.text.endswith("mdc:", 0, mention.start)
        starts = [*own, *above] if is_relative and not path.startswith("/") else [*above, *own]
        if mention.folder and mention.form != "tree":
            starts = [*(posixpath.join(start, mention.folder) for start in starts), *starts]
        places = [posixpath.normpath(posixpath.join(start, path.lstrip("/"))) for start in starts]
        if places[0].startswith(("../", "/")):
            return {}
        pairs = zip(places, starts, strict=True)
        return {place: start for place, start in pairs if not place.startswith(("..", "/")) and "\0" not in place}

    def _is_there(self, place: str) -> bool:
        """Also if it is in a submodule or behind a link, both of which git lists as a file."""
        present = self._checkout.present
        if any(spelling in present for spelling in names.spellings(place)):
            return True
        while place := posixpath.dirname(place):
            if present.has_file(place):
                return True
        return False

    def _is_elsewhere(self, path: str, mention: Mention) -> bool:
        """Whether it could be short for a path that is there, or starts with a name for the checkout itself."""
        present, tail = self._checkout.present, re.sub(r"^(?:\.\./)+", "", path)
        first, _, rest = tail.partition("/")
        if any(present.ending_in(spelling) for spelling in names.spellings(tail)):
            return True
        if rest and first not in present and (rest in present or (mention.form == "tree" and present.ending_in(rest))):
            return True
        if mention.form == "link":
            return False
        steps = ".*".join(f"/{re.escape(name)}(?![^/])" for name in tail.split("/")[:-1][:6])
        alike = (
            each
            for spelling in names.spellings(tail)
            for each in present.named(posixpath.basename(spelling))[:_MOST_PLACES]
        )
        return any(re.search(steps, f"/{posixpath.dirname(each)}") for each in alike)

    def _is_known(self, mention: Mention) -> bool:
        return bool(extension(mention.written) or "/" in mention.written) and mention.form != "argument"

    def _is_excused(self, missing: _Missing) -> bool:
        present, parts = self._checkout.present, missing.path.split("/")
        if names.is_generated(missing.path, lambda folder: bool(present.ending_in(folder))):
            return True
        return any("/".join(parts[at:]) in self._ignored_names for at in range(len(parts)) if not at)

    def _former(self, missing: _Missing, document: Document) -> str | None:
        """The path by which git knew it, if that is surely what the text means."""
        checkout, mention = self._checkout, missing.mention
        if not names.could_be_path(missing.path, mention):
            return None
        if missing.is_elsewhere and ("/" not in missing.path and mention.form not in ("link", "run")):
            return None
        old = next((place for place in missing.places if place in checkout.past), None)
        if missing.is_elsewhere:
            if not old or not checkout.new_path(old) or not document.path.is_relative_to(checkout.top):
                return None
            before = self._text_before(checkout.left_in(old), document.path.relative_to(checkout.top).as_posix())
            return old if mention.written in before else None
        if old:
            return old
        alike = [each for each in checkout.past.ending_in(missing.path) if each.startswith(document.base)]
        return alike[0] if alike else None

    def _start(self, missing: _Missing, old: str) -> str:
        if missing.mention.form != "tree" and old in missing.places:
            return missing.places[old]
        depth = len((missing.mention.written if missing.mention.form == "tree" else missing.path).strip("/").split("/"))
        return "/".join(old.split("/")[:-depth])

    def _text_before(self, commit: str, path: str) -> str:
        if (commit, path) not in self._earlier_texts:
            self._earlier_texts[commit, path] = history.text_before(self._checkout.top, commit, path)
        return self._earlier_texts[commit, path]

    @cached_property
    def _earlier_texts(self) -> dict[tuple[str, str], str]:
        return {}

    def _evidence(self, missing: _Missing, alive: Sequence[Mention], wording: Wording) -> str:
        mention, path = missing.mention, missing.path
        is_file = extension(path) in names.EXTENSIONS
        is_folder = mention.written.endswith("/")
        if mention.form == "link":
            return "link" if is_file or "/" in path else ""
        if mention.form == "argument" or not names.could_be_path(path, mention):
            return ""
        first = path.partition("/")[0]
        if mention.form == "tree":
            return "tree" if self._homes(missing) and "/" in path else ""
        if "/" in path:
            is_anchored = any(
                place.removesuffix(path) + first in self._checkout.present.folders for place in missing.places
            )
            if is_anchored:
                return "anchored" if is_file or is_folder else "anchored-noext"
            if is_file or is_folder:
                return "homed" if self._homes(missing) else "unanchored"
            return ""
        if mention.form == "run":
            return "run"
        return "bare" if is_file and mention.form == "code" else "barefolder" if is_folder else ""

    def _homes(self, missing: _Missing) -> list[str]:
        """Where it would be, below the folders that are called what its own is."""
        present, (folder, name) = self._checkout.present, posixpath.split(missing.path)
        homes = present.ending_in(folder) if folder else []
        if missing.mention.form == "tree" and not homes and folder:
            rest = folder.partition("/")[2]
            homes = [rest] if rest in present.folders else []
        return [posixpath.join(home, name) for home in homes[:_MOST_PLACES]]

    def _ignore_probes(self, places: list[str]) -> list[str]:
        """A pattern may be for a folder only, or for all that is in it."""
        return [probe for place in places for probe in ([place] if extension(place) else [place, f"{place}/-"])]

    @cached_property
    def _ignored_names(self) -> set[str]:
        """The ends of the paths that any .gitignore spells out, for mentions that do not say in which folder."""
        found, top = set(), self._checkout.top
        for file in self._checkout.present.named(".gitignore"):
            with suppress(OSError, MnemoError):
                text = "" if leaves_project(top / file, top) else read_text(top / file)
                for line in re.findall(r"(?m)^[^#!\s].{0,200}", text):
                    parts = line.strip().rstrip("*").strip("/").split("/")
                    found.update("/".join(parts[at:]) for at in range(len(parts)))
        return found
