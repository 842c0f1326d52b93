"""What a save writes, on local files."""

import datetime
import uuid
from pathlib import Path

import pytest

from mnemo.backends.agent_store import backend as agent_store
from mnemo.backends.agent_store.merge import merge
from mnemo.cascade import outbox
from tests.support.store import Machine
from tests.support.world import outcome, properties_of, write_files

POSTGRES = "We chose Postgres over MongoDB for the audit log because we query its JSON."
KESTREL = "The staging host is called kestrel."
CONSENT = {"consent": True, "retention": 30}


@pytest.fixture(autouse=True)
def today(monkeypatch):
    monkeypatch.setenv("MNEMO_TODAY", "2027-01-09")
    return lambda day: monkeypatch.setenv("MNEMO_TODAY", day)


def sections(path):
    parts = (part.partition("\n") for part in path.read_text().split("\n## ")[1:])
    return {heading: body.strip() for heading, _, body in parts}


def path_of(receipt):
    return Path(outcome(receipt, "agent_store").path)


@pytest.mark.parametrize(
    ("kind", "path", "in_index"),
    [
        ("decision", "decisions/audit-log/README.md", True),
        ("project", "projects/audit-log/README.md", True),
        ("person", "people/audit-log.md", True),
        ("activity", "activities/audit-log/README.md", False),
        ("gotcha", "lessons/audit-log.md", False),
        ("preference", "preferences/audit-log.md", False),
        ("insight", "analysis/audit-log.md", False),
        ("source", "analysis/audit-log.md", False),
        ("session", "daily/2027-01-09.md", False),
    ],
)
def test_each_kind_has_its_store(machine, kind, path, in_index):
    index = machine.read("MEMORY.md")
    saved = machine.save(POSTGRES, kind, title="Audit log", **CONSENT)
    assert Path(saved.path) == machine.root / "memory" / path and POSTGRES in machine.read(f"memory/{path}")
    store, _, name = path.partition("/")
    assert machine.read(f"memory/{store}/README.md").count(f"]({name})") == 1
    assert (machine.read("MEMORY.md") != index) == in_index
    assert saved.reason == ("index changed" if in_index else "index unchanged")
    for each in machine.files():
        properties = properties_of(machine.root / each)
        assert list(properties)[:7] == ["doc-id", "title", "description", "category", "created", "last-updated", "tags"]
        assert uuid.UUID(properties["doc-id"]).version == 7


def test_a_decision_is_filled_from_its_text_and_fields_and_nothing_else(machine):
    receipt = machine.receipt(POSTGRES, "decision", details={"Trade-offs": ["One more server"], "owner": "Platform"})
    assert properties_of(path_of(receipt))["doc-id"] == receipt.id
    assert sections(path_of(receipt)) == {
        "Decision": POSTGRES,
        "Why": "we query its JSON",
        "Options passed over": "MongoDB",
        "Costs": "- One more server",
        "Owner": "Platform",
    }
    assert sections(machine.entry("We use tabs.", "decision")) == {"Decision": "We use tabs."}


def test_a_lesson_has_its_own_sections(machine):
    text = "The export ran early. Takeaway: cron is in UTC. Fixed by setting CRON_TZ."
    assert sections(machine.entry(text, "gotcha", details={"context": "Nightly jobs"})) == {
        "Setting": "Nightly jobs",
        "What happened": text,
        "Takeaway": "cron is in UTC",
        "What was done": "Fixed by setting CRON_TZ",
    }


def test_a_days_sessions_share_a_log_and_one_row(machine):
    before = machine.files()
    first = machine.receipt("Moved the webhooks.\n\n## Notes\nSlowly.", "session", details={"open": ["Rotate keys"]})
    alone = machine.receipt("Fixed the invoice totals.", "session", details={"focus": "Billing"})
    found = sections(path_of(first))
    assert "Rotate keys" in found["Still open"] and "Billing" in found["Focus"] and "invoice" in found["Events"]
    assert machine.read("memory/daily/README.md").count("\n- ") == 1
    assert path_of(first).read_text().count("Rotate keys") == 1
    machine.json("undo", first.id)
    assert set(sections(path_of(alone))) == {"Focus", "Events"} and "Slowly" not in path_of(alone).read_text()
    machine.json("undo", alone.id)
    assert machine.files() == before


