"""Captured decisions, for the index."""

from mnemo.config import Config
from mnemo.projects import Project
from mnemo.search.documents import Source


def sources(config: Config, project: Project) -> list[Source]:
    return []
