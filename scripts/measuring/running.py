"""Runs the mnemo command in a temporary home, for the measurements that go through it."""

import json
import os
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2] / "tests"


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def use_model(home: str, model: Path) -> None:
    Path(home, "config.json").write_text(json.dumps({"semantic": {"model": str(model.resolve())}}))


def run_mnemo(home: str, *arguments: str, lines: list[dict] | None = None, cwd: str = "") -> list[dict]:
    """Give the command `lines` as JSON Lines, and return the JSON Lines that it prints."""
    result = subprocess.run(
        [sys.executable, "-m", "mnemo", *arguments],
        input="".join(json.dumps(line) + "\n" for line in lines or ()),
        env={"PATH": os.environ["PATH"], **dict.fromkeys(("HOME", "MNEMO_HOME", "CLAUDE_CONFIG_DIR"), home)},
        cwd=cwd or home,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return [json.loads(line) for line in result.stdout.splitlines()]
