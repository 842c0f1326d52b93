"""Every test runs in a home of its own, with a clean environment."""

import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.world import World, clean_environment

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

IN_CI = bool(os.environ.get("CI"))


@pytest.fixture(autouse=True)
def world(tmp_path_factory, monkeypatch):
    base = tmp_path_factory.mktemp("world").resolve()
    environment = clean_environment(base)
    for name in set(os.environ) - set(environment) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    world = World(base)
    monkeypatch.chdir(world.home)
    return world


@pytest.fixture
def repo(world, monkeypatch):
    """A small git repository called `shop`, which is also the working directory."""
    files = ("src/billing/sign.py", "src/api/orders.py", "db/schema.sql", "web/app.ts", "README.md")
    path = world.make_repo("shop", dict.fromkeys(files, "first\n"))
    monkeypatch.chdir(path)
    return path


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if IN_CI and report.skipped:
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report
