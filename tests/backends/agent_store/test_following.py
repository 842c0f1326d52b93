"""Store copies follow their note, and what a person wrote in them stays."""

import json
from pathlib import Path

import pytest

from tests.support.world import note_of, outcome

OLD, NEW = "The okapi proxy strips slashes.", "The tapir proxy strips slashes."
LESSONS = "memory/lessons/README.md"


def rewrite(path, old, new):
    assert old in path.read_text()
    path.write_text(new.join(path.read_text().rsplit(old, 1)))


def hide(saved):
    rewrite(note_of(saved), "\nkind:", "\nprivate: true\nkind:")


def reword(saved):
    rewrite(note_of(saved), OLD, NEW)


def everything(machine):
    return "\n".join(machine.files().values())


def stale(machine):
    findings = machine.json("health", "--fix", "--check", "stale_copy")["findings"]
    return [Path(each["path"]).relative_to(machine.root).as_posix() for each in findings]


def undone(machine, *arguments):
    (step,) = (each for each in machine.json("undo", *arguments)["steps"] if str(machine.root) in each["path"])
    return step["result"], Path(step["path"]).relative_to(machine.root).as_posix()


@pytest.mark.parametrize("kind", ["decision", "fact", "session"])
def test_an_undone_compaction_does_not_bring_back_what_was_withdrawn(machine, kind):
    saved = machine.receipt(OLD, kind, date="2020-03-01")
    for n in range(18 * (kind == "fact")):
        machine.save(f"Warehouse {n} ships from dock {n + 100} and is closed on public holidays.", "fact")
    compaction = machine.json("compact", "--older-than", "0")["id"]
    hide(saved)
    assert stale(machine) == []
    machine.json("undo", compaction)
    assert "okapi" not in everything(machine)


def test_an_undone_compaction_restores_a_row_that_led_nowhere(machine):
    (machine.root / "MEMORY.md").write_text(machine.read("MEMORY.md") + "\n- [Plans](memory/projects/plans.md)\n")
    before = machine.files()
    machine.json("compact")
    assert undone(machine) == ("restored", "MEMORY.md")
    assert machine.files() == before


EDITS = [
    ("gotcha", LESSONS, " -->", " --> MINE"),
    ("gotcha", LESSONS, " <!--", " MINE <!--"),
    ("gotcha", LESSONS, "](", " MINE]("),
    ("decision", "MEMORY.md", ".md)", ".md) MINE"),
    ("fact", "MEMORY.md", " -->", " --> MINE"),
    ("fact", "MEMORY.md", " <!--", " MINE <!--"),
    ("gotcha", "memory/lessons/the-okapi-proxy-strips-slashes.md", OLD, f"{OLD} MINE"),
]


@pytest.mark.parametrize(("kind", "path", "old", "new"), EDITS)
def test_an_edited_copy_stays_and_is_reported(machine, kind, path, old, new):
    saved = machine.receipt(OLD, kind)
    rewrite(machine.root / path, old, new)
    before = machine.files()
    for change in (reword, hide):
        change(saved)
        assert stale(machine) == [path]
    assert undone(machine, saved.id) == ("kept", path)
    assert machine.files() == before


def test_words_beside_a_link_outlast_a_correction_and_a_forget(machine):
    saved = machine.receipt(OLD, "gotcha")
    rewrite(machine.root / LESSONS, " -->", " --> ask first")
    machine.correct(saved, NEW)
    assert f"[{NEW}]" in machine.read(LESSONS) and "--> ask first" in machine.read(LESSONS)
    machine.json("forget", saved.id, "--yes")
    assert "\n- ask first\n" in machine.read(LESSONS) and "okapi" not in everything(machine)


@pytest.mark.parametrize("kind", ["gotcha", "decision"])
def test_a_correction_outlasts_its_entry_as_a_lesson(machine, kind):
    saved = machine.receipt(OLD, kind)
    correction = machine.correct(saved, "The host is in Frankfurt because rent is low.")
    machine.json("forget", saved.id, "--yes")
    (entry,) = (text for text in machine.files().values() if f"doc-id: {correction.id}" in text)
    assert "kind: correction" in entry and "Frankfurt" in machine.read(LESSONS)
    assert "okapi" not in everything(machine) and correction.id not in machine.read("MEMORY.md")
    hide(correction)
    assert stale(machine) == [] and "Frankfurt" not in everything(machine)


@pytest.mark.parametrize(("kind", "by_hand"), [("gotcha", False), ("gotcha", True), ("fact", False)])
def test_a_copy_by_the_first_release_follows_or_is_reported(machine, kind, by_hand):
    saved = machine.receipt(OLD, kind)
    path, journal = Path(outcome(saved, "agent_store").path), machine.home / "journal/current.jsonl"
    records = [json.loads(line) for line in journal.read_text().splitlines()]
    for record in records:
        record.pop("digest", None)
        record.get("handle", {}).pop("lines", None)
    journal.write_text("".join(json.dumps(record) + "\n" for record in records))
    if by_hand:
        path.write_text(path.read_text() + "Ask first.\n")
    before = machine.files()
    assert stale(machine) == [] and machine.files() == before
    reword(saved)
    follows = kind == "gotcha" and not by_hand
    assert stale(machine) == ([] if follows else [path.relative_to(machine.root).as_posix()])
    assert (NEW in path.read_text()) == follows


def test_undo_names_the_file_and_what_became_of_it(machine):
    machine.save(OLD, "fact")
    assert undone(machine, "--dry-run") == undone(machine) == ("restored", "MEMORY.md")
    saved, entry = machine.receipt(OLD, "gotcha"), "memory/lessons/the-okapi-proxy-strips-slashes.md"
    reword(saved)
    stale(machine)
    assert undone(machine) == ("restored", entry)
    assert undone(machine) == ("removed", entry)
