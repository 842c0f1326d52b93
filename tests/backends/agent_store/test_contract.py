"""What every storage must do, on real servers."""

import json
import re
from pathlib import Path

import pytest

from mnemo.backends.agent_store.store import open_store, reversal
from mnemo.backends.agent_store.tree import ConflictError, Tree
from tests.support.world import outcome, snapshot

POSTGRES = "We chose Postgres for the audit log because we query its JSON."
CRON = "The cron host runs in UTC, so the nightly export fired an hour early."


def holders(files, text):
    return sorted(path for path, content in files.items() if text in content)


def decisions(name, count):
    return [
        {"text": f"Ticket {name}{number} goes to queue {name}{number}.", "kind": "decision"} for number in range(count)
    ]


def assert_complete(files, lines):
    entries = {path: text for path, text in files.items() if re.fullmatch(r"memory/decisions/[^/]+/README.md", path)}
    assert len(entries) == len(lines)
    assert all(len(holders(entries, line["text"])) == 1 for line in lines)
    assert not holders(entries, "## Amendments")
    listed = re.findall(r"\]\((.+?)\)", files["memory/decisions/README.md"])
    assert sorted(f"memory/decisions/{path}" for path in listed) == sorted(entries)
    assert len(files["MEMORY.md"].encode()) <= 2048


def test_a_write_over_a_version_that_has_changed_is_refused(place):
    store = place.machine().call(open_store)
    storage = [*store.remotes, store.local][0]

    def planned(text):
        tree = Tree(storage)
        tree.write("memory/analysis/ü b.md", text)
        return tree.edits

    storage.refresh()
    for winner, loser in (("one\n", "two\n"), ("three\n", "four\n"), ("five\n", None), (None, "six\n")):
        first, second = planned(winner), planned(loser)
        storage.commit(first, "Test")
        with pytest.raises(ConflictError):
            storage.commit(second, "Test")
        assert place.files().get("memory/analysis/ü b.md") == winner
        assert storage.versions().keys() == place.files().keys()


def test_a_save_reaches_the_storage_and_the_local_copy(place):
    machine = place.machine()
    saved = machine.save(POSTGRES, "decision")
    path = Path(saved.path).relative_to(machine.root).as_posix()
    assert saved.status == "written" and saved.reason.startswith("index changed") and "fell" not in saved.reason
    assert POSTGRES in place.files()[path] and f"({path})" in place.files()["MEMORY.md"]
    assert place.files() == machine.files()


def test_a_dry_run_sends_and_writes_nothing(place):
    machine = place.machine()
    before = place.files()
    assert machine.save(POSTGRES, "decision", dry_run=True).status == "planned"
    assert place.files() == machine.files() == before


def test_undo_spares_later_entries(place):
    machine = place.machine()
    first = machine.receipt(POSTGRES, "decision")
    machine.save("We chose Kafka for billing events.", "decision")
    assert machine.json("undo", first.id)["status"] == "undone"
    assert not holders(place.files(), "Postgres") and len(holders(place.files(), "Kafka")) == 3
    assert place.files() == machine.files()


def test_forget_leaves_no_trace_in_the_storage_or_the_ledger(place):
    machine = place.machine()
    saved = machine.receipt(POSTGRES, "decision")
    machine.save(POSTGRES, "decision")
    machine.save(CRON, "gotcha")
    forgotten = machine.forget(saved.id, POSTGRES)
    assert outcome(saved, "agent_store").path in forgotten.removed
    assert any("history" in line for line in forgotten.out_of_reach) == (place.name == "git")
    assert not holders(place.files(), "Postgres") and holders(place.files(), CRON)
    assert place.files() == machine.files()
    assert not holders(snapshot(machine.home / "store"), b"Postgres")


def test_a_change_to_the_whole_store_can_be_reversed_among_later_saves(place):
    machine = place.machine()
    machine.save("The staging host is called kestrel.", "fact")

    def tidy(tree):
        tree.write("memory/analysis/old.md", "Kept here.\n")
        tree.write("MEMORY.md", re.sub(r".*kestrel.*\n", "", tree.read("MEMORY.md")))

    _, edits = machine.call(lambda config: open_store(config).run(tidy, "Tidy"))
    assert not holders(place.files(), "kestrel")
    machine.save("Invoices are numbered by year.", "fact")
    machine.reverse(reversal(edits, "Undo"))
    assert holders(place.files(), "kestrel") == holders(place.files(), "Invoices") == ["MEMORY.md"]
    assert "memory/analysis/old.md" not in place.files()


