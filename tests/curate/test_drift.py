import pytest

import mnemo
from mnemo import git as mnemo_git
from tests.support.health import found
from tests.support.world import git, note_of, properties_of, write_files

ORDERS = "src/api/orders.py"


def commit(repo, subject, files=None):
    write_files(repo, files or {})
    git(repo, "add", "-A")
    git(repo, "commit", "-q", "-m", subject)
    return git(repo, "rev-parse", "HEAD")


def save(path=ORDERS, about="retries"):
    return note_of(mnemo.save(f"The {about} live in {path}.", kind="fact", on_duplicate="create", on_conflict="keep"))


def messages():
    return [finding.message for finding in found("drift")]


@pytest.fixture
def note(repo):
    commit(repo, "Before the note", {ORDERS: "def order():\n    return 1\n"})
    return save()


def test_only_later_commits_to_its_files_count_and_are_found_from_anywhere(world, repo, note, monkeypatch):
    commit(repo, "Elsewhere", {"README.md": "x"})
    write_files(repo, {ORDERS: "uncommitted"})
    assert messages() == []
    changed = commit(repo, "Drop retries")
    monkeypatch.chdir(world.home)
    assert messages() == [f"{ORDERS} was changed in {changed[:7]} “Drop retries”"]


def test_renames_are_followed_and_deletions_named(repo, note):
    save("db/schema.sql", "tables")
    git(repo, "mv", ORDERS, "src/api/ö [1].py")
    commit(repo, "Move")
    git(repo, "mv", "src/api/ö [1].py", "orders.py")
    git(repo, "rm", "-q", "db/schema.sql")
    commit(repo, "Move again")
    assert [message.partition(" in ")[0] for message in messages()] == [
        f"{ORDERS} was renamed to orders.py",
        "db/schema.sql was deleted",
    ]


def test_a_revert_a_squash_and_a_first_commit_are_no_drift(repo, note):
    git(repo, "revert", "--no-edit", commit(repo, "Try", {ORDERS: "other"}))
    git(repo, "switch", "-q", "-c", "feature")
    commit(repo, "Sign", {"src/billing/sign.py": "signed"})
    write_files(repo, {"src/new.py": "new"})
    save("src/billing/sign.py and src/new.py", "signatures")
    commit(repo, "Add")
    git(repo, "switch", "-q", "main")
    assert messages() == []
    git(repo, "merge", "--squash", "feature")
    commit(repo, "Squashed")
    assert messages() == []


def test_an_old_commit_that_is_merged_later_counts(repo, note, monkeypatch):
    git(repo, "switch", "-q", "-c", "side")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2001-01-01T12:00:00")
    commit(repo, "Long ago", {"web/app.ts": "side"})
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    git(repo, "switch", "-q", "main")
    commit(repo, "Meanwhile", {"README.md": "x"})
    save("web/app.ts", "routes")
    git(repo, "merge", "-q", "--no-edit", "side")
    (message,) = messages()
    assert message.endswith("“Long ago”")


def test_without_its_commit_a_note_drifts_from_its_date(repo, note, monkeypatch):
    note.write_text(note.read_text("utf-8").replace(properties_of(note)["commit"], "abcdef0" * 5), "utf-8")
    assert messages() == []
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T12:00:00")
    commit(repo, "Later", {ORDERS: "later"})
    (message,) = messages()
    assert "Later" in message
    assert "Before the note" not in message


def test_a_review_restarts_drift_at_its_commit_within_one_day(world, repo, note):
    git(repo, "mv", ORDERS, "orders.py")
    moved = commit(repo, "Move")
    assert world.json("review", note)["commit"] == moved
    assert properties_of(note)["files"] == ["orders.py"]
    assert messages() == []
    changed = commit(repo, "After", {"orders.py": "after"})
    assert messages() == [f"orders.py was changed in {changed[:7]} “After”"]


def test_more_notes_take_no_more_git_calls(repo, note, monkeypatch):
    calls, run = [], mnemo_git.run
    monkeypatch.setattr(mnemo_git, "run", lambda *args, **options: calls.append(args) or run(*args, **options))

    def cost():
        calls.clear()
        return len(messages()), len(calls)

    commit(repo, "Change", {ORDERS: "0"})
    drifted, first = cost()
    for number in range(1, 6):
        save(about=f"parts of kind {number}")
        commit(repo, "Change", {ORDERS: str(number)})
    assert (drifted, cost()) == (1, (6, first))
