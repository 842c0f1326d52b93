import json
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mnemo.config import Config
from mnemo.search import index as index_module
from mnemo.search.index import Index
from tests.support.indexes import contents, rebuilt
from tests.support.world import snapshot, write_files

names = st.sampled_from(["a.md", "B.MD", "d/a.md", "d/e/é.md", "MOC — x.md", "p.png", "c.canvas", ".hidden/a.md"])
texts = st.sampled_from(
    [
        "",
        "one #t",
        "two #u",
        "[[a]] [[d/a|x]]",
        "---\ntags: [t]\nprivate: true\n---\n缓存",
        "---\n@\n---\n[[B]]",
        '{"nodes": [{"type": "file", "file": "a.md"}]}',
    ]
)
steps = st.lists(
    st.tuples(st.sampled_from(["write", "write", "rename", "delete", "move folder"]), names, names, texts), max_size=14
)


@settings(max_examples=60)
@given(steps, st.lists(st.booleans(), min_size=14, max_size=14))
def test_after_any_edits_the_index_equals_a_rebuilt_one(world, steps, refreshes):
    root = Path(tempfile.mkdtemp(dir=world.base))
    index = Index(root, Config())
    for (action, name, other, text), refresh in zip(steps, refreshes, strict=False):
        if action == "write":
            write_files(root, {name: text})
        elif action == "move folder" and (root / "d").exists():
            shutil.rmtree(root / "moved", ignore_errors=True)
            (root / "d").rename(root / "moved")
        elif action == "delete":
            (root / name).unlink(missing_ok=True)
        elif (root / name).exists():
            (root / other).parent.mkdir(parents=True, exist_ok=True)
            os.replace(root / name, root / other)
        if refresh:
            index.refresh()
    index.refresh()
    assert contents(index) == rebuilt(root)


def aged(root):
    for path in root.rglob("*"):
        os.utime(path, (1e9, 1e9), follow_symlinks=False)
    return root


def test_only_what_changed_is_read_again_even_with_its_old_date_and_size(world):
    root = aged(world.make_vault({"a.md": "one", "b.md": "two"}))
    assert [world.json("index")["changed"] for _ in range(2)] == [2, 0]
    (root / "a.md").write_text("six")
    os.utime(root / "a.md", (1e9, 1e9))
    assert world.json("index")["changed"] == 1
    assert world.json("recall", "six")["results"][0]["path"] == "a.md"


def test_many_notes_are_read_in_parallel_with_the_same_result(world):
    root = world.make_vault(
        {f"n{number}.md": f"word{number} [[n{number // 2}]] #t{number % 7}" for number in range(1100)}
    )
    before = snapshot(root)
    assert "Indexing notes" in world.run("index").stderr
    assert contents(Index(root, Config())) == rebuilt(root)
    assert snapshot(root) == before


def test_an_interrupted_index_resumes(world, monkeypatch):
    root = aged(world.make_vault({f"n{number}.md": "x" for number in range(5)}))
    monkeypatch.setattr(index_module, "_BATCH", 2)

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Index(root, Config(), interrupt).refresh()
    assert Index(root, Config()).refresh() == 3


def older_version(path):
    with sqlite3.connect(path) as connection:
        connection.execute("UPDATE meta SET value = 'old' WHERE name = 'signature'")
    connection.close()


def scribble(path):
    data = path.read_bytes()
    path.write_bytes(data[:16384] + b"\xa5" * (len(data) - 16384))


@pytest.mark.parametrize(
    "damage", [Path.unlink, older_version, scribble, lambda p: p.write_text("junk"), lambda p: os.truncate(p, 20000)]
)
def test_a_damaged_cache_rebuilds_itself(world, damage):
    world.make_vault({"a.md": "needle"})
    world.run("index")
    damage(next(world.mnemo_home.glob("index/*.sqlite")))
    assert world.json("recall", "needle")["results"][0]["path"] == "a.md"


def test_without_room_for_a_cache_the_index_lives_in_memory(world):
    world.make_vault({"a.md": "needle"})
    write_files(world.mnemo_home, {"index": "a file in the way"})
    assert world.json("recall", "needle")["results"][0]["path"] == "a.md"


def test_notes_as_people_save_them(world):
    text = "---\r\nTags: Café\r\nDate: 9 Jan 2027\r\n---\r\nneedle à la crème\r\n"
    encodings = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "latin-1")
    world.make_vault({f"{encoding}.md": text.encode(encoding) for encoding in encodings})
    world.run("health", "--check", "encoding", "--fix")
    results = world.json("recall", "creme", "--tag", "café")["results"]
    assert [(each["date"], each["snippet"]) for each in results] == [("2027-01-09", "needle à la crème")] * 5


def test_odd_files_stop_nothing(world):
    root = world.make_vault(
        {"a.md": "needle", "big.md": "needle " * 800_000, "bad.md": '---\nx: "\\ud800"\ny: @\n---\nneedle'}
    )
    (root / "loop").symlink_to(root)
    (root / "self.md").symlink_to(root / "self.md")
    (root / "linked").symlink_to(write_files(world.base / "elsewhere", {"b.md": "needle"}))
    os.mkfifo(root / "pipe.md")
    assert {each["path"] for each in world.json("recall", "needle")["results"]} == {"a.md", "bad.md", "linked/b.md"}
    assert "5 MB" in world.run("show", "big", code=2).stderr


def test_templates_ignored_and_hidden_folders_are_not_searched(world):
    settings = {
        ".obsidian/app.json": json.dumps({"userIgnoreFilters": ["Archive/"]}),
        ".obsidian/templates.json": '{"folder": "T"}',
    }
    root = world.make_vault({**settings, **dict.fromkeys(("a.md", "archive/b.md", "T/c.md", ".trash/d.md"), "needle")})
    assert [each["path"] for each in world.json("recall", "needle")["results"]] == ["a.md"]
    (root / ".obsidian/app.json").unlink()
    assert len(world.json("recall", "needle")["results"]) == 2
