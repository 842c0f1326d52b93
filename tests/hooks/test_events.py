import json
import subprocess

import pytest

import mnemo
from mnemo.config import DEFAULTS
from mnemo.hooks import events
from tests.support.world import MNEMO, snapshot, write_files

pytestmark = pytest.mark.no_forks  # a hook's time limit includes its imports

FIELDS = {"prompt": "Where is the audit log in Postgres?", "last_assistant_message": "I chose Zod over Joi."}
FIELDS |= {"tool_name": "Edit", "tool_input": {"file_path": "api/orders.py"}, "error": "It failed", "session_id": "a"}
ODD_CALLS = [
    json.dumps(
        {"session_id": "../\ud800", "tool_name": tool, "tool_input": given, "file_path": "/rules/\0", "error": 3}
    )
    for tool, given in [
        ("Write", {"file_path": "\ud800" * 5000, "content": 1}),
        ("Read", "[1"),
        ("Bash", {"command": "cat '"}),
    ]
]
EVENTS = [event.name for event in events.EVENTS]


@pytest.mark.parametrize("spelling", ["PreCompact", "pre-compact", "pre_compact"])
def test_an_event_has_three_spellings(hook, spelling):
    assert "gotcha" in hook(spelling)


@pytest.mark.parametrize("args", [(), ("Nope",), ("Stop", "--what"), ("Stop", "extra"), ("Stop", "--vault")])
def test_bad_usage_is_one_line_and_exit_0(world, args):
    result = world.run("hook", *args)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)


@pytest.mark.parametrize(
    "stdin", [b"", b"{", b"[1]", b"\xff\x00\x01", b'{"cwd": "\\u0000", "prompt": [], "x": 1}', *ODD_CALLS]
)
def test_bad_input_is_survived(world, stdin):
    world.configure({"hooks": {"user_prompt_submit": True}})
    for event in EVENTS[:-1]:
        result = world.run("hook", event, stdin=stdin)
        assert result.stdout == "" and "unexpected" not in result.stderr


def test_a_bad_config_is_named(world):
    write_files(world.mnemo_home, {"config.json": "{"})
    result = world.run("hook", "SessionStart")
    assert result.stdout == "" and "config.json" in result.stderr


def test_stdin_that_never_closes_does_not_hang():
    with subprocess.Popen([MNEMO, "hook", "PreCompact"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        assert b"gave up" in process.stderr.read()


def test_each_hook_can_be_switched_off(world, hook):
    mnemo.save("The audit log lives in Postgres.", kind="fact")
    switches = (
        key.removeprefix("hooks.") for key, value in DEFAULTS.items() if key.startswith("hooks.") and value is True
    )
    world.configure({"hooks": dict.fromkeys(switches, False)})
    assert [hook(event, **FIELDS) for event in EVENTS] == [""] * len(EVENTS)
    assert not (world.mnemo_home / "decisions.jsonl").exists()


@pytest.mark.parametrize("vault_is_gone", [False, True])
def test_nothing_is_made_in_the_repository_or_as_a_vault(world, repo, vault_is_gone):
    vault = world.base / "unmounted" if vault_is_gone else world.vault
    world.configure({"vault": str(vault), "hooks": {"user_prompt_submit": True}, "capture": {"path": "d.jsonl"}})
    before = snapshot(repo)
    for event in EVENTS:
        world.run("hook", event, stdin=json.dumps(FIELDS), cwd=repo / "src")
    assert snapshot(repo) == before
    assert not vault.exists()
    assert "Zod" in (world.mnemo_home / "d.jsonl").read_text()


def test_json_gives_the_hosts_form(world, repo):
    assert world.json("hook", "SessionStart") == {}
    mnemo.save("The audit log lives in Postgres.", kind="fact")
    output = world.json("hook", "session-start")["hookSpecificOutput"]
    assert output["hookEventName"] == "SessionStart" and "audit log" in output["additionalContext"]
