import json

import pytest

from mnemo.config import load_config
from mnemo.hooks import events
from mnemo.hooks.call import Call


@pytest.fixture
def hook(world, repo):
    """Runs a hook as the host does, from another folder than the project's, and gives what it printed."""

    def run(event, cwd=repo, **fields):
        result = world.run("hook", event, stdin=json.dumps({"cwd": str(cwd), **fields}), cwd=world.home)
        assert "unexpected" not in result.stderr
        return result.stdout

    return run


@pytest.fixture
def answer(repo):
    """The same within this process, which is quicker: what the hook says, as text."""

    def run(event, **fields):
        said = events.answer(events.event_named(event), Call(load_config(), {"cwd": str(repo), **fields}))
        return said if isinstance(said, str) else f"refused: {said.reason}"

    return run


@pytest.fixture
def opening(answer, repo):
    """The lines of the notes that come with reading a file."""

    def run(path, tool="Read", **fields):
        said = answer("PostToolUse", tool_name=tool, tool_input={"file_path": str(repo / path)}, **fields)
        return [line for line in said.splitlines() if line.startswith("- ")]

    return run
