import pytest

import mnemo
from tests.support.world import git, note_of, snapshot


def visible(folder):
    return {name: data for name, data in snapshot(folder).items() if not name.startswith((".trash/", ".git/"))}


@pytest.mark.parametrize("moc", [b"# Shop\r\n\r\n- [[A]]\r\n", b"\xef\xbb\xbf# Shop\n- [[A]]", b"Prose only", b""])
def test_undo_restores_every_byte_and_trashes_the_note(world, repo, moc):
    world.make_vault({"MOC — shop.md": moc})
    before = visible(world.vault), visible(world.claude_dir), visible(repo)
    note = note_of(mnemo.save("We picked Zod", kind="decision"))
    text = note.read_text()
    mnemo.save("Never log in sign.py", kind="rule")
    assert [world.json("undo")["summary"][:9] for _ in range(2)] == ["Never log", "We picked"]
    assert (visible(world.vault), visible(world.claude_dir), visible(repo)) == before
    assert (world.vault / ".trash" / note.name).read_text() == text
    assert "nothing to undo" in world.run("undo", code=2).stderr
    assert mnemo.save("We picked Zod", kind="decision").status == "saved"


def test_undo_spares_later_saves_and_edits(world, repo):
    first = mnemo.save("We picked Zod", kind="decision")
    mnemo.save("Builds need network", kind="gotcha")
    moc = world.vault / "MOC — shop.md"
    moc.write_text(moc.read_text() + "\nMy own line\n")
    world.run("undo", first.id[-8:])
    assert moc.read_text().endswith("# MOC — shop\n\n- [[Atom — Builds need network]]\n\nMy own line\n")
    index = next(world.claude_dir.rglob("MEMORY.md")).read_text()
    assert ("zod" in index.lower(), "network" in index) == (False, True)
    assert "already undone" in world.run("undo", first.id, code=2).stderr


def test_a_note_edited_since_is_kept(world):
    note = note_of(mnemo.save("We picked Zod", kind="fact"))
    note.write_text(note.read_text() + "My addition\n")
    assert "edited since" in world.run("undo").stdout
    assert note.read_text().endswith("My addition\n")


def test_undoing_an_update_leaves_the_original(world):
    first = mnemo.save("The staging database is reset every Sunday night.", kind="decision")
    before = snapshot(world.vault), snapshot(world.claude_dir)
    mnemo.save("The staging database is fully reset every Sunday night.", kind="decision", on_duplicate="update")
    world.run("undo", first.id)
    assert (snapshot(world.vault), snapshot(world.claude_dir)) == before


def test_undo_cancels_what_is_held(world):
    mnemo.save("We picked Zod", kind="fact", vault=world.base / "drive")
    assert world.json("log")["changes"][0]["status"] == "held"
    world.run("undo")
    (world.base / "drive").mkdir()
    world.run("retry")
    assert snapshot(world.base / "drive") == {}


def test_undo_with_no_id_keeps_to_the_current_project(world, repo):
    here = mnemo.save("We picked Zod", kind="fact")
    mnemo.save("Other words", kind="fact", cwd=world.make_repo("other", {"a": "b"}))
    assert world.json("undo", "--dry-run")["id"] == here.id
    assert note_of(here).exists()
    world.run("undo")
    assert [change["status"] for change in world.json("log", "--all")["changes"]] == ["done", "undone"]


def test_an_undo_that_cannot_reach_the_vault_is_finished_later(world, repo):
    world.make_vault()
    mnemo.save("We picked Zod", kind="decision")
    away = world.vault.rename(world.base / "away")
    assert world.json("undo", code=1)["status"] == "partial"
    away.rename(world.vault)
    assert world.json("undo")["status"] == "undone"
    assert world.notes() == []


def test_a_note_and_its_list_are_found_after_obsidian_has_moved_them(world, repo):
    world.make_vault()
    mnemo.save("Builds need network access", kind="fact")
    note = note_of(mnemo.save("We picked Zod", kind="decision"))
    (world.vault / "Archive").mkdir()
    note.rename(world.vault / "Archive/Schemas.md")
    moc = (world.vault / "MOC — shop.md").rename(world.vault / "Archive/MOC — shop.md")
    moc.write_text(moc.read_text().replace(note.stem, "Schemas"))
    assert world.json("undo")["status"] == "undone"
    assert world.notes() == ["Archive/MOC — shop.md", "Atom — Builds need network access.md"]
    assert "Schemas" not in moc.read_text()


@pytest.mark.parametrize("is_first", [True, False])
def test_a_rule_on_another_branch_is_named_and_undone_there(world, repo, is_first):
    if not is_first:
        mnemo.save("Keep modules small", kind="rule", paths=["*.py"])
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", "Add a rule")
    git(repo, "switch", "-qc", "feature")
    mnemo.save("Keep functions short", kind="rule", paths=["*.py"])
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Add a rule")
    git(repo, "switch", "-q", "main")
    assert "on the branch feature" in world.json("undo", code=1)["steps"][0]["reason"]
    git(repo, "switch", "-q", "feature")
    assert world.json("undo")["status"] == "undone"
    assert b"functions" not in b"".join(visible(repo).values())


def test_a_batch_is_one_undo_but_an_id_takes_back_one_save(world, repo):
    lines = "".join(f'{{"text": "The {name} queue is drained", "kind": "fact"}}\n' for name in ("a1", "b2", "c3"))
    world.run("save", "--batch", "-", stdin=lines)
    world.run("undo", world.json("log")["changes"][1]["id"])
    assert len(world.notes()) == 3
    world.run("undo")
    assert not [name for name in world.notes() if name.startswith("Atom")]
