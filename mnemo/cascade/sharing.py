"""Whether a rule that is meant for the team will reach it."""

from contextlib import suppress
from pathlib import Path

from mnemo import git
from mnemo.errors import UnavailableError
from mnemo.projects import Project, real_path


def ignored_rule_warning(project: Project, file: str | None) -> str | None:
    if file and (path := real_path(Path(file))).is_relative_to(project.worktree):
        name = path.relative_to(project.worktree).as_posix()
        with suppress(UnavailableError):
            if git.ignored(project.worktree, [name]):
                return f"git ignores {name}, so the rule will not reach the team; `git add -f` it, or stop ignoring it"
    return None
