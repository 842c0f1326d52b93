"""A sync does what git would: with push remotes, attributes, filters and repositories inside the vault."""

import os
import shutil

import pytest

from tests.support.world import git, write_files
from tests.sync.machines import MOC, Machine, listed, needs_hooks, settle, share

pytestmark = needs_hooks
LINES = "".join(f"line {n}\n" for n in range(9))
ROT13 = "tr a-zA-Z n-za-mN-ZA-M"


@pytest.fixture(params=["merge-tree", "before 2.38"])
def either_git(request, world, monkeypatch):
    """The older git is this one, without `merge-tree --write-tree`."""
    if request.param != "merge-tree":
        script = f'#!/bin/sh\ncase "$*" in *" merge-tree "*) exit 129;; esac\nexec "{shutil.which("git")}" "$@"\n'
        (write_files(world.base / "bin", {"git": script}) / "git").chmod(0o755)
        monkeypatch.setenv("PATH", f"{world.base / 'bin'}{os.pathsep}{os.environ['PATH']}")


def bare(world, name):
    git(world.base, "init", "-q", "--bare", "-b", "main", name)
    return world.base / name


def names_in(repository, branch="main"):
    return git(repository, "ls-tree", "-r", "--name-only", branch).split("\n")


def edit_both(pair, theirs, mine):
    pair[0].write(theirs)
    pair[0].sync()
    pair[1].write(mine)


@pytest.mark.parametrize("setting", ["branch.main.pushRemote", "remote.pushDefault", "remote.origin.pushurl"])
def test_it_pushes_where_git_would(world, pair, remote, setting):
    share(pair, {"A.md": "a"})
    fork = bare(world, "fork.git")
    for machine in pair:
        git(machine.top, "remote", "add", "fork", fork)
        git(machine.top, "config", setting, fork if setting.endswith("url") else "fork")
        machine.write({f"{machine.top.name}.md": machine.top.name})
    report = pair[0].sync()
    assert (report["upstream"], report["pushed"]) == ("origin/main", 2)
    assert report["pushed_to"] == ("origin/main" if setting.endswith("url") else "fork/main")
    settle(*pair)
    assert (names_in(remote), names_in(fork)) == (["A.md"], ["A.md", "desk.md", "laptop.md"])
    assert pair[0].sync()["pushed"] == 0


def test_a_push_refspec_names_the_branch(world, pair, remote):
    share(pair, {"A.md": "a"})
    git(pair[0].top, "config", "remote.origin.push", "refs/heads/main:refs/heads/laptop")
    pair[0].write({"B.md": "b"})
    assert "pushed to origin/laptop" in world.run("sync", env=pair[0].env).stdout
    assert (names_in(remote), names_in(remote, "laptop")) == (["A.md"], ["A.md", "B.md"])


def test_a_mirror_that_was_away_catches_up(world, pair, remote):
    for url in (remote, world.base / "mirror.git"):
        git(pair[0].top, "remote", "set-url", "--add", "--push", "origin", url)
    pair[0].write({"A.md": "a"})
    assert "mirror.git" in pair[0].sync(code=1)["error"]
    mirror = bare(world, "mirror.git")
    pair[0].sync()
    assert names_in(remote) == names_in(mirror) == ["A.md"]


@pytest.mark.parametrize("place", [".gitattributes", ".git/info/attributes", "home", "core.attributesFile", "default"])
def test_the_users_union_merge_wins(world, pair, either_git, place):
    desk, rule = pair[1], "Log.md merge=union\n"
    share(pair, {"Log.md": "Start\n", ".gitattributes": rule * (place == ".gitattributes")})
    if place == "home":
        write_files(world.home, {".config/git/attributes": rule})
    elif place == "core.attributesFile":
        write_files(world.home, {"mine": rule})
        git(desk.top, "config", place, "~/mine")
    elif place == "default":
        git(desk.top, "config", "merge.default", "union")
    else:
        desk.write({place: rule})
    edit_both(pair, {"Log.md": "Start\nRain.\n"}, {"Log.md": "Start\nSun.\n"})
    desk.sync()
    assert desk.read("Log.md") == "Start\nSun.\nRain.\n"


