import pytest

import mnemo
from tests.support.model import sentence_model
from tests.support.world import git, note_of, snapshot, write_files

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
    assert "The visit stays on Friday" in (world.base / "agent/memory/lessons/README.md").read_text()


def test_a_compaction_keeps_no_copy(world, repo):
    world.run("init", "--agent-store", world.base / "agent")
    session = world.json("session", "--focus", SECRET, "--date", "2020-09-01")
    world.run("compact")
    world.run("forget", session["id"], "--yes")
    assert traces(world) == []


def test_a_line_of_the_users_survives_a_rename_a_forget_and_an_undo(world):
    line = "Meeting notes say 40k, see [[Q3: plan]]\n"
    world.make_vault({"Diary.md": line, "Q3: plan.md": "A plan\n", "Meeting notes.md": "The budget\n"})
    world.run("health", "--fix", "--rename")
    world.run("forget", "Meeting notes", "--yes")
    world.run("undo")
    assert (world.vault / "Diary.md").read_text() == line


def test_a_change_whose_record_was_scrubbed_is_not_undone(world):
    line = f"{SECRET}, see [[Q3: plan]]\n"
    world.make_vault({"Diary.md": line, "Q3: plan.md": "A plan\n", "Visit.md": f"{SECRET}\n"})
    world.run("health", "--fix", "--rename")
    assert "Diary.md, which quotes it" in world.json("forget", "Visit", "--yes")["out_of_reach"]
    before = snapshot(world.vault)
    assert "erased part of its record" in world.run("undo", code=1).stderr
    assert snapshot(world.vault) == before


def test_only_the_line_that_links_to_this_very_note_goes(world):
    world.make_vault(
        {"List.md": "- [[Acme/Notes]]\n- [[Globex/Notes]]\n", "Acme/Notes.md": "A", "Globex/Notes.md": "G"}
    )
    world.run("forget", "Acme/Notes.md", "--yes")
    assert (world.vault / "List.md").read_text() == "- [[Globex/Notes]]\n"


@pytest.mark.parametrize("ref", ["id", "title"])
@pytest.mark.parametrize("since", ["another vault", "another folder", "deleted", "undone", "store off"])
def test_a_note_is_forgotten_whatever_happened_since(world, repo, monkeypatch, since, ref):
    world.make_vault(cascade={"claude_md": {"enabled": True}})
    world.run("init", "--agent-store", world.base / "agent")
    other = write_files(world.base / "Other", {"Home.md": "Welcome\n"})
    saved = mnemo.save(SECRET, kind="gotcha", vault=other if since == "another vault" else None)
    if since == "another folder":
        monkeypatch.chdir(world.make_repo("blog", {"post.md": "Hello\n"}))
    elif since == "deleted":
        note_of(saved).unlink()
    elif since == "undone":
        world.run("undo")
    elif since == "store off":
        world.make_vault(cascade={"agent_store": {"enabled": False, "root": str(world.base / "agent")}})
    world.run("forget", getattr(saved, ref), "--yes")
    assert traces(world) == []


@pytest.mark.parametrize("since", ["corrected", "saved for Codex", "synced"])
def test_a_rule_is_forgotten_whatever_happened_since(world, repo, since):
    world.make_vault(cascade={"claude_md": {"enabled": True}})
    runtime = "codex" if since == "saved for Codex" else "claude"
    rule = mnemo.save("Never name the Zanzibar client", kind="rule", paths=["*.py"], runtime=runtime)
    if since == "corrected":
        world.run("contradict", rule.id, "Never name a client")
    elif since == "synced":
        write_files(repo, {"CLAUDE.md": "Shop.\n"})  # so that the section has the rule's text
        world.run("rules", "sync")
    assert since == "corrected" or "shop/AGENTS.md" in traces(world)
    world.run("forget", rule.id, "--yes")
    assert traces(world) == []
    assert since != "corrected" or "Never name a client" in (repo / ".claude/rules/python.md").read_text()


@pytest.mark.parametrize("secret_is", ["old", "new"])
def test_a_correction_that_is_still_held_keeps_no_trace(world, repo, secret_is):
    plain = "There is no appointment this year"
    old = mnemo.save(SECRET if secret_is == "old" else plain, kind="decision")
    index = next(world.claude_dir.rglob("MEMORY.md"))
    away = index.rename(world.base / "away")
    index.mkdir()
    new = world.json("contradict", old.id, plain if secret_is == "old" else SECRET)
    assert "held" in [each["status"] for each in new["backends"]]
    index.rmdir()
    away.rename(index)
    world.run("forget", old.id if secret_is == "old" else new["id"], "--yes")
    assert traces(world) == []
    world.run("retry")
    assert traces(world) == []


def test_a_vault_that_is_away_is_named_and_the_next_forget_finishes(world, repo):
    world.make_vault()
    saved = mnemo.save(SECRET, kind="decision")
    away = world.vault.rename(world.base / "away")
    answer = world.json("forget", saved.id, "--yes", code=1)
    assert answer["status"] == "partial" and any(str(world.vault) in each for each in answer["out_of_reach"])
    away.rename(world.vault)
    world.run("forget", saved.id, "--yes")
    assert traces(world) == []


