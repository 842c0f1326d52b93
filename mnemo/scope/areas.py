"""The parts of a repository that a rule might govern: folders, languages in them, and the conventional places."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from mnemo.hosts.claude import globs
from mnemo.scope.languages import CODE_FAMILIES, OTHER_FAMILIES
from mnemo.scope.places import Place
from mnemo.scope.survey import Survey

# Folders whose files are seldom edited by hand, or are not the product's.
SECONDARY = r"(?:^|/)(?:\.(?!github\b)|vendor|third.?party|node_modules|examples?|fixtures|_?archive|generated|dist\b)"
_MAX_FOLDERS = 250
_MAX_GLOBS = 4  # for one area; past that, folders of one name are written as one glob


class Area(NamedTuple):
    members: int  # of the survey
    folders: tuple[str, ...]  # "" is the top
    extensions: tuple[str, ...] = ()  # none for every file
    names: tuple[str, ...] = ()  # globs for further files, in any folder
    place: Place | None = None
    globs: tuple[str, ...] = ()  # for one that someone has written down


class Areas:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.families = {
            family: members
            for family in (*CODE_FAMILIES, *OTHER_FAMILIES)
            if (members := union(survey.by_extension.get(extension, 0) for extension in family.split()))
        }
        self.code = union(self.families.get(family, 0) for family in CODE_FAMILIES)
        self.text = union(self.families.values())
        self.main_language = max((self.families.get(family, 0) for family in CODE_FAMILIES), key=int.bit_count)
        self._places: dict[Place, Area] = {}

    def of_place(self, place: Place) -> Area:
        if place not in self._places:
            is_named = re.compile(place.folders or "(?!)").fullmatch
            folders = _outermost(path for name, paths in self.by_name.items() if is_named(name) for path in paths)
            folders = tuple(folder for folder in folders if not re.search(SECONDARY, folder.rpartition("/")[0].lower()))
            if place.is_loose and "deploy" not in place.name:  # a Helm chart has `templates/ui` too
                settings = self.families.get("yml yaml", 0)
                folders = tuple(folder for folder in folders if self._survey.under(folder) & ~settings)
            members = union(map(self._survey.under, folders))
            names = []
            patterns = place.names if members else place.names or place.otherwise
            for name, files in self._named(patterns.split()).items():
                names += [name] if files & ~members else []
                members |= files
            self._places[place] = Area(members, folders, names=tuple(names), place=place)
        return self._places[place]

    def candidates(self, favoured: Iterable[str], places: Iterable[Place]) -> list[Area]:
        """The areas to score: `places`, the largest folders and the `favoured` ones. No two hold the same files."""
        survey = self._survey
        largest = sorted(survey.folders, key=lambda folder: -survey.folders[folder].bit_count())[:_MAX_FOLDERS]
        favoured = list(favoured)
        namesakes = (_outermost(self.by_name[name_of(folder)]) for folder in favoured)
        wholes = [self.of_place(place) for place in places]
        favoured += [folder for whole in wholes for folder in whole.folders[:10]]
        wholes += (Area(survey.folders[folder], (folder,)) for folder in (*favoured, *largest))
        wholes += (Area(union(map(survey.under, folders)), folders) for folders in dict.fromkeys(namesakes))
        found: dict[int, Area] = {}
        for area in (*wholes, *(part for whole in wholes for part in self._by_family(whole))):
            if area.members and (area.folders != ("",) or area.extensions):
                found.setdefault(area.members, area)
        return list(found.values())

    def globs(self, area: Area) -> tuple[str, ...]:
        """The globs for an area. Each matches at least one file."""
        if area.globs:
            return area.globs
        survey = self._survey
        found: list[str] = []
        by_name = defaultdict(list)
        for folder in area.folders:
            if survey.under(folder) & area.members:
                by_name[folder.rpartition("/")[2]].append(folder)
        is_crowded = sum(map(len, by_name.values())) > _MAX_GLOBS
        for name, folders in by_name.items():
            for group in [folders] if is_crowded and folders[1:] else [[folder] for folder in folders]:
                inside = union(map(survey.under, group))
                kinds = [each for each in area.extensions if survey.by_extension.get(each, 0) & inside]
                start = f"**/{globs.escape(name)}" if group[1:] else globs.escape(f"/{group[0]}")
                if not name:
                    found += (f"*.{kind}" for kind in kinds)
                elif kinds:
                    found.append(f"{start}/**/*.{_braces(kinds)}")
                else:
                    found.append(f"{start}/**")
        loose = area.members & ~union(map(survey.under, area.folders))
        for name, files in self._named(list(area.names)).items():
            kinds = [each for each in area.extensions if survey.by_extension.get(each, 0) & files & loose]
            if kinds and name.endswith(".*"):
                found.append(name[:-1] + _braces(kinds))
            elif files & loose:
                found.append(name)
        return tuple(found)

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for folder in self._survey.folders:
            found[name_of(folder)].append(folder)
        return found

    def _by_family(self, whole: Area) -> Iterator[Area]:
        """Split an area by language family. Below the top folder, a family needs a fifth of the files."""
        least = 1 if whole.folders == ("",) else whole.members.bit_count() / 5
        for family, members in self.families.items():
            if (members & whole.members).bit_count() >= least:
                yield whole._replace(members=members & whole.members, extensions=tuple(family.split()))

    def _named(self, patterns: list[str]) -> dict[str, int]:
        if not patterns:
            return {}
        fits = re.compile("|".join(f"({translate(pattern)})" for pattern in patterns)).match
        found: dict[str, int] = defaultdict(int)
        for at, path in enumerate(self._survey.files):
            if (fit := fits(path.rpartition("/")[2])) and fit.lastindex:
                found[patterns[fit.lastindex - 1]] |= 1 << at
        return found


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def f1(one: int, other: int) -> float:
    return 2 * (one & other).bit_count() / (one.bit_count() + other.bit_count() or 1)


def name_of(folder: str) -> str:
    return folder.rpartition("/")[2].lower()


def _braces(extensions: list[str]) -> str:
    return f"{{{','.join(extensions)}}}" if extensions[1:] else extensions[0]


def _outermost(folders: Iterable[str]) -> tuple[str, ...]:
    kept: list[str] = []
    for folder in sorted(f"{folder}/" for folder in folders):
        if not (kept and folder.startswith(kept[-1])):
            kept.append(folder)
    return tuple(folder[:-1] for folder in kept)
