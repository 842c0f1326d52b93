import json

import pytest


@pytest.fixture
def hook(world, repo):
    """Runs a hook as the host does, from another folder than the project's, and gives what it printed."""

    def run(event, cwd=repo, **fields):
        result = world.run("hook", event, stdin=json.dumps({"cwd": str(cwd), **fields}), cwd=world.home)
        assert "unexpected" not in result.stderr
        return result.stdout

    return run
