"""InstructionsLoaded: note that a rule file has reached the model."""

from pathlib import Path

from mnemo.hooks import rule_loads
from mnemo.hooks.call import Call


def respond(call: Call) -> str:
    if "/rules/" in (path := Path(call.text("file_path"))).as_posix():
        rule_loads.record(call, [path])
    return ""
