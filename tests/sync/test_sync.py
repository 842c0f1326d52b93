import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mnemo.markdown.merging import ConflictError
from mnemo.sync import repository
from mnemo.sync.lines import merge_note
from mnemo.sync.run import sync
from mnemo.workspace import Workspace
from tests.support.world import MNEMO, git, write_files
from tests.sync.machines import HANDOFF, MOC, Machine, listed, needs_hooks, settle, share


def test_two_homes_save_a_hundred_each_while_syncing(world, pair):
    def save(machine):
        texts = (f"Sensor {machine.top.name}{n} reports on channel {n}." for n in range(100))
        rows = ({"text": t, "kind": "fact", "moc": "shop", "title": f"Sensor {n % 70}"} for n, t in enumerate(texts))
        world.run("save", "--batch", "-", stdin="\n".join(map(json.dumps, rows)), env=machine.env)

    def sync_until(machine, saving):
        while not saving.done():
            machine.sync()
        saving.result()

    with ThreadPoolExecutor(4) as pool:
        for job in [pool.submit(sync_until, machine, pool.submit(save, machine)) for machine in pair]:
            job.result()
    settle(*pair)
    notes = {name[:-3]: data.decode() for name, data in pair[0].files().items() if name.startswith("Atom")}
    assert len(notes) == len({re.search(r"Sensor \w+ reports", text)[0] for text in notes.values()}) == 200
    assert sorted(listed(pair[0].read(MOC))) == sorted(notes)


def test_namesakes_both_survive_with_their_own_links(pair):
    laptop, desk = pair
    laptop.save("Deploys of [[shop]] run on Tuesdays.", "--title", "Deploy", "--date", "2026-03-02")
    desk.save("A deploy of [[shop]] needs two approvals.", "--title", "Deploy", "--date", "2026-03-01")
    desk.write({"Plan.md": "[[Atom — Deploy#Links|it]] [x](Atom%20—%20Deploy.md) ![[a.png]]\n", "a.png": b"\0desk"})
    laptop.write({"Ideas.md": "[[Atom — Deploy]]\n", "a.png": b"\0laptop"})
    laptop.sync()
    assert desk.sync()["renamed"] == {"Atom — Deploy.md": "Atom — Deploy 2.md", "a.png": "a 2.png"}
    settle(*pair)
    assert "Tuesdays" in desk.read("Atom — Deploy.md")
    assert "# Atom — Deploy 2\n\nA deploy" in desk.read("Atom — Deploy 2.md")
    assert listed(desk.read(MOC)) == ["Atom — Deploy", "Atom — Deploy 2"]
    assert desk.read(MOC).count("# MOC") == desk.read(MOC).count("date:") == 1
    assert desk.read("Plan.md") == "[[Atom — Deploy 2#Links|it]] [x](Atom%20%E2%80%94%20Deploy%202.md) ![[a 2.png]]\n"
    assert desk.read("Ideas.md") == "[[Atom — Deploy]]\n"
    assert desk.read("shop.md") == "See [[MOC — shop]].\n"


def test_undoing_a_renamed_save_spares_its_namesake(world, pair):
    laptop, desk = pair
    laptop.save("Deploys run on Tuesdays.", "--title", "Deploy")
    receipt = desk.save("A deploy needs two approvals.", "--title", "Deploy")
    settle(*pair)
    world.run("undo", receipt["id"], env=desk.env)
    assert [name for name in desk.files() if name.startswith("Atom")] == ["Atom — Deploy.md"]
    assert listed(desk.read(MOC)) == ["Atom — Deploy"]


def test_handoff_lines_merge_even_when_all_older_ones_were_pushed_out(world, pair):
    def log(machine, numbers):
        rows = ({"text": f"Session {n} on the {machine.top.name}.", "kind": "session"} for n in numbers)
        world.run("save", "--batch", "-", stdin="\n".join(map(json.dumps, rows)), env=machine.env)

    log(pair[0], [99])
    settle(*pair)
    for machine in pair:
        log(machine, range(31))
    settle(*pair)
    assert [pair[0].read(HANDOFF).count(name) for name in ("laptop", "desk")] == [30, 30]


