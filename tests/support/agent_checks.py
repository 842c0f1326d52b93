"""Running one health check of the agent's files, and its repairs."""

from contextlib import closing

from mnemo.changes.executor import Change
from mnemo.health.subject import Subject
from mnemo.workspace import Workspace


def found_by(module, **options):
    with closing(Workspace()) as workspace:
        subject = Subject(workspace, **options)
        return list(module.check(subject) if hasattr(module, "check") else module.check_projects(subject.projects))


def repair(findings):
    """Each is made twice, since a planner must add nothing the second time."""
    for finding in findings * 2:
        if finding.repair:
            Change("fix", "test", "shop").apply(finding.repair.plan)
