"""Checkouts that are out of the ordinary: with submodules, refused by git, inside another's rules, or alike in name."""

import json
import shutil

import pytest

import mnemo
from mnemo.backends.memory_dir import backend as memory_dir
from mnemo.errors import MnemoError
from mnemo.guards.lint import lint
from mnemo.health.checks import rules as rule_check
from mnemo.hooks.guarding import refusal
from mnemo.hosts.claude import rules
from mnemo.projects import find_project
from mnemo.workspace import Workspace
from tests.support.agent_checks import found_by
from tests.support.world import git, write_files


def test_a_rule_for_a_submodules_files_matches(world, repo):
    library = world.make_repo("library", {"core/codec.c": "x\n"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "vendor/lib")
    assert mnemo.save("Use tabs", paths=["vendor/lib/**/*.c", "codec.*"]).warnings == ()
    named = mnemo.save("Never edit vendor/lib/core/codec.c by hand", kind="rule")
    assert named.scope_choices[0][:2] == (("vendor/lib/core/codec.c",), 1)
    assert sum(len(rule.items) for rule in rules.loaded_for(find_project(), "vendor/lib/core/codec.c")) == 2
    assert found_by(rule_check) == []

    shutil.rmtree(repo / "vendor/lib")
    (repo / "vendor/lib").mkdir()  # as in a new clone
    assert [each.target for each in found_by(rule_check)] == ["codec.*"]


def test_a_checkout_that_git_refuses_gives_gits_reason(world, repo, monkeypatch):
    mnemo.save("Use tabs", paths=["*.py"])
    identity = find_project().identity
    write_files(repo, {"CLAUDE.md": "The schema is in `db/schema.sql`.\n"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")

    assert find_project().identity == identity
    [warning] = mnemo.save("Use spaces", paths=["*.ts"]).warnings
    assert "dubious ownership" in warning
    assert f"safe.directory {repo}" in warning
    [finding] = found_by(rule_check)
    assert "dubious ownership" in finding.message
    assert world.json("doctor")["git_problem"] == warning
    with pytest.raises(MnemoError, match="dubious ownership"):
        lint(find_project())


def test_guards_hold_where_their_rules_load(world, repo):
    write_files(repo, {"src/api/orders.py": "print(1)\n", "web/app.ts": "print(1)\n"})
    mnemo.save("Never print", paths=["*.ts"], forbid=["print("], rule_file="off")
    guarded = (repo / ".claude/rules/off.md").read_text()
    write_files(world.base, {".claude/rules/above.md": guarded.replace("*.ts", "shop/src/**")})
    write_files(repo, {".claude/settings.json": json.dumps({"claudeMdExcludes": ["**/off.md"]})})
    assert [finding.path for finding in lint(find_project()).findings] == ["src/api/orders.py"]
    writes = ({"file_path": name, "content": "print(2)"} for name in ("src/new.py", "web/new.ts"))
    assert [bool(refusal(find_project(), "Write", each, repo)) for each in writes] == [True, False]


@pytest.mark.parametrize(("ours", "theirs"), [("新聞", "暫存"), ("工作/app", "個人/app"), ("my.app", "my_app")])
def test_projects_that_share_a_memory_folder_are_told(world, monkeypatch, ours, theirs):
    repo, other = (world.make_repo(name, {"a.py": name}) for name in (ours, theirs))
    monkeypatch.chdir(repo)
    warnings = mnemo.save("We chose Postgres because we query its JSON", kind="decision").warnings
    [warning] = (each for each in warnings if "shares" in each)
    assert f"shares its memory folder with {other}, " in warning
    assert warning in memory_dir.diagnose(Workspace()).detail
    if ours == "新聞":
        assert warning.partition(";")[0] in [each["message"] for each in world.json("health")["findings"]]

    write_files(other, {".claude/settings.local.json": json.dumps({"autoMemoryDirectory": "~/other"})})
    assert "shares" not in memory_dir.diagnose(Workspace()).detail
