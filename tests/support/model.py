"""The default sentence model, downloaded once by the real command and kept in `.tools/`."""

import fcntl
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.world import CHECKOUT, MNEMO, clean_environment, network_environment


def download_model(base):
    """Run `mnemo index --semantic` in a new home, and return where it put the model."""
    environment = {**network_environment(), **clean_environment(base)}
    result = subprocess.run([MNEMO, "index", "--semantic"], env=environment, cwd=base, capture_output=True, text=True)
    if "cannot download" in result.stderr:
        pytest.skip(result.stderr.splitlines()[-1])
    assert result.returncode == 0, result.stderr
    return next(Path(environment["MNEMO_HOME"], "models").iterdir())


def sentence_model():
    kept = CHECKOUT / ".tools" / "all-MiniLM-L6-v2"
    kept.parent.mkdir(exist_ok=True)
    with open(kept.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=kept.parent) as base:
                os.rename(download_model(Path(base)), kept)
    return kept
