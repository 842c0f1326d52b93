"""Turns clues into a scope: few globs that hold most of what they point to, and little else."""

import re
from collections import defaultdict
from collections.abc import Sequence
from posixpath import dirname

from mnemo.curate.split.clues import Clue, Clues, covered
from mnemo.curate.split.tree import IDENTIFIER, Scope, Tree
from mnemo.scope.areas import Area, name_of, union

# Globs for more than this would load in nearly every session, and save nothing.
_MAX_SHARE, _MAX_SHARE_WITH_THE_CODE = 0.75, 0.6  # of all files; the latter, if they are most of the code too
MAX_CODE_SHARE = 0.7  # unless the section is about a language, or its heading names the folder
MAX_GLOBS = 8
MOST = 0.8
LEAST_COVERED = 0.72  # of the clues' weight
_COST_OF_SIZE, _COST_OF_GLOB = 0.5, 0.07  # against covering all the clues, which is worth 1
SMALL_SHARE, _FEW_FILES = 0.12, 25  # in such a folder, a file stands for all of it
MOST_OF_THE_CODE = ", though that is most of the code"


def around(clues: Clues, members: int, why: str, weight: float = 1, more: Sequence[Clue] = ()) -> Scope | None:
    """The files that the heading stands for, with what the text names. `weight` is theirs against the text's."""
    anchor = Clue(clues.title, members, weight * max(1, sum(clue.weight for clue in clues.all)))
    scope = cover(clues, [anchor, *clues.all, *more], why)
    return scope if scope and covered([anchor], scope.members) >= 0.75 else None


def widened(clues: Clues, areas: list[Area], why: str, name: str) -> Scope | None:
    """These areas, with what the text names outside them."""
    members = clues.tree.members_of(areas)
    outside = [clue for clue in clues.paths if clue.members & clues.tree.product & ~members]
    areas = [*areas, *map(clues.tree.area_of, _best_folders(clues.tree, outside))]
    return scope_of(clues.tree, areas, why, name)


def cover(clues: Clues, chosen: Sequence[Clue], why: str) -> Scope | None:
    tree = clues.tree
    paths = _best_folders(tree, chosen)
    areas = [tree.area_of(path) for path in paths]
    members = tree.members_of(areas)
    if not paths or covered(chosen, members) < 0.55:
        return None
    # A file that the text names should bring it in, even if it lies apart.
    apart = (clue for clue in chosen if clue.is_path and clue.weight >= 1 and not clue.members & members)
    extra = [tree.area_of(path) for clue in apart for path in clues.only_place(clue)]
    areas += [area for area in extra if _is_small(tree, area.members)][: MAX_GLOBS - len(areas)]
    members = tree.members_of(areas)
    if covered(chosen, members) < LEAST_COVERED or tree.code_share(members) > MAX_CODE_SHARE:
        return None
    return with_callers(clues, areas, why, name_of(paths[0]).partition(".")[0])


def with_callers(clues: Clues, areas: list[Area], why: str, name: str) -> Scope | None:
    """Advice to use something is for the code that uses it. If that is all over the tree, the advice stays."""
    tree = clues.tree
    names = {*re.findall(IDENTIFIER, clues.advice)}
    held = ((each, tree.holders[each]) for each in sorted(names & {*tree.holders}))
    callers = [Clue(each, own.using & ~own.defining, 1) for each, own in held if 0 != own.defining != own.using]
    if clues.is_about_helpers and not callers:
        return None
    if covered(callers, tree.members_of(areas)) < LEAST_COVERED:
        wider = _best_folders(tree, callers)
        areas = [
            *areas,
            *(tree.area_of(each if each in tree.survey.folders else dirname(each) or each) for each in wider),
        ]
        members = tree.members_of(areas)
        if covered(callers, members) < LEAST_COVERED or tree.code_share(members) > MAX_CODE_SHARE:
            return None
    return scope_of(tree, areas, why, name)


def scope_of(tree: Tree, areas: Sequence[Area], why: str, name: str) -> Scope | None:
    members, found = tree.members_of(areas), tree.globs_of(areas)
    most = _MAX_SHARE_WITH_THE_CODE if tree.code_share(members) > MAX_CODE_SHARE else _MAX_SHARE
    is_small = members.bit_count() <= most * len(tree.survey.files)
    fits = found and len(found) <= MAX_GLOBS + 4 and is_small
    return Scope(found, why, name, members) if fits else None


def of_types(tree: Tree, types: Sequence[str]) -> Area:
    return Area(union(tree.survey.by_extension[each] for each in types), ("",), tuple(types))


def holds_most(members: int, of: int) -> bool:
    return (members & of).bit_count() >= MOST * of.bit_count()


def _is_small(tree: Tree, members: int) -> bool:
    share = tree.share(members)
    return share <= SMALL_SHARE or (members.bit_count() <= _FEW_FILES and share <= 3 * SMALL_SHARE)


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
        fits = path and tree.code_share(members) <= MAX_CODE_SHARE
        return (whole, [path]) if fits and whole > apart[0] else apart

    return sorted(best("")[1], key=lambda path: -mass[path])[:MAX_GLOBS]
