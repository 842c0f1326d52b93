import json
import os

import pytest

from mnemo.errors import MnemoError
from mnemo.imports import discover, run_import
from mnemo.workspace import Workspace
from tests.support.world import properties_of, snapshot, write_files

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
IN_A_FOLDER = {".obsidian/app.json": json.dumps({"newFileLocation": "folder", "newFileFolderPath": "Inbox"})}


def test_the_default_vaults_notes_arrive_byte_for_byte(world, run):
    old = run("save", "Session cookies expire after 14 days.", "--kind", "decision", "--date", "2026-01-09")
    new = run("contradict", old["id"], "Session cookies expire after 30 days.")
    run("save", "---\nprivate: true\n---\nThe lease ends in June.", "--kind", "fact")
    source = world.vault
    edited = next(source.glob("*lease*"))
    edited.write_text(edited.read_text() + "\nMy own remark.\n")
    before, copies = snapshot(source), snapshot(world.claude_dir)
    world.make_vault(IN_A_FOLDER)
    workspace = Workspace()
    assert discover(workspace) == [("vault", source, 3)]
    result = run_import(workspace, source)
    workspace.close()
    assert (result.imported, result.skipped) == (3, 0)
    assert snapshot(world.vault / "Inbox") == before
    assert [hit["id"] for hit in run("recall", "cookies 14 days")["results"]] == [new["id"]]
    assert (run("import", source)["imported"], run("import")["sources"]) == (0, [])
    run("health", "--fix")
    run("undo", result.change)
    run("health", "--fix")
    assert (world.notes(), snapshot(source), snapshot(world.claude_dir)) == ([], before, copies)


def test_a_moc_is_merged_and_a_later_correction_is_carried_over(world, run):
    source = write_files(world.base / "Old", {".obsidian/app.json": "{}"})
    old = run("save", "The export runs on 4 workers.", "--kind", "fact", "--vault", source)
    run("save", "The relay drops large attachments.", "--kind", "fact")
    before = snapshot(world.vault)
    first = run("import", source)
    assert (world.vault / "MOC — shop.md").read_text().count("- [[Atom — ") == 2
    new = run("contradict", old["id"], "The export runs on 8 workers.", "--vault", source)
    assert run("import", source)["imported"] == 1
    assert properties_of(world.vault / "Atom — The export runs on 4 workers.md")["superseded_by"] == new["id"]
    run("undo")
    run("undo", first["change"])
    assert {name: data for name, data in snapshot(world.vault).items() if name[0] != "."} == before


def test_namesakes_links_attachments_secrets_and_excluded_folders(world, run):
    picture = b"\x89PNG\r\n\0\xff"
    files = {
        ".obsidian/templates.json": '{"folder": "Templates"}',
        "Templates/Day.md": "{{date}}",
        "Plan.md": f"Their plan. The token is {TOKEN}.\n![[chart.png]]\n",
        "work/Index.md": "See [[Plan#Goals|the plan]], [it](../Plan.md), [[Diary/May]], `[[Plan]]`.\n",
        "Diary/May.md": "A quiet month.\n",
        "chart.png": picture,
        "Broken.md": b"\0\1\2" * 9 + b"\xff",
    }
    source = write_files(world.base / "Old", files)
    os.utime(source / "Plan.md", (1770120000, 1770120000))
    (source / "Outside.md").symlink_to(write_files(world.base, {"elsewhere.md": "Not theirs."}) / "elsewhere.md")
    world.make_vault({**IN_A_FOLDER, "Plan.md": "My plan.\n"}, recall={"exclude": ["/Diary"]})
    result = run("import", source)
    assert (result["imported"], [each["where"] for each in result["errors"]]) == (3, ["Broken.md", "Outside.md"])
    assert snapshot(world.vault / "Inbox") == {
        "Plan (2).md": b"Their plan. The token is [REDACTED].\n![[chart.png]]\n",
        "work/Index.md": b"See [[Plan (2)#Goals|the plan]], [it](../Plan%20%282%29.md), [[Diary/May]], `[[Plan]]`.\n",
        "Diary/May.md": b"---\nprivate: true\n---\nA quiet month.\n",
        "chart.png": picture,
    }
    assert (world.vault / "Inbox/Plan (2).md").stat().st_mtime == 1770120000
    assert run("import", source)["change"] is None
    run("undo")
    assert snapshot(world.vault / "Inbox") == {}


@pytest.mark.parametrize("name", ["Notes", "Notes/Inner", "."])
def test_a_vault_that_overlaps_this_one_is_refused(world, run, name):
    world.make_vault({"Inner/A.md": "A note."})
    with pytest.raises(MnemoError, match="overlaps"):
        run("import", world.base / name, "--from", "vault")


def test_a_linked_file_is_copied_or_named(world, run):
    files = {
        ".obsidian/templates.json": '{"folder": "Templates"}',
        "Templates/Bases/Books.base": "views: []\n",
        "Templates/Bases/Unused.base": "views: []\n",
        "Templates/Book.md": "{{title}}",
        ".assets/shelf.svg": "<svg/>",
        "Books.md": "![[Books.base]] from [[Book]], ![](.assets/shelf.svg), [[Nothing yet]]\n",
    }
    world.make_vault(IN_A_FOLDER)
    source = write_files(world.base / "Old", files)
    (warning,) = run("import", source)["warnings"]
    assert warning.endswith("left out: Templates/Book.md, .assets/shelf.svg")
    assert set(snapshot(world.vault / "Inbox")) == {"Books.md", "Templates/Bases/Books.base"}
    assert run("import", source)["warnings"] == []


def test_an_old_copy_does_not_undo_what_was_done_in_a_later_vault(world, repo):
    moved = world.json("save", "The relay drops large attachments.", "--kind", "gotcha")
    world.run("save", "The export runs on 4 workers.", "--kind", "fact")
    first, (second, third) = world.vault, (write_files(world.base / name, IN_A_FOLDER) for name in "BC")
    world.run("init", "--vault", second, "--yes")
    world.run("move", moved["id"], "--always")
    edited = next(second.rglob("*export*"))
    edited.write_text(edited.read_text().replace("workers.", "workers, at night."))
    world.run("init", "--vault", third, "--yes")
    assert ["at night" in path.read_text() for path in third.rglob("Atom*")] == [True]
    assert world.json("import")["sources"] == []
    assert "latest state" in world.json("import", first)["warnings"][0]
    assert world.json("import", first, "--again")["imported"] == 1
