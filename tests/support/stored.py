"""Samples of stored state, kept without the folder that they were made in."""

import re
from pathlib import Path

from mnemo.hosts.claude import project_slug
from mnemo.projects import _path_hash
from mnemo.search.database import vault_key
from tests.support.world import snapshot, write_files

SAMPLES = Path(__file__).resolve().parents[1] / "stored"
DAY = "2027-01-09"
_REMADE = r"home/\.mnemo/(index|locks)/"


def _stand_ins(base):
    """Everything that is derived from the folder."""
    return {
        "@BASE@": str(base),
        "@SLUG@": project_slug(base / "shop"),
        "@VAULT@": vault_key(base / "Notes"),
        "@PROJECT@": _path_hash(base / "shop"),
    }


def _swapped(files, pairs):
    for old, new in pairs:
        files = {name.replace(old, new): data.replace(old.encode(), new.encode()) for name, data in files.items()}
    return files


def pack(base, target):
    """Leading dots are spelled out, so that no agent takes a sample's rules for this repository's."""
    files = {name: data for name, data in snapshot(base).items() if not re.match(_REMADE, name)}
    files = _swapped(files, ((value, mark) for mark, value in _stand_ins(base).items()))
    write_files(target, {re.sub(r"(^|/)\.", r"\1dot-", name) + ".stored": data for name, data in files.items()})


def unpack(sample, base):
    files = {
        re.sub(r"(^|/)dot-", r"\1.", name).removesuffix(".stored"): data for name, data in snapshot(sample).items()
    }
    write_files(base, _swapped(files, _stand_ins(base).items()))
