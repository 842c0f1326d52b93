import datetime
import json
import random
import shutil

import pytest

import mnemo
from mnemo.cascade import outbox
from mnemo.curate.contradict import contradict
from mnemo.curate.lineage import lineage
from mnemo.curate.validate import record_validation
from mnemo.hosts.claude import memory_dir
from mnemo.projects import find_project
from mnemo.search.refs import find_note
from mnemo.search.standing import standing_of
from mnemo.workspace import Workspace
from tests.support.world import note_of, outcome, properties_of, snapshot, write_files

OLD, NEW = "Session cookies expire after 14 days.", "Session cookies expire after 30 days."


def told_to_the_agent(world):
    return b"".join(data for name, data in snapshot(world.claude_dir).items() if "/." not in name).decode()


def found(world, command="recall"):
    return [each["id"] for each in world.json(command, "session cookies")["results"]]


def test_contradict_follows_in_every_home_from_any_folder_and_undo_takes_it_back(world, repo):
    old = mnemo.save(OLD, kind="decision")
    before = snapshot(world.vault), snapshot(world.claude_dir)
    new = world.json("contradict", old.id, NEW, cwd=world.home)
    was, now = world.json("weight", old.id), world.json("show", new["id"])
    assert (was["weight"], now["weight"], now["supersedes"], now["memory_type"]) == (0.2, 0.7, old.id, "decision")
    assert properties_of(note_of(old))["superseded_by"] == new["id"]
    assert ("14 days" in told_to_the_agent(world), NEW in told_to_the_agent(world)) == (False, True)
    assert len(list(world.claude_dir.rglob("MEMORY.md"))) == 1
    assert (found(world), set(found(world, "recover"))) == ([new["id"]], {old.id, new["id"]})
    assert world.json("recall", "14")["results"][0]["id"] == new["id"]

    again = mnemo.save(OLD, kind="decision")
    assert (again.status, "14 days" in told_to_the_agent(world)) == ("duplicate", False)
    world.run("undo")
    assert {k: v for k, v in snapshot(world.vault).items() if ".trash" not in k} == before[0]
    assert snapshot(world.claude_dir) == before[1]


def test_a_claim_can_come_back_and_lineage_shows_it_all(world):
    first = mnemo.save(OLD, kind="fact")
    second = world.json("contradict", first.id, NEW)["id"]
    third = world.json("contradict", first.id, OLD)["id"]
    tree = world.json("lineage", second)["lineage"]
    assert [(each["id"], each["depth"]) for each in tree] == [(third, 0), (second, 1), (first.id, 2)]
    assert [event["what"] for event in tree[1]["history"]] == ["supersedes", "superseded by"]
    assert "   └─ Session cookies expire after 14 days" in world.run("lineage", third).stdout
    assert "already says" in world.run("contradict", third, OLD, code=2).stderr


def test_a_topic_file_of_the_hosts_is_set_aside_not_deleted(world, repo):
    files = {"cookies.md": f"---\nname: cookies\n---\n{OLD}\n", "MEMORY.md": "- [Cookies](cookies.md) — 14 days\n"}
    folder = write_files(memory_dir(find_project()), files)
    world.run("contradict", folder / "cookies.md", NEW)
    assert "14 days" not in told_to_the_agent(world)
    assert OLD in (folder / ".superseded/cookies.md").read_text()


@pytest.mark.parametrize("by", ["id", "title", "text", "path"])
def test_a_saved_rule_is_corrected_in_place(world, repo, by):
    mnemo.save("Keep functions short", kind="rule", paths=["*.py"])
    text = "Indent with tabs, as in sign.py"
    rule = mnemo.save(text, kind="rule", paths=["*.py"])
    path = outcome(rule, "project_rules").path
    world.run(
        "contradict", {"id": rule.id[-8:], "title": rule.title, "text": text, "path": path}[by], "Indent with spaces"
    )
    assert snapshot(repo / ".claude/rules")["python.md"].endswith(b"- Keep functions short\n- Indent with spaces\n")


