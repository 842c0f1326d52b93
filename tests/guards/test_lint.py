import os
import sys

import pytest

from tests.support.plugin import export
from tests.support.rules import rule_file
from tests.support.world import git, network_environment, write_files

OLD = "".join(f"line({number})\n" for number in range(20)) + "console.log('old')\n"


@pytest.fixture(autouse=True)
def guarded(repo):
    rule = rule_file(["/web/**"], '- Log through the logger.\n<!-- mnemo:forbid "console.log(" -->\n')
    commit(repo, {".claude/rules/web.md": rule, "web/app.ts": OLD, "src/a.ts": "console.log(1)\n"})


def commit(repo, files):
    write_files(repo, files)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Change")


def found(world, *args, code=1, **options):
    findings = world.json("rules", "lint", *args, code=code, **options)["findings"]
    return [(finding["path"], finding["line"]) for finding in findings]


def test_files(world, repo):
    skipped = {"web/a.bin": b"\0console.log(1)", "web/huge.js": "console.log(1)\n" * 100_000}
    windows = b"\xef\xbb\xbfconsole.log(1)\r\nconsole.log(2) // mnemo:allow\r\n\xff console.log(3)"
    write_files(repo, {**skipped, "web/sub/new.ts": windows})
    (repo / "web/link.ts").symlink_to("app.ts")
    new = [("web/sub/new.ts", 1), ("web/sub/new.ts", 3)]
    assert found(world) == found(world, ".") == [("web/app.ts", 21), *new]
    assert found(world, "sub", cwd=repo / "web") == new
    assert found(world, "src", "README.md", code=0) == []
    said = world.run("rules", "lint", "web/app.ts", code=1).stdout
    assert said.startswith("web/app.ts:21: `console.log(` is forbidden: Log through the logger")
    git(repo, "add", "-A")
    assert found(world, "--staged") == new


def test_staged_reads_the_index_and_only_added_lines(world, repo):
    odd = 'web/-é "a"\n:b.ts'
    git(repo, "mv", "web/app.ts", "web/moved.ts")
    write_files(repo, {"web/moved.ts": "console.log('old')\n" + OLD, odd: "console.log(1)\n"})
    git(repo, "add", "-A")
    write_files(repo, {"web/moved.ts": "console.log(2)\n" * 3, odd: ""})
    assert found(world, "--staged") == [(odd, 1), ("web/moved.ts", 1)]
    assert found(world, "--staged", "moved.ts", cwd=repo / "web") == [("web/moved.ts", 1)]


def test_new_line_ends_add_nothing(world, repo):
    write_files(repo, {"web/app.ts": "\ufeff" + OLD.replace("\n", "\r\n")})
    git(repo, "add", "-A")
    assert found(world, "--staged", code=0) == []


def test_staged_before_the_first_commit(world, repo):
    git(repo, "checkout", "-q", "--orphan", "new")
    assert found(world, "--staged") == [("web/app.ts", 21)]


def test_since(world, repo):
    git(repo, "branch", "work")
    commit(repo, {"web/app.ts": "mended\n"})
    git(repo, "checkout", "-q", "work")
    commit(repo, {"web/b.ts": "a\nconsole.log(1)\n"})
    write_files(repo, {"web/b.ts": "a\nconsole.log(1)\nconsole.log(2)\n"})
    assert found(world, "--since", "main") == [("web/b.ts", 2), ("web/b.ts", 3)]
    assert found(world, "--since", "main..work") == found(world, "--since", "main...") == [("web/b.ts", 2)]


@pytest.mark.parametrize(
    "args",
    [["nothing.ts"], [".."], ["--since", "nope"], ["--since="], ["--since=-p"], ["--staged", "--since=main..main"]],
)
def test_bad_input_gets_one_line(world, args):
    assert world.run("rules", "lint", *args, code=2).stderr.count("\n") == 1


def test_outside_git(world, repo):
    (repo / ".git").rename(world.base / "gone")
    assert found(world) == [("web/app.ts", 21)]
    assert "not in a git repository" in world.run("rules", "lint", "--staged", code=2).stderr


def test_under_real_pre_commit(world, repo):
    pytest.importorskip("pre_commit", reason="pre-commit is not installed; install the dev extra")
    source = export(world.base / "source")
    world.make_repo("source", {})
    hooks = "[{id: mnemo-rules}, {id: mnemo-rules-files, stages: [manual]}]"
    config = f"repos:\n- repo: {source}\n  rev: {git(source, 'rev-parse', 'HEAD')}\n  hooks: {hooks}\n"
    commit(repo, {".pre-commit-config.yaml": config})
    # Without this checkout's own mnemo, so that the one that pre-commit installs is what runs.
    env = {**network_environment(), "PATH": os.environ["PATH"].partition(os.pathsep)[2]}
    world.run("-m", "pre_commit", "install", "--install-hooks", command=sys.executable, env=env)

    write_files(repo, {"web/app.ts": OLD + "console.log('new')\n"})
    said = world.run("commit", "-am", "Log", command="git", env=env, code=1).stderr
    assert "web/app.ts:22:" in said and "Log through the logger" in said and "app.ts:21" not in said
    write_files(repo, {"web/app.ts": OLD + "logger.info('new')\n"})
    world.run("commit", "-am", "Log", command="git", env=env)
    whole = ("-m", "pre_commit", "run", "--all-files", "--hook-stage", "manual")
    assert "web/app.ts:21:" in world.run(*whole, command=sys.executable, env=env, code=1).stdout
