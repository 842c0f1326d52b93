"""What a text is about in its repository: the files it names and, for a rule, the globs that it should load for."""

import os
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mnemo.projects import Project
from mnemo.routing.languages import language_globs
from mnemo.routing.mentions import (
    Mention,
    is_extension,
    is_glob,
    is_product,
    is_run_or_cited,
    is_surely_path,
    may_be_file,
    mentions,
)
from mnemo.routing.repo_files import listing

MAX_NAMED_FILES = 20
_MAX_MENTIONS = 400
_MAX_PLACES = 3  # a name that is found in more places than this stands for all of its kind

_EVERY_PROJECT = (
    r"(?:\b(?:in|for|across|on|to) (?:all|every|any|each)(?: of)?(?: (?:my|our|the|your))?(?: [\w#+]+)??"
    r"|\bacross(?: my| our)?|\b(?:regardless of|no matter|whatever|whichever)(?: the| which| what)?"
    r"|^(?:all|every|any)(?: my| our)?(?=\s\w+:))"
    r" (?:projects?|repos?|repositor(?:y|ies)|codebases?)\b"
    # Not "every project in this solution" or "all repository classes".
    r"(?![ -](?:(?:in|under|of|within|inside) (?:this|the)|class|method|file|folder|director|setting|layer)|['’/])"
    r"|\bglobal rule\b"
    r"|\b(?:во?|для|на|ко?) (?:все[хм]|любо\w+|кажд\w+)(?: моих| наших)? (?:проект|репозитори)|независимо от проекта"
    r"|\b(?:in|für|bei) (?:allen?|jede[ms])(?: meinen?| unseren?)? (?:projekt|repo)(?:en?|s|sitor\w+)?\b"
    r"|projektübergreifend"
    r"|\b(?:en|para|a) (?:todos (?:los|mis|nuestros)|cualquier|cada) (?:proyecto|repo)(?:s|sitorios?)?\b"
    r"|(?:所有|任何|每个|全部|每一个)的?(?:项目|仓库|代码库)|[无不][论管](?:哪个|什么)项目"
)


class Scope(NamedTuple):
    globs: tuple[str, ...]  # none for a rule that is always on
    outside: tuple[str, ...] = ()  # given paths that are not in the project, which no glob can reach


def named_files(text: str, project: Project) -> list[str]:
    """The repository's files that the text names beyond doubt, relative to the work tree."""
    found: dict[str, None] = {}
    for mention in islice(mentions(text), _MAX_MENTIONS if project.in_git else 0):
        word = mention.word
        if word.endswith("/") or is_glob(word) or is_product(word):
            continue
        places = [place] if (place := _on_disk(word, project)) else []
        if not places and may_be_file(word) and not mention.if_exists:
            places = listing(project.worktree).files_ending(word)
        if len(places) == 1 and os.path.isfile(project.worktree / places[0]):
            found[places[0]] = None
    return list(found)[:MAX_NAMED_FILES]


def holds_everywhere(text: str) -> bool:
    """Whether a rule says that it is for every project, in English, Russian, German, Spanish or Chinese."""
    words = " ".join(text.lower().split())
    denial = r"(?:\bnot|n't|\bnicht|\bне|\bno|不是|并非)(?: \w+)? ?$"
    claims = re.finditer(_EVERY_PROJECT, words)
    return any(not re.search(denial, words[max(claim.start() - 20, 0) : claim.start()]) for claim in claims)


def rule_scope(text: str, given: Sequence[str], project: Project, *, user_level: bool = False) -> Scope:
    """The globs that were given, mended, else those for what the text names.

    A user-level rule serves many repositories, so its names are not looked up in this one.
    """
    from mnemo.hosts import globs

    if not given:
        return Scope(tuple(_named_globs(text, None if user_level or not project.in_git else project)))
    found, outside = [], []
    for value in given:
        repaired = globs.repair(value, project.worktree, project.cwd)
        found += repaired or []
        outside += [value] if repaired is None else []
    if project.in_git and not user_level:
        found = [_from_here(glob, project) for glob in found]
    found = globs.with_working_exceptions(found, project.worktree)
    return Scope(tuple(dict.fromkeys(found)) if globs.is_scoped(found) else (), tuple(outside))


