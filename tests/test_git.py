import sys

import pytest

from mnemo import git
from mnemo.errors import UnavailableError
from tests.support.world import write_files


def test_a_git_that_is_given_up_leaves_no_lock(world):
    top = world.make_repo("slow", {"a.md": "one"})
    write_files(top, {"a.md": "two", ".gitattributes": "*.md filter=slow"})
    with pytest.raises(UnavailableError, match="git add did not answer"):
        git.run(top, "-c", "filter.slow.clean=sleep 3; cat", "add", "a.md", timeout=1)
    assert not (top / ".git/index.lock").exists()


def test_a_calling_hooks_way_of_reading_paths_is_not_inherited(world, monkeypatch):
    top = world.make_repo("hooked", {".gitignore": "*.log"})
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert git.ask(top, "check-ignore", "a.log") == "a.log"


def test_on_windows_git_comes_from_the_path_and_never_from_the_project(world, monkeypatch):
    installed = write_files(world.base / "installed", {"git.exe": ""})
    monkeypatch.chdir(write_files(world.base / "cloned", {"git.exe": ""}))
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f".::{installed}")
        patch.setattr(sys, "platform", "win32")
        program = git._program()
    assert program == str(installed / "git.exe")


def test_a_failure_is_one_line_without_hints_or_credentials():
    said = b"To host:a.git\nfatal: no access to https://ana:p@ss@host/a.git?token=x\nhint: try again\n"
    assert str(git.GitError("git push failed", said, "")) == "git push failed (no access to https://host/a.git)"
