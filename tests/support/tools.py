"""The real programs that `scripts/install-test-tools` puts in `.tools/`. Copies elsewhere on the machine never run."""

from pathlib import Path

import pytest

from tests.support.world import CHECKOUT

# Each program's folder in `.tools/`, and its place there. The first match is taken.
_PROGRAMS = {
    "claude": ("claude", "node_modules/@anthropic-ai/claude-code-*/claude"),
    "bun": ("claude-mem", "node_modules/@oven/bun-*/bin/bun"),
    "claude-mem-worker": ("claude-mem", "node_modules/claude-mem/plugin/scripts/worker-service.cjs"),
    "codex": ("codex", "node_modules/@openai/codex-*/vendor/*/bin/codex"),
    "copilot": ("copilot", "node_modules/@github/copilot-*/copilot"),
    "gemini": ("gemini", "node_modules/@google/gemini-cli/bundle/gemini.js"),
    "weed": ("seaweedfs", "env/bin/weed"),
    "mongod": ("mongodb", "env/bin/mongod"),
}


def tool(name) -> Path:
    """The program's path. Skips the calling test if it is not installed."""
    package, pattern = _PROGRAMS[name]
    folder = CHECKOUT / ".tools" / package
    found = sorted([*folder.glob(pattern), *folder.glob(f"{pattern}.exe")])
    if not found or not (folder / "installed").is_file():
        installer = "npm" if pattern.startswith("node_modules") else "micromamba"
        pytest.skip(f"{name} is not in .tools/; run `scripts/install-test-tools {package}`, which needs {installer}")
    return found[0]
