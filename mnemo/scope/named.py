"""The files of its repository that a text names."""

import os
from itertools import islice
from pathlib import Path

from mnemo.git.listing import listing
from mnemo.projects import Project
from mnemo.scope.mentions import MAX_MENTIONS, is_glob, is_product, may_be_file, mentions

MAX_NAMED_FILES = 20


def named_files(text: str, project: Project) -> list[str]:
    """The repository's files that the text names beyond doubt, relative to the work tree."""
    found: dict[str, None] = {}
    for mention in islice(mentions(text), MAX_MENTIONS if project.in_git else 0):
        word = mention.word
        if word.endswith("/") or is_glob(word) or is_product(word):
            continue
        places = [place] if (place := on_disk(word, project)) else []
        if not places and may_be_file(word) and not mention.if_exists:
            places = listing(project.worktree).files_ending(word)
        if len(places) == 1 and os.path.isfile(project.worktree / places[0]):
            found[places[0]] = None
    return list(found)[:MAX_NAMED_FILES]


def on_disk(word: str, project: Project) -> str | None:
    """Resolve `word` from the working folder or the top, to an existing path relative to the work tree."""
    word = os.path.expanduser(word) if word.startswith("~/") else word
    for path in dict.fromkeys((project.cwd / word, project.worktree / word, project.worktree / word.lstrip("/"))):
        if os.path.lexists(path):
            place = Path(os.path.normpath(Path(os.path.realpath(path.parent), path.name)))
            if project.worktree in place.parents and ".git" not in place.relative_to(project.worktree).parts:
                return place.relative_to(project.worktree).as_posix()
    return None
