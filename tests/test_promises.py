"""What the manual promises, where no other test shows it."""

import json
import shutil
import stat
import sys

import pytest

import mnemo
from mnemo.masking.secrets import mask
from mnemo.masking.token_formats import FORMATS, INFIX_FORMATS
from tests.support.world import git, snapshot, write_files

FACT = "The staging database is reset every Sunday night."

# The hook is called before the socket is used, and exiting at once leaves nothing that could catch an error.
OFFLINE = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "socket.sendto") and os._exit(70))
from mnemo.cli.main import main
sys.argv[0] = "mnemo"
main()
"""


def test_with_the_default_config_no_command_uses_the_network(world, repo):
    def offline(*args, code=0):
        world.run("-c", OFFLINE, *args, command=sys.executable, stdin="{}", code=code)

    offline("init", "--yes")
    offline("save", "We chose Zod over Joi because it infers types.")
    for command in ("recall Zod", "health", "doctor", "import", "hook SessionStart", "undo"):
        offline(*command.split())

    world.configure({"cascade": {"claude_mem": {"enabled": True}}})
    offline("save", FACT, "--kind", "fact", code=70)


def test_the_notes_outlast_all_of_mnemos_own_files(world, repo):
    world.make_vault()
    mnemo.save(FACT, kind="decision")
    world.run("validate", FACT.rstrip("."), "--by", "tests")
    (before,) = world.json("recall", "staging")["results"]

    shutil.rmtree(world.mnemo_home)

    (after,) = world.json("recall", "staging", "--vault", world.vault)["results"]
    assert [after[key] for key in ("id", "weight", "homes")] == [before[key] for key in ("id", "weight", "homes")]
    assert mnemo.save(FACT, kind="decision", vault=world.vault).status == "duplicate"


def test_reading_commands_change_no_note_and_no_file_of_the_project(world, repo):
    world.make_vault({"Staging.md": "The staging cluster has [[Three]] nodes.\n"})
    mnemo.save(FACT, kind="decision")
    write_files(repo, {"CLAUDE.md": "## Billing\n\nSee `src/billing/gone.py`.\n"})

    def files():
        project = {name: text for name, text in snapshot(repo).items() if not name.startswith(".git/")}
        return project, snapshot(world.vault), snapshot(world.claude_dir)

    before = files()
    for command in ("recall staging", "list", "compile", "patterns scan", "rules check", "rules split CLAUDE.md"):
        world.run(*command.split())
    assert files() == before


@pytest.mark.skipif(sys.platform == "win32", reason="files have the permissions of their folder")
def test_only_the_owner_can_read_a_compiled_store(world):
    world.make_vault({"Staging.md": FACT})
    world.run("compile", "--output", "context.json")
    assert stat.S_IMODE((world.home / "context.json").stat().st_mode) & 0o077 == 0


def test_config_keys_may_be_in_any_letter_case_and_name_the_handoff_note(world, repo):
    world.make_vault(Handoff_Note="Where I left off")
    world.run("session", "--focus", "Invoice export")
    assert [name for name in world.notes() if "Handoff" in name] == []
    assert "Invoice export" in (world.vault / "Where I left off.md").read_text(encoding="utf-8")


def test_there_are_over_ninety_token_formats():
    assert len(FORMATS) + len(INFIX_FORMATS) > 90


def test_a_putty_key_is_masked():
    lines = ["AAAAIHq3Zk8vTn1xWc5RbY0dLm7PsJ2uEf9GhK4aVo6NiXtB", "Qw8eRt5yUi2oPa7sDf4g"]
    text, count = mask("\n".join(["PuTTY-User-Key-File-3: ssh-ed25519", "Private-Lines: 2", *lines]))
    assert count == 1 and [line for line in lines if line in text] == []


@pytest.mark.parametrize(
    ("file", "key", "command"), [("composer.json", "scripts", "composer run"), ("deno.json", "tasks", "deno task")]
)
def test_a_missing_script_of_composer_or_deno_is_a_dead_reference(world, repo, file, key, command):
    files = {file: json.dumps({key: {"lint": "true"}}), "CLAUDE.md": f"Run `{command} lint` and `{command} seed`.\n"}
    git(write_files(repo, files), "add", "-A")
    findings = world.json("rules", "check")["findings"]
    assert [each["target"] for each in findings if each["check"] == "dead_reference"] == ["seed"]


def test_the_agent_stores_commits_run_no_commit_hook(world):
    root = world.make_repo("agent", {"README.md": "Mine\n"})
    write_files(root, {".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    world.configure({"cascade": {"agent_store": {"enabled": True, "root": str(root), "git": {"enabled": True}}}})
    world.run("init", "--yes")
    mnemo.save(FACT, kind="fact")
    assert FACT in git(root, "show", "HEAD")


def test_import_finds_the_memory_servers_file_in_the_cache_of_npx(world, repo):
    name = ".npm/_npx/0a1b/node_modules/@modelcontextprotocol/server-memory/dist/memory.jsonl"
    entity = {"type": "entity", "name": "Staging", "entityType": "system", "observations": [FACT]}
    write_files(world.home, {name: json.dumps(entity)})
    assert [(each["format"], each["count"]) for each in world.json("import")["sources"]] == [("mcp-memory", 1)]