def test_an_unsure_category_says_so(machine):
    receipt = machine.receipt("ok thanks", "noop", force=True, details={"note": "kept on request"})
    assert properties_of(path_of(receipt))["classification-confidence"] == "low"


def test_a_pattern_is_in_the_index_only_if_short(machine):
    assert machine.entry("Flaky tests cluster around clocks.", "pattern").name == "MEMORY.md"
    assert machine.entry("Outages follow certificate renewals. " * 8, "pattern").parent.name == "analysis"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_index_never_passes_its_limit_and_keeps_its_encoding(machine, encoding):
    index, start = machine.root / "MEMORY.md", "# Mine\r\n\r\nKeep this.\r\n".encode(encoding)
    index.write_bytes(start)
    facts = [f"Сервер {number} стоит в стойке {number}." for number in range(25)]
    for fact in facts:
        before, last = index.read_bytes(), machine.receipt(fact, "fact")
    assert index.read_bytes() == before and before.startswith(start) and 1800 < len(before) <= 2048
    assert path_of(last).name == "environment.md" and any("mnemo compact" in line for line in last.warnings)
    everything = before.decode(encoding) + machine.read("memory/environment.md")
    assert all(everything.count(fact) == 1 for fact in facts)
    decision = machine.save(POSTGRES, "decision")
    assert decision.reason == "index unchanged, as it is full" and Path(decision.path).is_file()


@pytest.mark.parametrize("damage", ["missing", "unreadable"])
def test_without_an_index_the_save_is_held(machine, damage):
    index = machine.root / "MEMORY.md"
    index.unlink()
    if damage == "unreadable":
        index.write_bytes(bytes(range(256)) + b"\0\0\0\0")
    held = machine.save(POSTGRES, "decision")
    assert held.status == "held" and f"MEMORY.md is {damage}" in held.reason
    index.write_text("# Memory\n")
    assert machine.json("retry")["delivered"] == 1 and "Postgres" in index.read_text()


@pytest.mark.parametrize("kind", ["decision", "fact", "session", "pattern"])
def test_delivering_twice_adds_nothing(machine, monkeypatch, kind):
    monkeypatch.setattr(outbox, "remove", lambda parcel: None)  # as after a crash
    for _ in range(2):
        machine.save(POSTGRES, kind)
        before = machine.files()
        assert machine.json("retry")["delivered"] == 1
        assert machine.files() == before


@pytest.mark.parametrize("vault", [True, False])
def test_the_same_again_is_a_dated_amendment_that_undo_takes_back(world, today, vault):
    machine = Machine(world, vault=vault).init()
    path = machine.entry(POSTGRES, "decision")
    before = machine.files()
    today("2027-02-01")
    assert machine.entry(POSTGRES, "decision") == path
    assert sections(path)["Amendments"].startswith("- 2027-02-01 confirmed: We chose")
    assert properties_of(path)["last-updated"] == datetime.date(2027, 2, 1)
    machine.json("undo")
    assert machine.files() == before


def test_a_correction_amends_the_entry_and_its_rows_stop_saying_the_old_thing(machine):
    old = machine.receipt(POSTGRES, "decision")
    before = machine.files()
    new = machine.correct(old, "The audit log moved to ClickHouse.")
    assert path_of(new) == path_of(old) and "corrected: The audit log moved" in sections(path_of(old))["Amendments"]
    newer = machine.correct(new, "The audit log moved to BigQuery.")
    assert path_of(newer) == path_of(old)
    for listing in ("MEMORY.md", "memory/decisions/README.md"):
        assert "[The audit log moved to BigQuery.]" in machine.read(listing) and "Postgres" not in machine.read(listing)
    machine.json("undo")
    machine.json("undo")
    assert machine.files() == before


