"""The checks of what agents are told, which need no vault. `mnemo rules check` runs these alone."""

from collections.abc import Iterable
from typing import Protocol

from mnemo.health.checks import agents_md, dead_references, diverged, other_rules, rules, start_up
from mnemo.health.findings import Finding
from mnemo.projects import Project


class ProjectCheck(Protocol):
    NAME: str

    def check_projects(self, projects: Iterable[Project]) -> Iterable[Finding]: ...


CHECKS: tuple[ProjectCheck, ...] = (rules, other_rules, start_up, agents_md, dead_references, diverged)
