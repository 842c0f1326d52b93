import json

import pytest

import mnemo
from tests.support.world import write_files

RULE = "Amounts are integer cents"


@pytest.fixture(autouse=True)
def rule(world, repo):
    mnemo.save("Keep commits small", kind="rule", rule_file="general.md", paths=["**"])
    mnemo.save(RULE, kind="rule", paths=["src/billing/**"], rule_file="billing.md")
    write_files(repo, {".claude/rules/general.md": "- Keep commits small\n"})
    return repo / ".claude/rules/billing.md"


@pytest.fixture
def write(answer, repo):
    def run(path="src/billing/new.py", tool="Write", session_id="a", **fields):
        given = {"file_path": str(repo / path), "content": "x = 1\n"}
        return answer("PreToolUse", tool_name=tool, tool_input=given, session_id=session_id, **fields)

    return run


@pytest.mark.parametrize("tool", ["Write", "Edit", "MultiEdit"])
def test_the_first_write_is_refused_once_with_the_scoped_rules(write, tool):
    assert write("web/app.ts", tool) == ""
    reason = write(tool=tool)
    assert reason.startswith("refused") and RULE in reason and "commits" not in reason and "paths:" not in reason
    assert write(tool=tool) == write("src/billing/sign.py", tool) == ""
    assert RULE in write(session_id="b") and RULE in write(agent_id="x")


def test_the_command_denies_in_the_hosts_form(hook, repo):
    said = hook("PreToolUse", session_id="a", tool_name="Write", tool_input={"file_path": "src/billing/new.py"})
    output = json.loads(said)["hookSpecificOutput"]
    assert (output["permissionDecision"], RULE in output["permissionDecisionReason"]) == ("deny", True)


@pytest.mark.parametrize("how", ["reported", "read", "compacted since", "in the transcript"])
def test_a_rule_that_was_seen_refuses_nothing(world, answer, opening, write, rule, how):
    transcript = world.base / "a.jsonl"
    transcript.write_text(json.dumps({"content": f"- {RULE}\n" if how == "in the transcript" else "hello"}))
    if how == "read":
        opening("src/billing/sign.py", session_id="a")
    elif how != "in the transcript":
        answer("InstructionsLoaded", session_id="a", file_path=str(rule), load_reason="path_glob_match")
    if how == "compacted since":
        answer("SessionStart", session_id="a", source="compact")
    assert write(transcript_path=str(transcript)) == ""


def test_it_cannot_loop_where_nothing_can_be_recorded(world, write):
    assert write(session_id="") == ""
    (world.mnemo_home / "conversations").write_text("in the way")
    assert write() == ""


def test_nested_and_user_level_rules_count_and_a_long_one_is_cut(world, repo, write):
    write_files(repo, {"web/.claude/rules/a.md": "- Ask the tapir\n" + "- Mind the gap\n" * 2000})
    write_files(world.claude_dir, {"rules/ts.md": '---\npaths: ["*.ts"]\n---\n- Ask the okapi\n'})
    reason = write("web/app.ts")
    assert "tapir" in reason and "okapi" in reason and "Read the file" in reason and len(reason) < 10_000


def test_it_can_be_switched_off(world, write):
    world.configure({"hooks": {"before_write": False}})
    assert write() == ""


def test_a_guard_refuses_every_time_and_rules_list_counts_both(world, repo, answer, write):
    mnemo.save("Never use floats", paths=["src/billing/**"], rule_file="billing.md", forbid=["float("])
    given = {"file_path": str(repo / "src/billing/new.py"), "content": "x = float(y)\n"}
    answer("SessionStart", session_id="a", source="startup")
    said = [answer("PreToolUse", session_id="a", tool_name="Write", tool_input=given) for _ in "ab"]
    assert [("Never use floats" in each, RULE in each, "will go through" in each) for each in said] == [
        (True, True, False),
        (True, False, False),
    ]
    assert write() == ""
    listed = world.json("rules", "list")["rules"]
    assert [(each["loaded"], [guard["fired"] for guard in each["guards"]]) for each in listed] == [(1, [2]), (1, [])]
    world.configure({"hooks": {"guards": False}})
    assert answer("PreToolUse", session_id="a", tool_name="Write", tool_input=given) == ""