def test_a_note_named_like_the_repository_takes_no_other_record_with_it(world, repo):
    world.make_vault({"shop.md": "Opening hours\n"})
    mnemo.save("Keep functions short", kind="rule", paths=["*.py"])
    world.run("forget", "shop.md", "--yes")
    assert world.json("undo")["status"] == "undone"
    assert not (repo / ".claude/rules/python.md").exists()


RULE = "Never name the Zanzibar client in a handler."


@pytest.fixture
def both(world, repo):
    """A line in CLAUDE.md and a rule."""
    world.make_vault(cascade={"claude_md": {"enabled": True}})
    (repo / "CLAUDE.md").write_text("# Shop\n")
    return mnemo.save(f"{SECRET}.", kind="gotcha"), mnemo.save(RULE, kind="rule", paths=["*.py"])


def test_the_section_goes_with_its_last_line(world, repo, both):
    world.run("forget", both[0].id, "--yes")
    assert (repo / "CLAUDE.md").read_text() == "# Shop\n"


@pytest.mark.parametrize(
    "edit", [("Zanzibar", "big Zanzibar"), (".\n", " (see the wiki).\n"), (".\n", ".\n  - or else\n")]
)
def test_a_line_that_was_edited_by_hand_is_named(world, repo, both, edit):
    for receipt, path in zip(both, (repo / "CLAUDE.md", repo / ".claude/rules/python.md"), strict=True):
        path.write_text(edited := path.read_text().replace(*edit))
        left = world.json("forget", receipt.id, "--yes")["out_of_reach"]
        assert [each.partition(", line")[0] for each in left if "after an edit" in each] == [str(path)]
        assert path.read_text() == edited


def test_what_is_on_another_branch_is_named_until_it_is_forgotten_there(world, repo, both):
    git(repo, "switch", "-qc", "feature")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Add rules")
    git(repo, "switch", "-q", "main")
    for receipt in both * 2:
        assert "on the branch feature" in world.run("forget", receipt.id, "--yes", code=1).stdout
    git(repo, "switch", "-q", "feature")
    for receipt in both:
        world.run("forget", receipt.id, "--yes")
    assert traces(world) == []


def test_every_work_tree_is_cleared(world, repo, both):
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Add rules")
    git(repo, "worktree", "add", "-q", "../second")
    for receipt in both:
        world.run("forget", receipt.id, "--yes")
    assert traces(world) == []


@pytest.mark.parametrize(
    "file", ["Notes/Atom*", "Notes/MOC*", "shop/CLAUDE.md", "shop/.claude/rules/*", "home/**/MEMORY.md"]
)
def test_a_file_in_utf16_is_named_and_cleared_once_it_is_converted(world, repo, both, file):
    [path] = world.base.glob(file)
    path.write_bytes(path.read_text().encode("utf-16"))
    unfinished, other = both[::-1] if "rules" in file else both
    world.run("forget", other.id, "--yes")
    assert "health --fix" in world.run("forget", unfinished.id, "--yes", code=1).stdout
    world.run("health", "--check", "encoding", "--fix")
    world.run("forget", unfinished.id, "--yes")
    assert traces(world) == []


def test_a_vault_that_was_renamed_is_not_waited_for(world, repo):
    world.make_vault()
    saved = mnemo.save(SECRET, kind="decision")
    world.run("forget", saved.id, "--yes", "--vault", world.vault.rename(world.base / "Renamed"))
    assert traces(world) == []


def test_a_forgotten_correction_gives_the_old_note_its_copies_back(world, repo):
    world.make_vault(cascade={"claude_md": {"enabled": True}})
    world.run("init", "--agent-store", world.base / "agent")
    old = mnemo.save("The appointment is on Monday", kind="gotcha")
    world.run("contradict", old.id, f"{SECRET}.")
    world.run("forget", f"{SECRET}.", "--yes")
    assert traces(world) == []
    assert all("on Monday" in path.read_text() for path in (repo / "CLAUDE.md", *world.claude_dir.rglob("MEMORY.md")))


def test_a_correction_is_not_taken_for_what_it_corrects(world, repo):
    world.make_vault(cascade={"claude_md": {"enabled": True}})
    world.run("init", "--agent-store", world.base / "agent")
    old = mnemo.save(SECRET, kind="gotcha")
    world.run("contradict", old.id, "There is no appointment this year")
    assert not [each for each in world.json("forget", old.id, "--yes")["out_of_reach"] if "quotes" in each]
    assert "no appointment" in (repo / "CLAUDE.md").read_text()


def test_a_refused_undo_names_the_change_before(world, repo):
    old, other = mnemo.save(SECRET, kind="decision"), mnemo.save("Builds need network access", kind="fact")
    world.run("contradict", old.id, "There is no appointment this year")
    world.run("forget", old.id, "--yes")
    assert f"mnemo undo {other.id[-8:]}" in world.run("undo", code=1).stderr


@pytest.mark.parametrize("text", [SECRET, "Use Zanzibar"])
def test_the_record_of_a_compaction_keeps_no_title_of_an_undone_save(world, repo, text):
    world.run("init", "--agent-store", world.base / "agent")
    index = world.base / "agent/MEMORY.md"
    index.write_text(f"{index.read_text()}Some prose of my own\nand some more of it\n")
    saved = mnemo.save(text, kind="decision")
    assert "Compacted" in world.run("compact", "--older-than", "0").stdout
    world.run("undo", saved.id)
    world.run("forget", saved.id, "--yes")
    assert traces(world) == []
