"""Nothing is merged unread unless it surely repeats another note."""

import pytest

from mnemo.relations.relation import is_sure_duplicate, judge
from tests.relations.test_relation import RUNBOOK
from tests.support.model import sentence_model
from tests.support.world import CHECKOUT, snapshot, write_files

SURE = ("The load balancer terminates TLS.", "TLS termination happens at the load balancer.")
BY_MEANING = ("The feed is sorted newest first.", "The most recent posts appear at the top of the feed.")
STRANGERS = [
    ("Foreign keys are always indexed.", "SQLite ignores foreign keys unless the pragma is set."),
    ("The Linux build is 64-bit only.", "We build our containers on top of Alpine Linux."),
    ("The primary key of the users table is id.", "events has a composite primary key made of tenant_id and id"),
    ("Only the leader runs scheduled tasks", "Scheduled episodes are published by a cron task that runs each minute."),
]


def vault_of(world, texts, **settings):
    head = "---\nmemory_type: semantic\nproject: shop\n---\n"
    world.make_vault({f"{at}.md": head + text for at, text in enumerate(texts)}, **settings)


def test_many_duplicates_are_sure_and_hardly_anything_else_is():
    files = (CHECKOUT / f"scripts/training/relation_data/{name}.txt" for name in ("english", "loose", "team-facts"))
    lines = (line for file in files for line in file.read_text("utf-8").splitlines() if not line.startswith("#"))
    rows = [[text.strip() for text in line.split("|")] for line in lines]
    sure = [sum(is_sure_duplicate(*sorted((row[0], row[at]), key=len)) for row in rows) for at in (1, 2, 3)]
    assert sure[0] >= 0.25 * len(rows) and sure[1] + sure[2] <= 0.01 * len(rows)


def test_a_claim_is_not_merged_into_the_same_for_one_scope():
    assert is_sure_duplicate("The query cache is switched on.", "The query cache is switched on, as agreed.")
    assert not is_sure_duplicate("The query cache is switched on.", "The query cache is switched on in staging.")


def test_a_long_note_surely_repeats_itself_with_a_sentence_more():
    assert is_sure_duplicate(RUNBOOK, f"{RUNBOOK} Ask Noor.")
    assert not is_sure_duplicate(RUNBOOK, RUNBOOK.replace("18:00", "16:00"))


@pytest.mark.parametrize("pair", STRANGERS)
def test_notes_that_only_share_some_words_are_not_proposed(world, pair):
    vault_of(world, pair)
    assert judge(*pair)[0] == "duplicate"
    assert world.json("consolidate", "--yes") == {"groups": [], "merged": []}


def test_yes_leaves_the_groups_that_were_found_by_meaning(world):
    vault_of(world, SURE + BY_MEANING, semantic={"model": str(sentence_model())})
    result = world.json("consolidate", "--deep", "--yes")
    assert ([group["sure"] for group in result["groups"]], len(result["merged"])) == ([True, False], 1)
    before = snapshot(world.vault)
    assert "0 merged; --yes leaves the 1 found by meaning" in world.run("consolidate", "--deep", "--yes").stdout
    assert snapshot(world.vault) == before


@pytest.mark.parametrize("files", [{"tokenizer.json": "{", "model.onnx": "x"}, {"README": "no model"}])
def test_deep_without_a_working_model_goes_by_words_and_says_so(world, files):
    vault_of(world, SURE, semantic={"model": str(write_files(world.base / "model", files))})
    done = world.run("consolidate", "--deep")
    assert "1 group of duplicates" in done.stdout and "compared by word only; " in done.stderr


def test_the_same_said_of_two_identifiers_is_no_sure_duplicate():
    reworded = "TestNodeOnlineStatus needs --timeout=2100s because it takes around 12 minutes."
    assert not is_sure_duplicate("TestHASubnetRouter takes about 12 minutes and needs --timeout=2100s.", reworded)