def test_an_edit_by_hand_outlasts_another_machines_save(remote):
    first, second = remote.machine(), remote.machine("second")
    (first.root / "MEMORY.md").write_text(first.read("MEMORY.md") + "\nAsk before deploying on Fridays.\n")
    second.save(POSTGRES, "decision")
    first.save("The staging host is called kestrel.", "fact")
    assert all(remote.files()["MEMORY.md"].count(word) == 1 for word in ("Fridays", "Postgres", "kestrel"))
    assert first.files() == remote.files()


def test_recall_finds_another_machines_entry_once_it_is_fetched_even_with_the_server_down(remote):
    first, second = remote.machine(), remote.machine("second")
    saved = first.receipt(POSTGRES, "decision")
    second.save(CRON, "gotcha")
    remote.server.stop()
    assert [(hit["id"], hit["home"]) for hit in second.json("recall", "audit log")["results"]] == [
        (saved.id, "agent_store")
    ]


def test_what_one_machine_forgets_goes_from_the_other(remote):
    first = remote.machine()
    saved = first.receipt(POSTGRES, "decision")
    second = remote.machine("second")
    assert holders(second.files(), POSTGRES)
    first.forget(saved.id, POSTGRES)
    second.save("We chose Kafka for billing events.", "decision")
    assert not holders(second.files(), "Postgres") and not holders(remote.files(), "Postgres")


def test_what_fell_back_arrives_with_a_later_save_beside_an_entry_of_the_same_name(remote):
    first, second = remote.machine(), remote.machine("second")
    second.save("We chose MySQL for reports.", "decision", title="Database")
    before = remote.files()
    remote.server.stop()
    fallen = first.save(POSTGRES, "decision", title="Database")
    assert fallen.status == "written" and "fell back to local files" in fallen.reason
    assert POSTGRES in Path(fallen.path).read_text()
    undone = first.receipt("The staging host is called kestrel.", "fact")
    first.json("undo", undone.id)
    remote.server.start()
    first.save(CRON, "gotcha")
    assert remote.files()["memory/decisions/database/README.md"] == before["memory/decisions/database/README.md"]
    assert_complete(remote.files(), [{"text": POSTGRES}, {"text": "We chose MySQL for reports."}])
    assert not holders(remote.files(), "kestrel")
    assert first.files() == remote.files()


def test_an_entry_amended_while_the_server_was_down_arrives_amended(remote):
    machine = remote.machine()
    remote.server.stop()
    saved = machine.receipt(POSTGRES, "decision")
    machine.correct(saved, "The audit log moved to ClickHouse.")
    remote.server.start()
    machine.catch_up()
    assert len(holders(remote.files(), "ClickHouse")) == 3
    assert machine.files() == remote.files()


def test_stopping_the_server_in_the_middle_of_a_batch_loses_nothing(remote):
    machine, lines = remote.machine(vault=False), decisions("a", 40)
    with machine.start_batch(lines) as batch:
        receipts = [json.loads(batch.stdout.readline()) for _ in range(10)]
        remote.server.stop()
        receipts += map(json.loads, batch.stdout)
    assert [receipt["status"] for receipt in receipts] == ["saved"] * 40
    assert_complete(machine.files(), lines)
    remote.server.start()
    caught_up = machine.catch_up()
    assert caught_up.delivered > 0 and caught_up.waiting == 0
    assert_complete(remote.files(), lines)
    assert machine.files() == remote.files()


def test_two_homes_saving_at_once_end_with_everything(remote):
    machines = [remote.machine(name, vault=False) for name in ("first", "second")]
    lines = [decisions("a", 100), decisions("b", 100)]
    batches = [machine.start_batch(own) for machine, own in zip(machines, lines, strict=True)]
    outputs = [batch.communicate()[0] for batch in batches]
    assert [json.loads(line)["status"] for output in outputs for line in output.splitlines()] == ["saved"] * 200
    assert "keep changing" not in "".join(outputs)
    for machine in (*machines, machines[0]):
        assert machine.catch_up().waiting == 0
    files = remote.files()
    assert_complete(files, lines[0] + lines[1])
    assert machines[0].files() == machines[1].files() == files
