import json

import pytest
from click.testing import CliRunner

from mnemo.cli.main import group
from tests.support.world import write_files

CODE = {
    "src/billing/sign.py": "class InvoiceSigner:\n    def round_half(self): ...\n",
    "src/billing/ledger.py": "from .sign import InvoiceSigner\ndef post_entry(): ...\n",
    "src/shipping/labels.py": "class LabelPrinter:\n    def queue_label(self): ...\n",
    "src/shipping/rates.py": "from .labels import LabelPrinter\n",
    **dict.fromkeys(("src/api/orders.py", "src/api/users.py", "src/core/clock.py", "src/core/log.py"), "pass\n"),
    **dict.fromkeys(("tests/test_sign.py", "tests/test_rates.py", "db/migrations/001.sql"), "first\n"),
    **dict.fromkeys(("web/App.tsx", "web/cart.ts", "web/site.css", "docs/tax rules.md", "docs/vat.md"), "first\n"),
    "README.md": "first\n",
}


@pytest.fixture
def shop(world, monkeypatch):
    """Makes a repository with a few parts, and these further files."""

    def make(files, links=()):
        folder = write_files(world.base / "shop", CODE | files)
        for name, target in dict(links).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).symlink_to(target)
        monkeypatch.chdir(world.make_repo("shop", {}))
        return folder

    return make


@pytest.fixture
def run():
    """The command's JSON, in this process."""

    def invoke(*args):
        result = CliRunner().invoke(group, [*map(str, args), "--json"], standalone_mode=False, catch_exceptions=False)
        return json.loads(result.stdout)

    return invoke