def test_the_users_own_driver_runs_and_a_file_marked_unmergeable_is_not_merged(pair, either_git):
    desk = pair[1]
    share(pair, {".gitattributes": "Mine.md merge=ours\nWhole.md -merge\n", "Mine.md": "0\n", "Whole.md": LINES})
    git(desk.top, "config", "merge.ours.driver", "true")
    edit_both(pair, {"Mine.md": "1\n", "Whole.md": f"top\n{LINES}"}, {"Mine.md": "2\n", "Whole.md": f"{LINES}end\n"})
    assert desk.sync(code=3)["conflicts"] == ["Whole.md"]
    desk.sync("--keep", "theirs")
    assert (desk.read("Mine.md"), desk.read("Whole.md")) == ("2\n", f"top\n{LINES}")


@pytest.mark.parametrize("subfolder", ["", 'my [old] "notes" — é'])
def test_a_property_that_both_added_stands_once(world, remote, either_git, subfolder):
    """Git's own merge would take both lines, without a conflict."""
    pair = [Machine(world, name, remote, subfolder=subfolder) for name in "ab"]
    middle = "a: 1\nb: 2\nc: 3\n"
    share(pair, {"N.md": f"---\n{middle}---\n"})
    edit_both(pair, {"N.md": f"---\ntags: [x]\n{middle}---\n"}, {"N.md": f"---\n{middle}tags: [z]\n---\n"})
    pair[1].sync()
    assert pair[1].read("N.md") == f"---\n{middle}tags: [x, z]\n---\n"


def test_notes_are_merged_and_relinked_in_the_clear_and_stored_through_the_filter(pair, remote, either_git):
    for machine in pair:
        for step in ("clean", "smudge"):
            git(machine.top, "config", f"filter.secret.{step}", ROT13)
    share(pair, {".gitattributes": "*.md filter=secret\n", MOC: "- [[a]]\n"})
    edit_both(pair, {MOC: "- [[a]]\n- [[b]]\n", "b.md": "one\n"}, {MOC: "- [[a]]\n- [[b]]\n", "b.md": "two\n"})
    settle(*pair)
    assert (listed(pair[0].read(MOC)), pair[0].read("b 2.md")) == (["a", "b", "b 2"], "two\n")
    assert listed(git(remote, "show", f"main:{MOC}")) == ["n", "o", "o 2"]


def test_attributes_that_arrive_apply_at_once_and_a_private_note_stays_so(pair):
    desk = pair[1]
    share(pair, {"A.md": "a\n"})
    (desk.vault / "A.md").chmod(0o600)
    (pair[0].vault / "Link.md").symlink_to("A.md")
    edit_both(pair, {".gitattributes": "A.md text eol=crlf\n", "A.md": "b\r\n"}, {})
    desk.sync()
    assert (desk.files()["A.md"], os.readlink(desk.vault / "Link.md")) == (b"b\r\n", "A.md")
    assert (desk.vault / "A.md").stat().st_mode & 0o777 == 0o600


def test_a_nested_clone_is_recorded_as_git_does_and_named(world, pair, remote):
    laptop, desk = pair
    world.make_repo("laptop/Work", {"Plan.md": "plan"})
    git(laptop.vault, "init", "-q", "No commit [yet]")
    laptop.write({"A.md": "a", "No commit [yet]/Draft.md": "draft"})
    assert laptop.sync()["not_pushed"] == ["No commit [yet]", "Work"]
    assert "not pushed: Work is a git repository" in world.run("sync", env=laptop.env).stderr
    assert names_in(remote) == ["A.md", "Work"]
    assert desk.sync()["not_pushed"] == []
    desk.write({"Work/Unseen.md": "git does not look in here"})
    assert desk.sync()["not_pushed"] == ["Work"]


