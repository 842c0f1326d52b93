"""The files that an instruction file speaks for, and which of them a word or a path stands for."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from mnemo.curate.split.source import Source
from mnemo.git.listing import Listing
from mnemo.hosts.claude import globs
from mnemo.hosts.glob_forms import Forms
from mnemo.scope.areas import SECONDARY, Area, Areas, union
from mnemo.scope.findings import is_instructions
from mnemo.scope.languages import DOCS_FAMILY
from mnemo.scope.places import DOCS, TESTS, Place
from mnemo.scope.survey import DEFINING, Survey, read_start
from mnemo.text.stemming import stem_prefix
from mnemo.text.words import split_humps

IDENTIFIER = r"(?<![\w/-])(?=\w*(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z]))[A-Za-z_]\w{4,80}+(?![/-]\w)"

_MAX_FILES = 20_000  # of more, an even sample is taken
_MAX_READ_BYTES = 40_000_000
_FILE_BYTES = 100_000
_RECURRING = 5
_SCRIPTS = "sh bash ps1 bat"
_WORDS_ONLY = bytes(byte if chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(128)) + b" " * 128


class Holders(NamedTuple):
    using: int = 0
    defining: int = 0


class Scope(NamedTuple):
    globs: tuple[str, ...]
    why: str
    name: str = ""  # for a rule file that several sections share
    members: int = 0
    is_sure: bool = False  # a heading gives it


class Tree:
    """Paths start at the folder that the file speaks for. Sets of files are bit masks, as in `Survey`."""

    def __init__(self, top: Path, source: Source, files: Sequence[str]) -> None:
        self._folder, self._text = source.folder, source.content.text
        self.prefix = _prefix(source.folder, source.base)
        self._from_base = _below(files, _prefix(source.base, top))
        self.written = cache(Forms(source.base, partial(globs.candidates, paths=self._from_base)).for_writing)
        own = [path for path in _below(self._from_base, self.prefix) if not is_instructions(path)]
        self.listing = Listing(own)
        if len(own) > _MAX_FILES:
            named = (path for path in own if path.rpartition("/")[2] in self._words)
            own = [*own[:: len(own) // _MAX_FILES + 1], *named]
        self.survey = survey = Survey(source.folder, own, (), own)
        self.areas = areas = Areas(survey)
        self.tests = self.place(TESTS).members
        self.docs = areas.families.get(DOCS_FAMILY, 0)
        aside = survey.among(path for path in survey.files if re.search(SECONDARY, path.rpartition("/")[0].lower()))
        self.aside = aside | areas.of_place(DOCS).members
        self.product = areas.text & ~(self.tests | self.docs | self.aside)  # what is written by hand, and shipped
        self.code = self.product & areas.code
        self._counts: dict[tuple[str, ...], int] = {}

    def share(self, members: int) -> float:
        """How much of the repository these files are, by the files that people write."""
        written = self.areas.text or self.survey.all
        return (members & written).bit_count() / (written.bit_count() or 1)

    def code_share(self, members: int) -> float:
        return (members & self.code).bit_count() / (self.code.bit_count() or 1)

    def place(self, place: Place) -> Area:
        """Without the folders that only have its name, as `docs/specs` has that of tests."""
        area, survey = self.areas.of_place(place), self.survey
        runs = self.areas.code | self.areas.families.get(_SCRIPTS, 0)
        false = [each for each in area.folders if not survey.under(each) & runs or re.match(r"docs?/", each)]
        folders = tuple(each for each in area.folders if each not in false)
        return area._replace(members=area.members & ~union(map(survey.under, false)), folders=folders)

    def count(self, scope: tuple[str, ...]) -> int:
        if scope not in self._counts:
            self._counts[scope] = sum(1 for _ in globs.matching(scope, self._from_base))
        return self._counts[scope]

    def globs_of(self, areas: Iterable[Area]) -> tuple[str, ...]:
        """Starting where the rule file's globs do. `written` gives them the form that the file is to have."""
        found = without_narrower(glob for area in areas for glob in self.areas.globs(area))
        start = globs.escape(f"/{self.prefix}")
        if not self.prefix:
            return found
        return tuple(start + (glob[1:] if glob[0] == "/" else f"**/{glob.removeprefix('**/')}") for glob in found)

    def area_of(self, path: str) -> Area:
        """A folder, or one file."""
        if path in self.survey.folders:
            return Area(self.survey.under(path), (path,))
        return Area(self.survey.among([path]), (), globs=(globs.escape(f"/{path}"),))

    def places_of(self, word: str) -> list[str]:
        """The files or folders that a path, or the end of one, may stand for."""
        path = word.removeprefix("./").strip("/").removeprefix(self.prefix)
        path = re.sub(r"(?:^|/)[^/]*[*{<$].*", "", path)  # up to the first wildcard or placeholder
        if not path or (word.startswith("/") and path not in self.survey.folders):
            return [path] if path and self.survey.among([path]) else []
        if path in self.survey.folders or ("/" in path and self.survey.among([path])):
            return [path]
        found = self.listing.files_ending(path) or (self.listing.folders_ending(path) if "/" in word else [])
        if path in found:
            return [path]
        if not found and "/" in path and "." in path.rpartition("/")[2]:  # an example, or a file that has gone
            found = self.listing.folders_ending(path.rpartition("/")[0])[:1]
        return [each for each in found if self.area_of(each).members & ~(self.aside | self.tests)] or found

    def recurring(self, name: str) -> Area | None:
        """The folders or files of this name, if many parts of the code have one."""
        stem, dot, _ = name.partition(".")
        files = self.survey.among(self.listing.files_ending(name)) if dot else 0
        folders = tuple(each for each in self.areas.by_name.get(stem, ()) if self.survey.under(each) & self.code)
        if (files & self.code).bit_count() + len(folders) < _RECURRING:
            return None
        names = (name,) if files else ()
        return Area(files | union(map(self.survey.under, folders)), folders, names=names)

    def named_after(self, word: str) -> int:
        """The files that have this word in their name, or in that of a folder above them."""
        return self._by_word.get(stem_prefix(word.lower()), 0)

    @cached_property
    def holders(self) -> dict[str, Holders]:
        """The code that has each identifier of the instruction file. One pass does for all of its sections."""
        wanted = {name.encode() for name in re.findall(IDENTIFIER, self._text) if name.isascii()}
        using: dict[bytes, int] = defaultdict(int)
        defining: dict[bytes, int] = defaultdict(int)
        definition = re.compile(rf" (?:{DEFINING}) +(\w+)".encode())
        budget, root = _MAX_READ_BYTES, os.fspath(self._folder)
        for path in self.survey.paths(self.code) if wanted else ():
            data = read_start(f"{root}/{path}", _FILE_BYTES).translate(_WORDS_ONLY) if budget > 0 else b""
            budget -= len(data)
            if held := wanted.intersection(data.split()):
                bit, defined = self.survey.among([path]), {*definition.findall(b" " + data)}
                for name in held:
                    using[name] |= bit
                    defining[name] |= bit * (name in defined)
        return {name.decode(): Holders(members, defining[name]) for name, members in using.items()}

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(re.findall(r"[\w.-]*\w", self._text))

    @cached_property
    def _by_word(self) -> dict[str, int]:
        by_name: dict[str, int] = defaultdict(int)
        for folder, members in self.survey.folders.items():
            by_name[folder.rpartition("/")[2]] |= members
        for at, path in enumerate(self.survey.files):
            by_name[path.rpartition("/")[2].rsplit(".", 1)[0]] |= 1 << at
        found: dict[str, int] = defaultdict(int)
        for name, members in by_name.items():
            words = re.findall(r"[^\W_]+", split_humps(name).lower())
            for word in {*words, "".join(words)}:
                found[stem_prefix(word)] |= members
        return found

    def members_of(self, areas: Iterable[Area]) -> int:
        return union(area.members for area in areas)


def _prefix(folder: Path, top: Path) -> str:
    return "".join(f"{part}/" for part in folder.relative_to(top).parts)


def _below(files: Sequence[str], prefix: str) -> list[str]:
    return [path[len(prefix) :] for path in files if path.startswith(prefix)]


def without_narrower(scope: Iterable[str]) -> tuple[str, ...]:
    """The globs, without those inside another's folder."""
    found = list(dict.fromkeys(scope))
    folders = [glob for glob in found if glob.endswith("/**")]
    return tuple(glob for glob in found if not any(glob != each and glob.startswith(each[:-2]) for each in folders))
