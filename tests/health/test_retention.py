from contextlib import closing

from mnemo.health.checks import retention
from mnemo.health.subject import Subject
from mnemo.workspace import Workspace
from tests.support.store import Machine
from tests.support.world import note_of, outcome, write_files


def test_retention_lapses_the_day_after_its_last_in_the_vault_and_the_store(world, monkeypatch):
    machine = Machine(world).init()
    monkeypatch.setenv("MNEMO_HOME", str(machine.home))
    saved = machine.receipt("Ana leads billing.", "person", consent=True, retention=30, date="2027-01-01")
    write_files(machine.home / "vault", {"Backups.md": "---\ndate: 2020-01-01\nretention: 7\n---\nKept a week.\n"})

    def findings(day):
        monkeypatch.setenv("MNEMO_TODAY", day)
        with closing(Workspace(None)) as workspace:
            return list(retention.check(Subject(workspace)))

    assert findings("2027-01-31") == []
    lapsed = findings("2027-02-01")
    assert [each.path for each in lapsed] == [note_of(saved).name, outcome(saved, "agent_store").path]
    assert all("2027-01-31" in each.message and f"mnemo forget {saved.id}" in each.fix for each in lapsed)