def test_a_submodule_is_named_until_it_is_pushed_and_a_stale_one_takes_nothing_back(world, pair, remote):
    laptop, desk = pair
    git(world.base, "config", "--global", "protocol.file.allow", "always")
    git(world.base, "clone", "-q", "--bare", world.make_repo("start", {"A.md": "1"}), "team.git")
    git(laptop.top, "submodule", "-q", "add", world.base / "team.git", "Team")
    assert [machine.sync()["not_pushed"] for machine in pair] == [[], []]
    git(desk.top, "submodule", "-q", "update", "--init")
    laptop.write({"Team/A.md": "2"})
    assert laptop.sync()["not_pushed"] == ["Team"]
    git(laptop.vault / "Team", "commit", "-qam", "Two")
    assert laptop.sync()["not_pushed"] == ["Team"]
    git(laptop.vault / "Team", "push", "-q")
    assert laptop.sync()["not_pushed"] == []
    desk.write({"B.md": "b"})
    assert [desk.sync()["not_pushed"] for _ in range(2)] == [[], []]
    assert git(remote, "rev-parse", "main:Team") == git(laptop.vault / "Team", "rev-parse", "HEAD")
    assert names_in(remote) == [".gitmodules", "B.md", "Team"]


def test_a_moved_note_gets_the_list_merge_and_a_new_one_stays_in_a_folder_that_moved(pair, either_git):
    text = "".join(f"- [[{n}]]\n" for n in range(9))
    share(pair, {f"old/{MOC}": text})
    shutil.rmtree(pair[0].vault / "old")
    edit_both(pair, {f"new/{MOC}": f"{text}- [[a]]\n"}, {f"old/{MOC}": f"{text}- [[b]]\n", "old/B.md": "b"})
    pair[1].sync()
    assert pair[1].files() == {f"new/{MOC}": f"{text}- [[a]]\n- [[b]]\n".encode(), "old/B.md": b"b"}


@pytest.mark.parametrize("name", ["A.md", "A.txt"])
def test_two_moves_of_one_file_keep_both_without_markers(pair, either_git, name):
    share(pair, {name: LINES})
    for machine in pair:
        (machine.vault / name).unlink()
    theirs, mine = {f"one/{name}": f"{LINES}one\n".encode()}, {f"two/{name}": f"{LINES}two\n".encode()}
    edit_both(pair, theirs, mine)
    pair[1].sync()
    assert pair[1].files() == theirs | mine


def test_an_edit_does_not_follow_to_another_memory_that_looks_alike(pair, either_git):
    laptop, desk = pair
    text = f"The export runs at night.\n\n{LINES * 4}"
    laptop.save(text, "--title", "Old")
    settle(*pair)
    laptop.save(text.replace("export", "import"), "--title", "New", "--on-duplicate", "create")
    (laptop.vault / "Atom — Old.md").unlink()
    edited = desk.read("Atom — Old.md").replace("night", "noon")
    edit_both(pair, {}, {"Atom — Old.md": edited})
    assert desk.sync(code=3)["conflicts"] == ["Atom — Old.md"]
    desk.sync("--keep", "mine")
    assert (desk.read("Atom — Old.md"), desk.read("Atom — New.md")) == (edited, laptop.read("Atom — New.md"))


@pytest.mark.parametrize("mover", [0, 1])
def test_an_edit_is_not_lost_in_a_move_to_a_name_that_is_taken(pair, either_git, mover):
    text = "".join(f"- [[{n}]]\n" for n in range(9))
    share(pair, {"MOC — old.md": text})
    (pair[mover].vault / "MOC — old.md").rename(pair[mover].vault / MOC)
    pair[1 - mover].write({"MOC — old.md": f"{text}- [[edit]]\n", MOC: "- [[new]]\n"})
    pair[0].sync()
    assert pair[1].sync(code=3)["conflicts"] == ["MOC — old.md"]
    pair[1].sync("--keep", "both")
    assert ("edit" in listed(pair[1].read("MOC — old.md")), len(listed(pair[1].read(MOC)))) == (True, 10)


def test_work_outside_the_vault_stops_only_a_pull_that_needs_its_file(world, remote):
    pair = one, other = [Machine(world, name, remote, subfolder="notes") for name in "ab"]
    write_files(one.top, {"code.py": "0"})
    git(one.top, "add", "-A")
    git(one.top, "commit", "-qm", "Code")
    settle(*pair)
    edit_both(pair, {"A.md": "a"}, {"../code.py": "mine"})
    assert other.sync()["pulled"] == 1
    one.write({"../code.py": "theirs"})
    git(one.top, "commit", "-qam", "More")
    one.sync()
    head = git(other.top, "rev-parse", "HEAD")
    for _ in range(2):
        assert "would overwrite your work (Entry 'code.py'" in other.sync(code=1)["error"]
    assert (other.read("../code.py"), git(other.top, "rev-parse", "HEAD")) == ("mine", head)


