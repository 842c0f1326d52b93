import sys

import pytest

# The harness forks and sends signals.
collect_ignore_glob = ["test_*.py"] if sys.platform == "win32" else []


@pytest.fixture
def scene():
    from tests.faults.scene import temporary_scene

    with temporary_scene(seed=1) as scene:
        yield scene
