import pytest

from tests.support.mcp_client import connected


@pytest.fixture
def agent(world, repo):
    """As Claude Code starts it: told of the project, whatever its working directory."""
    world.make_vault()
    with connected(cwd=world.home, env={"CLAUDE_PROJECT_DIR": str(repo)}) as agent:
        yield agent