def test_names_that_differ_only_in_case_are_parted(pair):
    pair[0].write({"Plan.md": "one\n", "MOC — Shop.md": "- [[a]]\n"})
    pair[1].write({"plan.md": "two\n", MOC: "- [[b]]\n"})
    settle(*pair)
    assert pair[0].files() == {"Plan.md": b"one\n", "plan 2.md": b"two\n", "MOC — Shop.md": b"- [[a]]\n- [[b]]\n"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_added_lines_merge_in_the_files_own_form(pair, encoding):
    def saved(*lines):
        return {HANDOFF: "".join(f"{line}\r\n" for line in ("## shop", "- [ ] é", *lines)).encode(encoding)}

    share(pair, saved())
    pair[0].write(saved("- [ ] one"))
    pair[1].write(saved("- [ ] two"))
    settle(*pair)
    assert pair[0].files() == saved("- [ ] one", "- [ ] two")


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("", "# H\n\n## a\n- 1\n", "# H\n\n## b\n- 2\n", "# H\n\n## b\n- 2\n\n## a\n- 1\n"),
        ("", "## a\n- 1\n\n## b\n- 3\n", "## a\n- 2\n\n## b\n- 3\n", "## a\n- 2\n- 1\n\n## b\n- 3\n"),
        ("- a\n", "- a\n- b\n\n## x\n- d\n", "- a\n- c\n", "- a\n- c\n- b\n\n## x\n- d\n"),
        ("- [ ] a\n", "- [x] a\n", "- [ ] a\n- [ ] b\n", "- [x] a\n- [ ] b\n"),
        ("- a\n- b\n- c\n", "- c\n", "- b\n- c\n- d\n", "- c\n- d\n"),
        ("- a", "- a\n- b\n  why\n", "- a\n- c\n  why\n", "- a\n- c\n  why\n- b\n  why\n"),
        ("", "```\na\n```\n", "```\nb\n```\n", "```\nb\n```\n```\na\n```\n"),
        ("", "---\ntags: [a]\n---\n", "---\ntags: [b]\nk: v\n---\n", "---\ntags: [b, a]\nk: v\n---\n"),
    ],
)
def test_lists_merge(base, mine, theirs, merged):
    assert merge_note(base, mine, theirs, is_list=True, prefer=None) == merged


def test_history_lines_merge_in_any_note():
    mine, theirs = (f"Text\n\n## History\n- 2026-01-0{n} amended: {n}\n" for n in (2, 1))
    assert merge_note("Text\n", mine, theirs, is_list=False, prefer=None) == theirs + "- 2026-01-02 amended: 2\n"


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "is_list"),
    [
        ("- a\n", "- b\n", "- c\n", True),
        ("a\n", "a\nb\n", "a\nc\n", False),
        ("", "---\nk: 1\n---\n", "---\nk: 2\n---\n", True),
    ],
)
def test_rival_edits_conflict(base, mine, theirs, is_list):
    with pytest.raises(ConflictError):
        merge_note(base, mine, theirs, is_list=is_list, prefer=None)


@pytest.mark.parametrize(
    ("keep", "kept"), [("mine", [b"Port 2\n"]), ("theirs", [b"Port 1\n"]), ("both", [b"Port 1\n", b"Port 2\n"])]
)
def test_a_real_conflict_stops_cleanly_until_it_is_settled(world, pair, remote, keep, kept):
    laptop, desk = pair
    share(pair, {"Port.md": "Port 0\n"})
    laptop.write({"Port.md": "Port 1\n"})
    desk.write({"Port.md": "Port 2\n"})
    laptop.sync()
    (message,) = world.run("sync", env=desk.env, code=3).stderr.splitlines()
    assert git(desk.vault, "show", re.search(r"git show (\S+)`", message)[1]) == "Port 1"
    assert desk.files() == {"Port.md": b"Port 2\n"}
    assert git(desk.top, "status", "--porcelain") == ""
    assert not (desk.top / ".git/MERGE_HEAD").exists()
    assert git(remote, "show", "main:Port.md") == "Port 1"
    desk.sync("--keep", keep)
    settle(*pair)
    assert sorted(laptop.files().values()) == kept


def test_an_edit_follows_a_move_but_not_a_deletion(pair):
    laptop, desk = pair
    text = "".join(f"line {n}\n" for n in range(9))
    share(pair, {"Old.md": text, "Gone.md": "x\n"})
    (laptop.vault / "Old.md").unlink()
    (laptop.vault / "Gone.md").unlink()
    laptop.write({"sub/New.md": text})
    desk.write({"Old.md": text + "more\n", "Gone.md": "y\n"})
    laptop.sync()
    assert desk.sync(code=3)["conflicts"] == ["Gone.md"]
    desk.sync("--keep", "both")
    assert desk.files() == {"Gone.md": b"y\n", "sub/New.md": f"{text}more\n".encode()}


