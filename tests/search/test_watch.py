import errno
import os
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

import pytest
from watchdog.events import FileDeletedEvent

from mnemo.config import load_config
from mnemo.errors import MnemoError
from mnemo.search.index import Index
from mnemo.search.watch import Watcher
from tests.support.indexes import contents, rebuilt
from tests.support.model import sentence_model
from tests.support.world import MNEMO, git, snapshot, write_files


@contextmanager
def watching():
    with subprocess.Popen([MNEMO, "watch"], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("Watching") for line in process.stderr)
            yield process
        finally:
            process.send_signal(signal.SIGCONT)
            process.terminate()


def caught_up(root):
    """The index as a command gets it from the watcher alone: this one is patient, and cannot scan."""
    index = Index(root, load_config())
    index.scan = lambda: -1
    assert any(index.refresh() == 0 for _ in range(150))
    return contents(index)


def test_edits_renames_folders_and_a_large_pull(world):
    upstream = world.make_repo("upstream", {"a.md": "one", "d/b.md": "two"})
    git(world.base, "clone", "-q", str(upstream), "Notes")
    root = world.make_vault()
    write_files(upstream, {f"pulled/{number % 9}/{number}.md": f"word{number}" for number in range(2500)})
    git(upstream, "add", "-A")
    git(upstream, "commit", "-qm", "Many")
    outside = write_files(world.base / "outside", {"deep/c.md": "three"})

    def save_by_rename():
        write_files(root, {".a.md.swp": "edited"})
        os.replace(root / ".a.md.swp", root / "a.md")

    with watching() as process:
        for step in (
            lambda: git(root, "pull", "-q"),
            save_by_rename,
            lambda: (root / "d").rename(root / "e"),
            lambda: write_files(root, {"e/b.md": "changed in a moved folder"}),
            lambda: outside.rename(root / "arrived"),
            lambda: write_files(root, {"arrived/deep/c.md": "changed after arriving"}),
            lambda: (root / "a.md").rename(world.base / "left.md"),
            lambda: shutil.rmtree(root / "pulled"),
            lambda: (root / "linked").symlink_to(write_files(world.base / "far", {"f.md": "far"})),
            lambda: write_files(world.base / "far", {"f.md": "changed behind a link"}),
        ):
            step()
            assert caught_up(root) == rebuilt(root)
    assert process.returncode == 0


def test_a_folder_whose_removal_is_reported_as_a_files_as_on_windows(world):
    root = world.make_vault({"a.md": "one", "old/b.md": "two"})
    watcher = Watcher(root, load_config())
    with closing(Index(root, load_config())) as index:
        watcher._start_over(index)
        (root / "old").rename(world.base / "recycled")
        watcher._take_in(index, [FileDeletedEvent(str(root.resolve() / "old"))])
        watcher._stop_observer()
        assert [entry.path for entry in index.entries()] == ["a.md"]


@pytest.mark.parametrize("trouble", [signal.SIGSTOP, signal.SIGKILL])
def test_a_watcher_that_does_not_answer_is_not_trusted(world, trouble):
    root = world.make_vault({"a.md": "one"})
    with watching() as process:
        process.send_signal(trouble)
        write_files(root, {"b.md": "needle"})
        assert world.json("recall", "needle")["results"][0]["path"] == "b.md"
    assert set(snapshot(root)) == {"a.md", "b.md"}


def test_the_watcher_follows_a_deleted_cache(world):
    root = world.make_vault({"a.md": "one"})
    with watching():
        for path in world.mnemo_home.glob("index/*.sqlite*"):
            path.unlink()
        assert world.json("recall", "one")["results"][0]["path"] == "a.md"
        write_files(root, {"b.md": "two"})
        assert caught_up(root) == rebuilt(root)


def test_the_watcher_embeds_new_notes(world):
    root = world.make_vault(semantic={"model": str(sentence_model())})

    def embedded():
        with closing(sqlite3.connect(next(world.mnemo_home.glob("index/*.vectors"), ":memory:"))) as connection:
            has_table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'chunks'").fetchone()
            return has_table and connection.execute("SELECT count(*) FROM chunks").fetchone()[0]

    with watching():
        write_files(root, {"a.md": "Backups run at noon."})
        assert any(embedded() or time.sleep(0.2) for _ in range(300))


@pytest.mark.parametrize(
    ("number", "limit"), [(errno.EMFILE, "max_user_instances"), (errno.ENOSPC, "max_user_watches")]
)
def test_the_limit_that_was_reached_is_named(world, monkeypatch, number, limit):
    def refuse(_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("mnemo.search.watch.Observer.start", refuse)
    with pytest.raises(MnemoError, match=f"raise fs.inotify.{limit};"):
        Watcher(world.make_vault(), load_config()).run()


def test_a_note_that_icloud_takes_away_and_one_that_it_announces(world):
    root = world.make_vault({"a.md": "one"})
    with watching():
        (root / "a.md").rename(root / ".a.md.icloud")
        write_files(root, {".b.md.icloud": ""})
        found = caught_up(root)
    assert found == rebuilt(root)
    assert (found["files"], found["notes"]) == ([("a.md", "a"), ("b.md", "b")], [])
