"""Where a repository keeps the kinds of file that most have: tests, docs, migrations, translations, the interface."""

import re
from collections import Counter
from collections.abc import Sequence

from mnemo.curate.split import covering, language, topics
from mnemo.curate.split.clues import Clues, covered
from mnemo.curate.split.covering import MAX_GLOBS, holds_most
from mnemo.curate.split.tree import Scope, Tree
from mnemo.scope.areas import Area, name_of, union
from mnemo.scope.languages import CODE_FAMILIES
from mnemo.scope.places import DOCS, PLACES, TESTS

_INTERFACE_TYPES = "tsx jsx vue svelte astro css scss sass less html erb razor cshtml heex twig jinja hbs xaml axaml"
_INTERFACE_FOLDERS = r"front(?:-?end)?|(?:.*[._-])?(?:web|ui)|web-?(?:app|ui)|client|renderer|dashboard|pwa"
_FEW = 0.01  # of all files
_NATIVE_FAMILIES = ("dart", "swift m mm")
_INTERFACE_PARTS = ("components", "hooks", "composables", "stores", "contexts")
_PLACES_BY_HEADING = {
    "migrations": r"(?<!to )migrations?(?! guide| from| to)|alembic",
    "workflows": r"github actions|ci/cd|^\W*ci\W*$|ci (?:workflows?|pipelines?|config\w*)",
    "containers": r"docker\w*",
    "deployment": r"terraform|helm|kubernetes|k8s|ansible",
    "the database": r"databases?|db|(?:postgre|my)?sql(?:ite)?|postgres|orm|prisma|drizzle|d(?:ata|omain) models?"
    r"|数据库",
    "the API": r"endpoints?|rest(?:ful)?|api (?:routes?|design|responses?|conventions|patterns?|architecture|layer)",
}


def scope_of_kind(clues: Clues) -> Scope | None:
    """The scope of a heading that names such a kind."""
    return _of_tests(clues) or _of_place(clues) or _of_translations(clues) or _of_interface(clues)


def _of_tests(clues: Clues) -> Scope | None:
    if not clues.is_about_tests:
        return None
    tree, end_to_end = clues.tree, PLACES[2]
    area = tree.place(TESTS)
    is_rust = tree.code_share(tree.areas.families.get("rs", 0)) > 0.5
    is_apart = clues.paths[2:] and covered(clues.paths, area.members) >= 0.5
    if is_rust and not is_apart and not re.search(r"(?i)e2e|end-to-end|integration", clues.title):
        return language.scope_of_family(tree, "rs", "it is about writing tests, which Rust keeps with the code")
    if re.search(r"(?i)e2e|end-to-end|playwright|cypress", clues.title) and tree.areas.of_place(end_to_end).members:
        area = tree.areas.of_place(end_to_end)
    elif len(tree.areas.globs(area)) > MAX_GLOBS:
        area = _commonest(tree, area)
    is_kit = re.compile(r"(?i)test|spec|mock|fixture|factor|e2e|end.?to.?end").search
    named = (clue for clue in clues.paths if is_kit(clue.name) and not holds_most(area.members, clue.members))
    extra = [tree.area_of(path) for clue in named if "**/" not in clue.name for path in clues.only_place(clue)]
    return covering.scope_of(tree, [area, *extra[:3]], "it is about writing tests", "testing")


def _commonest(tree: Tree, area: Area) -> Area:
    """Without the folders whose names are rare."""
    sizes = Counter[str]()
    for folder in area.folders:
        sizes[name_of(folder)] += tree.survey.under(folder).bit_count()
    kept = {name for name, _ in sizes.most_common(4)}
    return area._replace(folders=tuple(folder for folder in area.folders if name_of(folder) in kept))


