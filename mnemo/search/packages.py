"""The packages that run the sentence model, and adding them to the environment that `scripts/mnemo` makes.

No other environment is ever installed into.
"""

import os
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from mnemo import state

if TYPE_CHECKING:
    from subprocess import Popen

EXTRA = "semantic"
_SCRIPTS = Path(__file__).parents[2] / "scripts"


def are_here() -> bool:
    # An installer puts them down one by one, so in the launcher's environment only its record counts.
    return not can_add() and all(find_spec(name) for name in ("numpy", "onnxruntime", "tokenizers"))


def can_add() -> bool:
    """Whether this process runs in the launcher's environment, and that lacks them."""
    return launcher_lacks_them() and os.path.samefile(sys.prefix, _environment()) and _SCRIPTS.is_dir()


def launcher_lacks_them() -> bool:
    try:
        return EXTRA not in (_environment() / "extras").read_text(encoding="utf-8").split()
    except OSError:  # the launcher was never used
        return False


def have_failed() -> bool:
    """Whether the launcher's last attempt to install anything failed."""
    return (_environment() / "failed").exists()


def start_adding() -> "Popen[bytes]":
    """Start the installer, in a session of its own so that it outlives the agent. It exits 0 if it succeeds."""
    import subprocess

    command = [sys.executable, "-I", str(_SCRIPTS / "environment.py"), str(_environment()), EXTRA]
    with open(state.open_private(_log(), os.O_WRONLY | os.O_APPEND), "ab") as log:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)


def failure() -> str:
    if can_add():
        remedy = f"run `{shlex.join([str(_SCRIPTS / 'mnemo'), 'index', '--semantic'])}` to try again"
    else:
        remedy = "it tries again at its next start"
    return f"the packages that run the sentence model could not be installed ({_log()} says why); {remedy}"


def _environment() -> Path:
    return state.home() / "env"


def _log() -> Path:
    return state.home() / "env.log"
