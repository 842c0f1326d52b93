"""Samples of stored state, kept without the folder that they were made in."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

from mnemo.backends.agent_store.ledger import ledger_path
from mnemo.hosts.claude import project_slug
from mnemo.search.database import vault_key
from tests.support.world import git, snapshot, write_files

SAMPLES = Path(__file__).resolve().parents[1] / "stored"
DAY = "2027-01-09"
_REMADE = r"home/\.mnemo/(index|locks)/|(agent|shop)/\.git/"


def make_project(base):
    """A repository whose identity does not depend on its folder."""
    project = write_files(base / "shop", {"src/sign.py": ""})
    git(project, "init", "-q")
    git(project, "remote", "add", "origin", "https://example.com/team/shop.git")
    return project


def _stand_ins(base):
    """Everything that is derived from the folder."""
    return {
        "@BASE@": str(base),
        "@SLUG@": project_slug(base / "shop"),
        "@VAULT@": vault_key(base / "Notes"),
        "@STORE@": ledger_path(base / "agent").stem,
    }


def _swapped(files, pairs):
    for old, new in pairs:
        files = {name.replace(old, new): data.replace(old.encode(), new.encode()) for name, data in files.items()}
    return files


def pack(base, target):
    """Leading dots are spelled out, so that no agent takes a sample's rules for this repository's."""
    files = {name: data for name, data in snapshot(base).items() if not re.match(_REMADE, name)}
    files |= {name: _as_sql(base / name) for name in files if name.endswith(".sqlite")}
    files = _swapped(files, ((value, mark) for mark, value in _stand_ins(base).items()))
    write_files(target, {re.sub(r"(^|/)\.", r"\1dot-", name) + ".stored": data for name, data in files.items()})


def unpack(sample, base):
    files = {
        re.sub(r"(^|/)dot-", r"\1.", name).removesuffix(".stored"): data for name, data in snapshot(sample).items()
    }
    files = _swapped(files, _stand_ins(base).items())
    write_files(base, {name: b"" if name.endswith(".sqlite") else data for name, data in files.items()})
    for name in (name for name in files if name.endswith(".sqlite")):
        with closing(sqlite3.connect(base / name)) as database:
            database.executescript(files[name].decode())


def _as_sql(path):
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};\n"]).encode()
