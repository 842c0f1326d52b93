import os

import pytest

from mnemo.hosts.claude import globs
from mnemo.projects import find_project
from mnemo.scope.choices import scope_choices
from tests.support.world import write_files

BACKENDS = {f"relay/backends/{name}.py": f"def deliver(parcel):\n    send_{name}(parcel)\n" for name in "abcd"}
LOGGING = {f"relay/web/{name}.py": "logger.info(request.token)\n" for name in ("login", "orders", "hooks", "admin")}
FILES = {
    **BACKENDS,
    **LOGGING,
    **{f"relay/core/part{number}.py": "def total(values):\n    return sum(values)\n" for number in range(8)},
    **{f"tests/test_{name}.py": "def test_it(tmp_path):\n    assert Courier()\n" for name in "abcde"},
    **{f"docs/page{number}.md": "The Courier logs each token for the backends.\n" for number in range(3)},
    "relay/core/courier.py": "class Courier:\n    pass\n",
    "relay/utils/redact.py": "def redact(text):\n    return ''\n",
    "db/migrations/001_start.sql": "create table parcel (id int);\n",
    ".github/workflows/ci.yml": "on: push\n",
    "README.md": "Relay\n",
}


@pytest.fixture
def top(world):
    return world.make_repo("relay", FILES)


def loaded_for(text, folder):
    paths = scope_choices(text, find_project(folder))[0].paths
    return set(globs.matching(paths, FILES)) if paths else None


def under(start):
    return {path for path in FILES if path.startswith(start)}


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("Backends must be idempotent: delivering twice adds nothing", "relay/backends/"),
        ("Each backend returns an outcome", "relay/backends/"),
        ("tests must use a temp HOME", "tests/"),
        ("github workflows pin actions by SHA", ".github/workflows/"),
        ("Migrations are never edited once merged", "db/migrations/"),
        ("When you touch Courier, rerun the fault harness", "relay/core/courier.py"),
        ("After changes to `Courier`, bump the format", "relay/core/courier.py"),
        ("Never edit a migration that has been merged, add a new one", "db/migrations/"),
        ("Pin GitHub Actions to a full commit SHA", ".github/workflows/"),
        ("Never sleep in Python tests", "tests/"),
        ("Never import the web layer in relay/core/", "relay/core/"),
    ],
)
def test_a_rule_governs_its_subject(top, text, start):
    assert loaded_for(text, top) == under(start)


def test_docs_without_a_folder_of_their_own(repo):
    assert scope_choices("Docs never keep a diary", find_project())[0].paths == ("*.md",)


@pytest.mark.parametrize(
    "text",
    [
        "Never use `print` outside relay/utils/",
        "Do not catch exceptions anywhere but relay/utils/",
        "Only relay/utils/redact.py may read a token",
        "Never import from relay/utils/ in a function",
        "When you add a Courier, give it a function",
    ],
)
def test_a_rule_is_not_scoped_to_what_it_exempts_or_copies(top, text):
    assert loaded_for(text, top) >= set(LOGGING)


def test_a_rule_on_where_things_belong_loads_elsewhere_too(top):
    choices = scope_choices("Helper functions must be in relay/utils/", find_project(top))
    assert globs.matches(choices[0].paths, "relay/web/login.py")
    assert choices[1].paths == ("relay/utils/**",)


def test_a_definition_is_found_far_down_in_a_file(top):
    write_files(top, {"relay/core/part1.py": "# filler\n" * 5000 + "class CipherView:\n    pass\n"})
    assert loaded_for("When you touch CipherView, update the bindings", top) == {"relay/core/part1.py"}


def test_a_remedy_is_not_what_is_governed(top):
    assert loaded_for("Never log tokens; use the helper in relay/utils/redact.py", top) >= set(LOGGING)


@pytest.mark.parametrize(
    "text",
    [
        "Never force-push to main",
        "Answer in English, and be brief",
        "Run the tests before you commit",
        "Use uv, never pip",
        "Ask before deleting anything",
        "Use bin/rails, not bundle exec rails",
        "Be kind",
        "Никогда не коммить без ревью",
    ],
)
def test_a_rule_about_no_particular_code_is_always_on(top, text):
    assert loaded_for(text, top) is None


@pytest.mark.parametrize(
    "text",
    [
        "Mind **Cloud vs Server/DC** in every function",
        "Follow [README.md](mdc:README.md) in every function",
        "Keep src/gone/**/*.ts and *.rs pure",
        "Parcels have type hints " + "and more " * 5000,
        "Use `a(b[`, `{x,y}` and \ud800 in no function",
    ],
    ids=range(5),
)
def test_there_are_up_to_three_choices_and_each_glob_matches(top, text):
    choices = scope_choices(text, find_project(top))
    assert 1 <= len(choices) == len({choice.paths for choice in choices}) <= 3
    for choice in choices:
        assert choice.why
        assert choice.files == (len(list(globs.matching(choice.paths, FILES))) if choice.paths else len(FILES))
        assert all(globs.matches_any([glob], FILES) for glob in choice.paths)
    assert choices[0].paths != ("/README.md",)


def test_the_working_folder_is_a_hint(top):
    text = "Functions return early"
    assert all("working" not in choice.why for choice in scope_choices(text, find_project(top)))
    inside = scope_choices(text, find_project(top / "relay/backends"))
    assert (("relay/backends/**",), 4, "you are working there") in inside[:2]
    assert loaded_for("tests must use a temp HOME", top / "relay/backends") == under("tests/")


def test_changed_files_are_a_hint(top):
    write_files(top, dict.fromkeys(BACKENDS, "pass\n"))
    choices = scope_choices("Functions return early", find_project(top))
    assert (("relay/backends/**",), 4, "you have changes there") in choices


def test_a_rule_file_on_the_same_subject_is_a_hint(top):
    rule = '---\npaths: ["relay/{web,utils}/**"]\n---\n- Session cookies are signed and expire in an hour\n'
    write_files(top, {".claude/rules/session-cookies.md": rule})
    first = scope_choices("Session cookies must be SameSite", find_project(top))[0]
    assert first == (("relay/{web,utils}/**",), 5, "session-cookies.md has rules like it")


def test_a_name_is_found_outside_the_sample_of_a_large_repository(world, monkeypatch):
    monkeypatch.setattr("mnemo.scope.survey._MAX_FILES", 5)
    monkeypatch.setattr("mnemo.scope.findings._GIT_SECONDS", 30)
    top = world.make_repo("large", {**FILES, "relay/core/part3.py": "class RetryPolicy:\n    pass\n"})
    assert loaded_for("When you change RetryPolicy, tell the team", top) == {"relay/core/part3.py"}


def test_odd_files_are_no_obstacle(world):
    top = world.make_repo("odd", {"app/[id]/a b.py": "", "app/[id]/gone.py": "", "app/[id]/pipe.py": "", "x.png": ""})
    for name in ("gone.py", "pipe.py"):
        (top / "app/[id]" / name).unlink()
    write_files(top, {"caf\udce9/a.md": ""})
    os.mkfifo(top / "app/[id]/pipe.py")
    first = scope_choices("Functions return early", find_project(top))[0]
    assert globs.matches(first.paths, "app/[id]/a b.py")


@pytest.mark.parametrize("files", [{"logo.png": ""}, {"CLAUDE.md": "Hello"}])
def test_a_repository_without_code_has_only_always_on(world, files):
    choices = scope_choices("Functions return early", find_project(world.make_repo("bare", files)))
    assert [choice.paths for choice in choices] == [()]
