"""What holds for an import from any source, shown on a Markdown list."""

import json

import pytest

from mnemo.backends.obsidian import backend as obsidian
from mnemo.errors import MnemoError
from mnemo.hosts.claude import memory_dir
from mnemo.imports import records, running
from mnemo.projects import find_project
from tests.support.world import snapshot, write_files

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
FACTS = (
    "The staging database is rebuilt every night.",
    "The invoice export takes forty minutes.",
    "We chose Postgres over DynamoDB because we query its JSON.",
    "The mail relay drops attachments over ten megabytes.",
)


def listed(folder, *items):
    return write_files(folder, {"LEARNINGS.md": "".join(f"- {item}\n" for item in items)}) / "LEARNINGS.md"


def test_the_installed_command_lists_imports_and_undoes(world, repo):
    source = listed(repo, *FACTS, f"The deploy token was {TOKEN} until May.")
    before = source.read_bytes()
    assert "mnemo import LEARNINGS.md --from markdown" in world.run("import").stdout
    result = world.run("import", "LEARNINGS.md")
    assert "Imported 5 notes" in result.stdout and "1 secret masked" in result.stdout
    assert "Importing (5)" in result.stderr
    assert not [name for name, data in snapshot(world.home).items() if TOKEN.encode() in data]
    assert not memory_dir(find_project()).exists()
    world.run("undo")
    assert (world.notes(), source.read_bytes()) == ([], before)


def test_a_dry_run_and_a_listing_change_nothing(world, repo, run):
    listed(repo, *FACTS, FACTS[0])
    result = run("import", "LEARNINGS.md", "--dry-run")
    assert (result["imported"], result["skipped"], result["change"]) == (4, 1, None)
    assert [(each["format"], each["count"]) for each in run("import")["sources"]] == [("markdown", 4)]
    assert not [name for name in snapshot(world.home) if not name.startswith((".mnemo/index/", ".mnemo/locks/"))]


def test_a_second_run_adds_nothing_whatever_became_of_the_notes(world, repo, run, notes):
    source = listed(repo, *FACTS)
    assert run("import", source)["imported"] == 4
    edited, corrected, forgotten, moved = (
        next(path for path in notes().values() if word in path.name)
        for word in ("staging", "invoice", "relay", "Postgres")
    )
    edited.write_text(edited.read_text().replace("night.", "week."))
    moved.rename(world.vault / "Why this database.md")
    run("contradict", corrected.name, "The invoice export takes five minutes.")
    run("forget", forgotten.name, "--yes")
    before = snapshot(world.vault)
    result = run("import", source)
    assert (result["imported"], result["skipped"], result["change"]) == (0, 4, None)
    assert (run("import")["sources"], snapshot(world.vault)) == ([], before)
    assert run("import", source, "--again")["imported"] == 1


def test_undo_works_after_one_note_was_forgotten_and_another_renamed(world, repo, run, notes):
    change = run("import", listed(repo, *FACTS))["change"]
    forgotten, renamed, *_ = notes().values()
    run("forget", forgotten.name, "--yes")
    renamed.rename(world.vault / "Mine.md")
    moc = world.vault / "MOC — shop, from markdown.md"
    moc.write_text(moc.read_text().replace(renamed.stem, "Mine"))
    assert run("undo", change)["complete"]
    assert world.notes() == []
    assert run("import", "LEARNINGS.md")["imported"] == 4


@pytest.mark.parametrize("is_killed", [False, True])
def test_an_interrupted_import_is_finished_and_undone_as_one(world, repo, run, notes, monkeypatch, is_killed):
    source, deliver = listed(repo, *FACTS), obsidian.deliver

    def failing(delivery):
        if len(notes()) == 2:
            raise OSError(28, "No space left on device")
        return deliver(delivery)

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(obsidian, "deliver", failing)
        if is_killed:
            patch.setattr(running, "_settle", lambda *_: None)
        run("import", source)
    assert run("import", source)["imported"] == 2
    moc = (world.vault / "MOC — shop, from markdown.md").read_text()
    assert [moc.count(f"- [[{path.stem}]]\n") for path in notes().values()] == [1] * 4
    run("undo")
    assert world.notes() == []
    assert run("import", source)["imported"] == 4


def test_many_notes_go_on_in_further_mocs_and_namesakes_stay_apart(world, repo, run, notes, monkeypatch):
    monkeypatch.setattr(running, "_BATCH", 3)
    monkeypatch.setattr(records, "_FULL_MOC_BYTES", 200)
    sections = [(f"Cache {number}" if number > 1 else ("Cache", "CACHE")[number], number) for number in range(9)]
    write_files(repo, {"til.md": "".join(f"## {name}\n\nIt holds {number} pages.\n\n" for name, number in sections)})
    assert run("import", "til.md")["imported"] == len({name.lower() for name in notes()}) == 9
    assert (world.vault / "MOC — shop, from markdown (2).md").exists()
    assert not [each for each in run("health")["findings"] if each["check"] in ("orphan", "broken_link")]
    run("undo")
    assert world.notes() == []


def test_rules_are_scoped_and_only_a_few_may_be_always_on(world, repo, run, notes, monkeypatch):
    monkeypatch.setattr(records, "MAX_ALWAYS_ON_CHARS", 60)
    scoped = "Never use floats for money in `src/billing/`."
    general = ("Always write commit messages in English.", "Never commit directly to the main branch.")
    result = run("import", listed(repo, scoped, *general, FACTS[0]))
    assert (result["imported"], result["rules"], len(notes())) == (4, 2, 2)
    assert "1 that read like rules" in result["warnings"][0]
    assert any(scoped.encode() in data and b"paths:" in data for data in snapshot(repo / ".claude").values())
    assert run("import", "LEARNINGS.md")["imported"] == 0
    run("undo", result["change"])
    assert (snapshot(repo / ".claude"), world.notes()) == ({}, [])


def test_a_private_list_gives_private_notes_and_no_rules(repo, run, notes):
    write_files(repo, {"til.md": "---\nprivate: true\n---\n- Never use floats for money in `src/billing/`.\n"})
    assert run("import", "til.md")["rules"] == 0
    assert ["private: true" in path.read_text() for path in notes().values()] == [True]


def test_a_bad_record_is_named_and_the_rest_go_on(repo, run):
    result = run("import", listed(repo, FACTS[0], "long " * 20_000, FACTS[1]))
    assert (result["imported"], result["skipped"]) == (2, 1)
    assert result["errors"][0]["where"] == "line 2" and "over the limit" in result["errors"][0]["reason"]
    assert run("import", listed(repo, "long " * 20_000), code=1)["change"] is None


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["absent.md"], "does not exist"),
        (["src"], "--from"),
        (["README.md", "--from", "paper"], "not a format"),
        (["README.md", "--from", "claude-mem"], "not a SQLite database"),
        (["src", "--from", "markdown"], "is a folder"),
        (["src", "--from", "mcp-memory"], "is a folder"),
        (["package.json"], "has no entity"),
        (["picture.md"], "binary"),
    ],
)
def test_a_source_that_cannot_be_read_is_refused_in_one_line(world, repo, run, args, cause):
    write_files(repo, {"package.json": json.dumps({"name": "shop"}), "picture.md": b"\x89PNG" + bytes(range(256))})
    with pytest.raises(MnemoError, match=cause):
        run("import", *args)
    assert world.notes() == []
