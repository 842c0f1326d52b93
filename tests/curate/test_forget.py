import mnemo
from tests.support.model import sentence_model
from tests.support.world import note_of, snapshot, write_files

SECRET = "The Zanzibar clinic appointment moved after the biopsy"


def traces(world):
    return [name for name, data in snapshot(world.base).items() if b"zanzibar" in (name.encode() + data).lower()]


def test_forget_leaves_no_trace_and_spares_the_rest(world, repo):
    cascade = {"claude_md": {"enabled": True}}
    world.make_vault(cascade=cascade, semantic={"model": str(sentence_model())})
    world.run("init", "--agent-store", world.base / "agent")
    mnemo.save("Builds need network access", kind="gotcha")
    mnemo.save(SECRET, kind="gotcha", tags=["health"])
    world.run("undo")
    target = mnemo.save(SECRET, kind="gotcha", tags=["health"])
    later = mnemo.save("Caches go stale at midnight", kind="gotcha")
    world.run("validate", target.id)
    world.run("recall", "clinic")
    world.run("health")
    assert len(traces(world)) > 8

    assert "--yes" in world.run("forget", target.id, code=3).stderr
    assert "Kept." in world.at_terminal("forget", target.id, answers=[("for good?", "")])
    assert "git history" in world.run("forget", target.id, "--yes").stdout
    assert traces(world) == []
    assert [len(world.json("recall", word, "--keyword")["results"]) for word in ("clinic", "midnight")] == [0, 1]
    world.run("undo", later.id)
    assert world.notes() == ["Atom — Builds need network access.md", "MOC — shop.md"]


def test_a_corrected_memory_is_erased_from_its_successors_history(world, repo):
    old = mnemo.save(SECRET, kind="decision")
    world.run("contradict", old.id, "There is no appointment", "--title", "None")
    write_files(world.vault, {"Diary.md": f"I wrote about [[Atom — {SECRET}]] today.\n"})
    assert "your own words in Diary.md, which name it" in world.json("forget", old.id, "--yes")["out_of_reach"]
    assert [name for name in traces(world) if not name.endswith("Diary.md")] == []


def test_a_rule_and_a_held_save(world, repo):
    mnemo.save("Keep functions short", kind="rule", paths=["*.py"])
    rule = mnemo.save("Never name the Zanzibar client", kind="rule", paths=["*.py"])
    held = mnemo.save(SECRET, kind="fact", vault=world.base / "drive")
    for receipt in (rule, held):
        world.run("forget", receipt.id, "--yes")
    assert traces(world) == []
    assert b"Keep functions short" in snapshot(repo)[".claude/rules/python.md"]


def test_a_note_that_was_deleted_saved_again_and_renamed(world, repo):
    note_of(mnemo.save(SECRET, kind="decision")).unlink()
    again = mnemo.save(SECRET, kind="decision")
    note_of(again).rename(world.vault / "Renamed.md")
    world.run("forget", again.id, "--yes")
    assert traces(world) == []


def test_forgetting_a_correction_leaves_the_old_note_standing(world):
    old = mnemo.save("The appointment is on Monday", kind="fact")
    world.run("forget", world.json("contradict", old.id, SECRET)["id"], "--yes")
    assert (traces(world), world.json("show", old.id)["superseded_by"]) == ([], None)


def test_a_merged_note_that_says_the_same_is_named(world):
    parent = mnemo.save(SECRET, kind="fact")
    mnemo.save(f"{SECRET} too", kind="fact")
    world.run("consolidate", "--yes")
    first = world.json("show", parent.id)["superseded_by"]
    fullest = world.json("show", first)["properties"]["parents"][0]
    assert any("says the same" in each for each in world.json("forget", fullest, "--yes")["out_of_reach"])


def test_the_store_keeps_the_correction_of_a_forgotten_entry(world, repo):
    world.run("init", "--agent-store", world.base / "agent")
    old = mnemo.save(SECRET, kind="decision")
    world.run("contradict", old.id, "The visit stays on Friday")
    world.run("forget", old.id, "--yes")
    assert traces(world) == []
    assert "The visit stays on Friday" in (world.base / "agent/MEMORY.md").read_text()


def test_a_compaction_keeps_no_copy(world, repo):
    world.run("init", "--agent-store", world.base / "agent")
    session = world.json("session", "--focus", SECRET, "--date", "2020-09-01")
    world.run("compact")
    world.run("forget", session["id"], "--yes")
    assert traces(world) == []
