import json
import stat
import sys

import pytest

import mnemo
from mnemo import patterns
from mnemo.errors import MnemoError
from mnemo.patterns.wording import is_alike
from mnemo.workspace import Workspace
from tests.support.world import git, note_of, properties_of, write_files

EARLY_RETURNS = (
    "The user prefers early returns over nested conditionals",
    "Use early returns instead of nested ifs",
    "Asked again for an early return",
    "Wants early returns",
)


def observed(*texts, **options):
    return [patterns.observe(Workspace(), text, **options) for text in texts][-1]


def listed(**options):
    return patterns.list_patterns(Workspace(), **options)


def test_three_observations_make_a_record_and_a_fourth_surfaces_it(world, repo):
    statuses = [world.json("patterns", "observe", text, "--evidence", "api.py:3")["status"] for text in EARLY_RETURNS]
    assert statuses == ["observed", "observed", "recorded", "surfaced"]
    (found,) = world.json("patterns")["patterns"]
    assert (found["frequency"], found["sources"], found["category"]) == (4, {"agent": 4}, "coding_style")
    shown = world.run("patterns").stdout
    assert all(text in shown for text in (*EARLY_RETURNS, "api.py:3", found["id"]))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Prefers tabs over spaces", "Prefers spaces over tabs"),
        ("Uses single quotes in Python strings", "Uses double quotes in Python strings"),
        ("Name React files in kebab-case", "Name React files in PascalCase"),
        ("Add docstrings to private functions", "Never add docstrings to private functions"),
        ("Wraps lines at 80 characters", "Wraps lines at 120 characters"),
        ("Forgets to close the database connection", "Forgets to bump the version"),
    ],
)
def test_opposite_or_other_habits_do_not_count_together(one, other):
    assert not is_alike(one, other)
    assert not is_alike(other, one)


def test_accepting_saves_a_heavy_preference_and_undo_reopens_it(world, repo):
    pattern = observed(*EARLY_RETURNS)
    receipt = world.json("patterns", "accept", pattern.id, "--text", "Prefer early returns to nested conditionals")
    assert (receipt["status"], receipt["kind"]) == ("saved", "preference")
    assert world.json("show", receipt["id"])["weight"] == 0.9
    assert listed() == []
    assert observed("Wants early returns").status == "accepted"
    world.run("undo")
    assert [each.status for each in listed()] == ["surfaced"]


def test_a_dismissed_pattern_stays_quiet(world):
    world.run("patterns", "dismiss", observed(*EARLY_RETURNS).id)
    observed(*EARLY_RETURNS)
    assert listed() == []
    assert [(each.status, each.frequency) for each in listed(everything=True)] == [("dismissed", 8)]


def test_repeated_saves_count_and_accepting_promotes_their_note(repo):
    text = "I like short answers with no closing summary."
    for _ in range(4):
        note = note_of(mnemo.save(text, kind="preference"))
    (found,) = listed()
    assert (found.status, found.sources, found.category) == ("surfaced", {"save": 4}, "communication_style")
    assert patterns.accept(Workspace(), found.id)[1].status == "updated"
    assert properties_of(note)["weight"] == 0.9
    assert listed() == []


def test_amendments_count(repo):
    text = "The nightly export job writes its report to the finance bucket"
    for ending in ("", " too", " as CSV", " daily"):
        receipt = mnemo.save(f"{text}{ending}.", kind="fact", on_duplicate="update")
    assert receipt.status == "updated"
    assert [(each.frequency, each.text) for each in listed()] == [(4, f"{text}.")]


def test_a_line_of_corrections_is_one_pattern_in_its_latest_words(world, repo):
    ref = mnemo.save("Staging listens on port 8000.", kind="fact").id
    for text in ("Staging moved to 8001.", "It is behind the proxy now, on 443.", "Staging is reached by VPN only."):
        ref = world.json("contradict", ref, text)["id"]
    assert [(each.sources, each.text) for each in listed()] == [({"correction": 3}, text)]


def test_corrections_count_and_private_ones_stay_from_agents(repo):
    for text in (
        "You assumed npm, but the package manager is pnpm.",
        "The package manager is pnpm; you assumed npm again.",
        "Wrongly assumed npm as the package manager, it is pnpm here.",
    ):
        mnemo.save(f"---\nprivate: true\n---\n{text}", kind="correction", on_duplicate="create", on_conflict="keep")
    assert [(each.category, each.frequency) for each in listed()] == [("assumption", 3)]
    assert listed(for_agent=True, everything=True) == []


def test_unrelated_saves_make_no_pattern(repo):
    for text in (
        "The export fails on Sundays.",
        "Redis leaks memory.",
        "Safari breaks the picker.",
        "CI fails on ARM.",
    ):
        mnemo.save(text, kind="gotcha")
    assert listed(everything=True) == []


@pytest.fixture
def tidy_repo(repo):
    for name in ("cart_item", "tax_rate", "price_list", "gift_card", "stock_level"):
        code = f'def load_{name}():\n    return "x"\n'
        write_files(repo, {f"src/{name}.py": code, f"tests/test_{name}.py": "", f"vendor/Bad{name}.py": "def aB(): 1"})
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", f"feat: add {name}")
    write_files(repo, {f"web/{name}.ts": "" for name in ("a-b", "c-d", "e-f", "gH", "iJ")})
    return repo


def test_a_scan_measures_habits_once(world, tidy_repo):
    first = world.json("patterns", "scan")["patterns"]
    counts = {each["text"]: each["frequency"] for each in first}
    for habit in (
        "Name Python files in snake_case.",
        "Name Python functions in snake_case.",
        "Put Python tests in `tests/`.",
    ):
        assert counts[habit] == 5
    assert any("Conventional Commits" in text for text in counts)
    assert not any("Name TypeScript files" in text for text in counts)  # three of five is no habit
    assert world.json("patterns", "scan")["patterns"] == first
    assert len(listed()) == len(first)


def test_a_scanned_habit_becomes_a_rule_for_its_language(tidy_repo):
    found = patterns.scan(Workspace())
    _, receipt = patterns.accept(Workspace(), "Name Python functions in snake_case", as_rule=True)
    (rule,) = (tidy_repo / ".claude/rules").glob("*.md")
    assert "functions in snake_case" in rule.read_text()
    assert [glob.endswith("*.py") for glob in receipt.paths] == [True]
    patterns.scan(Workspace())
    assert len(listed()) == len(found) - 1


def test_state_is_private_masked_and_erasable(world):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    observed(f"Pastes the token {token} into scripts", evidence=f"deploy.sh has {token}")
    pattern = observed(*EARLY_RETURNS)
    _, receipt = patterns.accept(Workspace(), pattern.id)
    path = world.mnemo_home / "patterns.json"
    assert token not in path.read_text()
    assert json.loads(path.read_text())["version"] == 1
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600
    assert patterns.erase(receipt.id) == 5
    assert "early" not in path.read_text()
    assert patterns.erase("into scripts") == 1
    assert patterns.erase("") == 0


def test_bad_input_gets_one_line(world):
    assert "not a category" in world.run("patterns", "observe", "x y", "--category", "mood", code=2).stderr
    assert "no pattern's id" in world.run("patterns", "accept", "ffff", code=2).stderr
    assert "not in a git repository" in world.run("patterns", "scan", code=2).stderr
    with pytest.raises(MnemoError, match="fewer than 3"):
        patterns.accept(Workspace(), observed("Wants early returns", category="Coding style").id)
    (world.mnemo_home / "patterns.json").write_text("{")
    assert "damaged" in world.run("patterns", "observe", "Wants early returns", code=2).stderr
