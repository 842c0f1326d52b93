"""Whose memory folder, rules and AGENTS.md a health run looks at."""

from functools import lru_cache

from mnemo.health.subject import Subject
from mnemo.projects import Project, find_project, known_roots


@lru_cache(maxsize=1)
def projects_of(subject: Subject) -> list[Project]:
    """The project at hand. Outside one, as from cron, every known project too; but an agent sees only its own."""
    here = subject.project
    if subject.for_agent or (here.in_git and here.worktree != subject.root.resolve()):
        return [here]
    others = (find_project(root) for root in sorted(set(known_roots().values()) - {here.worktree}))
    return list({project.worktree: project for project in (here, *others)}.values())
