import pytest

from tests.support.world import git
from tests.sync.machines import Machine


@pytest.fixture
def remote(world):
    git(world.base, "init", "-q", "--bare", "-b", "main", "remote.git")
    return world.base / "remote.git"


@pytest.fixture
def pair(world, remote):
    return Machine(world, "laptop", remote), Machine(world, "desk", remote)
