import json
from pathlib import Path

import mnemo
from tests.support.world import properties_of, snapshot, write_files

OLD, NEW = "The API rate limit is 100 requests a minute.", "The API rate limit is 500 requests a minute."


def ids(answer):
    return [hit["id"] for hit in answer["results"]]


def test_validate_records_who_checked_and_can_be_undone(agent, world):
    saved = agent("save", text=OLD, kind="fact")
    before = snapshot(world.vault)
    checked = agent("validate", ref=saved["id"], by="tests", reason="ran test_limits")
    assert (checked["previous_weight"], checked["weight"], checked["anchored"]) == (0.5, 0.8, True)
    assert "an agent; ran test_limits" in agent("show", ref=saved["id"])["text"]
    agent("undo", id=checked["change"])
    assert snapshot(world.vault) == before
    assert agent("validate", ref=saved["id"], by="consistency", failed=True)["weight"] == 0.3
    assert "`by`: field required" in agent.error("validate", ref=saved["id"])


def test_contradict_lineage_and_recover(agent):
    old = agent("save", text=OLD, kind="fact")["id"]
    new = agent("contradict", ref=old, text=NEW, source="the changelog")["id"]
    assert ids(agent("recall", query="rate limit")) == [new]
    assert set(ids(agent("recover", query="rate limit"))) == {old, new}
    assert [(each["id"], each["depth"]) for each in agent("lineage", ref=old)["lineage"]] == [(new, 0), (old, 1)]


def test_contradict_corrects_a_rule(agent, repo):
    agent("save", text="Amounts are floats.", kind="rule", paths=["src/billing/**"])
    (hit,) = agent("recall", query="amounts")["results"]
    agent("contradict", ref=hit["path"], text="Amounts are integer cents.")
    rules = b"".join(snapshot(repo / ".claude/rules").values())
    assert b"integer cents" in rules and b"floats" not in rules


def test_resolve_lists_and_settles_conflicts_but_not_those_of_a_private_note(agent, world):
    old, new = (agent("save", text=text, kind="fact", on_conflict="keep") for text in (OLD, NEW))
    mnemo.save("---\nprivate: true\n---\nThe office closes at 18:00 on Fridays.", kind="fact")
    mnemo.save("The office closes at 16:00 on Fridays.", kind="fact", on_conflict="keep")
    assert len(world.json("resolve", code=3)["conflicts"]) == 2
    (pair,) = agent("resolve")["conflicts"]
    assert (pair["old"]["text"], pair["new"]["text"]) == (OLD, NEW)
    assert agent("resolve", keep=old["id"])["conflicts"] == []
    assert agent("show", ref=new["id"])["superseded_by"] == old["id"]
    assert "no open conflict" in agent.error("resolve", both=old["id"])

    agent("save", text="The build takes 5 minutes on the shared runner.", kind="fact")
    later = agent("save", text="The build takes 9 minutes on the shared runner.", kind="fact", on_conflict="keep")
    assert [each["winner"] for each in agent("resolve", both=later["id"])["settled"]] == [None]


def test_review_settles_drafts_and_stamps_stale_notes(agent, world, repo):
    stale = agent("save", text=OLD, kind="fact", date="2020-01-01")
    mnemo.save("---\nprivate: true\n---\nThe hidden office closes at six.", kind="fact", date="2020-01-01")
    for said in ("I'll use Zod rather than Joi, since it infers types.", "I'll use Vite rather than Webpack."):
        world.run("hook", "Stop", stdin=json.dumps({"cwd": str(repo), "last_assistant_message": said}))
    listed = agent("review")
    assert [note["id"] for note in listed["notes"] if note["path"].startswith("Atom")] == [stale["id"]]
    vite, zod = (draft["id"] for draft in listed["drafts"])
    promoted = agent("review", action="promote", ref=zod)
    assert "Zod" in agent("show", ref=promoted["id"])["text"]
    agent("review", action="dismiss", ref=vite)
    assert "no draft" in agent.error("review", action="promote", ref=vite)
    agent("review", action="stamp", ref=stale["id"])
    assert "reviewed" in properties_of(Path(stale["backends"][0]["path"]))
    after = agent("review")
    assert after["drafts"] == [] and stale["id"] not in json.dumps(after)


def test_patterns_are_observed_listed_accepted_and_dismissed(agent):
    for text in ("Prefers early returns in functions", "Writes commit subjects in French") * 4:
        seen = agent("patterns", action="observe", text=text, evidence="src/api/orders.py:4")
    assert seen["patterns"][0]["status"] == "surfaced"
    by_word = {each["text"].split()[0]: each["id"] for each in agent("patterns")["patterns"]}
    assert agent("patterns", action="accept", id=by_word["Prefers"])["receipt"]["kind"] == "preference"
    agent("patterns", action="dismiss", id=by_word["Writes"])
    assert agent("patterns")["patterns"] == agent("patterns", action="scan")["patterns"] == []
    assert "`text`" in agent.error("patterns", action="observe")


def test_policy_gives_the_agent_stores_soul(agent, world):
    assert agent("policy") == {"path": None, "text": None}
    store = write_files(world.base / "agent", {"SOUL.md": "## Memory policy\nKeep no gossip.\n".encode("utf-16")})
    world.make_vault(cascade={"agent_store": {"enabled": True, "root": str(store)}})
    assert agent("policy") == {"path": str(store / "SOUL.md"), "text": "## Memory policy\nKeep no gossip.\n"}


def test_a_correction_keeps_a_confidence_of_zero(agent):
    old = agent("save", text="The API rate limit is 100 requests a minute", kind="fact")
    new = agent("contradict", ref=old["id"], text="The API may have no rate limit", confidence=0)
    assert agent("show", ref=new["id"])["properties"]["confidence"] == 0
