"""Globs that someone typed, mended so that they match what was meant."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from mnemo import git
from mnemo.git.listing import listing
from mnemo.hosts.claude import globs
from mnemo.hosts.glob_forms import Forms
from mnemo.projects import Project, git_problem


class Scope(NamedTuple):
    globs: tuple[str, ...]  # none for a rule that is always on
    outside: tuple[str, ...] = ()  # given paths that are not in the project, which no glob can reach


def given_scope(given: Sequence[str], project: Project, *, user_level: bool = False) -> Scope:
    """In the form that a rule file is to have."""
    scope = meant_scope(given, project, user_level=user_level)
    return scope._replace(globs=Forms(None if user_level else project.worktree).for_writing(scope.globs))


def meant_scope(given: Sequence[str], project: Project, *, user_level: bool = False) -> Scope:
    """As near to what was typed as Claude Code allows."""
    found, outside = [], []
    for value in given:
        repaired = globs.repair(value, project.worktree, project.cwd)
        found += repaired or []
        outside += [value] if repaired is None else []
    if project.in_git and not user_level:
        found = [anchored(glob, project) for glob in found]
    found = globs.with_working_exceptions(found, project.worktree)
    return Scope(tuple(dict.fromkeys(found)) if globs.is_scoped(found) else (), tuple(outside))


def unmatched(scope: Sequence[str], project: Project) -> list[str]:
    """The globs that match no file of the repository."""
    return [glob for glob in scope if not glob.startswith("!") and not _has_match(glob, project)]


def _has_match(glob: str, project: Project) -> bool:
    # The disk is asked first, which is quicker and also knows the files that git ignores.
    literal = re.sub(r"\\(.)", r"\1", glob.removesuffix("/**")).strip("/")
    if ".." not in literal.split("/") and os.path.lexists(project.worktree / literal):
        return True
    known = listing(project.worktree)
    if globs.matches_any([glob], known.files) or globs.matches_any([glob], known.with_submodules):
        return True
    # What git cannot list may well be there.
    unlisted = (each for each in git.submodules(project.worktree) if literal.startswith(f"{each}/"))
    return any(not os.path.lexists(project.worktree / each / ".git") for each in unlisted) or bool(git_problem(project))


def anchored(glob: str, project: Project) -> str:
    """Prefix a glob with the working folder or `**/`, if it matches nothing without that."""
    folder, slash, _ = glob.partition("/")
    is_only_here = slash and os.path.isdir(project.cwd / folder) and not os.path.lexists(project.worktree / folder)
    if glob.startswith(("/", "!", "**")) or (not is_only_here and _has_match(glob, project)):
        return glob
    here = globs.escape("/".join(project.cwd.relative_to(project.worktree).parts))
    candidates = [f"/{here}/{glob}", f"**/{glob}"] if here else [f"**/{glob}"]
    return next((candidate for candidate in candidates if _has_match(candidate, project)), glob)
