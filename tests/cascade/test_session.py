import mnemo
from mnemo.backends.obsidian.handoff import KEPT_LINES
from tests.support.world import note_of, properties_of

HANDOFF = "Meta — Session Handoff.md"


def test_a_session_note_and_its_pointer(world, repo):
    parts = ["--done", "Streamed the CSV", "--decision", "No Excel", "--open", "Add a test", "--open", "- [ ] Tell ops"]
    receipt = world.json("session", "--focus", "Invoice export", "--date", "2027-01-09", *parts)
    note = world.vault / "Session — 2027-01-09 Invoice export.md"
    assert properties_of(note).items() >= {"project": "shop", "branch": "main", "focus": "Invoice export"}.items()
    sections = "## Done\n- Streamed the CSV\n\n## Decisions\n- No Excel\n\n## Open\n- [ ] Add a test\n- [ ] Tell ops\n"
    assert f"{sections}\n## Links\n- [[MOC — shop]]\n" in note.read_text()
    assert (world.vault / HANDOFF).read_text().endswith(f"\n- 2027-01-09 · shop · [[{note.stem}]] · 2 open\n")
    assert receipt["kind"] == "session"
    world.run("undo")
    assert world.notes() == []


def test_the_handoff_stays_small_and_keeps_what_a_person_wrote(world, repo):
    world.make_vault({f"Meta/{HANDOFF}": "# Mine\n- [[Reading list]]"})
    notes = [note_of(mnemo.save(f"Worked on ticket {number}", kind="session")) for number in range(KEPT_LINES + 5)]
    handoff = (world.vault / "Meta" / HANDOFF).read_text()
    assert handoff.startswith("# Mine\n- [[Reading list]]\n")
    assert [note for note in notes if f"[[{note.stem}]]" in handoff] == notes[5:]
    assert (world.vault / "MOC — shop.md").read_text().count("[[") == len(notes)


def test_open_items_in_a_text_stay_out_of_its_title(world):
    assert (
        mnemo.save("Fixed export\n- [ ] add tests", kind="session", date="2027-01-09").title
        == "2027-01-09 Fixed export"
    )
