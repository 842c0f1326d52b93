import sys
from contextlib import closing

import pytest

from mnemo.backends.registry import draft_box
from mnemo.config import load_config
from mnemo.curate.review import due, stamp
from mnemo.draft import Draft
from mnemo.errors import MnemoError
from mnemo.memory import new_id
from mnemo.projects import find_project
from mnemo.search.refs import find_note
from mnemo.workspace import Workspace
from tests.support.world import snapshot

OLD = "---\r\ntype: atom # mine\r\ndate: 2020-01-0{}\r\n---\r\nStill so.\r\n"


@pytest.fixture
def vault(world, monkeypatch):
    monkeypatch.setenv("MNEMO_TODAY", "2027-01-09")
    return world.make_vault({f"{name}.md": OLD.format(day) for day, name in enumerate("ABC", 1)})


def capture(text):
    project = find_project()
    draft = Draft(new_id(), text, date="2027-01-08", repo=project.identity, root=str(project.root))
    return draft_box(load_config()).capture(project, [draft])[0]


def due_paths(world):
    return [note["path"] for note in world.json("review")["notes"]]


def test_without_a_terminal_it_lists_and_changes_nothing(world, vault):
    before = snapshot(vault)
    assert "3 notes due" in world.run("review").stdout
    world.run("review", "A", "--dry-run")
    assert due_paths(world) == ["A.md", "B.md", "C.md"]
    assert snapshot(vault) == before


def test_a_stamp_adds_one_line_and_can_be_undone(world, vault):
    world.run("review", "A")
    assert (vault / "A.md").read_bytes().decode() == OLD.format("1\r\nreviewed: 2027-01-09")
    assert due_paths(world) == ["B.md", "C.md"]
    world.run("undo")
    assert (vault / "A.md").read_bytes().decode() == OLD.format(1)


def test_the_stamp_takes_the_vaults_own_property_name(world, vault):
    world.make_vault(properties={"reviewed": "checked"})
    world.run("review", "A")
    assert "checked: 2027-01-09" in (vault / "A.md").read_text()
    assert due_paths(world) == ["B.md", "C.md"]


def test_for_an_agent_a_private_note_does_not_exist(world, vault):
    world.make_vault(recall={"exclude": ["A.md"]})
    with closing(Workspace()) as workspace:
        assert stamp(workspace, find_note(workspace.searcher(for_agent=True), "B")).reviewed == "2027-01-09"
        assert [each.entry.path for each in due(workspace, for_agent=True)] == ["C.md"]
        with pytest.raises(MnemoError, match="no note"):
            stamp(workspace, find_note(workspace.searcher(for_agent=True), "A"))


def test_a_draft_is_saved_or_dismissed_by_its_id(world, vault):
    kept, dropped = capture("I'll use Zod rather than Joi."), capture("I'll use Vite rather than Webpack.")
    assert kept.id[-8:] in world.run("review").stdout
    assert world.json("review", kept.id[-8:])["status"] == "saved"
    assert world.json("review", dropped.id, "--dismiss")["status"] == "dismissed"
    assert world.json("review")["drafts"] == []
    assert [("Zod" in name, "Vite" in name) for name in world.notes() if name.startswith("Atom")] == [(True, False)]
    assert "no draft" in world.run("review", "A", "--dismiss", code=2).stderr


def test_the_walk_stamps_edits_skips_and_settles_drafts(world, vault, monkeypatch):
    editor = world.base / "editor.py"
    editor.write_text("import sys\nopen(sys.argv[1], 'a').write('Amended.')\n")
    monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{editor}"')
    capture("I'll use Zod rather than Joi.")
    answers = [*(("Still true?", answer) for answer in ("y", "", "e", "y")), ("Keep it?", "d")]
    screen = world.at_terminal("review", answers=answers)
    assert "Amended." in screen
    assert "3 settled, 1 left" in screen
    assert due_paths(world) == ["B.md"]
    assert world.json("review")["drafts"] == []