def test_a_correction_cancels_what_is_still_held(world, repo):
    blocker = write_files(world.claude_dir, {"projects": ""}) / "projects"
    old = mnemo.save(OLD, kind="decision")
    world.run("contradict", old.id, NEW)
    assert [parcel.memory.text for parcel in outbox.parcels()] == [NEW]
    blocker.unlink()
    world.run("retry")
    assert "14 days" not in told_to_the_agent(world)


def test_a_correction_finds_its_target_or_stands_alone(world):
    old = mnemo.save(OLD, kind="fact")
    assert properties_of(note_of(mnemo.save(f"Correction: {NEW}", kind="correction")))["supersedes"] == old.id
    alone = mnemo.save("The office is in Porto, not Lisbon", kind="correction")
    assert properties_of(note_of(alone))["origin"] == "correction"


def test_a_conflict_is_kept_and_flagged_without_touching_the_old_note(world):
    old = mnemo.save(OLD, kind="fact")
    before = note_of(old).read_bytes()
    new = mnemo.save(NEW, kind="fact", on_duplicate="update")
    assert (new.status, new.related[0].relation, note_of(old).read_bytes()) == ("saved", "conflict", before)
    results = world.json("recall", "cookies")["results"]
    assert [(each["id"], each["contradicted"]) for each in results] == [(new.id, True), (old.id, True)]
    assert results[1]["score"] < 0.9 * results[0]["score"]
    assert [each["check"] for each in world.json("health")["findings"]].count("conflict") >= 1
    assert len(world.json("resolve", code=3)["conflicts"]) == 1
    world.run("resolve", "--both", old.id)
    assert world.json("resolve")["conflicts"] == []
    assert len(found(world)) == 2


def test_resolve_by_prompt_and_automatically(world, repo):
    old, new = mnemo.save(OLD, kind="decision"), mnemo.save(NEW, kind="decision")
    world.at_terminal("resolve", answers=[("Which is right?", "old")])
    assert (found(world), "30 days" in told_to_the_agent(world)) == ([old.id], False)
    world.run("undo")
    assert world.json("resolve", "--auto")["settled"][0]["winner"] == note_of(new).name
    assert (found(world), "14 days" in told_to_the_agent(world)) == ([new.id], False)
    assert f"superseded by: [[{note_of(new).stem}]] (newer)" in note_of(old).read_text()
    assert "conflicts_with" not in properties_of(note_of(new))


def test_the_conflict_policies(world, repo):
    old = mnemo.save(OLD, kind="decision", confidence=0.9)
    assert mnemo.save(NEW, kind="fact", on_conflict="ask").status == "needs_choice"
    doubtful = mnemo.save(NEW, kind="decision", confidence=0.3, on_conflict="auto")
    assert (properties_of(note_of(doubtful))["superseded_by"], found(world)) == (old.id, [old.id])
    assert "30 days" not in told_to_the_agent(world)
    screen = world.at_terminal(
        "save", "--kind=fact", NEW.replace("30", "60"), answers=[("These disagree", "supersede")]
    )
    assert OLD in screen
    assert old.id not in found(world)


def test_consolidate_merges_on_approval_and_the_originals_stay(world, repo):
    texts = (
        "The staging database is reset every Sunday night.",
        "The staging database is fully reset every Sunday night.",
    )
    parents = [mnemo.save(text, kind="decision") for text in texts]
    mnemo.save(OLD, kind="fact")
    for parent in parents:
        world.run("validate", parent.id, "--by=consistency")
    before = snapshot(world.vault)
    assert len(world.json("consolidate")["groups"]) == 1
    assert snapshot(world.vault) == before

    merged = world.json("show", world.json("consolidate", "--yes")["merged"][0]["id"])
    assert (merged["validations"], set(merged["properties"]["parents"])) == (2, {each.id for each in parents})
    assert [each["id"] for each in world.json("recall", "staging")["results"]] == [merged["id"]]
    assert [properties_of(note_of(each))["weight"] for each in parents] == [0.6, 0.6]
    assert next(world.claude_dir.rglob("MEMORY.md")).read_text().count("staging-database") <= 2
    assert world.json("consolidate")["groups"] == []


