"""Running the health report in the test's own process."""

from contextlib import closing

from mnemo.health.report import run_health
from mnemo.workspace import Workspace


def report(**options):
    with closing(Workspace()) as workspace:
        return run_health(workspace, **options)


def found(*checks, **options):
    return [finding for finding in report(**options).findings if finding.check in checks]


def faults():
    return [(each.check, each.path, each.message) for each in report().findings if each.severity != "info"]
