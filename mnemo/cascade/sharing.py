"""Whether a rule that is meant for the team will reach it."""

from contextlib import suppress
from pathlib import Path

from mnemo import git
from mnemo.errors import UnavailableError
from mnemo.projects import Project


def ignored_rule_warning(project: Project, file: str | None) -> str | None:
    with suppress(UnavailableError):
        if file and (hidden := git.ignored_files(project.worktree, [Path(file)])):
            name = hidden[0].relative_to(project.worktree).as_posix()
            return f"git ignores {name}, so the rule will not reach the team; `git add -f` it, or stop ignoring it"
    return None
