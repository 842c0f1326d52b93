import json

import pytest

import mnemo
from mnemo.classify.lists import list_parts

LEARNINGS = """Things I learned today:
- The vendor's sandbox never sends refund webhooks, which is why the e2e run hung.
- We chose Postgres over DynamoDB for the audit log because we query its JSON.
- Never use floats for amounts in src/billing/.
- ran the tests, all green"""
STEPS = "To rotate the signing key:\n1. Create a key in the console.\n2. Deploy both keys.\n3. Delete the old key."


def memories(world):
    return [name for name in world.notes() if not name.startswith("MOC")]


def receipts(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_item_is_routed_alone_and_all_are_undone_as_one(world, repo):
    world.run("save", "--kind", "fact", "Invoices are numbered per legal entity.")
    before = memories(world)
    items = receipts(world.run("save", "--split", "--json", LEARNINGS))
    assert [item["route"] for item in items] == ["recall", "recall", "rule", "noop"]
    assert items[2]["paths"] == ["src/billing/**"]
    assert len(memories(world)) == len(before) + 2
    assert "2 more" in world.run("undo").stdout
    assert memories(world) == before
    assert not list(repo.glob(".claude/rules/*.md"))


def test_any_items_id_takes_back_the_list(world, repo):
    items = mnemo.save(LEARNINGS, split=True).items
    world.run("undo", items[1].id)
    assert memories(world) == []
    assert [change["status"] for change in world.json("log")["changes"]] == ["undone"] * 3


def test_without_a_terminal_a_list_stays_whole_and_the_receipt_names_the_flag(world, repo):
    receipt = world.json("save", "--kind", "fact", LEARNINGS)
    assert (receipt["status"], len(memories(world))) == ("saved", 1)
    assert "--split" in receipt["warnings"][-1]


def test_no_split_and_a_title_ask_nothing(world, repo):
    assert world.json("save", "--kind", "fact", "--no-split", "--dry-run", LEARNINGS)["warnings"] == []
    assert world.json("save", "--kind", "fact", "--title", "Monday", "--dry-run", LEARNINGS)["warnings"] == []
    assert "one memory" in world.run("save", "--split", "--title", "Monday", LEARNINGS, code=2).stderr


@pytest.mark.parametrize(("answer", "notes"), [("", 4), ("n", 1)])
def test_a_terminal_offers_the_split(world, repo, answer, notes):
    world.at_terminal("save", "--kind", "fact", LEARNINGS, answers=[("4 items separately", answer)])
    assert len(memories(world)) == notes


def test_steps_stay_whole(world, repo):
    assert world.json("save", "--kind", "fact", "--dry-run", STEPS)["warnings"] == []
    (receipt,) = receipts(world.run("save", "--kind", "fact", "--split", "--json", STEPS))
    assert "steps" in receipt["warnings"][-1]
    assert len(memories(world)) == 1


def test_a_batch_line_may_be_split(world, repo):
    lines = [{"text": LEARNINGS, "split": True}, {"text": "Invoices are numbered per legal entity."}]
    assert len(receipts(world.run("save", "--batch", "-", stdin="\n".join(map(json.dumps, lines))))) == 5


def test_an_item_that_is_dropped_is_named(world, repo):
    assert "Not saved “ran the tests, all green”" in world.run("save", "--split", LEARNINGS).stdout


def test_a_list_past_the_limit_is_refused(world):
    text = "\n".join(f"- Host {number} has its own disk" for number in range(101))
    assert "limit of 100" in world.run("save", "--split", text, code=2).stderr


@pytest.mark.parametrize(
    ("text", "texts"),
    [
        ("Some notes from today:\n* One is so\n* Two is not", ("One is so", "Two is not")),
        ("**Never:**\n- commit to main\n- skip hooks", ("Never: commit to main", "Never: skip hooks")),
        ("## Redis\n1. Keys expire\n2. Eviction is off", ("Redis: Keys expire", "Redis: Eviction is off")),
        ("- Queues differ\n  - by region\n- Disks fill", ("Queues differ\n- by region", "Disks fill")),
        (
            "- Builds hang\n- Disks fill\n\nAsk the host to grow them.",
            ("Builds hang", "Disks fill", "Ask the host to grow them."),
        ),
        ("Run this:\n```\n- a\n- b\n```", ()),
        ("- One item only", ()),
    ],
)
def test_an_item_keeps_what_it_needs_to_be_read_alone(text, texts):
    assert list_parts(text).texts == texts


@pytest.mark.parametrize(
    "text",
    [
        "1. Stop the watcher\n2. Delete the index\n3. Run the rebuild",
        "- stop the watcher first\n- then delete the index",
        "Release process:\n- the tag is signed\n- the wheel is built",
        "How to debug a stuck job\n- the queue page lists it\n- its log is in the bucket",
        "1. `make clean`\n2. `make all`",
    ],
)
def test_lists_of_steps(text):
    assert list_parts(text).are_steps


@pytest.mark.parametrize(
    ("text", "separate"),
    [
        ("1. The cache is per tenant\n2. Never log tokens in the API", True),
        ("Lessons:\n1. Run migrations before the deploy\n2. Check the quota every month", True),
        ("We chose Postgres because:\n- the audit log is JSON\n- the team knows it well", False),
        ("- Redis\n- Postgres\n- Kafka", False),
        ("- The cache is per tenant\n- It was shared until March", False),
        (
            "Fix the cache\n\nThe key left out the tenant, so rows leaked.\n\n- add the tenant id\n- drop old keys",
            False,
        ),
    ],
)
def test_only_items_that_stand_alone_are_offered(text, separate):
    assert list_parts(text).are_separate is separate


def test_no_heading_or_comment_is_lost():
    text = "# Billing\n## Cache\n- It is per tenant\n<!-- ask finance -->\n- Keys expire\n"
    parts = list_parts(f"{text}\n## Staging resets on Sundays")
    assert parts.texts[:2] == ("Billing: Cache: It is per tenant", "Billing: Cache: Keys expire")
    assert (parts.texts[2:], parts.are_separate) == (("ask finance", "Staging resets on Sundays"), False)


def test_only_the_subject_of_a_lead_in_is_repeated():
    text = "Things I learned about the browser tests:\n- must not run in parallel\n- never hardcode the password"
    assert list_parts(text).texts[0] == "browser tests: must not run in parallel"


def test_a_list_that_corrects_itself_is_undone_as_one(world, repo):
    text = "\n".join(f"- The API rate limit is {limit} requests per minute" for limit in (100, 500))
    assert "supersedes" in world.run("save", "--split", "--kind", "fact", "--on-conflict", "supersede", text).stderr
    world.run("undo")
    assert memories(world) == []
