import pytest

import mnemo
from tests.support.world import note_of, properties_of, snapshot

FACT = "The staging database is reset every Sunday night."


@pytest.fixture(autouse=True)
def on_new_years_day(monkeypatch):
    monkeypatch.setenv("MNEMO_TODAY", "2027-01-01")


def test_weight_decays_on_reading_and_a_use_counts_after_the_answer(world, monkeypatch):
    ref = mnemo.save(FACT, kind="fact").id
    before = snapshot(world.vault)
    assert world.json("weight", ref)["weight"] == 0.5
    monkeypatch.setenv("MNEMO_TODAY", "2027-12-27")
    assert [world.json("show", ref)[key] for key in ("weight", "layer")] == [round(0.5 * 0.95**12, 3), "dormant"]
    monkeypatch.setenv("MNEMO_TODAY", "2047-01-01")
    assert [world.json("recall", "staging")["results"][0]["weight"] for _ in range(2)] == [0.05, 0.5]
    assert world.json("weight", ref)["uses"] == 4
    assert snapshot(world.vault) == before


def test_validations_and_their_history(world):
    receipt = mnemo.save(FACT, kind="fact")
    steps = (
        ["--by=human", "--who=ops"],
        ["--by=consistency"],
        ["--by=human", "--failed"],
        ["--by=tests"],
        ["--by=tests"],
    )
    assert [world.json("validate", receipt.id, *step)["weight"] for step in steps] == [0.7, 0.8, 0.6, 0.9, 1.0]
    properties = properties_of(note_of(receipt))
    assert (properties["validations"], properties["anchored"], "reviewed" in properties) == (4, True, False)
    assert "## History\n- 2027-01-01 validated by human: +0.2, ops\n" in note_of(receipt).read_text()
    world.run("undo")
    assert world.json("weight", receipt.id)["weight"] == 0.9


def test_adjusting_and_recomputing(world):
    receipt = mnemo.save(FACT, kind="fact")
    assert world.json("weight", receipt.id, "-0.3", "--reason", "rarely matters")["weight"] == 0.2
    assert "rarely matters" in note_of(receipt).read_text()
    world.run("validate", receipt.id, "--by=tests")
    assert "0.50 = 0.08 validations + 0.30 recency + 0.02 use + 0.10 anchor" in world.run("weight", receipt.id).stdout
    world.run("weight", receipt.id, "0.4")
    assert world.json("weight", receipt.id, "--recompute")["weight"] == 0.5
    world.run("weight", receipt.id, "nan", code=2)


def test_weight_orders_equal_matches_but_age_hides_nothing(world):
    old = mnemo.save("Ledger export uses parquet", kind="fact", date="2012-01-01")
    plain, trusted = (mnemo.save(f"Ledger {name} runs", kind="fact", title=name) for name in ("alpha", "gamma"))
    world.run("validate", plain.id, "--by=tests")
    assert [each["id"] for each in world.json("recall", "ledger runs")["results"]][:2] == [plain.id, trusted.id]
    assert world.json("recall", "ledger parquet")["results"][0]["id"] == old.id


def test_a_persons_note_is_curated_on_request_and_its_own_keys_are_respected(world):
    mine = b"---\r\nz: 1 # why\r\ndue: 2027-01-09\r\n---\r\nBody\r\n"
    root = world.make_vault({"Mine.md": mine, "Page.md": "---\nweight: 0.9\n---\nx\n"})
    assert world.json("validate", "Mine", "--by=human")["weight"] == 0.7
    assert (root / "Mine.md").read_bytes().startswith(mine[:34])
    world.run("undo")
    assert (root / "Mine.md").read_bytes() == mine

    assert world.json("weight", "Page")["stored_weight"] == 0.5
    assert "properties.weight" in world.run("validate", "Page", "--by=human", code=2).stderr
    world.make_vault(properties={"weight": "mnemo_weight"})
    assert world.json("validate", "Page", "--by=human")["weight"] == 0.7
    assert properties_of(root / "Page.md").items() >= {"weight": 0.9, "mnemo_weight": 0.7}.items()


def test_types_drafts_and_expiry(world, monkeypatch):
    raw = mnemo.save("Maybe the queue is slow", kind="fact", memory_type="raw")
    project = mnemo.save("Billing rewrite ships in May", kind="project")
    shown = world.json("show", raw.id)
    assert (shown["confidence"], shown["draft"], shown["valid_until"]) == (0.3, True, "2027-01-08")
    monkeypatch.setenv("MNEMO_TODAY", "2027-03-01")
    assert world.json("show", project.id)["memory_type"] == "working"
    assert "[expired] [draft]" in world.run("recall", "queue").stdout
