"""Finds the files that a section concerns, from its heading and from what its text names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from mnemo.curate.split import topics
from mnemo.curate.split.tree import IDENTIFIER, Scope, Tree
from mnemo.scope.areas import Area, name_of, union
from mnemo.scope.languages import CODE_FAMILIES, EXTENSIONS, languages_named
from mnemo.scope.mentions import MAX_MENTIONS, is_product, mentions
from mnemo.scope.places import DOCS, PLACES, TESTS, mentioned_places
from mnemo.text.stemming import stem_prefix

# Of the files that people write. Globs for more would load in nearly every session, and save nothing.
_MAX_SHARE = 0.5
_MAX_LANGUAGE_SHARE = 0.7
_MAX_CODE_SHARE = 0.75
_MAX_GLOBS = 8
_LEAST_COVERED = 0.8  # of the clues' weight
_COST_OF_SIZE, _COST_OF_GLOB = 0.55, 0.04  # against covering all the clues, which is worth 1
_SMALL_FOLDER = 0.12  # a file in one stands for the folder
_COMMON = 0.25  # a name in a greater share of the code is no clue
_INTERFACE_TYPES = "tsx jsx vue svelte astro css scss sass less html erb razor cshtml heex twig jinja hbs xaml axaml"
_INTERFACE_FOLDERS = r"front-?end|(?:.*[._-])?(?:web|ui)|web-?(?:app|ui)|client|renderer|dashboard|pwa"
_FENCE_NAMES = {"py": "python", "rs": "rust", "rb": "ruby", "csharp": "c#", "cs": "c#", "kt": "kotlin", "tsx": "ts"}
_PLACES_BY_HEADING = ("migrations", "workflows", "containers")


class Clue(NamedTuple):
    name: str
    members: int
    weight: float
    is_path: bool = False


class Reading:
    """One section, set against the repository."""

    def __init__(self, tree: Tree, title: str, body: str, own_name: str) -> None:
        self._tree, self._title, self._body = tree, title, body
        self.prose, self._samples, self.commands = topics.take_apart(body)
        self._subject = [word for word in topics.subject_words(title) if word not in topics.subject_words(own_name)]
        self.is_about_tests = bool(topics.WRITING_TESTS.search(title))

    def scope_by_heading(self) -> Scope | None:
        """The scope that the heading gives, which holds for subsections too."""
        finders = (self._of_path, self._of_tests, self._of_place, self._of_interface, self._of_language, self._of_folder)
        return next((scope for find in finders if (scope := find())), None)

    def scope_by_text(self) -> Scope | None:
        if self.is_about_tests:
            return None
        return self._of_style() if topics.STYLE.search(self._title) else self._of_subject()

    def guesses(self) -> Iterator[Scope]:
        """Scopes to offer, however weak."""
        clues = self._clues + self._namesakes
        yield from filter(None, (self._cover(clues, ""), self._cover(self._paths, ""), self._in_language(self._language)))

    def strays_from(self, scope: Scope) -> bool:
        """Whether the text mostly names files outside a scope."""
        return sum(clue.weight for clue in self._clues) >= 2 and _covered(self._clues, scope.members) < 0.5

    def _of_path(self) -> Scope | None:
        named = [clue for clue in self._path_clues(self._title) if clue.members & ~self._tree.docs or "/" in clue.name]
        if not named:
            return None
        weight = max(1, sum(clue.weight for clue in self._clues)) * 1.5 / len(named)
        clues = [*(clue._replace(weight=weight) for clue in named), *self._clues]
        return self._cover(clues, f"its heading names {named[0].name}")

    def _of_tests(self) -> Scope | None:
        if not self.is_about_tests:
            return None
        tree, end_to_end = self._tree, PLACES[2]
        area = tree.areas.of_place(TESTS)
        if re.search(r"(?i)e2e|end-to-end|playwright|cypress", self._title) and tree.areas.of_place(end_to_end).members:
            area = tree.areas.of_place(end_to_end)
        elif len(tree.areas.globs(area)) > _MAX_GLOBS:
            area = self._commonest(area)
        named = (clue for clue in self._paths if re.search(r"(?i)test|spec|mock|fixture|factor|e2e", clue.name))
        extra = [tree.area_of(path) for clue in named if not clue.members & area.members for path in self._only(clue)]
        return self._scope([area, *extra[:3]], "it is about writing tests", "testing", most=_MAX_LANGUAGE_SHARE)

    def _commonest(self, area: Area) -> Area:
        """Without the folders whose names are rare."""
        sizes = Counter[str]()
        for folder in area.folders:
            sizes[name_of(folder)] += self._tree.survey.under(folder).bit_count()
        kept = {name for name, _ in sizes.most_common(4)}
        return area._replace(folders=tuple(folder for folder in area.folders if name_of(folder) in kept))

    def _of_place(self) -> Scope | None:
        tree = self._tree
        for place in mentioned_places(self._title):
            area = tree.areas.of_place(place)
            if place is DOCS and len(topics.WRITING_DOCS.findall(f"{self._title} {self.prose}")) > 2:
                return self._scope([area], "it is about writing the docs", "docs")
            if place.name in _PLACES_BY_HEADING and area.members:
                weight = max(1, sum(clue.weight for clue in self._clues))
                why = f"it is about {place.name}"
                if _covered(self._clues, area.members) >= _LEAST_COVERED:
                    return self._scope([area], why, place.name)
                return self._cover([Clue(place.name, area.members, weight), *self._clues], why)
        return None

    def _of_interface(self) -> Scope | None:
        tree, survey = self._tree, self._tree.survey
        types = [each for each in _INTERFACE_TYPES.split() if survey.by_extension.get(each, 0) & tree.product]
        members = union(survey.by_extension[each] for each in types) & tree.product
        if not members or not topics.INTERFACE.search(self._title):
            return None
        why = "it is about the user interface"
        homes = [each for each in survey.folders if re.fullmatch(_INTERFACE_FOLDERS, name_of(each))]
        home = max(homes, key=lambda folder: (survey.under(folder) & members).bit_count(), default="")
        is_home = home and (survey.under(home) & members).bit_count() >= _LEAST_COVERED * members.bit_count()
        if is_home and (scope := self._widened([tree.area_of(home)], why, "frontend")):
            return scope
        if re.search(r"(?i)front-?end|前端", self._title) and not {"tsx", "jsx", "vue", "svelte"} & {*types}:
            types += [each for each in ("js", "ts") if survey.by_extension.get(each, 0) & tree.product]
        types = [each for each in types if _is_common(survey.by_extension[each], members) or "css" in each]
        return self._widened([self._of_types(types)], why, "frontend")

    def _of_language(self) -> Scope | None:
        names = "|".join(re.escape(name) for name in (*EXTENSIONS, "swiftui", "golang"))
        named = re.findall(rf"(?i)(?<![\w.-])(?:{names})(?![\w+#-]|\.\w)", self._title)
        families = self._families(languages_named(" ".join(named)))
        others = set(self._subject) - set(topics.subject_words(" ".join(named)))
        if len(families) != 1 or (others and self._of_subject()):
            return None
        return self._in_language(families[0], f"its heading names {named[0]}")

    def _of_folder(self) -> Scope | None:
        """For a heading such as "Backend" or "The billing service"."""
        tree, stems = self._tree, [stem_prefix(word) for word in self._subject]
        if not 0 < len(stems) <= 3 or topics.STYLE.search(self._title):
            return None
        wanted = {*(stems if len(stems) < 3 else ()), stem_prefix("".join(self._subject))}
        names = (name for name in tree.areas.by_name if stem_prefix(re.sub(r"[_.-]", "", name)) in wanted)
        folders = [each for name in names for each in tree.areas.by_name[name] if tree.survey.under(each) & tree.product]
        members = union(map(tree.survey.under, folders)) & tree.product
        is_whole_name = len(stems) == 1 or any(len(topics.subject_words(name_of(each))) > 1 for each in folders)
        if not members or not (self._clues or is_whole_name) or _covered(self._clues, members) < 0.3:
            return None
        weight = max(1, sum(clue.weight for clue in self._clues))
        clues = [Clue(folders[0], members, weight, is_path=True), *self._clues]
        return self._cover(clues, f"its heading names the folder {name_of(folders[0])}")

    def _of_style(self) -> Scope | None:
        return self._in_language(self._language, "it is about how code in that language is written")

    def _of_subject(self) -> Scope | None:
        """The heading has a subject, and the text's paths and names lie together."""
        clues, namesakes = self._clues, self._namesakes
        weight = sum(clue.weight for clue in clues)
        if not self._subject or weight < (1 if namesakes else 2.5):
            return None
        if namesakes and _covered(clues, union(clue.members for clue in namesakes)) < 0.1 and weight < 2.5:
            return None
        names = ", ".join(clue.name for clue in sorted(clues, key=lambda clue: -clue.weight)[:3])
        return self._cover(clues + namesakes, f"it names {names}")

    @cached_property
    def _language(self) -> str | None:
        """The family of the one language that the text speaks of, or else of nearly all the code."""
        fences = (_FENCE_NAMES.get(name, name) for name in re.findall(r"(?m)^```([\w#+]+)", self._samples))
        named = self._families(languages_named(f"{self.prose} {' '.join(fences).title()}"))
        named = [family for family in named if family in CODE_FAMILIES]
        main = [each for each in CODE_FAMILIES if self._tree.code_share(self._tree.areas.families.get(each, 0)) >= 0.85]
        return found[0] if len(found := named or main) == 1 else None

    def _families(self, extensions: Sequence[str]) -> list[str]:
        return [family for family in self._tree.areas.families if {*family.split()} & {*extensions}]

    def _in_language(self, family: str | None, why: str = "") -> Scope | None:
        if not family:
            return None
        types = [each for each in family.split() if each in self._tree.survey.by_extension]
        name = next((name for name, own in EXTENSIONS.items() if types[0] in own), types[0])
        return self._scope([self._of_types(types)], why, name, most=_MAX_LANGUAGE_SHARE)

    def _of_types(self, types: Sequence[str]) -> Area:
        return Area(union(self._tree.survey.by_extension[each] for each in types), ("",), tuple(types))

    @cached_property
    def _clues(self) -> list[Clue]:
        return self._paths + list(self._identifier_clues())

    @cached_property
    def _paths(self) -> list[Clue]:
        """A document is only cited, and a script only run."""
        prose = "\n".join(line for line in self.prose.split("\n") if line not in self.commands)
        found = {clue.members: clue._replace(weight=clue.weight / 2) for clue in self._path_clues(self._samples)}
        found |= {clue.members: clue for clue in self._path_clues(prose)}
        tree = self._tree
        return [clue for clue in found.values() if clue.members & ~tree.docs and tree.code_share(clue.members) < 0.9]

    def _path_clues(self, text: str) -> Iterator[Clue]:
        for mention in islice(mentions(text), MAX_MENTIONS):
            places = [] if mention.in_command and " " in mention.word else self._tree.places_of(mention.word)
            members = union(self._tree.area_of(path).members for path in places)
            if members and len(places) <= 6 and not is_product(mention.word):
                is_minor = mention.in_command or not members & self._tree.product
                yield Clue(mention.word, members, 0.4 if is_minor else 1, is_path=True)

    def _identifier_clues(self) -> Iterator[Clue]:
        tree = self._tree
        in_prose = dict.fromkeys(re.findall(IDENTIFIER, f"{self._title}\n{self.prose}"), 0.3)
        in_prose |= dict.fromkeys(re.findall(IDENTIFIER, " ".join(re.findall(r"`[^`\n]+`", self.prose))), 0.6)
        for name, weight in (dict.fromkeys(re.findall(IDENTIFIER, self._samples), 0.3) | in_prose).items():
            members = tree.using.get(name, 0) & (tree.tests if self.is_about_tests else tree.product)
            if members:
                is_common = members.bit_count() > 8 and tree.code_share(members) > _COMMON
                yield Clue(name, members, weight / 3 if is_common else weight)

    @cached_property
    def _namesakes(self) -> list[Clue]:
        """The files named after the heading's subject, where work on it would start."""
        tree = self._tree
        named = [members for word in self._subject if (members := tree.named_after(word) & tree.product)]
        named = [members for members in named if tree.code_share(members) < 0.5]
        if not named:
            return []
        shared = tree.product
        for members in sorted(named, key=lambda members: -_covered(self._clues, members)):
            shared = shared & members or shared
        return [Clue(self._title, shared, max(0.5, sum(clue.weight for clue in self._clues) / 2))]

    def _only(self, clue: Clue) -> list[str]:
        places = self._tree.places_of(clue.name)
        return places if len(places) == 1 else []

    def _widened(self, areas: list[Area], why: str, name: str) -> Scope | None:
        """These areas, with what the text names outside them."""
        members = self._tree.members_of(areas)
        if _covered(self._clues, members) < 0.6:
            outside = [clue._replace(members=clue.members & ~members) for clue in self._clues if clue.members & ~members]
            areas = [*areas, *map(self._tree.area_of, _best_folders(self._tree, outside))]
        return self._scope(areas, why, name, most=_MAX_LANGUAGE_SHARE)

    def _cover(self, clues: Sequence[Clue], why: str) -> Scope | None:
        paths = _best_folders(self._tree, clues)
        areas = [self._tree.area_of(path) for path in paths]
        members = self._tree.members_of(areas)
        if not paths or _covered(clues, members) < _LEAST_COVERED or self._tree.code_share(members) > _MAX_CODE_SHARE:
            return None
        # A file that the text names should bring it in, even if it lies apart.
        apart = (clue for clue in clues if clue.is_path and clue.weight >= 1 and not clue.members & members)
        extra = [self._tree.area_of(path) for clue in apart for path in self._only(clue)]
        areas += [area for area in extra if self._tree.share(area.members) < _SMALL_FOLDER][: _MAX_GLOBS - len(areas)]
        return self._scope(areas, why, name_of(paths[0]).partition(".")[0])

    def _scope(self, areas: Sequence[Area], why: str, name: str, most: float = _MAX_SHARE) -> Scope | None:
        members, found = self._tree.members_of(areas), self._tree.globs_of(areas)
        fits = found and len(found) <= _MAX_GLOBS + 4 and self._tree.share(members) <= most
        return Scope(found, why, name, members) if fits else None


