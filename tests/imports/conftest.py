import json

import pytest
from click.testing import CliRunner

from mnemo.cli.main import group


@pytest.fixture
def run(repo):
    """The command's JSON, in this process."""

    def invoke(*args, code=0):
        result = CliRunner().invoke(group, [*map(str, args), "--json"], standalone_mode=False, catch_exceptions=False)
        assert (result.return_value or 0) == code, result.output
        return json.loads(result.stdout)

    return invoke


@pytest.fixture
def notes(world):
    """The vault's notes by name, without its MOCs."""

    def read():
        paths = (world.vault / name for name in world.notes() if "MOC — " not in name)
        return {path.stem.removeprefix("Atom — "): path for path in paths}

    return read
