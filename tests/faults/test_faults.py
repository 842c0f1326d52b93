"""The quick form of the fault run; scripts/measuring/fault_run.py is the long one."""

import pytest

from mnemo.cascade import outbox
from mnemo.changes import journal
from tests.faults.crashes import TRIALS, crash_at_each_write, random_kills
from tests.faults.editors import crowd
from tests.faults.endurance import many_saves
from tests.faults.hazards import HAZARDS


@pytest.mark.parametrize("name", TRIALS)
def test_a_crash_at_a_write(scene, name):
    stride = 1 if name in ("note", "rule") else 11 if name.startswith(("sync", "move")) else 4
    assert crash_at_each_write(scene, TRIALS[name], stride)["problems"] == []


def test_saves_killed_at_random_moments(scene):
    assert random_kills(scene, 30)["problems"] == []


@pytest.mark.parametrize("in_place", [True, False], ids=["in place", "by rename"])
def test_sixteen_processes_and_an_editor(scene, in_place):
    assert crowd(scene, in_place=in_place, saves_each=4)["problems"] == []


@pytest.mark.parametrize("name", HAZARDS)
def test_a_hazard(scene, name):
    assert HAZARDS[name](scene) == []


def test_journal_and_outbox_stay_bounded(scene, monkeypatch):
    monkeypatch.setattr(journal, "ROTATE_BYTES", 10_000)
    monkeypatch.setattr(outbox, "MAX_HELD", 20)
    figures = many_saves(scene, 200)
    assert (figures["problems"], figures["acknowledged"], figures["most_held"]) == ([], 200, 20)
    assert figures["most_journal_bytes"] < 25_000
