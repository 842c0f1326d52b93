"""However a checkout is stopped, every note is whole, and no edit is lost."""

import shutil

import pytest

from mnemo import state
from mnemo.sync.run import sync
from mnemo.workspace import Workspace
from tests.support.world import git
from tests.sync.machines import MOC, needs_hooks, settle, share

pytestmark = needs_hooks
LINES = "".join(f"line {n}\n" for n in range(9))
OLD = {"A.md": LINES, MOC: "- [[a]]\n- [[b]]\n", "Z.md": LINES}
PULLED = {"A.md": f"{LINES}pulled\n", MOC: "- [[a]]\n- [[b]]\n- [[c]]\n", "Z.md": f"{LINES}pulled\n"}
# Only while git writes files, not while it reads one for a merge.
WHEN_WRITING = 'test -e .git/index.lock -o -n "$GIT_INDEX_FILE" && {}; cat'


def notes(machine):
    return {name: machine.read(name) for name in machine.files() if name[0] != "."}


@pytest.fixture
def desk(pair):
    """A machine that has yet to pull, and whose MOC goes through the filter `step`."""
    share(pair, {".gitattributes": "MOC* filter=step\n", **OLD})
    pair[0].write(PULLED)
    pair[0].sync()
    return pair[1]


def test_a_git_that_is_killed_while_it_writes_leaves_every_note_whole(pair, desk):
    (desk.vault / "A.md").chmod(0o600)
    git(desk.top, "config", "filter.step.smudge", WHEN_WRITING.format("kill -9 $PPID"))
    desk.sync(code=1)
    git(desk.top, "config", "--remove-section", "filter.step")
    assert [name for name in OLD if notes(desk).get(name) not in (OLD[name], PULLED[name])] == []
    settle(*pair)
    assert (notes(desk), (desk.vault / "A.md").stat().st_mode & 0o777) == (PULLED, 0o600)


@pytest.mark.parametrize("name", ["A.md", "Z.md"])
def test_what_an_editor_writes_while_git_does_is_kept(pair, desk, name):
    typing = f"! grep -q typed {name} && printf 'typed\\n{LINES}' > {name}"
    git(desk.top, "config", "filter.step.smudge", WHEN_WRITING.format(typing))
    settle(*pair)
    assert notes(desk) == PULLED | {name: f"typed\n{LINES}pulled\n"}


@pytest.mark.parametrize(("name", "arrives"), [("A.md", False), ("A.canvas", False), ("A.md", True)])
def test_a_filter_that_fails_costs_no_file(pair, name, arrives):
    laptop, desk = pair
    attributes = {".gitattributes": "A.* filter=secret\n"}
    share(pair, {name: "old\n"} | ({} if arrives else attributes))
    for key, value in {"clean": "cat", "smudge": "false", "required": "true"}.items():
        git(desk.top, "config", f"filter.secret.{key}", value)
    laptop.write({name: "new\n", **attributes})
    laptop.sync()
    for _ in range(2):
        assert "filter" in desk.sync(code=1)["error"]
        assert notes(desk) == {name: "old\n"}
    git(desk.top, "config", "filter.secret.smudge", "cat")
    settle(*pair)
    assert notes(desk) == {name: "new\n"}


def stop_before(name, machine, monkeypatch):
    """Interrupt a sync as it is about to replace this note."""
    rename_over = state.rename_over

    def stopping(source, target):
        if target.name == name:
            raise KeyboardInterrupt
        rename_over(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(state, "rename_over", stopping)
        sync(Workspace(str(machine.vault)))


@pytest.mark.parametrize(
    ("since", "wanted"),
    [
        ({}, {}),
        ({MOC: "- [[a]]\n- [[b]]\n- [[new]]\n"}, {MOC: "- [[a]]\n- [[b]]\n- [[c]]\n- [[new]]\n"}),
        ({"A.md": f"edited\n{LINES}pulled\n"}, {"A.md": f"edited\n{LINES}pulled\n"}),
        ({"A.md": "line 0\n"}, {"A.md": "line 0\n"}),
        ({"A.md": "anew\n"}, {"A.md": "anew\n"}),
        ({"Z.md": f"edited\n{LINES}"}, {"Z.md": f"edited\n{LINES}pulled\n"}),
    ],
    ids=["untouched", "listed", "edited once it came", "shortened", "written anew", "edited before it came"],
)
def test_what_is_done_after_a_stopped_checkout_is_kept(pair, desk, monkeypatch, since, wanted):
    desk.write({"Mine.md": "mine\n"})
    stop_before(MOC, desk, monkeypatch)
    assert notes(desk) == OLD | {"A.md": PULLED["A.md"], "Mine.md": "mine\n"}
    desk.write(since)
    settle(*pair)
    assert notes(desk) == PULLED | {"Mine.md": "mine\n"} | wanted


def test_clearing_the_hidden_folder_away_takes_back_nothing_of_the_other_machine(pair, desk, monkeypatch):
    stop_before(MOC, desk, monkeypatch)
    (hidden,) = desk.vault.glob(".mnemo-sync-*")
    shutil.rmtree(hidden)
    desk.write({"Z.md": f"edited\n{LINES}"})
    settle(*pair)
    assert notes(desk) == PULLED | {"Z.md": f"edited\n{LINES}pulled\n"}


def test_a_moved_note_is_never_missing(pair, desk, monkeypatch):
    (pair[0].vault / "Z.md").rename(pair[0].vault / "Y.md")
    pair[0].sync()
    stop_before("Y.md", desk, monkeypatch)
    assert notes(desk) == OLD
    settle(*pair)
    assert sorted(notes(desk)) == ["A.md", MOC, "Y.md"]


def test_files_folders_and_links_take_each_others_place(world, pair):
    laptop, desk = pair
    (world.base / "outside").mkdir()
    (laptop.vault / "link").symlink_to(world.base / "outside")
    share(pair, {"file": "1", "folder/A.md": "2", "case.md": "3", "crlf/.gitattributes": "* eol=crlf", "crlf/B.md": ""})
    for name in ("link", "file", "folder/A.md", "case.md", "crlf/.gitattributes"):
        (laptop.vault / name).unlink()
    (laptop.vault / "folder").rmdir()
    files = {"link/A.md": b"4", "file/A.md": b"5", "folder": b"6", "Case.md": b"7", "crlf/B.md": b"8\n"}
    share(pair, files)
    assert (desk.files(), list((world.base / "outside").iterdir())) == (files, [])
