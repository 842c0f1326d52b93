"""What any release stored must open whole in this one."""

import json

import pytest

from mnemo.state import FORMAT_VERSION
from tests.support import stored
from tests.support.world import git, snapshot, write_files


@pytest.fixture(params=range(1, FORMAT_VERSION + 1), autouse=True)
def sample(request, world, monkeypatch):
    stored.unpack(stored.SAMPLES / str(request.param), world.base)
    world.vault = world.base / "Notes"
    git(world.base, "init", "-q", "--bare", "remote.git")
    monkeypatch.setenv("MNEMO_TODAY", stored.DAY)
    monkeypatch.chdir(stored.make_project(world.base))


def test_notes_with_their_lineage_uses_and_other_homes(world):
    assert world.json("doctor", code=1)["unknown_keys"] == []
    (result,) = world.json("recall", "cookies")["results"]
    assert (result["weight"], sorted(result["homes"])) == (0.7, ["memory", "vault"])
    assert sorted(world.json("recall", "proxy")["results"][0]["homes"]) == ["agent_store", "memory", "vault"]
    old = world.json("lineage", result["id"])["lineage"][1]
    assert [event["what"] for event in old["history"]] == ["validated by tests", "superseded by"]
    assert world.json("weight", "Mine")["uses"] == 1
    assert len(world.json("resolve", code=3)["conflicts"]) == 1
    assert world.json("recall", "signing key")["results"][0]["home"] == "rule"


def test_drafts_patterns_sessions_and_the_compiled_store(world):
    assert world.json("recall", "zod")["results"][0]["draft"]
    again = {"cwd": ".", "last_assistant_message": "I'll use Dayjs rather than Moment, since it is smaller."}
    world.run("hook", "Stop", stdin=json.dumps(again))
    assert world.json("recall", "Dayjs")["results"] == []
    assert "Asks for early returns" in world.run("patterns").stdout
    assert "Add a load test" in world.run("hook", "SessionStart", stdin=json.dumps({"cwd": "."})).stdout
    (store,) = (world.mnemo_home / "compiled").iterdir()
    before = json.loads(store.read_text())["entries"]
    world.run("compile", "--quick")
    assert [each["id"] for each in json.loads(store.read_text())["entries"]] == [each["id"] for each in before] != []


def test_what_was_held_or_fell_back_is_delivered(world):
    (world.base / "Drive").mkdir()
    assert world.json("retry")["delivered"] == 2
    assert "memory/lessons/the-proxy" in git(world.base / "remote.git", "log", "--all", "--name-only")
    assert "Atom — The night shift lead prefers calls.md" in snapshot(world.base / "Drive")


def test_every_journalled_change_can_be_undone(world):
    changes = world.json("log")["changes"]
    assert len(changes) == 9
    assert [world.json("undo")["id"] for _ in changes] == [change["id"] for change in changes]
    assert world.notes() == ["Mine.md"]
    assert b"cookies" not in b"".join({**snapshot(world.claude_dir), **snapshot(world.base / "agent")}.values())


def test_a_later_format_is_refused_rather_than_misread(world):
    write_files(world.mnemo_home, {"journal/current.jsonl": f'{{"version": {FORMAT_VERSION + 1}}}\n'})
    assert "newer mnemo" in world.run("undo", code=2).stderr
