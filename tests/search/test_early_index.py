import os
import sys

import pytest

from mnemo.config import load_config
from mnemo.search import early_index
from mnemo.search.early_index import EarlyIndex
from mnemo.search.index import Index
from mnemo.vault import files
from tests.support.world import write_files

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="it forks only on Linux"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


@pytest.fixture
def walks(world, monkeypatch):
    """The scans made in this process, of a vault that has changed since it was indexed."""
    world.make_vault({"Kept.md": "kept", "Gone.md": "gone"})
    world.run("index")
    (world.vault / "Gone.md").unlink()
    write_files(world.vault, {"New.md": "new"})
    made, walk = [], files.walk
    monkeypatch.setattr(files, "walk", lambda *given: made.append(given) or walk(*given))
    monkeypatch.setattr(early_index, "_FRESH_SECONDS", 600)
    return made


def refreshed(index):
    index.refresh()
    return sorted(entry.path for entry in index.entries())


def test_the_childs_scan_serves_once_and_the_child_is_reaped(world, walks):
    index = EarlyIndex(world.vault, load_config())
    assert (refreshed(index), len(walks)) == (["Kept.md", "New.md"], 0)
    write_files(world.vault, {"Later.md": "later"})
    assert refreshed(index) == ["Kept.md", "Later.md", "New.md"]
    child = index._child
    index.close()
    with pytest.raises(ChildProcessError):
        os.waitpid(child, os.WNOHANG)


@pytest.mark.parametrize("trouble", ["old", "failed", "rebuilt"])
def test_a_scan_that_cannot_be_trusted_is_made_again(world, walks, monkeypatch, trouble):
    with monkeypatch.context() as patch:
        if trouble == "old":
            patch.setattr(early_index, "_FRESH_SECONDS", 0)
        if trouble == "failed":
            patch.setattr(Index, "changes", lambda _: 1 / 0)
        index = EarlyIndex(world.vault, load_config())
    os.waitid(os.P_PID, index._child, os.WEXITED | os.WNOWAIT)
    if trouble == "rebuilt":
        world.run("index", "--rebuild")
    assert (refreshed(index), len(walks)) == (["Kept.md", "New.md"], 1)
    index.close()


def test_a_save_in_a_large_vault_sees_what_was_just_written(world, repo):
    world.make_vault({f"{at}.md": " ".join(f"w{at}x{word}" for word in range(20_000)) for at in range(20)})
    world.run("index")
    assert early_index.database.cache_path(world.vault, "sqlite").stat().st_size > early_index._WORTH_A_CHILD
    write_files(world.vault, {"Ferry.md": "The ferry leaves the harbour at dawn."})
    receipt = world.json("save", "The ferry leaves the harbour at dawn.", "--kind", "fact")
    assert (receipt["status"], receipt["related"][0]["path"]) == ("duplicate", "Ferry.md")