def test_a_corrected_fact_leaves_the_index_and_comes_back_on_undo(machine):
    old = machine.receipt(KESTREL, "fact")
    index = machine.read("MEMORY.md")
    machine.correct(old, "The staging host is called osprey.")
    assert "osprey" in machine.read("MEMORY.md") and "kestrel" not in machine.read("MEMORY.md")
    assert f"2027-01-09 corrected, and no longer holds: {KESTREL}" in machine.read("memory/environment.md")
    machine.json("undo")
    assert machine.read("MEMORY.md") == index and "staging" not in machine.read("memory/environment.md")


def test_a_correction_of_nothing_in_the_store_is_a_new_file(machine):
    unknown = machine.receipt("Refunds take a day.", "fact", skip=["agent_store"])
    assert properties_of(path_of(machine.correct(unknown, "Refunds take five days.")))["origin"] == "correction"
    assert properties_of(machine.entry("No, the port is 5433.", "correction"))["origin"] == "correction"


@pytest.mark.parametrize("kind", ["fact", "decision"])
def test_a_repeat_of_what_the_store_lacks_is_stored_and_can_be_undone(machine, kind):
    before = machine.files()
    machine.save(POSTGRES, kind, skip=["agent_store"])
    assert POSTGRES in machine.entry(POSTGRES, kind).read_text()
    machine.json("undo")
    assert machine.files() == before


@pytest.mark.parametrize("kind", ["fact", "decision", "session"])
def test_the_forget_command_covers_the_store(machine, kind):
    before = machine.files()
    machine.json("forget", machine.receipt(POSTGRES, kind).id, "--yes")
    assert machine.files() == before


def test_an_entry_without_an_id_is_forgotten_by_its_text(machine):
    before = machine.files()
    write_files(machine.root, {"memory/lessons/cron.md": "# Cron\n\nIt runs in UTC.\n\n## Fix\n\nSet the zone.\n"})
    machine.forget("", "")
    assert len(machine.files()) == len(before) + 1
    machine.forget("", "It runs in UTC.\n\nSet the zone.")
    assert machine.files() == before


def test_undo_keeps_an_entry_that_was_edited_since(machine):
    path = machine.entry(POSTGRES, "decision")
    path.write_text(path.read_text() + "\nMy own remark.\n")
    assert machine.json("undo")["steps"][-1]["result"] == "kept"
    assert "My own remark." in path.read_text()


@pytest.mark.parametrize(
    "text",
    [
        "Write to ana@example.com.",
        "Support is on +44 20 7946 0958.",
        "Desk: (415) 555-0132",
        "Her mobile is 5550132999.",
    ],
)
def test_personal_data_needs_consent_and_retention(machine, text):
    before = machine.files()
    skipped = machine.save(text, "fact", consent=True)
    assert skipped.status == "skipped" and "--consent and --retention" in skipped.reason and machine.files() == before
    properties = properties_of(machine.entry(text, "fact", **CONSENT))
    assert (properties["consent"], properties["retention"]) == (True, 30)


@pytest.mark.parametrize(
    "text",
    [
        "Clone git@example.com:shop/api.git and pin react@18.2.0 for icon@2x.png.",
        "The call on 2027-01-09 at 10:30 moved 10.100.200.1000 to build 20270109123456.",
        "Timestamps look like 2027-01-09T10:00:00+01:00 and the limit is 1 000 000 000.",
    ],
)
def test_technical_text_is_not_personal(machine, text):
    assert machine.save(text, "fact").status == "written"


def test_people_private_memories_and_long_sources_are_skipped(machine):
    assert "--consent" in machine.save("Ana leads billing.", "person").reason
    assert "private" in machine.save("---\nprivate: true\n---\nThe offer is ready.", "fact").reason
    assert "summary" in machine.save("A long article about queues. " * 200, "source").reason


def test_a_save_against_the_agents_own_files_is_flagged_and_they_are_never_written(machine):
    own = {"SOUL.md": "# Soul\n\nBe brief.\n", "RULES.md": "# Rules\n\n- Never deploy on Fridays.\n", "IDENTITY.md": ""}
    write_files(machine.root, own)
    flagged = machine.receipt("Always deploy on Fridays.", "preference")
    assert [line for line in flagged.warnings if "RULES.md" in line and "Never deploy" in line]
    assert not machine.receipt(KESTREL, "fact").warnings
    assert own.items() <= machine.files().items()


