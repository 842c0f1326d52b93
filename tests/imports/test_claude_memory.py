import os

import pytest

from mnemo.hosts.claude import memory_dir
from mnemo.projects import find_project
from tests.support.world import properties_of, snapshot, write_files

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
FILES = {
    "MEMORY.md": "# Memory\n\n- [Relay](relay.md) — attachments\n- [Style](user_style.md)\n- [Empty](empty.md)\n"
    "\n## Export\n- The export sorts its ledger twice.\n",
    "relay.md": "---\nname: relay-limit\ndescription: The relay has a size limit\nmetadata:\n  type: project\n---\n\n"
    f"It drops attachments over ten megabytes. Its token is {TOKEN}.\n\nSee [[short-answers]].\n",
    "user_style.md": "---\nname: short-answers\ndescription: Likes short answers\ntype: user\n---\nNo summaries.\n",
    "empty.md": "",
}


@pytest.fixture
def folder(repo):
    return write_files(memory_dir(find_project()), FILES)


def test_topics_and_prose_come_in_once_and_the_folder_never_changes(world, folder, run, notes):
    run("save", "We chose Postgres because we query its JSON.", "--kind", "decision")
    os.utime(folder / "relay.md", (1770120000, 1770120000))
    before = snapshot(folder)
    assert [(each["format"], each["count"]) for each in run("import")["sources"]] == [("claude-memory", 3)]
    result = run("import", folder)
    assert (result["imported"], result["skipped"], result["errors"][0]["where"]) == (3, 2, "empty.md")
    relay = notes()["The relay has a size limit"]
    assert "[[Atom — Likes short answers|short-answers]]" in relay.read_text() and TOKEN not in relay.read_text()
    assert str(properties_of(relay)["date"]) == "2026-02-03" and properties_of(relay)["source"].endswith("/relay.md")
    assert properties_of(notes()["Likes short answers"])["kind"] == "preference"

    relay.write_text(relay.read_text().replace("ten", "twenty"))
    for query in ("attachments", "ledger", "summaries"):
        assert [hit["home"] for hit in run("recall", query)["results"]] == ["vault"]
    run("health", "--fix")
    run("undo", result["change"])
    assert snapshot(folder) == before


def test_a_topic_that_grew_adds_to_its_note(folder, run, notes):
    run("import", folder / "MEMORY.md")
    write_files(folder, {"user_style.md": FILES["user_style.md"] + "\nTables are fine.\n"})
    assert run("import", folder)["imported"] == 1
    assert [notes()["Likes short answers"].read_text().count(word) for word in ("summaries", "Tables")] == [1, 1]
    assert [hit["home"] for hit in run("recall", "tables")["results"]] == ["vault"]


def test_a_copy_from_another_vault_does_not_follow_the_imported_note(world, repo, run, notes):
    saved = run("save", "We chose Postgres because we query its JSON.", "--kind", "decision", "--date", "2026-01-09")
    folder = memory_dir(find_project())
    before = snapshot(folder)
    world.make_vault()
    assert run("import", folder)["imported"] == 1
    (note,) = notes().values()
    own = properties_of(note)
    assert (own["kind"], str(own["date"])) == ("decision", "2026-01-09") and own["id"] != saved["id"]
    note.write_text(note.read_text().replace("its JSON", "its tables"))
    run("health", "--fix")
    assert len(run("recall", "Postgres")["results"]) == 1
    assert snapshot(folder) == before
