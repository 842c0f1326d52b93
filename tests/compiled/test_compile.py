import datetime
import json
import os
import random
from pathlib import Path

import pytest

import mnemo
from mnemo.compiled.memory_types import classify
from mnemo.compiled.store import compile_vault
from mnemo.workspace import Workspace
from tests.support.world import snapshot, write_files

FORMAL = "The ledger records each transfer as two rows of equal size. " * 10
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def entries(**options):
    return json.loads(compile_vault(Workspace(), **options).path.read_bytes())["entries"]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("00 Inbox/a.md", "We decided on Go.", "raw"),
        ("Inbox zero.md", "Loose thoughts", "working"),
        ("a.md", FORMAL, "semantic"),
        ("a.md", f"I guess my idea is this. {FORMAL}", "working"),
        ("a.md", "Meeting on 2027-01-09 about hosting", "episodic"),
        ("a.md", "Call with the bank, 9 Jan 2027", "episodic"),
        ("a.md", "The API call changed on 2027-01-09", "working"),
        ("a.md", "How to rotate keys", "procedural"),
        ("a.md", "I prefer short functions", "preference"),
        ("a.md", "The budget was APPROVED", "decision"),
        ("a.md", "We have not yet decided; it is self-signed", "working"),
        ("a.md", FORMAL * 4 + "We decided on Go.", "semantic"),
    ],
)
def test_types(path, text, expected):
    assert classify(path, "a", text) == expected


def test_an_entry_and_the_report(world):
    text = "---\ncreated: 2027-01-01\nupdated: 2027-01-09\ntags: [ops]\n---\nWe decided on [[Go]]."
    before = snapshot(world.make_vault({"Work/Plan.md": text.replace("\n", "\r\n").encode("utf-8-sig")}))
    report = world.json("compile", env={"MNEMO_TODAY": "2027-02-01"})
    assert (report["entries"], report["types"]) == (1, {"decision": 1})
    assert Path(report["path"]).is_relative_to(world.mnemo_home) and snapshot(world.vault) == before
    store = json.loads(Path(report["path"]).read_bytes())
    [entry] = store["entries"]
    assert store["version"] == 1 and entry.pop("id") and entry.pop("hash")
    assert entry == {
        "type": "decision",
        "title": "Plan",
        "content": "We decided on [[Go]].",
        "source": "Work/Plan.md",
        "confidence": 0.7,
        "created": "2027-01-01",
        "updated": "2027-01-09",
        "valid_until": "2029-01-08",
        "ttl_days": 730,
        "tags": ["ops"],
        "links": ["Go"],
        "superseded_by": None,
    }


def test_what_is_left_out_or_masked(world, repo):
    notes = {
        "Own id.md": f"---\nid: 20270109\n---\n{'x ' * 990}{TOKEN} [[{TOKEN}]] and more",
        "Private.md": "---\nprivate: true\n---\na",
        "Unclosed.md": "---\nprivate: true\nb",
        "Diary/Day.md": "c",
        "Typed.md": "---\nmemory_type: goal\n---\nd",
        "Templates/T.md": "e",
        "Archive/Old.md": "f",
        ".obsidian/templates.json": '{"folder": "Templates"}',
        ".obsidian/app.json": '{"userIgnoreFilters": ["Archive/"]}',
    }
    world.make_vault(notes, recall={"exclude": ["Diary/"]})
    mnemo.save("The audit log lives in Postgres.", kind="fact")
    [entry] = [each for each in entries() if not each["source"].startswith("MOC")]
    assert entry["source"] == "Own id.md" and len(entry["content"]) == 2000 and "ghp_" not in str(entry)


def test_the_more_confident_twin_stays_and_the_other_returns(world):
    world.make_vault({"Inbox/a.md": "Same text", "b.md": "Same text"})
    assert [each["source"] for each in entries()] == ["b.md"]
    (world.vault / "b.md").unlink()
    assert [each["source"] for each in entries(quick=True)] == ["Inbox/a.md"]


def test_quick_reads_only_what_changed(world):
    world.make_vault({f"{n}.md": f"Text {n}" for n in range(5)})
    for path in world.vault.iterdir():
        os.utime(path, (path.stat().st_mtime - 60,) * 2)
    assert compile_vault(Workspace(), quick=True).read == 5
    write_files(world.vault, {"3.md": "Other"})
    assert compile_vault(Workspace(), quick=True).read == 1


@pytest.mark.parametrize("seed", range(8))
def test_quick_gives_the_same_store_as_a_full_run(world, monkeypatch, seed):
    chance, start = random.Random(seed), datetime.date(2027, 1, 1)
    vault, quick, full = world.make_vault(), world.base / "quick.json", world.base / "full.json"
    texts = ["Loose", "I prefer tabs", "We decided on Go", "How to ship", FORMAL, ""]
    headers = ["", "", "---\nprivate: true\n---\n", "---\ndate: 2027-03-01\n---\n", "---\nmemory_type: goal\n---\n"]
    sizes = set()
    for _ in range(30):
        for _ in range(chance.randrange(4)):
            name = f"{chance.choice(['', 'Inbox/', 'Diary/'])}{chance.randrange(3)}.md"
            if chance.random() < 0.25:
                (vault / name).unlink(missing_ok=True)
            else:
                write_files(vault, {name: chance.choice(headers) + chance.choice(texts)})
                os.utime(vault / name, (1_798_800_000.5 + chance.randrange(60 * 86400),) * 2)
        if chance.random() < 0.1:
            world.make_vault(recall={"exclude": chance.choice([[], ["Diary/"]])})
        if chance.random() < 0.15 and quick.exists():
            quick.write_bytes(chance.choice([b"{", quick.read_bytes().replace(b"tabs", b"edited")]))
        monkeypatch.setenv("MNEMO_TODAY", str(start + datetime.timedelta(chance.choice([0, 20, 45, 100, 400, 900]))))
        sizes.add(len(entries(quick=True, output=quick)))
        with monkeypatch.context() as apart:  # so that the full run leaves the quick one's ledger alone
            workspace = Workspace()
            apart.setenv("MNEMO_HOME", str(world.base / "apart"))
            compile_vault(workspace, output=full)
        assert quick.read_bytes() == full.read_bytes()
    assert len(sizes) > 2


def test_expired_entries_leave_the_store_and_the_note_stays(world, monkeypatch):
    world.make_vault({"Inbox/a.md": "---\ndate: 2027-01-01\n---\nText"})
    for day, count in (("2027-01-08", 1), ("2027-01-09", 0)):
        monkeypatch.setenv("MNEMO_TODAY", day)
        assert len(entries(quick=True)) == count
    assert world.notes() == ["Inbox/a.md"]


def test_bad_places_get_one_line(world):
    world.make_vault({"a.md": "Mine"})
    assert "note's name" in world.run("compile", "--output", world.vault / "a.md", code=2).stderr
    assert "not a file" in world.run("compile", "--output", world.vault, code=2).stderr
    assert "missing" in world.run("compile", "--vault", world.base / "gone", code=1).stderr
    assert snapshot(world.vault) == {"a.md": b"Mine"}