def test_a_note_that_is_edited_during_the_merge_keeps_the_edit(pair):
    desk = pair[1]
    share(pair, {".gitattributes": "Slow.md merge=slow\n", "Slow.md": "0\n", "A.md": LINES})
    git(desk.top, "config", "merge.slow.driver", f"cd '{desk.vault}'; grep -q typed A.md || echo typed >> A.md")
    edit_both(pair, {"Slow.md": "1\n", "A.md": f"pulled\n{LINES}"}, {"Slow.md": "2\n"})
    settle(*pair)
    assert desk.read("A.md") == f"pulled\n{LINES}typed\n"


def test_a_file_and_a_folder_of_one_name_are_a_conflict(pair, either_git):
    share(pair, {"A.md": "a"})
    edit_both(pair, {"Plans": "file"}, {"Plans/B.md": "b"})
    assert pair[1].sync(code=3)["conflicts"] == ["Plans"]
    assert pair[1].files() == {"A.md": b"a", "Plans/B.md": b"b"}


def test_other_files_merge_and_settle_without_markers(pair, either_git):
    panes = ".obsidian/workspace.json"
    share(pair, {"a.json": LINES, panes: LINES, ".gitignore": "a\n"})
    theirs = {"a.json": f"top\n{LINES}1\n", panes: f"top\n{LINES}", ".gitignore": "a\nb\n"}
    edit_both(pair, theirs, {"a.json": f"{LINES}2\n", panes: f"{LINES}end\n", ".gitignore": "a\nc\n"})
    assert pair[1].sync(code=3)["conflicts"] == ["a.json"]
    pair[1].sync("--keep", "mine")
    assert list(map(pair[1].read, theirs)) == [f"top\n{LINES}2\n", f"{LINES}end\n", "a\nb\nc\n"]


def test_a_trash_folder_that_another_tool_committed_is_left_alone(pair):
    laptop, desk = pair
    laptop.write({".trash/A.md": "theirs", "B.md": "b"})
    git(laptop.top, "add", "-A")
    git(laptop.top, "commit", "-qm", "All")
    edit_both(pair, {}, {".trash/A.md": "mine"})
    desk.sync()
    assert desk.files() == {".trash/A.md": b"mine", "B.md": b"b"}


@pytest.mark.parametrize(("arriving", "ignored"), [("x", "x/A.md"), ("x/A.md", "x")])
def test_an_ignored_file_is_not_overwritten_by_a_folder_or_with_its_own(pair, arriving, ignored):
    share(pair, {"A.md": "a"})
    edit_both(pair, {arriving: "theirs"}, {ignored: "mine", ".git/info/exclude": "x\n"})
    assert "would overwrite" in pair[1].sync(code=1)["error"]
    assert pair[1].read(ignored) == "mine"


@pytest.mark.parametrize("folders", [[".obsidian-work"], [".settings"], [".obsidian", ".obsidian-phone"]])
def test_open_panes_are_no_conflict_in_a_config_folder_of_any_name(pair, folders):
    panes = f"{folders[-1]}/workspace.json"
    share(pair, {panes: "0\n", ".idea/workspace.xml": "0\n"} | {f"{name}/app.json": "{}" for name in folders})
    edit_both(pair, *({panes: text, ".idea/workspace.xml": text} for text in ("1\n", "2\n")))
    assert pair[1].sync(code=3)["conflicts"] == [".idea/workspace.xml"]


@pytest.mark.parametrize("arriving", ["Work", "Work/Plan.md"])
def test_a_nested_repository_is_not_overwritten_by_what_takes_its_place(world, pair, arriving):
    laptop, desk = pair
    world.make_repo("desk/Work", {"Plan.md": "plan"})
    settle(desk, desk)
    laptop.sync()
    (laptop.vault / "Work").rmdir()
    laptop.sync()
    edit_both(pair, {arriving: "theirs"}, {"Work/Plan.md": "only here"})
    assert "would overwrite" in desk.sync(code=1)["error"]
    assert desk.read("Work/Plan.md") == "only here"
