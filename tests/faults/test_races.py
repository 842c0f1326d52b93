"""Moments that the fault run reaches only by chance, each brought about on purpose."""

import os
import sys
import threading
import time

import pytest

import mnemo
from mnemo import time_limits
from mnemo.cascade import outbox
from mnemo.changes import disk, leases
from mnemo.changes.executor import Change
from mnemo.errors import UnavailableError
from tests.faults.children import batch, run

needs_leases = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is writing to a file")


def append(path, root=None):
    Change("test", "", "").apply(lambda plan: plan.edit(path, lambda text: f"{text}ours\n"), root)


@needs_leases
def test_a_file_that_is_open_for_writing_is_not_replaced(scene):
    with open(scene.rules, "wb", buffering=0) as file:
        file.write(b"first half\n")
        with pytest.raises(UnavailableError, match="has it open"):
            append(scene.rules)
        file.write(b"second half\n")
    append(scene.rules)
    assert scene.rules.read_bytes() == b"first half\nsecond half\nours\n"


@needs_leases
def test_an_editor_that_opens_the_file_just_before_the_swap_loses_nothing(scene, monkeypatch):
    swap, watching, tests = disk._atomic_swap(), leases.watching, []
    editor = threading.Thread(target=scene.rules.write_bytes, args=(b"theirs\n",))

    class Watching:
        def __init__(self, *paths):
            self._inner = watching(*paths)

        def __enter__(self):
            tests.append(self._inner.__enter__())
            return tests[-1]

        def __exit__(self, *error):
            self._inner.__exit__(*error)
            editor.join()

    def open_then_swap(*paths):
        if editor.ident is None:
            editor.start()
            while editor.is_alive() and not tests[-1]():
                time.sleep(0.001)
        return swap(*paths)

    monkeypatch.setattr(leases, "watching", Watching)
    monkeypatch.setattr(disk, "_atomic_swap", lambda: open_then_swap)
    append(scene.rules)
    assert scene.rules.read_bytes() == b"theirs\nours\n"


def test_a_file_that_was_just_emptied_gets_time_to_fill(scene, monkeypatch):
    seen = []
    scene.rules.write_bytes(b"")
    monkeypatch.setattr(time, "time", lambda: scene.rules.stat().st_mtime)
    monkeypatch.setattr(time, "sleep", lambda _: scene.rules.write_bytes(b"theirs\n"))
    Change("test", "", "").apply(lambda plan: seen.append(plan.read(scene.rules)))
    assert seen == ["theirs\n"]


def test_a_vault_that_vanishes_after_it_was_checked_is_not_made_again(scene, monkeypatch):
    write = disk._write
    monkeypatch.setattr(disk, "_write", lambda *step: (scene.vault.rename(scene.base / "away"), write(*step)))
    with pytest.raises(UnavailableError, match="is gone"):
        append(scene.vault / "Inbox/note.md", scene.vault)
    assert not scene.vault.exists()


def test_a_note_is_not_listed_again_when_its_moc_has_filled_up_since_the_crash(scene, monkeypatch):
    with monkeypatch.context() as crashing:
        crashing.setattr(outbox, "remove", lambda _: None)
        crashing.setattr("mnemo.cascade.courier.Courier.finish", lambda *_: None)
        mnemo.save(scene.new_save().text, kind="fact", title="zq000001")
    monkeypatch.setattr("mnemo.backends.obsidian.saving._FULL_MOC_BYTES", 10)
    assert "1 save delivered" in run("retry").output
    assert scene.places()[0]["zq000001", "moc"] == 1


def test_an_outage_does_not_push_history_out_of_the_journal(scene):
    scene.vault.rename(scene.base / "away")
    batch([scene.new_save("fact") for _ in range(5)]).wait()
    journal = scene.mnemo_home / "journal/current.jsonl"
    before = journal.read_bytes()
    assert "5 still held" in run("retry").output
    assert journal.read_bytes() == before


def test_a_damaged_held_save_does_not_stop_its_text_being_saved_again(scene):
    saves, away = [scene.new_save("fact")], scene.vault.rename(scene.base / "away")
    batch(saves).wait()
    away.rename(scene.vault)
    os.truncate(outbox.files()[0], 50)
    assert [receipt["status"] for receipt in batch(saves).wait().receipts] == ["saved"]


def test_a_slow_service_leaves_the_next_one_less_time(scene, monkeypatch):
    clock, allowed = [time.monotonic()], []

    def hang(delivery):
        allowed.append(time_limits.capped(1.4))
        clock[0] += 1.2
        raise UnavailableError("no answer")

    scene.enable(claude_mem={}, agent_store={"root": str(scene.base / "store")})
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    for name in ("claude_mem", "agent_store"):
        monkeypatch.setattr(f"mnemo.backends.{name}.backend.deliver", hang)
    mnemo.save(scene.new_save().text, kind="fact")
    assert allowed == [1.4, 0.5]


def test_what_a_stale_buffer_cost_can_be_brought_back(scene):
    saves = [scene.new_save("gotcha"), scene.new_save("rule")]
    scene.heard(saves, batch(saves).wait().receipts)
    for path in scene.shared:
        path.write_bytes(scene.written[path])
    assert scene.audit() == ["lost: zq000001 from moc", "lost: zq000001 from row", "lost: zq000002 from rule"]
    run("health", "--fix")
    run(*saves[1].arguments)
    assert scene.audit() == []
