import subprocess
import sys
from functools import cache

import pytest

import mnemo
from mnemo.search.related import find_related
from mnemo.workspace import Workspace
from scripts.measuring.measure_relations import measure_pairs
from tests.support.model import sentence_model
from tests.support.world import note_of, write_files

LEASE = "The lock lease lasts 30 seconds."
LONGER_LEASE = "The lock lease lasts 90 seconds."


def related(text, **options):
    return [(match.entry.path, match.relation) for match in find_related(Workspace().index(), text, **options)]


def test_the_conflict_comes_first_among_look_alikes(world):
    world.make_vault({f"Service {n}.md": f"Service {n} listens on port {8000 + n}." for n in range(40)})
    found = related("Service 12 listens on port 9000.")
    assert found[0] == ("Service 12.md", "conflict")
    assert [relation for _, relation in found[1:]] == ["related"] * 4


def test_a_title_can_name_the_subject(world):
    world.make_vault({"Staging.md": "Keeps logs for 3 days.", "Production.md": "Keeps logs for 30 days."})
    assert dict(related("Production keeps logs for 90 days.")) == {"Production.md": "conflict", "Staging.md": "related"}


def test_an_agent_is_not_shown_private_notes(world):
    world.make_vault({"Lease.md": f"---\nprivate: true\n---\n{LEASE}"})
    assert related(LONGER_LEASE) == [("Lease.md", "conflict")]
    assert related(LONGER_LEASE, for_agent=True) == []


def test_superseded_notes_are_left_out(world):
    note = note_of(mnemo.save(LEASE, kind="fact"))
    assert related(LONGER_LEASE) == [(note.name, "conflict")]
    note.write_text(note.read_text().replace("---\n", "---\nsuperseded_by: another\n", 1))
    assert related(LONGER_LEASE) == []


def test_history_is_not_compared(world):
    world.make_vault({"Lease.md": f"{LEASE}\n\n## History\n- 2027-02-01 validated by tests\n"})
    assert related("The lock lease lasts half a minute.") == [("Lease.md", "duplicate")]


def test_deep_finds_a_note_with_no_word_in_common(world):
    world.make_vault({"Cars.md": "Cars must be parked behind the building."}, semantic={"model": str(sentence_model())})
    text = "Leave your vehicle at the rear lot."
    assert related(text) == []
    assert [path for path, _ in related(text, deep=True)] == ["Cars.md"]


def test_deep_with_a_broken_model_goes_by_words(world):
    broken = write_files(world.base / "model", {"tokenizer.json": "{", "model.onnx": "x"})
    world.make_vault({"Lease.md": LEASE}, semantic={"model": str(broken)})
    assert related(LONGER_LEASE, deep=True) == [("Lease.md", "conflict")]


def test_a_plain_save_loads_no_model(world):
    world.make_vault({"Lease.md": LEASE}, semantic={"model": str(sentence_model())})
    save = f"mnemo.save({LONGER_LEASE!r}, kind='fact')"
    code = f"import sys, mnemo; print({save}.related[0].relation, 'numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["conflict", "False"]


@cache
def held_out(deep):
    return measure_pairs(sentence_model(), deep)


@pytest.mark.parametrize("deep", [False, True])
def test_held_out_pairs_are_found_and_never_merged(deep):
    assert held_out(deep)["in_top_three"] >= 0.9
    assert held_out(deep)["merged"] == 0


# The figures of references/benchmarks.md, less a little: the sentence model's last digits vary with the processor.
@pytest.mark.parametrize(("deep", "floor", "false_duplicates"), [(False, 0.73, 3), (True, 0.77, 5)])
def test_held_out_relations(deep, floor, false_duplicates):
    verdicts = held_out(deep)["verdicts"]
    assert held_out(deep)["right"] >= floor
    assert verdicts["conflict"]["duplicate"] + verdicts["distinct"]["duplicate"] <= false_duplicates


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("build-cache.md", "Kept on the runner."),
        ("ci/build_cache.md", ""),
        ("BuildCache.md", "![[Runners.base]]"),
        ("Atom — build caches.md", "Kept on the runner."),
        ("Speed.md", "---\naliases: [build.cache]\n---\nKept on the runner."),
    ],
)
def test_another_spelling_of_the_title_is_listed(world, path, content):
    look_alikes = {f"Purge {n}.md": f"Artifacts of team {n} are purged on Sundays." for n in range(20)}
    world.make_vault({path: content, "Build.md": "", **look_alikes})
    receipt = world.json("save", "Artifacts are purged on Sundays.", "--kind", "fact", "--title", "Build Cache")
    listed = {each["path"]: each["relation"] for each in receipt["related"]}
    assert (listed[path], len(listed), "Build.md" in listed) == ("related", 5, False)


def test_a_private_namesake_is_not_shown_to_an_agent(world):
    world.make_vault({"build-cache.md": "---\nprivate: true\n---\n"})
    assert related(LEASE, title="Build Cache", for_agent=True) == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("Events", "![[Events.base]]", "Events do not bubble."),
        ("Night Runner", "## Cast\n![[People.base]]", "The runner is slow at night."),
        ("A", "Use the helper in this file for dates.", "Use the helper in that file for colours."),
        ("A", "Smoke tests need a browser.", "Unit tests avoid sleeping."),
        (
            "A",
            "Trim names.\n\nSigned-off-by: Ada Osei <ada@example.com>",
            "Sort rows.\n\nSigned-off-by: Ada Osei <ada@example.com>",
        ),
    ],
)
def test_common_words_relate_nothing(world, name, old, new):
    world.make_vault({f"{name}.md": old})
    assert related(new) == []


@pytest.mark.parametrize(
    ("moc", "text", "is_filed"),
    [
        ("Events", "Events from `on_click` fire twice.", False),
        ("Events", "Two events clash in June.", True),
        ("Go", "Drafts go to the archive.", False),
        ("Go", "The importer is written in Go.", True),
        ("Claude", "Trim names.\n\nCo-authored-by: Claude <bot@example.com>", False),
    ],
)
def test_a_passing_word_does_not_choose_the_moc(world, moc, text, is_filed):
    world.make_vault({f"MOC — {moc}.md": ""})
    assert (f"[[MOC — {moc}]]" in note_of(mnemo.save(text, kind="fact")).read_text()) == is_filed
