"""The store in a checkout that is the user's own."""

import shutil

import pytest

from tests.support.store import Machine
from tests.support.world import git, write_files

POSTGRES = "We chose Postgres for the audit log."
ENTRY = "memory/decisions/audit/README.md"
SIGNER = """#!/bin/sh
cat >/dev/null
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
echo signature
"""


@pytest.fixture
def checkout(world):
    return world.make_repo("agent", {"MEMORY.md": "# Memory\n", "SOUL.md": "Be brief.\n", "app.py": "one\n"})


@pytest.fixture
def origin(servers, checkout):
    remote = servers("git").new_place()["remote"]
    git(checkout, "remote", "add", "origin", remote)
    git(checkout, "push", "-q", "-u", "origin", "main")
    return remote


def committed(repository, ref="HEAD"):
    return git(repository, "show", "--name-only", "--format=", ref).split()


@pytest.mark.parametrize("remote", [None, "origin"])
def test_a_commit_has_only_mnemos_files(world, checkout, origin, remote):
    write_files(checkout, {"app.py": "two\n", "SOUL.md": "Be bold.\n", "memory/scratch.md": "Mine.\n"})
    git(checkout, "add", "app.py")
    status = git(checkout, "status", "--porcelain", "-uall")
    Machine(world, root=checkout, git={"enabled": True, "remote": remote}).save(POSTGRES, "decision", title="Audit")
    assert committed(checkout) == ["MEMORY.md", "memory/decisions/README.md", ENTRY]
    assert git(checkout, "rev-list", "--count", "HEAD") == "2"
    assert git(checkout, "status", "--porcelain", "-uall") == status
    assert (git(origin, "rev-parse", "main") == git(checkout, "rev-parse", "HEAD")) == bool(remote)


def test_unpushed_work_is_not_pushed_along(world, checkout, origin):
    write_files(checkout, {"app.py": "unfinished\n"})
    git(checkout, "commit", "-qam", "Not ready")
    Machine(world, root=checkout, git={"enabled": True, "remote": "origin"}).save(POSTGRES, "decision", title="Audit")
    assert git(origin, "show", "main:app.py") == "one" and POSTGRES in git(origin, "show", f"main:{ENTRY}")
    assert git(checkout, "status", "--porcelain") == ""
    git(checkout, "push", "-q")
    assert git(origin, "show", "main:app.py") == "unfinished"


@pytest.mark.parametrize("edited", [False, True])
def test_other_peoples_commits_are_kept_and_so_are_edits_in_the_way(world, checkout, origin, edited):
    other = world.base / "other"
    git(world.base, "clone", "-q", origin, other)
    write_files(other, {"app.py": "theirs\n"})
    git(other, "commit", "-qam", "Theirs")
    git(other, "push", "-q")
    if edited:
        write_files(checkout, {"app.py": "mine\n"})
    Machine(world, root=checkout, git={"enabled": True, "remote": "origin"}).save(POSTGRES, "decision")
    assert git(origin, "rev-parse", "main^") == git(other, "rev-parse", "HEAD")
    assert (checkout / "app.py").read_text() == ("mine\n" if edited else "theirs\n")
    assert git(checkout, "status", "--porcelain") == ("M app.py" if edited else "")


def test_an_old_clone_does_not_bring_back_what_was_undone(world, checkout, origin):
    first = Machine(world, root=checkout, git={"enabled": True, "remote": "origin"})
    first.save(POSTGRES, "decision")
    git(world.base, "clone", "-q", origin, "clone")
    first.json("undo")
    second = Machine(world, "second", root=world.base / "clone", git={"enabled": True, "remote": "origin"})
    second.save("We chose Kafka for events.", "decision")
    assert "Kafka" in git(origin, "show", "main:MEMORY.md") and "Postgres" not in str(second.files())
    assert git(second.root, "status", "--porcelain") == ""


def test_the_root_may_be_a_folder_of_the_checkout(world, checkout, origin):
    machine = Machine(world, root=checkout / "bot", git={"enabled": True, "remote": "origin"}).init()
    machine.save(POSTGRES, "decision", title="Audit")
    assert committed(origin, "main") == ["bot/MEMORY.md", "bot/memory/decisions/README.md", f"bot/{ENTRY}"]
    assert git(checkout, "status", "--porcelain") == ""


def test_a_repository_further_up_is_not_pushed_to_the_stores_remote(world, checkout, servers):
    place = servers("git").new_place()
    Machine(world, root=checkout / "bot", git=place).init()
    files = servers("git").files(place)
    assert "MEMORY.md" in files and "app.py" not in files


def test_a_checkout_on_no_branch_is_left_alone_until_it_is_back(world, checkout):
    machine = Machine(world, root=checkout, git={"enabled": True})
    git(checkout, "switch", "-q", "--detach")
    assert "fell back" in machine.save(POSTGRES, "decision", title="Audit").reason
    git(checkout, "switch", "-q", "main")
    assert machine.catch_up().delivered == 1
    assert ENTRY in committed(checkout) and git(checkout, "status", "--porcelain") == ""


def test_a_machine_without_a_git_identity_still_commits(world, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.delenv(f"GIT_{role}_NAME")
        monkeypatch.delenv(f"GIT_{role}_EMAIL")
    write_files(world.home, {".gitconfig": "[user]\nuseConfigOnly = true\n"})
    assert Machine(world, git={"enabled": True}).init().save(POSTGRES, "decision").reason.endswith("in git")


def test_a_root_that_was_lost_is_fetched_again(world, servers):
    machine = Machine(world, git=servers("git").new_place()).init()
    machine.save(POSTGRES, "decision")
    before = machine.files()
    shutil.rmtree(machine.root)
    assert machine.init().files() == before


@pytest.mark.parametrize("signs", [True, False])
def test_commits_are_signed_if_git_is_set_to(world, checkout, signs):
    signer = write_files(world.base / "bin", {"signer": SIGNER}) / "signer"
    signer.chmod(0o755)
    git(checkout, "config", "gpg.program", str(signer))
    git(checkout, "config", "commit.gpgsign", str(signs))
    Machine(world, root=checkout, git={"enabled": True}).save(POSTGRES, "decision", title="Audit")
    assert ENTRY in committed(checkout)
    assert ("gpgsig" in git(checkout, "cat-file", "commit", "HEAD")) == signs


def test_a_save_that_cannot_be_signed_falls_back(world, checkout):
    git(checkout, "config", "gpg.program", "false")
    git(checkout, "config", "commit.gpgsign", "true")
    assert "fell back" in Machine(world, root=checkout, git={"enabled": True}).save(POSTGRES, "decision").reason
    assert git(checkout, "rev-list", "--count", "HEAD") == "1"


def test_a_push_that_is_always_refused_is_given_up(world, checkout, monkeypatch):
    monkeypatch.setattr("mnemo.cascade.courier._SERVICE_SECONDS", 60)  # or a slow machine runs out of time first
    remote = world.base / "locked.git"
    git(world.base, "clone", "-q", "--bare", checkout, remote)
    (remote / "refs/heads/main.lock").touch()
    reason = Machine(world, root=checkout, git={"enabled": True, "remote": str(remote)}).save(POSTGRES, "fact").reason
    assert "fell back" in reason and "git push failed" in reason