def test_a_title_stays_text(machine):
    for title in ("README", "../../SOUL", "a](b) <!-- [c", "README"):
        path = machine.entry(f"A lesson {uuid.uuid4()}.", "gotcha", title=title)
        assert path.parent.name == "lessons" and path.name.lower() != "readme.md"
        assert properties_of(path)["title"] == title
    for _ in range(4):
        machine.json("undo")
    assert "\n- " not in machine.read("memory/lessons/README.md")


def test_creating_the_tree_overwrites_nothing(world):
    machine = Machine(world)
    write_files(machine.root, {"MEMORY.md": "Mine.\n"})
    assert len(machine.call(agent_store.create_tree)) == 8
    assert machine.call(agent_store.create_tree) == [] and machine.read("MEMORY.md") == "Mine.\n"


@pytest.mark.parametrize("kind", ["decision", "fact", "session"])
@pytest.mark.parametrize(("vault", "homes"), [(True, ["vault", "agent_store"]), (False, ["agent_store"])])
def test_recall_shows_a_memory_once(world, kind, vault, homes):
    machine = Machine(world, vault=vault).init()
    saved = machine.receipt(POSTGRES, kind)
    machine.home.joinpath("vault").mkdir(exist_ok=True)
    hits = [hit for hit in machine.json("recall", "audit log")["results"] if hit["kind"]]
    assert [(hit["id"], hit["homes"]) for hit in hits] == [(saved.id, homes)]


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n"),
        ("a\nb\n", "a\n", "a\nb\nc\n", "a\nc\n"),
        ("a\nb\n", "a\nmine\n", "a\ntheirs\n", "a\nmine\ntheirs\n"),
        ("a\n", "a\nb\n", "a\nb\nc\n", "a\nb\nc\n"),
        ("a\n", None, "a\nb\n", "a\nb\n"),
        ("---\nid: 1\n---\nx\n", "---\nid: 2\n---\nx\n", "x\ny\n", "---\nid: 2\n---\nx\ny\n"),
        ("a\nb\nc\n", "b\nc\n", "b\nc\na\n", "b\nc\n"),
        ("a\nb\n", "a\nnew\nb\n", "a\nb\nnew\n", "a\nb\nnew\n"),
        (None, "---\nid: 1\n---\nx\n", "---\nid: 2\n---\ny\n", "---\nid: 2\n---\ny\nx\n"),
    ],
)
def test_merging_keeps_what_either_side_added(base, mine, theirs, merged):
    assert merge(base, mine, theirs) == merged


def test_merging_joins_tags_and_keeps_the_later_date_and_both_comments():
    base = "---\ntitle: T\nlast-updated: 2026-01-01\ntags: [a]\nid: 1\n---\nx\n"
    mine = "---\ntitle: T # mine\nlast-updated: 2026-01-02\ntags: [a, b]\nid: 1\n---\nx\n"
    theirs = "---\ntitle: T\nlast-updated: 2026-01-03\ntags: [a, c]\nid: 1 # theirs\n---\nx\n"
    merged = "---\ntitle: T # mine\nlast-updated: 2026-01-03\ntags: [a, c, b]\nid: 1 # theirs\n---\nx\n"
    assert merge(base, mine, theirs) == merged
    assert merge(base, theirs, mine) == merged.replace("c, b", "b, c")


def test_an_index_in_utf16_holds_the_share_until_it_is_converted(world, machine):
    index, start = machine.root / "MEMORY.md", "# Mine\n\nKeep this.\n"
    index.write_bytes(start.encode("utf-16"))
    held = machine.save(POSTGRES, "decision")
    assert (held.status, "health --fix" in held.reason, index.read_bytes()) == ("held", True, start.encode("utf-16"))
    world.run("health", "--fix", env=machine.env)
    world.run("retry", env=machine.env)
    assert index.read_text().startswith(start) and "Postgres" in index.read_text()