def test_three_years_survive_the_loss_of_the_cache(world, repo, monkeypatch):
    chance, chains, validations = random.Random(6), {}, {}
    for week in range(156):
        monkeypatch.setenv("MNEMO_TODAY", str(datetime.date(2027, 1, 1) + datetime.timedelta(weeks=week)))
        workspace, action = Workspace(), chance.choice(["save", "save", "validate", "correct"]) if chains else "save"
        subject = f"svc{week}x" if action == "save" else chance.choice(sorted(chains))
        text = f"The {subject} queue holds {1000 + week} jobs"
        if action == "save":
            chains[subject] = [mnemo.save(text, kind=chance.choice(["fact", "decision"])).id]
        elif action == "correct":
            chains[subject].append(contradict(workspace, chains[subject][-1], text, {}).id)
        else:
            record_validation(workspace, find_note(workspace.searcher(), chains[subject][-1]), "consistency")
            validations[chains[subject][-1]] = validations.get(chains[subject][-1], 0) + 1
        workspace.close()

    def weights():
        index = Workspace().index()
        return {entry.id: standing_of(index, entry).weight for entry in index.entries("curated AND home = 'vault'")}

    before = weights()
    shutil.rmtree(world.mnemo_home / "index")
    assert weights() == before
    assert len(before) == sum(map(len, chains.values()))
    assert max(map(len, chains.values())) > 2
    searcher = Workspace().searcher()
    for subject, ids in chains.items():
        assert [hit.entry.id for hit in searcher.recall(subject).hits] == ids[-1:]
        versions = lineage(searcher, find_note(searcher, ids[0]))
        assert [(v.entry.id, v.standing.stored.validations) for v in versions] == [
            (i, validations.get(i, 0)) for i in ids[::-1]
        ]


def test_a_merger_with_a_parents_very_words_still_reaches_the_agent(world, repo):
    text = "The staging database is fully reset every Sunday night."
    for each in (text.replace("fully ", ""), text):
        mnemo.save(each, kind="decision")
    merged = world.json("consolidate", "--yes")["merged"][0]
    (topic,) = (path for path in world.claude_dir.rglob("*.md") if path.name != "MEMORY.md")
    assert merged["id"] in topic.read_text()
    assert topic.name in told_to_the_agent(world)


def test_another_repositorys_note_is_no_conflict(world, repo):
    old = mnemo.save(OLD, kind="decision")
    blog = world.make_repo("blog", {"a": "b"})
    new = mnemo.save(NEW, kind="correction", cwd=blog)
    assert [each.relation for each in new.related] == ["related"]
    assert properties_of(note_of(new))["project"] == "blog"
    assert "superseded_by" not in properties_of(note_of(old))


def test_a_correction_follows_into_claude_md(world, repo):
    world.configure({"cascade": {"claude_md": {"enabled": True}}})
    old = mnemo.save(OLD, kind="gotcha")
    world.run("contradict", old.id, NEW)
    assert ("14 days" in told_to_the_agent(world), told_to_the_agent(world).count(f"\n{NEW}\n")) == (False, 1)
    assert f"\n\n- {NEW}\n<!--" in (repo / "CLAUDE.md").read_text()


def test_every_conflict_is_flagged_not_just_the_first(world):
    for days in ("14", "30"):
        mnemo.save(OLD.replace("14", days), kind="fact")
    mnemo.save(OLD.replace("14", "90"), kind="fact", on_conflict="supersede")
    assert len(world.json("resolve", code=3)["conflicts"]) == 1


def test_a_short_correction_does_not_hide_a_note_that_says_more(world):
    old = mnemo.save(f"{OLD} Alerts go to the pager. The signing bucket is in eu-west-1, owned by ops.", kind="fact")
    mnemo.save(NEW, kind="correction")
    assert "superseded_by" not in properties_of(note_of(old))


def test_a_rule_that_disagrees_with_its_file_is_pointed_out(world, repo):
    mnemo.save("Always use double quotes in Python files", kind="rule")
    warnings = mnemo.save("Never use double quotes in Python files", kind="rule").warnings
    assert any("disagrees with “Always use double quotes" in warning for warning in warnings)


