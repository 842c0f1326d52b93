"""Notes that a team shares: one Markdown file a memory, in the repository. People commit them; mnemo never does."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from mnemo import state
from mnemo.backends.base import Place
from mnemo.config import Config
from mnemo.projects import Project
from mnemo.search.documents import Document, Source

NAME = "team"


def folder_of(config: Config, project: Project) -> Path:
    """As configured. It may lead out of the repository, which whoever reads or writes there checks."""
    return Path(os.path.normpath(project.worktree / config["cascade.team.folder"].strip().replace("\\", "/")))


def is_in_vault(folder: Path, vault: str) -> bool:
    """Whether its files are notes of the vault already."""
    root = os.path.realpath(vault)
    return folder.is_relative_to(root) and not any(part[0] == "." for part in folder.relative_to(root).parts)


def records_folder() -> Path:
    return state.home() / NAME


def sources(place: Place) -> list[Source]:
    project, folder = place.project, folder_of(place.config, place.project)
    if not (project.in_git and place.config.enabled(NAME) and os.path.isdir(folder)):
        return []
    version = project.identity
    with suppress(OSError):
        version += f" {records_folder().stat().st_mtime_ns}"
    source = Source(NAME, folder, partial(_documents, project.identity), project.name, project.worktree, version)
    return [] if is_in_vault(folder, place.vault) else [source]


def _documents(repo: str, path: Path, text: str) -> Iterable[Document]:
    from mnemo.backends.team.reading import documents

    return documents(repo, path, text)
