"""Caching the project until git's files change, since asking git is a large part of a warm call."""

from pathlib import Path

from mnemo import git, state
from mnemo.projects import Project, find_project

# With the branch's own file, all that a commit, a checkout or a new remote can touch.
_GIT_FILES = ("HEAD", "config", "packed-refs", "reftable/tables.list")


class ProjectCache:
    def __init__(self, cwd: Path | None) -> None:
        self._cwd = cwd
        self._project: Project | None = None
        self._stamps: dict[Path, tuple[int, int] | None] = {}

    def current(self) -> Project:
        if self._project and all(_stamp(path) == stamp for path, stamp in self._stamps.items()):
            return self._project
        project = find_project(self._cwd)
        self._stamps = {path: _stamp(path) for path in _deciding_files(project)}
        # Asked again, since git may have moved on before the stamps were taken.
        self._project = project if self._stamps and find_project(self._cwd) == project else None
        return project


def _deciding_files(project: Project) -> list[Path]:
    """List the files whose change could change the project. Empty before a first commit, when nothing is cached."""
    names = (*_GIT_FILES, f"refs/heads/{project.branch}")
    asked = [word for name in names for word in ("--git-path", name)]
    answer = git.ask(project.worktree, "rev-parse", *asked) if project.commit else None
    if not answer:
        return []
    nearer = [folder / ".git" for folder in (project.cwd, *project.cwd.parents) if project.worktree in folder.parents]
    return [*(project.worktree / line for line in answer.split("\n")), *nearer, state.home() / "projects.json"]


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