def test_a_corrected_save_is_undone_only_after_its_correction(world, repo):
    old = mnemo.save(OLD, kind="decision")
    new = world.json("contradict", old.id, NEW)["id"]
    assert f"mnemo undo {new[-8:]}" in world.run("undo", old.id, code=2).stderr
    for each in (new, old.id):
        world.run("undo", each)
    assert (world.notes(), told_to_the_agent(world)) == ([], "")


def test_settling_several_conflicts_is_one_undo(world, repo):
    for text in (
        OLD,
        NEW,
        "The API rate limit is 100 requests a minute.",
        "The API rate limit is 500 requests a minute.",
    ):
        mnemo.save(text, kind="decision")
    assert len(world.json("resolve", "--auto")["settled"]) == 2
    world.run("undo")
    assert len(world.json("resolve", code=3)["conflicts"]) == 2
    assert "14 days" in told_to_the_agent(world) and "100 requests" in told_to_the_agent(world)


def test_settling_against_a_read_only_note_says_that_it_is_held(world, repo):
    old, new = mnemo.save(OLD, kind="decision"), mnemo.save(NEW, kind="decision")
    note_of(old).chmod(0o444)
    result = world.run("resolve", "--keep", new.id, code=1)
    assert ("is held" in result.stderr, "supersedes" in result.stdout) == (True, False)
    note_of(old).chmod(0o644)
    world.run("retry")
    assert properties_of(note_of(old))["superseded_by"] == new.id


def test_a_copy_of_a_note_is_corrected_apart_from_the_original(world, repo):
    original = note_of(mnemo.save(OLD, kind="decision"))
    before, copy = original.read_bytes(), shutil.copy(original, world.vault / "Copy.md")
    new = world.json("contradict", "Copy.md", NEW)
    assert (properties_of(copy)["superseded_by"], original.read_bytes()) == (new["id"], before)
    assert OLD in told_to_the_agent(world)


def test_a_persons_note_that_wins_reaches_the_agent_with_its_formula(world, repo):
    world.make_vault({"Retry.md": "The retry limit is 5 attempts, waiting $2^n$ seconds."})
    mnemo.save("The retry limit is 8 attempts.", kind="decision")
    world.run("resolve", "--keep", "Retry")
    assert "$2^n$" in "".join(path.read_text() for path in memory_dir(find_project()).glob("*.md"))


def test_each_repository_keeps_its_own_decision(world, repo):
    blog = world.make_repo("blog", {"post.md": "Hello\n"})
    here, there = mnemo.save(OLD, kind="decision"), mnemo.save(OLD, kind="decision", cwd=blog)
    world.run("contradict", here.id, NEW)
    assert world.json("show", there.id)["superseded_by"] is None
    for folder, own, other in ((repo, "30 days", "14 days"), (blog, "14 days", "30 days")):
        index = memory_dir(find_project(folder)) / "MEMORY.md"
        assert own in index.read_text() and other not in index.read_text()
        index.unlink()  # the digest leaves out what the index says
        event = json.dumps({"cwd": str(folder), "source": "startup"})
        digest = world.run("hook", "session-start", stdin=event, cwd=folder).stdout
        assert own in digest and other not in digest


def test_a_hand_written_topic_file_is_disputed_and_ranks_below_its_correction(world, repo):
    topic = "---\nname: msrv\ndescription: The MSRV\nmetadata:\n  type: project\n---\nThe MSRV is 1.80\n"
    folder = write_files(memory_dir(find_project(repo)), {"msrv.md": topic, "MEMORY.md": "- [MSRV](msrv.md)\n"})
    receipt = mnemo.save("The MSRV is 1.96, not 1.80")
    assert [(each.path, each.relation) for each in receipt.related] == [(str(folder / "msrv.md"), "conflict")]
    assert world.json("recall", "MSRV")["results"][0]["id"] == receipt.id


def test_a_nested_rule_is_recalled_and_corrected(world, repo):
    rule = write_files(repo, {"pkg/.claude/rules/a.md": "- Ask the tapir first\n"}) / "pkg/.claude/rules/a.md"
    assert [each["path"] for each in world.json("recall", "tapir")["results"]] == [str(rule)]
    world.run("contradict", "Ask the tapir first", "Ask the okapi first")
    assert (rule.read_text(), (repo / ".claude").exists()) == ("- Ask the okapi first\n", False)
