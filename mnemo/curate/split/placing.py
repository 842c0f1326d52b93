"""Finds the files that a section concerns, from its heading and from what its text names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from posixpath import dirname
from typing import NamedTuple

from mnemo.curate.split import topics
from mnemo.curate.split.tree import IDENTIFIER, Scope, Tree
from mnemo.scope.areas import Area, name_of, union
from mnemo.scope.languages import CODE_FAMILIES, EXTENSIONS, languages_named
from mnemo.scope.mentions import MAX_MENTIONS, is_product, mentions
from mnemo.scope.places import DOCS, PLACES, TESTS, mentioned_places
from mnemo.scope.terms import first_sentence
from mnemo.text.stemming import stem_prefix

# Globs for more than this would load in nearly every session, and save nothing.
_MAX_SHARE = 0.75  # of all files
_MAX_CODE_SHARE = 0.7  # unless the section is about a language, or its heading names the folder
_MAX_GLOBS = 8
_MOST = 0.8
_LEAST_COVERED = 0.72  # of the clues' weight
_COST_OF_SIZE, _COST_OF_GLOB = 0.5, 0.07  # against covering all the clues, which is worth 1
_SMALL_SHARE, _FEW_FILES = 0.12, 25  # in such a folder, a file stands for all of it
_INTERFACE_TYPES = "tsx jsx vue svelte astro css scss sass less html erb razor cshtml heex twig jinja hbs xaml axaml"
_INTERFACE_FOLDERS = r"front(?:-?end)?|(?:.*[._-])?(?:web|ui)|web-?(?:app|ui)|client|renderer|dashboard|pwa"
_OWN_FILES = ("css", "sh", "tf", "proto")  # unlike SQL or YAML, they are seldom written inside other code
_NATIVE_FAMILIES = ("dart", "swift m mm")
_INTERFACE_PARTS = ("components", "hooks", "composables", "stores", "contexts")
_FENCE_NAMES = {"py": "python", "rs": "rust", "rb": "ruby", "csharp": "c#", "cs": "c#", "kt": "kotlin", "tsx": "ts"}
_PLACES_BY_HEADING = {
    "migrations": r"(?<!to )migrations?(?! guide| from| to)|alembic",
    "workflows": r"github actions|ci/cd|^\W*ci\W*$|ci (?:workflows?|pipelines?|config\w*)",
    "containers": r"docker\w*",
    "deployment": r"terraform|helm|kubernetes|k8s|ansible",
    "the database": r"databases?|db|(?:postgre|my)?sql(?:ite)?|postgres|orm|prisma|drizzle|d(?:ata|omain) models?"
    r"|数据库",
    "the API": r"endpoints?|rest(?:ful)?|api (?:routes?|design|responses?|conventions|patterns?|architecture|layer)",
}


class Clue(NamedTuple):
    name: str
    members: int
    weight: float
    is_path: bool = False


class Reading:
    """One section, set against the repository."""

    def __init__(self, tree: Tree, title: str, body: str, own_name: str) -> None:
        self._tree, self._title, self._body, self._own_name = tree, title, body, own_name.lower()
        self.prose, self._samples, self.commands = topics.take_apart(body)
        others = topics.subject_words(" ".join([own_name, *topics.languages_in(title)]))
        self._subject = [word for word in topics.subject_words(title) if word not in others]
        # Advice to use something is for its callers, and not for the file that has it.
        self._is_about_helpers = bool(topics.HELPERS.search(title))
        self._advice = body if self._is_about_helpers else topics.advice_on_use(self.prose, self._samples)
        self.is_about_tests = bool(topics.WRITING_TESTS.search(re.sub(r"[(（].*", "", title)))

    @cached_property
    def scope_by_heading(self) -> Scope | None:
        """The scope that the heading gives, which holds for subsections too."""
        scope = self.scope_of_path() or self.scope_of_recipe() or self.scope_of_kind() or self._of_language()
        scope = scope or self._of_folder() or self._of_back_end()
        return scope._replace(is_sure=True) if scope else None

    def scope_of_kind(self) -> Scope | None:
        """The scope of a heading that names a kind of file that most repositories have."""
        return self._of_tests() or self._of_place() or self._of_translations() or self._of_interface()

    def scope_by_text(self, *, is_description: bool = False) -> Scope | None:
        """A description of the design needs less to go on than a rule, which may hold beyond the code that it names."""
        if self.is_about_tests or (self._is_native and topics.TRANSLATIONS.search(self._title)):
            return None
        is_style = topics.STYLE.search(self._title)
        return self._of_opening() or (self._of_style() if is_style else self._of_subject(is_description=is_description))

    def scope_of_language(self, *, is_convention: bool, is_style: bool) -> Scope | None:
        """For a text about nothing but code in one language. Only code style may take most of the code."""
        scope = None if self.commands or self.is_about_tests else self._of_style()
        if not scope or topics.share_about_code(self.prose, self._samples) < _MOST:
            return None
        is_part = self._tree.code_share(scope.members) <= _MAX_CODE_SHARE
        fits = is_style or (is_part and (is_convention or (self._subject and self._clues)))
        return scope if fits and _covered(self._clues, scope.members) >= _MOST else None

    def scope_for_subsections(self, parts: Sequence["Reading"] = ()) -> Scope | None:
        """What the text shows holds for every subsection only if the heading says so, or most of them show it too."""
        scope = self.scope_by_text()
        if not scope or (self._has_named_subject and not self._subject[3:]) or topics.STYLE.search(self._title):
            return scope
        agreeing = sum(bool(part._clues) and _covered(part._clues, scope.members) >= 0.5 for part in parts)
        return scope if 2 * agreeing > len(parts) else self._of_opening()

    def guesses(self) -> Iterator[Scope]:
        """Scopes to offer, however weak."""
        clues = self._clues + self._namesakes
        yield from filter(
            None, (self._cover(clues, ""), self._cover(self._paths, ""), self._in_language(self._language))
        )

    def strays_from(self, scope: Scope) -> bool:
        """Whether the text mostly names files outside a scope."""
        return sum(clue.weight for clue in self._clues) >= 2 and _covered(self._clues, scope.members) < 0.5

    def scope_of_path(self) -> Scope | None:
        """The scope of a heading that names a file or folder."""
        title = re.sub(r"@[\w-]+/([\w-]+)", r"\1/", self._title)  # a package, by its folder
        title = re.sub(r"^[a-z0-9]+(?:[_-][a-z0-9]+)+(?= \(|$)", r"\g<0>/", title)
        named = [clue for clue in self._path_clues(title) if clue.members & ~self._tree.docs or "/" in clue.name]
        if not named:
            return None
        why, places = f"its heading names {named[0].name}", [path for clue in named for path in self._only(clue)]
        members = union(clue.members for clue in named)
        is_whole = len(places) == len(named) and all(path in self._tree.survey.folders for path in places)
        if is_whole and self._tree.code_share(members) >= _MOST:
            return None
        if is_whole and _covered(self._paths, members) >= 0.5:
            return self._with_callers([*map(self._tree.area_of, places)], why, name_of(places[0]))
        return self._around(members, why, 1.5)

    def scope_of_recipe(self) -> Scope | None:
        """How to add a provider is needed where the providers are, and in the files that the steps name."""
        tree = self._tree
        if not topics.RECIPE.search(self._title):
            return None
        kind = re.findall(r"\w+", re.sub(r"\(.*", "", self._title))[-1].lower().removesuffix("s")
        names = (name for name in tree.areas.by_name if name.removesuffix("s") == kind)
        homes = union(tree.survey.under(each) for name in names for each in tree.areas.by_name[name]) & ~tree.aside
        steps = [clue for clue in self._paths if clue.members & tree.product]
        if not steps and not (homes or self._has_named_subject):
            return None
        start = homes if homes and _covered(steps, homes) else (steps or self._namesakes)[0].members
        scope = self._around(start, "the work that it describes starts there", more=self._namesakes)
        return scope if scope and _covered(steps, scope.members) >= _LEAST_COVERED else None

    def _of_tests(self) -> Scope | None:
        if not self.is_about_tests:
            return None
        tree, end_to_end = self._tree, PLACES[2]
        area = tree.place(TESTS)
        is_rust = tree.code_share(tree.areas.families.get("rs", 0)) > 0.5
        is_apart = self._paths[2:] and _covered(self._paths, area.members) >= 0.5
        if is_rust and not is_apart and not re.search(r"(?i)e2e|end-to-end|integration", self._title):
            return self._in_language("rs", "it is about writing tests, which Rust keeps with the code")
        if re.search(r"(?i)e2e|end-to-end|playwright|cypress", self._title) and tree.areas.of_place(end_to_end).members:
            area = tree.areas.of_place(end_to_end)
        elif len(tree.areas.globs(area)) > _MAX_GLOBS:
            area = self._commonest(area)
        is_kit = re.compile(r"(?i)test|spec|mock|fixture|factor|e2e|end.?to.?end").search
        named = (clue for clue in self._paths if is_kit(clue.name) and not _holds_most(area.members, clue.members))
        extra = [tree.area_of(path) for clue in named for path in self._only(clue)]
        return self._scope([area, *extra[:3]], "it is about writing tests", "testing")

    def _commonest(self, area: Area) -> Area:
        """Without the folders whose names are rare."""
        sizes = Counter[str]()
        for folder in area.folders:
            sizes[name_of(folder)] += self._tree.survey.under(folder).bit_count()
        kept = {name for name, _ in sizes.most_common(4)}
        return area._replace(folders=tuple(folder for folder in area.folders if name_of(folder) in kept))

    def _of_place(self) -> Scope | None:
        tree = self._tree
        if DOCS in mentioned_places(self._title) and topics.is_about_writing_docs(f"{self._title} {self.prose}"):
            return self._scope([tree.areas.of_place(DOCS)], "it is about writing the docs", "docs")
        for place in PLACES:
            is_named = re.search(
                rf"(?i)(?<![a-z])(?:{_PLACES_BY_HEADING.get(place.name, '(?!)')})(?![a-z])", self._title
            )
            area = tree.areas.of_place(place) if is_named else None
            members = area.members & ~tree.tests if area else 0
            if not area or not members or _covered(self._clues, members) < 0.2:
                continue
            why, name = f"it is about {place.name}", place.name.removeprefix("the ")
            if not place.is_loose:
                return self._widened([area], why, name)
            is_client = any(re.match(rf"(?:{_INTERFACE_FOLDERS})/", folder) for folder in area.folders)
            is_unsure = is_client or {*map(name_of, area.folders)} == {"models"}  # which may be of another kind
            return None if is_unsure and not self._clues else self._around(members & tree.product or members, why)
        return None

    def _of_translations(self) -> Scope | None:
        """They are needed wherever text is shown, and not only where it is translated."""
        tree = self._tree
        names = (name for name in tree.areas.by_name if topics.TRANSLATIONS.fullmatch(name.strip("_")))
        folders = [each for name in names for each in tree.areas.by_name[name] if tree.survey.under(each) & ~tree.tests]
        if not topics.TRANSLATIONS.search(self._title) or not 0 < len(folders) <= 4:
            return None
        return self._interface("it is about translations", [*map(tree.area_of, folders)])

    def _of_interface(self) -> Scope | None:
        title = " ".join(word for word in self._title.split() if word.lower() not in re.split(r"[\W_]", self._own_name))
        is_about = topics.is_about_interface(title, self._body) and not re.search(r"(?i)(?:type|java)script", title)
        return self._interface("it is about the user interface") if is_about else None

    def _interface(self, why: str, also: Sequence[Area] = ()) -> Scope | None:
        tree, survey = self._tree, self._tree.survey
        types = [each for each in _INTERFACE_TYPES.split() if survey.by_extension.get(each, 0) & tree.product]
        members = union(survey.by_extension[each] for each in types) & tree.product
        if not members or self._is_native:
            return None
        home = self._interface_home(members)
        if home and (scope := self._widened([tree.area_of(home), *also], why, "frontend")):
            return scope
        types = [each for each in types if _is_common(survey.by_extension[each], members) or "css" in each]
        areas = [self._of_types(types), *also]
        if not topics.LOOKS.search(self._title):  # behaviour is also in plain scripts
            scripts = self._of_types([each for each in ("js", "ts") if survey.by_extension.get(each, 0) & tree.code])
            if tree.code_share(tree.areas.families.get(CODE_FAMILIES[1], 0)) < 0.5:
                areas.append(scripts)
            else:
                folders = (each for name in _INTERFACE_PARTS for each in tree.areas.by_name.get(name, ()))
                plain = {area: area.members & scripts.members & tree.code for area in map(tree.area_of, folders)}
                areas += sorted(filter(plain.get, plain), key=lambda area: -plain[area].bit_count())[:3]
        return self._widened(areas, why, "frontend")

    @property
    def _is_native(self) -> bool:
        """Whether this is an app whose screens are code like any other."""
        return self._tree.code_share(union(self._tree.areas.families.get(each, 0) for each in _NATIVE_FAMILIES)) > 0.5

    def _interface_home(self, members: int) -> str | None:
        """The folder, named as a front end is, that has nearly all of these files and little code of another kind."""
        tree = self._tree
        web = members | tree.areas.families.get(CODE_FAMILIES[1], 0)
        for folder, inside in sorted(tree.survey.folders.items(), key=lambda each: len(each[0])):
            is_named = any(re.fullmatch(_INTERFACE_FOLDERS, name) for name in folder.lower().split("/"))
            if is_named and _holds_most(inside, members) and _holds_most(web, inside & tree.code):
                return folder
        return None

    def _of_language(self) -> Scope | None:
        named = topics.languages_in(self._title)
        families = self._families(languages_named(" ".join(named)))
        families = [family for family in families if family in CODE_FAMILIES or family.startswith(_OWN_FILES)]
        if len(families) != 1 or (self._namesakes and self._of_subject()):
            return None
        return self._in_language(families[0], f"its heading names {named[0]}")

    def _of_folder(self) -> Scope | None:
        """For a heading such as "Backend" or "The billing service"."""
        tree, stems = self._tree, [stem_prefix(word) for word in self._subject]
        joined = "".join(words) if (words := re.findall(r"[a-z]+", self._title.lower()))[1:] else ""
        if not (joined or stems) or len(stems) > 3 or topics.STYLE.search(self._title):
            return None
        wanted = {*(stems if len(stems) < 3 else ()), stem_prefix("".join(self._subject)), stem_prefix(joined)} - {""}
        names = (name for name in tree.areas.by_name if stem_prefix(re.sub(r"[_.-]", "", name)) in wanted)
        folders = [
            each for name in names for each in tree.areas.by_name[name] if tree.survey.under(each) & tree.product
        ]
        members = union(map(tree.survey.under, folders)) & tree.product
        spelled = {re.sub(r"[_.-]|s$", "", name_of(each)) for each in folders}
        is_whole_name = "".join(self._subject).removesuffix("s") in spelled
        is_at_top = is_whole_name and all(folder.count("/") < 2 for folder in folders)
        if not members or not (self._clues or is_at_top) or _covered(self._clues, members) < 0.3:
            return None
        return self._around(members, f"its heading names the folder {name_of(folders[0])}", more=self._namesakes)

    def _of_back_end(self) -> Scope | None:
        """For one whose folder has another name."""
        tree, why = self._tree, "it is about the back end"
        if not topics.BACK_END.search(self._title) or self._subject[2:]:
            return None
        homes = (each for name in ("server", "api") for each in tree.areas.by_name.get(name, ()) if each.count("/") < 2)
        members = union(map(tree.survey.under, homes)) & tree.code
        return self._around(members, why) if tree.code_share(members) > _SMALL_SHARE else None

    def _around(self, members: int, why: str, weight: float = 1, more: Sequence[Clue] = ()) -> Scope | None:
        """The files that the heading stands for, with what the text names. `weight` is theirs against the text's."""
        anchor = Clue(self._title, members, weight * max(1, sum(clue.weight for clue in self._clues)))
        scope = self._cover([anchor, *self._clues, *more], why)
        return scope if scope and _covered([anchor], scope.members) >= 0.75 else None

    def _of_opening(self) -> Scope | None:
        """For a text that opens with "These rules apply to `web/`", or "All templates live in `mail/`"."""
        paragraphs = (each for each in self.prose.split("\n\n") if each.strip() and not each.startswith("#"))
        opening = first_sentence(next(paragraphs, "") if self._subject else "")
        if not topics.LOCATING.search(opening) or topics.USING.search(self.prose.replace("*", "")):
            return None
        named = [clue for clue in self._path_clues(opening) if {*self._only(clue)} & {*self._tree.survey.folders}]
        members = union(clue.members for clue in named)
        return self._around(members, f"it opens with {named[0].name}") if members & self._tree.product else None

    def _of_style(self) -> Scope | None:
        if not (topics.languages_in(self.prose) or self._samples or self._body.count("`") >= 4):
            return None  # such as "keep it simple"
        return self._in_language(self._language, "it is about how code in that language is written")

    def _of_subject(self, *, is_description: bool = False) -> Scope | None:
        """The heading has a subject, and the text's paths and names lie together."""
        clues, namesakes = self._clues, self._namesakes
        weight = sum(clue.weight for clue in clues)
        names = ", ".join(list(dict.fromkeys(clue.name for clue in sorted(clues, key=lambda clue: -clue.weight)))[:3])
        scope = self._cover(clues + namesakes, f"it names {names}") if weight >= 1 else None
        if not scope or (topics.CONVENTIONS.search(self._title) and _covered(clues, scope.members) < _LEAST_COVERED):
            return None
        if self._has_named_subject:
            return scope
        # With no help from the heading, the text must say much, and all of it point one way.
        is_narrow = len(scope.globs) <= 4 and self._tree.code_share(scope.members) < 0.5
        is_clear = self._subject and weight >= 1.5 and _covered(clues, scope.members) >= _MOST
        is_clear = is_clear and _covered(clues, self._tree.code) >= 0.5
        if is_description and is_clear:
            return scope
        has_names = not all(clue.is_path for clue in clues)  # a checklist has only paths
        return scope if is_narrow and is_clear and has_names and not topics.languages_in(self._title) else None

    @property
    def _has_named_subject(self) -> bool:
        """Whether some of what the text names is in the files that are named after the heading."""
        return any(_covered(self._clues, clue.members) >= 0.1 for clue in self._namesakes)

    @cached_property
    def _language(self) -> str | None:
        """The family of the one language that the text speaks of, or else of nearly all the code."""
        fences = (_FENCE_NAMES.get(name, name) for name in re.findall(r"(?m)^```([\w#+]+)", self._samples))
        shown_in = " ".join(fences).title() if 2 * len(self._samples) > len(self.prose) else ""
        named = self._families(languages_named(f"{self.prose} {shown_in}"))
        named = [family for family in named if family in CODE_FAMILIES]
        main = [each for each in CODE_FAMILIES if self._tree.code_share(self._tree.areas.families.get(each, 0)) >= 0.85]
        families = self._tree.areas.families.items() if sum(clue.weight for clue in self._clues) >= 1.5 else ()
        shown = [name for name, members in families if name in CODE_FAMILIES and _covered(self._clues, members) >= 0.9]
        return found[0] if len(found := named or main or shown) == 1 else None

    def _families(self, extensions: Sequence[str]) -> list[str]:
        return [family for family in self._tree.areas.families if {*family.split()} & {*extensions}]

    def _in_language(self, family: str | None, why: str = "") -> Scope | None:
        if not family:
            return None
        types = [each for each in family.split() if each in self._tree.survey.by_extension]
        name = next((name for name, own in EXTENSIONS.items() if types[0] in own), types[0])
        area = self._of_types(types)
        why += ", though that is most of the code" * (self._tree.code_share(area.members) > _MAX_CODE_SHARE)
        return self._scope([area], why, name)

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
        clues = (
            clue._replace(weight=clue.weight * 0.4) if clue.name in self._advice else clue for clue in found.values()
        )
        return [clue for clue in clues if clue.members & ~tree.docs and tree.code_share(clue.members) < 0.9]

    def _path_clues(self, text: str) -> Iterator[Clue]:
        for mention in islice(mentions(text), MAX_MENTIONS):
            places = [] if mention.in_command and " " in mention.word else self._tree.places_of(mention.word)
            members = union(self._tree.area_of(path).members for path in places)
            if members and len(places) <= 6 and not is_product(mention.word):
                is_minor = mention.in_command or not members & self._tree.product
                yield Clue(mention.word, members, 0.4 if is_minor else 1, is_path=True)

    def _identifier_clues(self) -> Iterator[Clue]:
        """A name that the repository does not define may be a library's or a product's, and counts only as code."""
        tree = self._tree
        quoted = {*re.findall(IDENTIFIER, " ".join(re.findall(r"`[^`\n]+`", self.prose)))}
        for name, count in Counter(re.findall(IDENTIFIER, f"{self._title}\n{self.prose}\n{self._samples}")).items():
            using, defining = tree.holders.get(name, (0, 0))
            if (
                using
                and (defining or name in quoted)
                and not self.is_about_tests
                and name.lower() not in self._own_name
            ):
                stress = min(count, 9) ** 0.5 * (3 if name in self._title else 1)
                yield Clue(name, using, stress * (0.4 if name in quoted else 0.25))
                if 0 < defining.bit_count() <= 3 and name not in self._advice:
                    yield Clue(name, defining, 0.3)

    @cached_property
    def _namesakes(self) -> list[Clue]:
        """The files named after the heading's subject, where work on it would start."""
        tree = self._tree
        named = [members for word in self._subject if (members := tree.named_after(word) & tree.code)]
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
        outside = [clue for clue in self._paths if clue.members & self._tree.product & ~members]
        areas = [*areas, *map(self._tree.area_of, _best_folders(self._tree, outside))]
        return self._scope(areas, why, name)

    def _cover(self, clues: Sequence[Clue], why: str) -> Scope | None:
        tree = self._tree
        paths = _best_folders(tree, clues)
        areas = [tree.area_of(path) for path in paths]
        members = tree.members_of(areas)
        if not paths or _covered(clues, members) < 0.55:
            return None
        # A file that the text names should bring it in, even if it lies apart.
        apart = (clue for clue in clues if clue.is_path and clue.weight >= 1 and not clue.members & members)
        extra = [tree.area_of(path) for clue in apart for path in self._only(clue)]
        areas += [area for area in extra if _is_small(tree, area.members)][: _MAX_GLOBS - len(areas)]
        members = tree.members_of(areas)
        if _covered(clues, members) < _LEAST_COVERED or tree.code_share(members) > _MAX_CODE_SHARE:
            return None
        return self._with_callers(areas, why, name_of(paths[0]).partition(".")[0])

    def _with_callers(self, areas: list[Area], why: str, name: str) -> Scope | None:
        """Advice to use something is for the code that uses it. If that is all over the tree, the advice stays."""
        tree = self._tree
        names = {*re.findall(IDENTIFIER, self._advice)}
        held = ((each, tree.holders[each]) for each in sorted(names & {*tree.holders}))
        callers = [Clue(each, own.using & ~own.defining, 1) for each, own in held if 0 != own.defining != own.using]
        if self._is_about_helpers and not callers:
            return None
        if _covered(callers, tree.members_of(areas)) < _LEAST_COVERED:
            wider = _best_folders(tree, callers)
            areas = [
                *areas,
                *(tree.area_of(each if each in tree.survey.folders else dirname(each) or each) for each in wider),
            ]
            members = tree.members_of(areas)
            if _covered(callers, members) < _LEAST_COVERED or tree.code_share(members) > _MAX_CODE_SHARE:
                return None
        return self._scope(areas, why, name)

    def _scope(self, areas: Sequence[Area], why: str, name: str) -> Scope | None:
        members, found = self._tree.members_of(areas), self._tree.globs_of(areas)
        is_small = members.bit_count() <= _MAX_SHARE * len(self._tree.survey.files)
        fits = found and len(found) <= _MAX_GLOBS + 4 and is_small
        return Scope(found, why, name, members) if fits else None


def _is_small(tree: Tree, members: int) -> bool:
    share = tree.share(members)
    return share <= _SMALL_SHARE or (members.bit_count() <= _FEW_FILES and share <= 3 * _SMALL_SHARE)


def _holds_most(members: int, of: int) -> bool:
    return (members & of).bit_count() >= _MOST * of.bit_count()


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
        members = tree.area_of(path).members
        below = [each for each in children.get(path, ()) if mass[each] > _COST_OF_GLOB]
        parts = [best(each) for each in below if each in children or not (path and _is_small(tree, members))]
        apart = sum(worth for worth, _ in parts), [each for _, paths in parts for each in paths]
        whole = mass[path] - _COST_OF_SIZE * tree.share(members) - _COST_OF_GLOB
        fits = path and tree.code_share(members) <= _MAX_CODE_SHARE
        return (whole, [path]) if fits and whole > apart[0] else apart

    return sorted(best("")[1], key=lambda path: -mass[path])[:_MAX_GLOBS]
