"""InstructionsLoaded: note that a rule file has reached the model."""

from pathlib import Path

from mnemo.hooks import rule_loads
from mnemo.hooks.call import Call
from mnemo.hosts.claude.rules import base_of, read_rule


def respond(call: Call) -> str:
    if "/rules/" in (path := Path(call.text("file_path"))).as_posix():
        rule_loads.record(call, [read_rule(path, base_of(path))])
    return ""