def unmatched(scope: Sequence[str], project: Project) -> list[str]:
    """The globs that match no file of the repository."""
    return [glob for glob in scope if not glob.startswith("!") and not _has_match(glob, project)]


def _has_match(glob: str, project: Project) -> bool:
    from mnemo.hosts import globs

    # The disk is asked first, which is quicker and also knows the files that git ignores.
    literal = re.sub(r"\\(.)", r"\1", glob.removesuffix("/**")).strip("/")
    if ".." not in literal.split("/") and os.path.lexists(project.worktree / literal):
        return True
    return globs.matches_any([glob], listing(project.worktree).files)


def _from_here(glob: str, project: Project) -> str:
    """A glob typed in a subfolder, or the end of a path, may only match once it is given its folders."""
    from mnemo.hosts import globs

    if glob.startswith(("/", "!", "**")) or _has_match(glob, project):
        return glob
    here = globs.escape("/".join(project.cwd.relative_to(project.worktree).parts))
    candidates = [f"/{here}/{glob}", f"**/{glob}"] if here else [f"**/{glob}"]
    return next((candidate for candidate in candidates if _has_match(candidate, project)), glob)


def _named_globs(text: str, project: Project | None) -> list[str]:
    from mnemo.hosts import globs
    from mnemo.vault.code import fenced_blocks

    prose, position = "", 0
    for start, end in fenced_blocks(text).spans:
        prose, position = f"{prose}{text[position:start]}\n", end
    prose += text[position:]

    found: list[str] = []
    kinds: list[str] = []  # the `*.py` globs that were named last, which a folder may narrow
    for mention in islice(mentions(prose), _MAX_MENTIONS):
        named = _globs_for(mention, project)
        if not named or is_run_or_cited(mention):
            continue
        if kinds and all(glob.endswith("/**") for glob in named) and _lies_in(kinds[-1], mention.before):
            found = [glob for glob in found if glob not in kinds]
            named = [f"{folder}/{kind}" for folder in named for kind in kinds]
        kinds = list(dict.fromkeys([*kinds, *named])) if all(map(_is_kind, named)) else []
        found += named
    if all(map(_is_kind, found)):
        found += language_globs(prose)
    found = list(dict.fromkeys(found))
    return found if globs.is_scoped(found) else []


def _is_kind(glob: str) -> bool:
    return glob.startswith("*") and "/" not in glob


def _lies_in(kind: str, before: str) -> bool:
    """Whether the words before a folder are like "*.py files under"."""
    between = r"`?(?:[ -](?:files?|dateien))? (?:in|under|inside|below|within|unter|в|из|en|de) `?$"
    return bool(re.search(re.escape(kind[1:]) + between, before, re.IGNORECASE))


def _globs_for(mention: Mention, project: Project | None) -> list[str]:
    from mnemo.hosts import globs

    word = mention.word
    if is_product(word) and not (project and word.islower() and _on_disk(word, project)):
        return []
    if is_glob(word):
        here = project.cwd if project else Path.home()
        repaired = None if mention.if_exists else globs.repair(word, project.worktree if project else here, here)
        placed = [_from_here(glob, project) if project else glob for glob in repaired or []]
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
    from mnemo.hosts import globs

    word, known = mention.word, listing(project.worktree)
    tail = word.strip("/")
    place = _on_disk(word, project)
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


def _on_disk(word: str, project: Project) -> str | None:
    """The path from the work tree of what `word` names, as seen from the working folder or the top."""
    word = os.path.expanduser(word) if word.startswith("~/") else word
    for path in dict.fromkeys((project.cwd / word, project.worktree / word, project.worktree / word.lstrip("/"))):
        if os.path.lexists(path):
            place = Path(os.path.normpath(Path(os.path.realpath(path.parent), path.name)))
            if project.worktree in place.parents and ".git" not in place.relative_to(project.worktree).parts:
                return place.relative_to(project.worktree).as_posix()
    return None
