import pytest

from mnemo.backends.drafts import draft_file
from mnemo.backends.registry import draft_box
from mnemo.config import load_config
from mnemo.curate import drafts
from mnemo.hooks import stop
from mnemo.hooks.events import Call
from mnemo.memory import fingerprint
from mnemo.workspace import Workspace
from tests.support.world import git, note_of, properties_of

ZOD, JOI = "I chose Zod over Joi.", "I chose Joi over Zod."


def say(message):
    stop.respond(Call(load_config(), {"last_assistant_message": message, "session_id": "c-1"}))
    return drafts.pending(Workspace())


@pytest.fixture
def file(world, repo):
    return world.mnemo_home / "decisions.jsonl"


def test_promoting_makes_a_decision_note_and_ends_the_draft(world, file):
    note = note_of(drafts.promote(Workspace(), say(ZOD)[0]))
    properties = properties_of(note)
    assert (properties["kind"], properties["weight"], properties["confidence"]) == ("decision", 0.6, 0.7)
    assert "c-1" in properties["source"] and say(ZOD) == []
    assert [hit["draft"] for hit in world.json("recall", "zod")["results"]] == [False]


def test_a_dismissed_draft_is_never_captured_again(repo, file):
    drafts.dismiss(Workspace(), say(ZOD)[0])
    git(repo, "remote", "add", "origin", "git@example.com:us/shop.git")
    assert say(ZOD) == say("I'll use Zod instead of Joi.") == []
    assert b"Zod" not in file.read_bytes()


def test_a_reversal_supersedes_until_it_is_dismissed(file):
    [first], [second] = say(ZOD), say(JOI)
    assert second.supersedes == first.id and draft_file.read(file).drafts[0].superseded_by == second.id
    drafts.dismiss(Workspace(), second)
    assert drafts.pending(Workspace()) == [first]


def test_a_decision_can_be_reversed_twice_and_promoted(file):
    [latest] = [say(message) for message in (ZOD, JOI, ZOD)][-1]
    assert latest.choice == "Zod"
    drafts.promote(Workspace(), latest)
    assert file.read_bytes() == b""


def test_erasing_by_id_or_fingerprint(file):
    one, two, three = say(" ".join(f"I chose plan {n} over none." for n in range(3)))
    assert draft_box(load_config()).erase({one.id, fingerprint(three.text), "unknown"}) == 2
    assert drafts.pending(Workspace()) == [two] and b"plan 0" not in file.read_bytes()


def test_a_torn_line_costs_no_other_and_foreign_lines_are_kept(file):
    say(ZOD)
    foreign = b'{"version":2,"id":"later"}\nmy remark\n{"version":1,"id":"x","text":5}\n'
    file.write_bytes(foreign + file.read_bytes() + b'{"version":1,"id":"torn","text":"I ch')
    assert [draft.choice for draft in say("I chose tabs over spaces.")] == ["Zod", "tabs"]
    assert file.read_bytes().startswith(foreign) and b"torn" not in file.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_by_an_editor(file, encoding):
    say(ZOD)
    file.write_bytes(file.read_bytes().decode().replace("\n", "\r\n").encode(encoding))
    assert [draft.choice for draft in say("I chose tabs over spaces.")] == ["Zod", "tabs"]


def test_the_oldest_make_room(file, monkeypatch):
    monkeypatch.setattr(draft_file, "MAX_DRAFTS", 2)
    kept = [say(f"I chose plan {n} over none.") for n in range(4)][-1]
    assert [draft.choice for draft in kept] == ["plan 2", "plan 3"]