def test_only_the_vault_is_committed_and_no_setting_changes(world, remote, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_AUTHOR", "GIT_COMMITTER"))]:
        monkeypatch.delenv(name)
    one, other = (
        Machine(world, "a", remote, subfolder="my notes"),
        Machine(world, "b", remote, branch="master", subfolder="my notes"),
    )
    git(one.top, "config", "user.useConfigOnly", "true")
    write_files(one.top, {"staged.py": "1", "loose.py": "2"})
    git(one.top, "add", "staged.py")
    one.write({"A.md": "a", ".mnemo.tmp": "x", "sub/.mnemo-1.tmp": "x", ".trash/Old.md": "x"})
    other.write({"B.md": "b", ".gitignore": ".trash/\n", ".trash/Old.md": "y"})
    config = (one.top / ".git/config").read_bytes()
    for machine in (one, other, one):
        machine.sync()
    assert git(remote, "ls-tree", "-r", "--name-only", "main").split("\n") == [
        f"my notes/{name}" for name in (".gitignore", "A.md", "B.md")
    ]
    assert git(one.top, "diff", "--cached", "--name-only") == "staged.py"
    assert (one.top / ".git/config").read_bytes() == config
    assert not list(one.top.rglob("*attributes"))
    assert not (world.home / ".gitconfig").exists()


def test_a_pull_spares_work_outside_the_vault_and_ignored_files(world, remote):
    one, other = (Machine(world, name, remote, subfolder="notes") for name in "ab")
    write_files(one.top, {"code.py": "theirs", "notes/Local.md": "theirs"})
    git(one.top, "add", "-A")
    git(one.top, "commit", "-qm", "Code")
    one.sync()
    write_files(other.top, {"code.py": "mine", "notes/Local.md": "mine", ".git/info/exclude": "Local.md"})
    for path in (other.top / "code.py", other.vault / "Local.md"):
        assert "would overwrite" in other.sync(code=1)["error"]
        assert path.read_text() == "mine"
        path.unlink()
    assert other.sync()["pulled"] == 2


@needs_hooks
def test_it_retries_when_another_machine_pushes_first_and_saves_go_on_meanwhile(pair, remote):
    laptop, desk = pair
    share(pair, {MOC: "- [[a]]\n"})
    laptop.write({MOC: "- [[a]]\n- [[b]]\n"})
    git(laptop.top, "commit", "-qam", "Theirs")
    desk.write({MOC: "- [[a]]\n- [[c]]\n"})
    save = f"'{MNEMO}' save 'Saved during the push.' --kind fact --moc shop --title d"
    desk.hook("pre-push", f"rm \"$0\"; git -C '{laptop.top}' push -q origin main && {save}")
    desk.sync()
    assert listed(git(remote, "show", f"main:{MOC}")) == ["a", "b", "c", "Atom — d"]


# Dies before the nth git command or file move, having first done whatever a killed git would leave behind.
DYING_SYNC = """
import os, sys
from mnemo import git
from mnemo.cli.main import main
left = int(sys.argv.pop())
def dying(function, counts):
    def call(*args, **options):
        global left
        if counts(args):
            left -= 1
            if not left:
                if args[1] in ("add", "commit", "update-index") and "GIT_INDEX_FILE" not in (options.get("env") or ()):
                    open(os.environ["MNEMO_VAULT"] + "/.git/index.lock", "x").close()
                os._exit(9)
        return function(*args, **options)
    return call
writing = ("add", "commit", "fetch", "read-tree", "update-index", "update-ref", "push")
git.run = dying(git.run, lambda args: args[1] in writing)
os.replace = dying(os.replace, lambda args: os.environ["MNEMO_VAULT"] in str(args[1]))
main()
"""


def test_a_sync_killed_at_any_step_is_finished_by_the_next(world, monkeypatch):
    monkeypatch.setattr(repository, "_LOCK_PATIENCE", 0)
    git(world.base, "init", "-q", "--bare", "-b", "main", "live/remote.git")
    live = world.base / "live"
    laptop, desk = (Machine(world, f"live/{name}", live / "remote.git") for name in "ab")
    share((laptop, desk), {MOC: "- [[Old]]\n", "Old.md": "old\n"})
    (laptop.vault / "Old.md").unlink()
    laptop.write({MOC: "- [[Note]]\n", "Note.md": "theirs\n", "Z.md": "z\n"})
    laptop.sync()
    desk.write({MOC: "- [[Old]]\n- [[Note]]\n", "Note.md": "mine\n"})
    shutil.copytree(live, world.base / "start")
    for step in range(1, 100):
        command = [sys.executable, "-c", DYING_SYNC, "sync", str(step)]
        if subprocess.run(command, env={**os.environ, **desk.env}, capture_output=True, check=False).returncode != 9:
            break
        desk.write({MOC: desk.read(MOC) + "- [[Later]]\n"})
        assert sync(Workspace(str(desk.vault))).status == "synced"
        files = desk.files()
        assert sorted(listed(files.pop(MOC).decode())) == ["Later", "Note", "Note 2"], step
        assert files == {"Note.md": b"theirs\n", "Note 2.md": b"mine\n", "Z.md": b"z\n"}, step
        assert git(desk.top, "status", "--porcelain") == ""
        assert git(desk.top, "rev-parse", "HEAD") == git(live / "remote.git", "rev-parse", "main")
        live.rename(world.base / f"done-{step}")
        shutil.copytree(world.base / "start", live)
    assert step > 12


def test_what_cannot_be_synced_says_why(world, pair):
    laptop = pair[0]
    assert "git init" in world.run("sync", "--vault", world.make_vault(), code=2).stderr
    laptop.write({"A.md": "a"})
    git(laptop.top, "remote", "set-url", "origin", str(world.base / "unmounted.git"))
    assert "your notes are committed" in laptop.sync(code=1)["error"]
    git(laptop.top, "remote", "remove", "origin")
    assert laptop.sync()["status"] == "committed"
    git(laptop.top, "switch", "-q", "--detach")
    assert "no branch" in laptop.sync(code=2)["error"]
    git(world.home, "init", "-q")
    write_files(world.home / "notes", {"Diary.md": "private"})
    assert "does not track the vault" in world.run("sync", "--vault", world.home / "notes", code=2).stderr
