"""A topic file and its row follow their note, whoever changed it and wherever."""

import os
import sys
from pathlib import Path

import pytest

import mnemo
from mnemo.hosts.claude import memory_dir
from mnemo.projects import find_project
from tests.support.mcp_client import connected
from tests.support.waiting import eventually
from tests.support.world import git, note_of, outcome, snapshot, write_files

OLD, NEW = "Invoices are signed by the okapi service", "Invoices are signed by the tapir service"


def told(folder):
    """All that an agent would find in the memory folders, but for the name of a note."""
    texts = (data.decode() for name, data in snapshot(folder).items() if "/." not in name)
    return "\n".join(line for text in texts for line in text.split("\n") if "Atom — " not in line)


def rewrite(path, old, new):
    path.write_text(new.join(path.read_text().rsplit(old, 1)))


CHANGES = {
    "edited": lambda note: rewrite(note, OLD, NEW),
    "deleted": lambda note: note.unlink(),
    "private": lambda note: rewrite(note, "\nkind:", "\nprivate: true\nkind:"),
}


def has_followed(folder, change):
    text = told(folder)
    return "okapi service" not in text and text.count(NEW) >= 2 * (change == "edited")


@pytest.fixture
def saved(world, repo):
    world.make_vault()
    return mnemo.save(OLD, kind="decision")


@pytest.mark.parametrize("change", CHANGES)
def test_health_names_the_copy_and_fix_mends_it_from_any_folder(world, saved, change):
    CHANGES[change](note_of(saved))
    [finding] = world.json("health", "--check", "stale_copy", cwd=world.home)["findings"]
    assert (finding["path"], finding["fixable"]) == (outcome(saved, "memory_dir").path, True)
    world.run("health", "--fix", cwd=world.home)
    assert has_followed(world.claude_dir, change)
    assert world.json("health", "--check", "stale_copy")["findings"] == []


@pytest.mark.parametrize("change", CHANGES)
def test_the_next_save_sees_it_and_undo_takes_back_only_that_save(world, saved, change):
    CHANGES[change](note_of(saved))
    world.run("save", "Builds need network access", "--kind", "gotcha")
    assert has_followed(world.claude_dir, change)
    assert world.json("undo")["summary"] == "Builds need network access"
    assert has_followed(world.claude_dir, change)


@pytest.mark.parametrize("change", CHANGES)
def test_the_server_sees_it_with_no_call(world, repo, saved, change):
    with connected(cwd=repo) as agent:
        agent("recall", query="invoices")
        CHANGES[change](note_of(saved))
        eventually(lambda: has_followed(world.claude_dir, change))


def test_a_correction_from_another_machine_follows_after_sync(world, repo, saved):
    git(world.base, "init", "-q", "--bare", "-b", "main", "remote.git")
    git(world.vault, "init", "-q", "-b", "main")
    git(world.vault, "remote", "add", "origin", str(world.base / "remote.git"))
    world.run("sync")
    git(world.base, "clone", "-q", "remote.git", "there")
    there = {name: str(world.base / name.lower()) for name in ("MNEMO_HOME", "CLAUDE_CONFIG_DIR")}
    there["MNEMO_VAULT"] = str(world.base / "there")
    world.run("contradict", saved.id, NEW, env=there)
    world.run("sync", env=there)
    world.run("sync", cwd=world.home)
    assert has_followed(world.claude_dir, "edited")


@pytest.mark.parametrize("file", ["topic", "row"])
@pytest.mark.parametrize("change", ["edited", "deleted"])
def test_a_copy_that_was_edited_by_hand_is_reported_and_stays(world, repo, saved, file, change):
    folder = memory_dir(find_project(repo))
    path = folder / ("MEMORY.md" if file == "row" else outcome(saved, "memory_dir").path)
    path.write_text(path.read_text().rstrip() + ", says finance\n")
    before = snapshot(folder)
    CHANGES[change](note_of(saved))
    [finding] = [each for each in world.json("health", "--fix")["findings"] if each["check"] == "stale_copy"]
    assert ("edited by hand" in finding["fix"], finding["fixable"]) == (True, False)
    assert snapshot(folder) == before


def test_an_edited_copy_of_a_private_note_is_set_aside(world, repo, saved):
    folder = memory_dir(find_project(repo))
    topic = folder / outcome(saved, "memory_dir").path
    topic.write_text(topic.read_text() + "Finance says so.\n")
    CHANGES["private"](note_of(saved))
    world.run("health", "--fix")
    assert "okapi" not in told(world.claude_dir)
    assert "Finance says so." in (folder / ".superseded" / topic.name).read_text()