def _of_place(clues: Clues) -> Scope | None:
    tree = clues.tree
    names_docs = re.search(r"(?i)\bdoc(?:s|umentation)\b|tutorial|文档", clues.title)
    if names_docs and topics.is_about_writing_docs(f"{clues.title} {clues.prose}"):
        return covering.scope_of(tree, [tree.areas.of_place(DOCS)], "it is about writing the docs", "docs")
    for place in PLACES:
        is_named = re.search(rf"(?i)(?<![a-z])(?:{_PLACES_BY_HEADING.get(place.name, '(?!)')})(?![a-z])", clues.title)
        area = tree.areas.of_place(place) if is_named else None
        members = area.members & ~tree.tests if area else 0
        if not area or not members or covered(clues.all, members) < 0.2:
            continue
        why, name = f"it is about {place.name}", place.name.removeprefix("the ")
        if not place.is_loose:
            return covering.widened(clues, [area], why, name)
        is_client = any(re.match(rf"(?:{_INTERFACE_FOLDERS})/", folder) for folder in area.folders)
        is_unsure = is_client or {*map(name_of, area.folders)} == {"models"}  # which may be of another kind
        return None if is_unsure and not clues.all else covering.around(clues, members & tree.product or members, why)
    return None


def _of_translations(clues: Clues) -> Scope | None:
    """They are needed wherever text is shown, and not only where it is translated."""
    tree = clues.tree
    names = (name for name in tree.areas.by_name if topics.TRANSLATIONS.fullmatch(name.strip("_")))
    folders = [each for name in names for each in tree.areas.by_name[name] if tree.survey.under(each) & ~tree.tests]
    if not topics.TRANSLATIONS.search(clues.title) or not 0 < len(folders) <= 4:
        return None
    return _interface(clues, "it is about translations", [*map(tree.area_of, folders)])


def _of_interface(clues: Clues) -> Scope | None:
    title = " ".join(word for word in clues.title.split() if word.lower() not in re.split(r"[\W_]", clues.own_name))
    is_about = topics.is_about_interface(title, clues.body) and not re.search(r"(?i)(?:type|java)script", title)
    return _interface(clues, "it is about the user interface") if is_about else None


def _interface(clues: Clues, why: str, also: Sequence[Area] = ()) -> Scope | None:
    tree, survey = clues.tree, clues.tree.survey
    types = [each for each in _INTERFACE_TYPES.split() if survey.by_extension.get(each, 0) & tree.product]
    members = union(survey.by_extension[each] for each in types) & tree.product
    # The styles of a terminal program are in its code.
    is_elsewhere = topics.LOOKS.search(clues.title) and tree.share(members) < _FEW and not covered(clues.all, members)
    if not members or is_native(tree) or is_elsewhere:
        return None
    home = _interface_home(tree, members)
    if home and (scope := covering.widened(clues, [tree.area_of(home), *also], why, "frontend")):
        return scope
    types = [each for each in types if _is_common(survey.by_extension[each], members) or "css" in each]
    areas = [covering.of_types(tree, types), *also]
    if not topics.LOOKS.search(clues.title):  # behaviour is also in plain scripts
        scripts = covering.of_types(
            tree, [each for each in ("js", "ts") if survey.by_extension.get(each, 0) & tree.code]
        )
        if tree.code_share(tree.areas.families.get(CODE_FAMILIES[1], 0)) < 0.5:
            areas.append(scripts)
        else:
            parts = (each for name in _INTERFACE_PARTS for each in _called(tree, name))
            plain = {area: area.members & scripts.members & tree.code for area in parts}
            areas += sorted(filter(plain.get, plain), key=lambda area: -plain[area].bit_count())[:3]
    return covering.widened(clues, areas, why, "frontend")


def _called(tree: Tree, name: str) -> list[Area]:
    """The folders of this name; as one, if they are many."""
    return [area] if (area := tree.recurring(name)) else [*map(tree.area_of, tree.areas.by_name.get(name, ()))]


def is_native(tree: Tree) -> bool:
    """Whether this is an app whose screens are code like any other."""
    return tree.code_share(union(tree.areas.families.get(each, 0) for each in _NATIVE_FAMILIES)) > 0.5


def _interface_home(tree: Tree, members: int) -> str | None:
    """The folder, named as a front end is, that has nearly all of these files and little code of another kind."""
    web = members | tree.areas.families.get(CODE_FAMILIES[1], 0)
    for folder, inside in sorted(tree.survey.folders.items(), key=lambda each: len(each[0])):
        is_named = any(re.fullmatch(_INTERFACE_FOLDERS, name) for name in folder.lower().split("/"))
        if is_named and holds_most(inside, members) and holds_most(web, inside & tree.code):
            return folder
    return None


def _is_common(members: int, among: int) -> bool:
    return (members & among).bit_count() >= 0.03 * among.bit_count()
