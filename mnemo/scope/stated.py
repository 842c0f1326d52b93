"""Finds the paths, globs and languages that a rule names outright."""

import os
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mnemo.git.listing import listing
from mnemo.hosts.claude import globs
from mnemo.markdown.code import fenced_blocks
from mnemo.projects import Project
from mnemo.scope.exceptions import split_exceptions
from mnemo.scope.given import anchored, unmatched
from mnemo.scope.languages import language_globs
from mnemo.scope.mentions import (
    MAX_MENTIONS,
    Mention,
    is_extension,
    is_glob,
    is_product,
    is_surely_path,
    may_be_file,
    mentions,
)
from mnemo.scope.named import on_disk
from mnemo.scope.roles import continues_list, is_all_it_governs, is_governed

_SENTENCE_END = r"(?<=\S{3})(?<!e\.g)(?<!i\.e)[.!?][*_]*\s+(?=\W*[A-ZА-Я])|\n\n"
_MAX_GLOBS = 20
_MAX_PLACES = 3  # a name that is found in more places than this stands for all of its kind


class Stated(NamedTuple):
    governed: tuple[str, ...]  # globs
    mentioned: tuple[str, ...]  # globs for what is only a remedy, an example or a tool
    missing: tuple[str, ...]  # what it would govern, if none of that matches a file
    is_whole: bool  # whether it governs nothing else


def stated_scope(text: str, project: Project | None) -> Stated:
    """The scope that a rule's text states. Without a project, names are taken as written and not looked up."""
    prose, position = "", 0
    for start, end in fenced_blocks(text).spans:
        prose, position = f"{prose}{text[position:start]}\n", end
    prose, _ = split_exceptions(prose + text[position:])

    found: list[str] = []
    mentioned: list[str] = []
    kinds: list[str] = []  # the `*.py` globs that were named last, which a folder may narrow
    opening = re.split(_SENTENCE_END, prose, maxsplit=1)[0]
    previous, governed, is_whole = None, False, None
    for mention in islice(mentions(prose), MAX_MENTIONS):
        if not (is_listed := previous is not None and continues_list(mention, previous)):
            governed = is_governed(mention, in_first_sentence=mention.start < len(opening))
        previous, named = mention, _globs_for(mention, project)
        if not named or not governed:
            mentioned += named
            continue
        if kinds and all(glob.endswith("/**") for glob in named) and _lies_in(kinds[-1], mention.before):
            found = [glob for glob in found if glob not in kinds]
            named = [f"{folder}/{kind}" for folder in named for kind in kinds]
        kinds = list(dict.fromkeys([*kinds, *named])) if all(map(is_file_type, named)) else []
        found += named
        is_whole = is_whole or (not is_listed and is_all_it_governs(mention)) or all(map(is_file_type, named))
    if all(map(is_file_type, found)):
        found += language_globs(opening)
    found = list(dict.fromkeys(found))[:_MAX_GLOBS]
    dead = unmatched(found, project) if project else []
    found = [glob for glob in found if glob not in dead]
    governed_globs = tuple(found) if globs.is_scoped(found) else ()
    missing = () if found else tuple(dead)
    return Stated(governed_globs, tuple(dict.fromkeys(mentioned))[:_MAX_GLOBS], missing, is_whole is not False)


def is_file_type(glob: str) -> bool:
    """Whether a glob names a type of file in any folder, as `*.py` does."""
    return glob.startswith("*") and "/" not in glob


def _lies_in(kind: str, before: str) -> bool:
    """Whether the words before a folder are like "*.py files under"."""
    between = r"`?(?:[ -](?:files?|dateien))? (?:in|under|inside|below|within|unter|в|из|en|de) `?$"
    return bool(re.search(re.escape(kind[1:]) + between, before, re.IGNORECASE))


def _globs_for(mention: Mention, project: Project | None) -> list[str]:
    word = mention.word
    if is_product(word) and not (project and word.islower() and on_disk(word, project)):
        return []
    if is_glob(word):
        here = project.cwd if project else Path.home()
        repaired = None if mention.if_exists else globs.repair(word, project.worktree if project else here, here)
        placed = [anchored(glob, project) if project else glob for glob in repaired or []]
        has_form = re.search(r"\w/|/\w|\*\.\w|\w[_.-]\*$", word) is not None  # not *emphasis* or *args
        fits = has_form and project is not None and not unmatched(placed, project)
        return placed if fits or is_surely_path(mention) else []
    if project and (found := _existing(mention, project)):
        return found
    if is_extension(word):
        return [f"*{word}"]
    if not is_surely_path(mention):
        return []
    glob = globs.escape(word.removeprefix("./"))
    return [glob if may_be_file(word) else f"{glob.rstrip('/')}/**"]


def _existing(mention: Mention, project: Project) -> list[str]:
    word, known = mention.word, listing(project.worktree)
    tail = word.strip("/")
    place = on_disk(word, project)
    is_folder = os.path.isdir(project.worktree / place) if place else word.endswith("/")
    if place and ("/" in word or is_folder or len(known.files_ending(word)) < 2):
        places = [place]
    elif word.startswith("/") or mention.after.startswith("("):
        return []
    else:
        places = [] if is_folder else known.files_ending(tail)
        if not places and "/" in word:
            places, is_folder = known.folders_ending(tail), True
    ending = "/**" if is_folder else ""
    if len(places) > _MAX_PLACES:
        return [("**/" if "/" in tail else "") + globs.escape(tail) + ending]
    return [globs.escape(f"/{place}") + ending for place in places]
