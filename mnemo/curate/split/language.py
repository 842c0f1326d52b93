"""Scopes a section to the files of one language: its heading names that, or it is all about writing such code."""

import re
from collections.abc import Sequence

from mnemo.curate.split import topics
from mnemo.curate.split.clues import Clues, covered
from mnemo.curate.split.covering import MAX_CODE_SHARE, MOST, MOST_OF_THE_CODE, of_types, scope_of
from mnemo.curate.split.tree import Scope, Tree
from mnemo.scope.languages import CODE_FAMILIES, EXTENSIONS, languages_named

_OWN_FILES = ("css", "sh", "tf", "proto")  # unlike SQL or YAML, they are seldom written inside other code
_FENCE_NAMES = {"py": "python", "rs": "rust", "rb": "ruby", "csharp": "c#", "cs": "c#", "kt": "kotlin", "tsx": "ts"}


def scope_of_heading(clues: Clues) -> Scope | None:
    named = topics.languages_in(clues.title)
    families = _families(clues.tree, languages_named(" ".join(named)))
    families = [family for family in families if family in CODE_FAMILIES or family.startswith(_OWN_FILES)]
    return scope_of_family(clues.tree, families[0], f"its heading names {named[0]}") if len(families) == 1 else None


def scope_of_style(clues: Clues) -> Scope | None:
    if not (topics.languages_in(clues.prose) or clues.samples or clues.body.count("`") >= 4):
        return None  # such as "keep it simple"
    return scope_of_family(clues.tree, family_of(clues), "it is about how code in that language is written")


def scope_of_code(clues: Clues, *, is_convention: bool, is_style: bool, is_description: bool) -> Scope | None:
    """For a text about nothing but code. To take most of the code, it must tell how that is written."""
    scope = None if clues.commands or clues.is_about_tests else scope_of_style(clues)
    if not scope or topics.share_about_code(clues.prose, clues.samples) < MOST:
        return None
    is_part = clues.tree.code_share(scope.members) <= MAX_CODE_SHARE
    names = sum(clue.weight for clue in clues.all if not clue.is_path)
    is_particular = is_description or clues.has_named_subject or topics.USAGE.search(clues.title)
    is_shown = family_of(clues) in shown(clues) and not is_particular
    tells_how = is_style or is_shown or (is_convention and names >= 1)
    fits = tells_how or (is_part and (is_convention or (clues.subject and clues.all)))
    return scope if fits and covered(clues.all, scope.members) >= MOST else None


def family_of(clues: Clues) -> str | None:
    """That of the one language that the text speaks of, or else of nearly all the code."""
    tree = clues.tree
    spoken = {*_families(tree, languages_named(clues.prose)), *shown(clues)}
    code = {name: members for name, members in tree.areas.families.items() if name in CODE_FAMILIES}
    named = [family for family in spoken if family in code]
    main = [family for family, members in code.items() if tree.code_share(members) >= 0.85]
    has_enough = sum(clue.weight for clue in clues.all) >= 1.5
    pointed_to = [family for family, members in code.items() if has_enough and covered(clues.all, members) >= 0.9]
    return found[0] if len(found := named or main or pointed_to) == 1 else None


def scope_of_family(tree: Tree, family: str | None, why: str = "") -> Scope | None:
    if not family:
        return None
    types = [each for each in family.split() if each in tree.survey.by_extension]
    name = next((name for name, own in EXTENSIONS.items() if types[0] in own), types[0])
    area = of_types(tree, types)
    why += MOST_OF_THE_CODE * (tree.code_share(area.members) > MAX_CODE_SHARE)
    return scope_of(tree, [area], why, name)


def shown(clues: Clues) -> list[str]:
    """The families of the samples, if those are much of the text."""
    fences = (_FENCE_NAMES.get(name, name) for name in re.findall(r"(?m)^```([\w#+]+)", clues.samples))
    is_much = 2 * len(clues.samples) > len(clues.prose)
    return _families(clues.tree, languages_named(" ".join(fences).title())) if is_much else []


def _families(tree: Tree, extensions: Sequence[str]) -> list[str]:
    return [family for family in tree.areas.families if {*family.split()} & {*extensions}]
