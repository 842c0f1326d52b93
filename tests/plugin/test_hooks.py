"""Notes, rules and guards as they reach the model in the real Claude Code."""

import json

import pytest

import mnemo
from tests.support.claude_code import Call, read, run_claude
from tests.support.plugin import WAIT
from tests.support.world import git

RULE = "Amounts are integer cents"


@pytest.fixture
def run(world, repo, install):
    install()
    return lambda *steps, **options: run_claude(world, repo, steps, env=WAIT, **options)


def bash(command):
    return Call("Bash", {"command": command})


def write(path, content="x = 1\n"):
    return Call("Write", {"file_path": str(path), "content": content})


def first_seen(session, text):
    return next((turn for turn in range(len(session.requests)) if text in session.seen(turn)), None)


def test_notes_come_with_a_prompt_a_file_and_a_failure_once_and_again_after_compaction(world, repo, run):
    world.configure({"hooks": {"session_start": False, "user_prompt_submit": True}})
    mnemo.save("Stripe webhook signatures fail unless the raw body is verified.", kind="fact")
    mnemo.save("sign.py is not thread safe.", kind="fact")
    mnemo.save("`Repository staging is not defined` means that the okapi is missing.", kind="fact")
    mnemo.save("`Bucket quota exceeded for tenant` means that the tapir is full.", kind="fact")
    sign = repo / "src/billing/sign.py"
    sign.write_text("second\n")
    git(repo, "commit", "-qam", "Change signing")
    session = run(
        read(repo / "web/app.ts"),
        read(sign),
        bash("printf 'Repository nightly %s defined' 'is not'; exit 3"),
        bash("sh -c 'printf \"error: Bucket quota %s for tenant 7\" exceeded; exit 3' | tail -3; true; test 1"),
        Call("Edit", {"file_path": str(sign), "old_string": "second", "new_string": "third"}),
        prompt="Why does the Stripe webhook signature fail?",
    )
    assert [first_seen(session, each) for each in ("raw body", "thread safe", "okapi", "tapir")] == [0, 2, 3, 4]
    assert session.seen().count("thread safe") == 1 and "[code changed since: src/billing/sign.py]" in session.seen()
    assert "memory__hook" not in json.dumps(session.requests) and "hook" not in session.stderr

    assert run(read(sign), args=["--continue"]).seen().count("thread safe") == 1
    run("A summary.", prompt="/compact", args=["--continue"])
    assert first_seen(run(read(sign), args=["--continue"]), "thread safe") == 1


def test_a_subagent_gets_the_digest(run):
    mnemo.save("The audit log lives in Postgres.", kind="fact")
    session = run(Call("Agent", {"description": "Look", "prompt": "Look for zebras", "subagent_type": "Explore"}))
    own = [turn for turn, each in enumerate(session.requests) if "zebras" in json.dumps(each["messages"][0])]
    assert own and all("audit log lives in Postgres" in session.seen(turn) for turn in own)


def test_a_scoped_rule_comes_before_the_first_write_unless_it_has_loaded(world, repo, run):
    mnemo.save(RULE, kind="rule", paths=["src/billing/**"])
    mnemo.save("Handlers return JSON", kind="rule", paths=["src/api/**"])
    new = repo / "src/billing/new.py"
    session = run(
        write(new, "first"), write(new, "second"), read(repo / "src/api/orders.py"), write(repo / "src/api/b.py")
    )
    results = session.tool_results()
    assert [bool(each.get("is_error")) for each in results] == [True, False, False, False]
    assert RULE in json.dumps(results[0]) and new.read_text() == "second"
    assert [each["loaded"] for each in world.json("rules", "list")["rules"]] == [1, 1]


def test_guards_refuse_a_command_and_an_edit(world, repo, run):
    mnemo.save("Use pnpm, not npm", forbid_command=["npm install"], paths=["**"])
    mnemo.save(RULE, paths=["src/billing/**"], forbid=["float("])
    sign = repo / "src/billing/sign.py"
    session = run(
        bash("touch ran && npm install"),
        bash("echo 'npm install' pnpm install"),
        read(sign),
        Call("Edit", {"file_path": str(sign), "old_string": "first", "new_string": "float(x)"}),
        Call("Edit", {"file_path": str(sign), "old_string": "first", "new_string": "int(x)"}),
    )
    results = session.tool_results()
    assert [bool(each.get("is_error")) for each in results] == [True, False, False, True, False]
    assert "Use pnpm, not npm" in json.dumps(results[0]) and RULE in json.dumps(results[3])
    assert (sign.read_text(), (repo / "ran").exists()) == ("int(x)\n", False)


def test_a_hook_that_fails_lets_the_call_go_on(world, repo, run):
    mnemo.save(RULE, kind="rule", paths=["src/billing/**"])
    (world.mnemo_home / "config.json").write_text("{")
    assert not run(write(repo / "src/billing/new.py")).tool_results()[0].get("is_error")
