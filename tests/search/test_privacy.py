"""Every route to an agent, against a note that was marked private after it was saved."""

import json

import pytest

import mnemo
from mnemo.search.refs import find_note
from mnemo.search.show import show
from mnemo.workspace import Workspace
from tests.support.world import note_of, snapshot, write_files


@pytest.fixture
def private(world, repo):
    world.make_vault(hooks={"user_prompt_submit": True})
    world.run("init", "--agent-store", world.base / "agent")
    receipt = mnemo.save("The okapi layoffs happen in March", kind="decision")
    note = note_of(receipt)
    note.write_text(note.read_text().replace("---\n", "---\nprivate: true\n", 1))
    link = f"[[{note.stem}]]"
    mnemo.save(
        f"Quarterly hiring plans are frozen, see {link}",
        kind="decision",
        title="Hiring plans are frozen",
        cites=[link],
        tags=["hr"],
        links_block="- [[MOC — shop]]",
    )
    write_files(world.vault, {"Plain.md": f"Quarterly hiring depends on {link}.\n"})
    return receipt


def test_neither_it_nor_its_copies_can_be_shown(private):
    searcher = Workspace().searcher(for_agent=True)
    for ref in (private.id, private.title, private.id[-8:]):
        with pytest.raises(mnemo.MnemoError, match="no note"):
            find_note(searcher, ref)


def test_its_name_is_not_given_away_by_notes_that_link_to_it(world, private):
    searcher = Workspace().searcher(for_agent=True)
    prompt = json.dumps({"cwd": ".", "prompt": "are quarterly hiring plans frozen?"})
    world.run("compile", "--output", world.base / "store.json")
    seen = [
        json.dumps(searcher.recall("quarterly hiring").to_json()),
        json.dumps(show(searcher, find_note(searcher, "Hiring plans are frozen")).to_json()),
        show(searcher, find_note(searcher, "MOC — shop")).text,
        world.run("hook", "SessionStart", stdin=prompt).stdout,
        world.run("hook", "UserPromptSubmit", stdin=prompt).stdout,
        (world.base / "store.json").read_text(),
    ]
    assert [("hiring" in text.lower(), "okapi" in text) for text in seen] == [(True, False)] * len(seen)


def test_a_secret_known_only_by_its_key_is_masked(world):
    world.make_vault({"NAS.md": "---\npassword: hunter2Xy9zQ1\n---\n"})
    searcher = Workspace().searcher(for_agent=True)
    assert show(searcher, find_note(searcher, "NAS")).properties == {"password": "[REDACTED]"}
    world.run("init", "--agent-store", world.base / "agent")
    assert mnemo.save("The NAS locks out", kind="gotcha", details={"password": "Zq8hunter3Xy9"}).masked == 1
    assert b"Zq8hunter3Xy9" not in b"".join(snapshot(world.base).values())