@pytest.mark.parametrize("away", ["moved", "emptied", "in iCloud"])
def test_a_note_that_is_only_away_keeps_its_copy(world, saved, away):
    note = note_of(saved)
    if away == "moved":
        (world.vault / "Archive").mkdir()
        note.rename(world.vault / "Archive" / "Signing.md")
    elif away == "emptied":
        for path in world.vault.glob("*.md"):
            path.unlink()
    else:
        note.rename(note.with_name(f".{note.name}.icloud"))
    world.run("health", "--fix")
    assert told(world.claude_dir).count(OLD) >= 2


@pytest.mark.skipif(sys.platform == "win32", reason="there are no named pipes")
@pytest.mark.parametrize("cause", ["pipe", "limit"])
def test_an_index_that_cannot_be_used_holds_its_share(world, repo, cause):
    folder = write_files(memory_dir(find_project(repo)), {"a.md": ""})
    if cause == "pipe":
        os.mkfifo(folder / "MEMORY.md")
    else:
        write_files(folder, {"MEMORY.md": "- [A](a.md) — a row\n" * 330_000})
    receipt = mnemo.save(OLD, kind="decision")
    held = outcome(receipt, "memory_dir")
    assert (receipt.status, held.status, cause in held.reason) == ("saved", "held", True)


def test_a_rule_save_sees_it_too(world, saved):
    CHANGES["private"](note_of(saved))
    mnemo.save("Keep functions short", kind="rule", paths=["*.py"])
    assert has_followed(world.claude_dir, "private")


@pytest.mark.parametrize("text", [OLD, f"{OLD} since March"])
def test_saving_it_again_as_private_makes_the_note_private(world, saved, text):
    receipt = mnemo.save(f"---\nprivate: true\n---\n{text}", kind="decision", on_duplicate="update")
    assert receipt.id == saved.id and any("now private" in each for each in receipt.warnings)
    assert "\nprivate: true\n" in note_of(saved).read_text() and has_followed(world.claude_dir, "private")


def test_an_edited_row_of_a_private_note_is_set_aside_with_its_file(world, repo, saved):
    index = memory_dir(find_project(repo)) / "MEMORY.md"
    rewrite(index, " |\n", "; finance says so |\n")
    CHANGES["private"](note_of(saved))
    world.run("health", "--fix")
    assert "okapi" not in told(world.claude_dir)
    assert b"finance says so" in b"".join(snapshot(index.parent / ".superseded").values())


@pytest.mark.parametrize("change", CHANGES)
def test_a_line_in_claude_md_follows_in_every_work_tree_unless_it_was_edited(world, repo, change):
    world.make_vault(cascade={"claude_md": {"enabled": True}})
    saved = mnemo.save(OLD, kind="gotcha")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Add a gotcha")
    for name in ("second", "third"):
        git(repo, "worktree", "add", "-q", f"../{name}")
    rewrite(world.base / "third/CLAUDE.md", "are signed", "are always signed")
    CHANGES[change](note_of(saved))
    before = world.json("health", "--check", "stale_copy")["findings"]
    after = world.json("health", "--check", "stale_copy", "--fix")["findings"]
    assert ["okapi" in (world.base / name / "CLAUDE.md").read_text() for name in ("shop", "second")] == [False] * 2
    assert [each["path"] for each in before if not each["fixable"]] == [str(world.base / "third/CLAUDE.md")]
    assert change != "private" or [each["severity"] for each in after] == ["error"]


def test_an_edited_copy_is_mentioned_by_one_save_only(world, repo, saved):
    topic = Path(outcome(saved, "memory_dir").path)
    topic.write_text(topic.read_text() + "Finance says so.\n")
    CHANGES["edited"](note_of(saved))
    texts = ("Builds need network access", "Caches go stale at midnight", "The queue drains hourly")
    said = [world.run("save", text, "--kind", "gotcha").stderr for text in texts]
    assert ["edited by hand" in each for each in said] == [True, False, False]


def test_undoing_a_fix_says_that_a_private_copy_is_gone_again(world, saved):
    CHANGES["private"](note_of(saved))
    world.run("health", "--fix")
    other = write_files(world.base / "Other", {"Home.md": "Welcome\n"})
    assert "its note is private" in world.run("undo", "--vault", other).stdout and has_followed(
        world.claude_dir, "private"
    )


def test_one_fix_converts_a_private_note_and_withdraws_its_copies(world, saved):
    CHANGES["private"](note := note_of(saved))
    note.write_bytes(note.read_text().encode("utf-16"))
    world.run("health", "--fix", "--strict")
    assert has_followed(world.claude_dir, "private")
