"""The real Codex, which can show offline what it would send to its model."""

import os
import subprocess

from tests.support.tools import tool


def codex_prompt(world, cwd):
    (world.home / ".codex").mkdir(exist_ok=True)
    command = [tool("codex"), "debug", "prompt-input", "hi"]
    shown = subprocess.run(command, cwd=cwd, env=os.environ, input="", capture_output=True, text=True, timeout=120)
    assert shown.returncode == 0, shown.stderr
    return shown.stdout
