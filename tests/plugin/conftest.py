"""These tests run the launcher for real, so they need a package registry. They share one environment."""

import fcntl
import os
import subprocess

import pytest

from tests.support.claude_code import plugin_command
from tests.support.plugin import export, launcher_variables
from tests.support.world import clean_environment


@pytest.fixture(scope="session")
def shared_environment(tmp_path_factory):
    """Made with pip, once for all workers, by a copy of the plugin that is gone when the tests use it."""
    base = tmp_path_factory.getbasetemp()
    base = (base.parent if base.name.startswith("popen-") else base) / "launcher"
    base.mkdir(exist_ok=True)
    environment = {**clean_environment(base), **launcher_variables(base)}
    with open(base / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (base / "made").exists():
            launcher = export(base / "plugin") / "scripts/mnemo"
            result = subprocess.run([launcher, "--version"], env=environment, capture_output=True, text=True)
            if "No matching distribution" in result.stderr:
                pytest.skip("pip cannot reach a package registry")
            assert result.returncode == 0, result.stderr
            os.rename(base / "plugin", base / "made")
    return base / "home/.mnemo/env"


@pytest.fixture
def plugin(world):
    return export(world.base / "mnemo plugin")


@pytest.fixture
def set_up(world, shared_environment):
    """This home has had its first start."""
    world.mnemo_home.mkdir(exist_ok=True)
    (world.mnemo_home / "env").symlink_to(shared_environment)


@pytest.fixture
def install(world, plugin, set_up):
    def install():
        plugin_command(world, "marketplace", "add", plugin)
        plugin_command(world, "install", "mnemo@mnemo-cascade")

    return install
