import datetime

from tests.support.world import write_files


def fill(machine):
    machine.save("We chose Perl for the importer.", "decision", title="Perl", date="2020-01-01")
    for title in ("Lock order", "Deadlocks"):
        machine.save("Take the stock lock before the order lock.", "gotcha", title=title)
    for day in ("2020-03-01", "2020-03-02", str(datetime.date.today())):
        machine.save(f"Worked on the importer on {day}.", "session", date=day)
    for minutes in (30, 45):
        machine.save(f"The cache holds sessions for {minutes} minutes.", "fact")
    facts = [f"Warehouse {n} ships from dock {n + 100} and is closed on public holidays." for n in range(18)]
    assert [machine.save(fact, "fact") for fact in facts][-1].path.endswith("environment.md")
    machine.save("We chose Postgres for the audit log.", "decision", title="Postgres")
    return facts


def test_every_step_then_a_second_run_then_undo(place):
    machine = place.machine(vault=False)
    facts = fill(machine)
    before = place.files()
    assert machine.json("compact", "--dry-run")["backends"][0]["status"] == "planned"
    assert place.files() == before

    (result,) = machine.json("compact")["backends"]
    after = place.files()
    index, daily = after["MEMORY.md"], after["memory/daily/README.md"]
    assert len(index.encode()) <= 1536 < len(before["MEMORY.md"].encode())
    assert [(index + after["memory/environment.md"]).count(fact) for fact in facts] == [1] * len(facts)
    assert "perl" not in index
    assert "perl/README.md" in after["memory/decisions/README.md"]
    assert "memory/lessons/lock-order.md" not in after
    assert "confirmed: Lock order" in after["memory/lessons/deadlocks.md"]
    assert "lock-order" not in after["memory/lessons/README.md"]
    assert after["memory/daily/2020-03.md"].count("Worked on the importer") == 2
    assert sorted(path for path in after if "daily/2" in path) == [
        "memory/daily/2020-03.md",
        f"memory/daily/{datetime.date.today()}.md",
    ]
    assert daily.count("\n- ") == 2
    assert [sorted(pair["texts"]) for pair in result["contradictions"]] == [
        [f"The cache holds sessions for {minutes} minutes." for minutes in (30, 45)]
    ]
    assert machine.json("compact")["id"] is None
    assert place.files() == after
    machine.json("undo")
    assert place.files() == before


def test_what_a_person_wrote_is_moved_or_listed_and_never_lost(machine):
    machine.save("Ana leads billing.", "person", consent=True, retention=30, title="Ana")
    machine.save("Met ana@example.com.", "session", date="2020-03-01", consent=True, retention=30)
    (machine.root / "memory/people/ana.md").unlink()
    story = "We began in a garage, as [the lesson](memory/lessons/garage.md) tells."
    files = {"MEMORY.md": machine.read("MEMORY.md") + f"\n## History\n{story}\n", "SOUL.md": "Be kind.\n"}
    write_files(machine.root, {**files, "memory/lessons/garage.md": "Rent is dear.\n"})
    machine.json("compact")
    assert "garage, as [the lesson](../lessons/garage.md)" in machine.read("memory/analysis/notes-history.md")
    assert "notes-history.md" in machine.read("MEMORY.md")
    assert "garage" not in machine.read("MEMORY.md")
    assert "(garage.md)" in machine.read("memory/lessons/README.md")
    assert "ana.md" not in machine.read("memory/people/README.md") + machine.read("MEMORY.md")
    assert "retention-until" in machine.read("memory/daily/2020-03-01.md")
    assert machine.read("SOUL.md") == "Be kind.\n"


def test_a_later_save_outlasts_the_undo(machine):
    facts = fill(machine)
    change = machine.json("compact")["id"]
    assert machine.save("Invoices go out on Fridays.", "fact").path.endswith("MEMORY.md")
    machine.json("undo", change)
    kept = machine.read("MEMORY.md") + machine.read("memory/environment.md")
    assert all(fact in kept for fact in (*facts, "Invoices go out on Fridays."))
    assert len(machine.read("MEMORY.md").encode()) <= 2048
