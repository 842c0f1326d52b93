"""What an agent can learn of a private note, or do to one."""

import json
import re

import pytest

import mnemo
from tests.support.world import note_of, snapshot, write_files

SECRET = "The okapi layoffs happen in March"
HEADERS = {
    "title: Offer: March\nprivate: true": True,
    "secret: true": True,
    "private: true": True,
    "Private: maybe": True,
    'private: "false"': False,
    "secret: no": False,
}


@pytest.mark.parametrize("header", HEADERS)
def test_private_means_the_same_in_a_note_and_in_a_save(world, agent, header):
    world.make_vault({"Mine.md": f"---\n{header}\n---\nThe tapir is leaving\n"}, properties={"private": "secret"})
    mnemo.save(f"---\n{header}\n---\n{SECRET}", kind="decision")
    seen = [bool(agent("recall", query=word)["results"]) for word in ("tapir", "okapi")]
    assert [*seen, bool(snapshot(world.claude_dir))] == [not HEADERS[header]] * 3


def test_a_private_correction_of_a_public_note(world, agent):
    old = mnemo.save("Staffing stays as it is", kind="decision")
    new = world.json("contradict", old.id, f"\n---\nprivate: true\n---\n{SECRET}")
    before = snapshot(world.vault)
    said = [agent.raw(tool, ref=old.id).content[0].text for tool in ("show", "lineage")]
    said += [agent.error("show", ref=new["id"]), json.dumps(agent("recall", query="staffing"))]
    said += [agent.error("undo", id=each) for each in (new["id"], old.id)]
    assert "okapi" not in "".join(said).lower()
    assert snapshot(world.vault) == before
    assert b"Staffing" not in b"".join(snapshot(world.claude_dir).values())


def test_a_private_note_that_was_renamed_outside_obsidian(world, agent):
    saved = mnemo.save(f"---\nprivate: true\n---\n{SECRET}", kind="fact")
    write_files(world.vault, {"Plan.md": f"Hiring depends on [[{note_of(saved).stem}]].\n"})
    note_of(saved).rename(world.vault / "March.md")
    said = [agent("show", ref=each) for each in ("Plan", "MOC — shop")]
    said += [agent("recall", query="hiring"), agent("health"), agent.error("undo", id=saved.id)]
    assert "okapi" not in json.dumps(said).lower()
    assert "March.md" in world.notes()


def test_an_agent_lists_and_moves_only_what_is_public(world, agent):
    private = mnemo.save(f"---\nprivate: true\n---\n{SECRET}", kind="fact")
    public = [mnemo.save(text, kind="fact").id for text in ("Staffing stays as it is", "Use tabs")]
    write_files(world.vault, {"Plan.md": "---\nprivate: true\n---\nThe okapi plan: [[Atom — Use tabs]] holds.\n"})
    before = note_of(private).read_bytes()
    said = [agent.error("move", ref=private.id, kind="gotcha"), agent("move", ref=public[1], paths="web/**")]
    first = agent("list", limit=1)
    last = agent("list", offset=first["next_offset"])
    assert [(each["id"], each["kind"]) for each in first["results"]] == [(public[1], "rule")]
    assert ([each["id"] for each in last["results"]], last["next_offset"]) == (public[:1], None)
    assert not {"okapi", "Plan"} & set(re.findall(r"\w+", json.dumps([said, first, last])))
    assert note_of(private).read_bytes() == before
    assert agent("undo", id=public[1])["status"] == "undone" and agent("list", kind="rule")["results"] == []
