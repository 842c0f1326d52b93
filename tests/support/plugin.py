"""The plugin as a user gets it, and the launcher's surroundings."""

import fcntl
import json
import os
import shutil
import sys
from contextlib import contextmanager

from tests.support.world import CHECKOUT, OUTER_ENVIRONMENT, git, network_environment

PREFIX = "mcp__plugin_mnemo_memory__"
# A scripted model answers at once, and `claude -p` would not wait for a server on a busy machine.
WAIT = {"CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "30000"}
NO_REGISTRY = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "PIP_CONFIG_FILE": os.devnull}
_LAUNCHER_NEEDS = ("sh", "bash", "cat", "cmp", "dirname", "readlink", "git")


def result_of(block):
    assert not block.get("is_error"), block
    content = block["content"]
    return json.loads(content if isinstance(content, str) else content[0]["text"])


def export(folder):
    """Tracked and new files, as a fresh clone would have them: no .venv and no .tools."""
    for name in git(CHECKOUT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    return folder


def launcher_variables(base):
    """A PATH with Python but neither uv nor mnemo, and this machine's way to the registry."""
    programs = base / "programs"
    programs.mkdir(exist_ok=True)
    found = {name: shutil.which(name, path=OUTER_ENVIRONMENT["PATH"]) for name in _LAUNCHER_NEEDS}
    for name, path in {**found, "python3": os.path.realpath(sys.executable)}.items():
        if path and not (programs / name).exists():
            (programs / name).symlink_to(path)
    return {**network_environment(), "PATH": str(programs)}


@contextmanager
def slow_set_up(world):
    """No set-up can finish until this ends, or until the function that it yields is called."""
    world.mnemo_home.mkdir(exist_ok=True)
    with open(world.mnemo_home / "env.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lambda: fcntl.flock(lock, fcntl.LOCK_UN)


def update(plugin):
    """A new version with the same dependencies, which the environment has not seen yet."""
    with open(plugin / "pyproject.toml", "a") as file:
        file.write(f"# {os.urandom(8).hex()}\n")
