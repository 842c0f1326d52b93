"""The checks of what agents are told, which need no vault. `mnemo rules check` runs these alone."""

from collections.abc import Iterable
from typing import Protocol

from mnemo.health.checkout import shared_checkouts
from mnemo.health.checks import agents_md, dead_references, diverged, other_rules, rules, start_up
from mnemo.health.findings import SEVERITIES, Finding
from mnemo.projects import Project


class ProjectCheck(Protocol):
    NAME: str

    def check_projects(self, projects: Iterable[Project]) -> Iterable[Finding]: ...


CHECKS: tuple[ProjectCheck, ...] = (rules, other_rules, start_up, agents_md, dead_references, diverged)


def check_project(project: Project) -> list[Finding]:
    """The worst first."""
    with shared_checkouts():
        findings = [finding for each in CHECKS for finding in each.check_projects([project])]
    return sorted(findings, key=lambda finding: (SEVERITIES.index(finding.severity), -finding.rank))
