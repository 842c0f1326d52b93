import json

import pytest

import mnemo
from mnemo.config import Config
from mnemo.errors import MnemoError
from mnemo.vault.layout import checked_folder, propose_folder
from mnemo.vault.note import parse_note
from tests.support.world import write_files


@pytest.mark.parametrize(
    ("paths", "folder"),
    [
        ([], ""),
        (["Dune", "Ada", "Alan", "Books/Emma"], ""),
        (["Dune", "Daily/a", "Daily/b", "Daily/c", "Templates/Book"], ""),
        (["README", "Home", "Books/Dune", "People/Ada"], "Mnemo"),
        (["books/Dune", "people/Ada"], "mnemo"),
        (["Books/Dune", "🧠 Mnemo/Idea"], "🧠 Mnemo"),
        (["0 Inbox/a", "1 Projects/a", "2 Areas/a", "3 Resources/a"], "3 Resources/Mnemo"),
        (["00 - Start/a", "01 - Work/a", "02 - Templates/a", "99 - Meta/a"], "03 - Mnemo"),
        (["100_Work/a", "200_Life/a"], "300_Mnemo"),
        (["10-19 Life/a", "20-29 Work/a"], "30-39 Mnemo"),
        (["2025/a", "2026/a"], "Mnemo"),
        (["Inbox/a", "Books/Dune"], "Inbox/Mnemo"),
        (["notes/a", "assets/b"], "notes/mnemo"),
    ],
)
def test_the_proposal_follows_the_layout(tmp_path, paths, folder):
    write_files(tmp_path, {f"{path}.md": "" for path in paths})
    assert propose_folder(tmp_path, Config()).folder == folder


def test_obsidians_setting_and_then_the_notes_already_saved_come_first(world):
    setting = json.dumps({"newFileLocation": "folder", "newFileFolderPath": "New"})
    vault = world.make_vault({"Books/Dune.md": "", ".obsidian/app.json": setting})
    assert propose_folder(vault, Config()).folder == "New"
    mnemo.save("Backups run at noon.", kind="fact")
    (vault / "New").rename(vault / "Agent")
    assert propose_folder(vault, Config()).folder == "Agent"


@pytest.fixture
def vault(tmp_path):
    return write_files(tmp_path, {"Books/Dune.md": "", ".obsidian/templates.json": '{"folder": "Forms"}'})


def test_a_folder_is_taken_as_people_type_it(vault):
    typed = ["books\\New/", " ./Books/New", str(vault / "Books/New"), ".", "/", ""]
    assert [checked_folder(vault, each) for each in typed] == ["Books/New"] * 3 + [""] * 3


@pytest.mark.parametrize(
    "typed", ["../out", "/elsewhere", ".hidden", "a:b", "a#b", "Books/Dune.md", "Forms/x", "x" * 300]
)
def test_a_folder_that_cannot_hold_notes_is_refused(vault, typed):
    with pytest.raises(MnemoError, match="; give"):
        checked_folder(vault, typed)


def test_sharing_mnemos_folder_gives_a_note_no_type():
    config = Config({"folder": "Notes", "taxonomy": {"atom": {"prefix": ""}}})
    assert parse_note("Notes/Dune.md", "A book.", config).type is None
