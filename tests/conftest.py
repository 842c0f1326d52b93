"""Every test runs in a home of its own, with a clean environment."""

import gc
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support.forks import Forks
from tests.support.world import World, clean_environment

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

IN_CI = bool(os.environ.get("CI"))


def pytest_addoption(parser):
    parser.addoption("--no-forks", action="store_true", help="start the installed command every time")


def pytest_configure(config):
    config.addinivalue_line("markers", "no_forks: `world.run` starts the installed command every time")


def pytest_collection_finish():
    gc.collect()
    gc.freeze()  # or every full collection walks all the modules and tests again


@pytest.fixture(scope="session")
def forks(tmp_path_factory, pytestconfig):
    # Elsewhere there is no fork, or the system's libraries do not bear one.
    if sys.platform != "linux" or pytestconfig.getoption("no_forks"):
        yield None
        return
    base = tmp_path_factory.mktemp("forks")
    (base / "home").mkdir()
    forks = Forks(clean_environment(base))
    yield forks
    forks.stop()


@pytest.fixture(autouse=True)
def world(request, tmp_path_factory, monkeypatch, forks):
    base = tmp_path_factory.mktemp("world").resolve()
    environment = clean_environment(base)
    for name in set(os.environ) - set(environment) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    world = World(base, None if request.node.get_closest_marker("no_forks") else forks)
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
