"""Compare `always_on_bytes` with what the real Claude Code sends, in copies of some repositories.

python -m scripts.measuring.measure_start_up CHECKOUT...
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.claude_code import run_claude, sent_instructions
from tests.support.world import MNEMO, World, clean_environment, git

# A repository's own settings could run its hooks and servers.
_LEFT_OUT = (".claude/settings.json", ".claude/settings.local.json", ".mcp.json")


def measure(checkout: Path) -> tuple[int, int]:
    """Our count, and the real one."""
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder).resolve()
        world, clone = World(base), base / "clone"
        shutil.copytree(checkout, clone, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        git(clone, "init", "-q")
        for name in _LEFT_OUT:
            (clone / name).unlink(missing_ok=True)
        command = [str(MNEMO), "rules", "check", "--json"]
        checked = subprocess.run(command, cwd=clone, env=clean_environment(base), capture_output=True, check=False)
        return json.loads(checked.stdout)["always_on_bytes"], sum(sent_instructions(run_claude(world, clone)).values())


if __name__ == "__main__":
    errors = []
    for given in sys.argv[1:]:
        ours, real = measure(Path(given).resolve())
        errors.append(abs(ours - real) / max(real, 1))
        print(f"{ours:>8,} {real:>8,} {errors[-1]:>6.1%}  {Path(given).name}")
    print(f"{sum(error <= 0.15 for error in errors)} of {len(errors)} within 15%; the worst is {max(errors):.1%} off")