def _is_common(members: int, among: int) -> bool:
    return (members & among).bit_count() >= 0.03 * among.bit_count()


def _covered(clues: Sequence[Clue], members: int) -> float:
    """The share of the clues' weight that lies in these files; 1 if there are none."""
    inside = sum(clue.weight * (clue.members & members).bit_count() / clue.members.bit_count() for clue in clues)
    return inside / sum(clue.weight for clue in clues) if clues else 1


def _best_folders(tree: Tree, clues: Sequence[Clue]) -> list[str]:
    """The folders and files that hold most of the clues' weight, at the least cost in size and number."""
    total = sum(clue.weight for clue in clues)
    mass: dict[str, float] = defaultdict(float)
    children: dict[str, dict[str, None]] = defaultdict(dict)
    for clue in clues:
        for path in tree.survey.paths(clue.members):
            while path:
                mass[path] += clue.weight / clue.members.bit_count() / total
                children[parent := path.rpartition("/")[0]][path] = None
                path = parent

    def best(path: str) -> tuple[float, list[str]]:
        share = tree.share(tree.area_of(path).members) if path else 1
        below = [each for each in children.get(path, ()) if mass[each] > _COST_OF_GLOB]
        parts = [best(each) for each in below if each in children or share > _SMALL_FOLDER]
        apart = sum(worth for worth, _ in parts), [each for _, paths in parts for each in paths]
        whole = mass[path] - _COST_OF_SIZE * share - _COST_OF_GLOB
        return (whole, [path]) if path and whole > apart[0] else apart

    return sorted(best("")[1], key=lambda path: -mass[path])[:_MAX_GLOBS]
