"""Rules for tests: writing rule files, and handing one memory straight to a backend."""

import json
import re

from mnemo.backends.base import Delivery
from mnemo.changes.executor import Change
from mnemo.config import Config
from mnemo.memory import Memory, new_id
from mnemo.projects import find_project
from mnemo.workspace import Workspace


def rule_file(globs, body):
    rows = "".join(f"  - {json.dumps(glob)}\n" for glob in globs)
    return f"---\npaths:\n{rows}---\n{body}" if globs else body


def marks_in(text):
    """The numbers N of each `MARK-N` in a text."""
    return {int(number) for number in re.findall(r"MARK-(\d+)", text)}


def deliver(backend, text, *, dry_run=False, **fields):
    """The backend's outcome for a memory saved from the working folder, and its delivery."""
    project = find_project()
    given = {"kind": "rule", "title": "A title", "date": "2027-01-09", "source": "test", "vault": "", **fields}
    memory = Memory(id=new_id(), text=text, project=project, **given)
    delivery = Delivery(
        memory, Workspace(config=Config()), Change("save", memory.title, project.identity, dry_run=dry_run)
    )
    return backend.deliver(delivery), delivery
