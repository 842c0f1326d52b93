"""The hooks with the input of Codex and Copilot CLI. `tests/plugin/` has the real programs."""

import json
import time

import pytest

import mnemo
from mnemo.config import load_config
from mnemo.hooks import events
from mnemo.hooks.call import Call
from tests.support.codex import patch
from tests.support.world import write_files

RULE = "Amounts are integer cents"
SIGN = "src/billing/sign.py"


def scoped(glob, text):
    return f'---\npaths: ["{glob}"]\n---\n- {text}\n'


@pytest.fixture(autouse=True)
def rule(repo):
    write_files(repo, {".claude/rules/billing.md": scoped("src/billing/**", RULE)})


@pytest.fixture
def send(repo):
    def run(agent, event, meta=None, **fields):
        call = Call(load_config(), {"cwd": str(repo), "session_id": "a", **fields}, None, agent, meta)
        said = events.answer(events.event_named(event), call)
        return said if isinstance(said, str) else f"refused: {said.reason}"

    return run


@pytest.fixture
def after(send):
    return lambda command, **fields: send(
        "codex", "PostToolUse", tool_name="Bash", tool_input={"command": command}, **fields
    )


def test_a_command_brings_the_rules_of_the_files_that_it_opens(after):
    opening = [
        f"sed -n '1,80p' {SIGN}",
        "cd src/billing && cat sign.py && pytest",
        "cat src/billing/*.py",
        f"rg -n -C 3 first {SIGN}",
        f"git show HEAD:{SIGN} | head",
        f"bash -lc 'head {SIGN}'",
        f"cat > {SIGN} <<'EOF'\nx\nEOF",
        f"wc -l < {SIGN}",
    ]
    passing = [
        f"ls {SIGN}",
        f"python {SIGN}",
        f"git add {SIGN}",
        f"echo 'cat {SIGN}'",
        f"rg {SIGN} README.md",
        f"rg -l first {SIGN}",
        "rg first src/billing",
        "cat src/billing/missing.py",
        f"(cd web && cat {SIGN})",
        "cat '",
    ]
    assert [each for each in (*opening, *passing) if RULE in after(each, session_id=each)] == opening


def test_a_rule_comes_once_and_again_when_it_changes_or_the_context_is_new(repo, send, after):
    assert RULE not in send("codex", "SessionStart")
    assert [RULE in after(f"cat {SIGN}") for _ in range(2)] == [True, False]
    send("codex", "SessionStart", source="resume")
    assert not after(f"cat {SIGN}", meta={"threadId": "a"})
    assert RULE in after(f"cat {SIGN}", meta={"threadId": "a subagent's"})
    send("codex", "SessionStart", source="compact")
    assert RULE in after(f"cat {SIGN}")
    write_files(repo, {".claude/rules/billing.md": scoped("src/billing/**", "Round half to even")})
    assert "half to even" in after(f"cat {SIGN}")


def test_a_rule_that_the_agent_has_read_for_itself_is_not_given(after):
    assert not after("cat .claude/rules/billing.md") and not after(f"cat {SIGN}")


def test_what_agents_md_has_in_full_is_not_given(world, repo, send, after):
    write_files(repo, {".claude/rules/all.md": "# Style\n\n## Tools\n- Ask @alice about `pnpm`\n", "CLAUDE.md": "Hi\n"})
    assert "pnpm" in send("codex", "SessionStart", session_id="b")
    world.run("rules", "sync")
    assert RULE in (repo / "AGENTS.md").read_text()
    assert not send("codex", "SessionStart") and not after(f"cat {SIGN}")
    assert not send("codex", "PreToolUse", tool_name="apply_patch", tool_input=adding("src/billing/new.py"))

    write_files(world.home, {".codex/config.toml": "project_doc_max_bytes = 50\n"})
    assert RULE in after(f"cat {SIGN}", session_id="cut off")
    (world.home / ".codex/config.toml").unlink()
    (repo / "CLAUDE.md").unlink()
    world.run("rules", "sync")
    assert RULE not in (repo / "AGENTS.md").read_text()
    assert not send("codex", "SessionStart", session_id="c") and RULE in after(f"cat {SIGN}", session_id="c")


def test_rules_that_do_not_fit_are_named_and_a_switch_stops_all(world, repo, send, after):
    write_files(repo, {".claude/rules/long.md": "- Be brief\n" * 3000, ".claude/rules/short.md": "- Use tabs\n"})
    said = send("codex", "SessionStart")
    assert "Use tabs" in said and "Be brief" not in said and ".claude/rules/long.md" in said
    world.configure({"hooks": {"rules": False}})
    assert not send("codex", "SessionStart", session_id="b") and not after(f"cat {SIGN}")


def adding(path):
    return {"command": patch(f"*** Add File: {path}", "+x").input}


def test_a_patch_waits_once_for_the_rules_of_any_of_its_files(send):
    given = {
        "command": patch("*** Add File: b.py", "+x", "*** Update File: a.py", "*** Move to: src/billing/a.py").input
    }
    said = [send("codex", "PreToolUse", tool_name="apply_patch", tool_input=given) for _ in range(2)]
    assert said[0].startswith("refused") and RULE in said[0] and "src/billing/a.py" in said[0] and not said[1]
    assert not send("codex", "PostToolUse", tool_name="apply_patch", tool_input=given)


@pytest.mark.parametrize("agent", ["codex", "copilot"])
def test_a_guard_refuses_only_what_a_patch_adds(world, repo, send, agent):
    mnemo.save(RULE, kind="rule", paths=["src/billing/**"], forbid=["float("])
    world.configure({"hooks": {"before_write": False}})
    (repo / SIGN).write_text("a = float(x)\n\nb = 1\n")

    def is_refused(*lines, end="\n"):
        text = patch(*lines).input.replace("\n", end)
        tool, given = ("apply_patch", {"command": text}) if agent == "codex" else ("Edit", text)
        return "It forbids `float(`" in send(agent, "PreToolUse", tool_name=tool, tool_input=given)

    update = f"*** Update File: {SIGN}"
    assert is_refused(update, "@@", "-b = 1", "+b = float(y)")
    assert is_refused(update, "@@ def f():", "+c = float(y)", "*** End of File", end="\r\n")
    assert is_refused("*** Delete File: README.md", f"*** Add File: {repo}/src/billing/a b.py", "+float(y)")
    assert not is_refused(update, "@@", " a = float(x)", "", "-b = 1", "+b = 2")
    assert not is_refused(update, "@@", "-a = float(x)", "+a = int(x)")
    assert not is_refused("*** Add File: web/a.py", "+float(y)", f"+*** Add File: {SIGN}", "+float(z)")


@pytest.mark.parametrize("code", [0, 3])
def test_only_a_failed_command_brings_the_note_with_its_error(world, send, after, code):
    mnemo.save("`Repository staging is not defined` means that the okapi is missing.", kind="fact")
    output = "Repository nightly is not defined"
    row = {"payload": {"item": {"type": "CommandExecution", "id": "call_1", "exit_code": code}}}
    transcript = write_files(world.base, {"t.jsonl": json.dumps(row) + '\n{"call_1'}) / "t.jsonl"
    in_codex = after("make", tool_response=output, tool_use_id="call_1", transcript_path=str(transcript))
    result = {"text_result_for_llm": f"{output}\n<shellId: 0 completed with exit code {code}>"}
    in_copilot = send("copilot", "PostToolUse", session_id="b", tool_name="read_bash", tool_result=result)
    assert ["okapi" in in_codex, "okapi" in in_copilot] == [bool(code)] * 2


def test_copilots_last_message_is_read_once_it_has_been_written(world, send, monkeypatch):
    def turn(text):
        rows = [("assistant.message", {"content": text}), ("hook.start", {"hookType": "agentStop"})]
        return "".join(json.dumps({"type": kind, "data": data}) + "\n" for kind, data in rows)

    earlier = turn("Done") + json.dumps({"type": "hook.end", "data": {"hookType": "agentStop"}}) + "\n"
    transcript = write_files(world.base, {"t.jsonl": earlier}) / "t.jsonl"
    whole = earlier + turn("I'll use Zod rather than Joi, since it infers types.")
    monkeypatch.setattr(time, "sleep", lambda _: transcript.write_text(whole))
    send("copilot", "Stop", transcript_path=str(transcript))
    assert "Zod" in (world.mnemo_home / "decisions.jsonl").read_text()


def test_copilot_is_given_only_the_rules_that_it_misses(world, repo, send):
    write_files(
        repo, {".claude/rules/old.md": scoped("/src/**", "Log each call"), ".claude/rules/a.md": "- Use tabs\n"}
    )
    write_files(world.claude_dir, {"rules/py.md": scoped("*.py", "Annotate types"), "rules/all.md": "- Be brief\n"})

    def view():
        said = send("copilot", "PostToolUse", tool_name="Read", tool_input={"path": str(repo / SIGN)})
        return [line for line in said.splitlines() if line.startswith("- ")]

    start = send("copilot", "SessionStart")
    assert "Be brief" in start and "Use tabs" not in start
    assert send("copilot", "SessionStart", source="resume") == start
    assert [view(), view()] == [["- Annotate types", "- Log each call"], []]
    assert not send("copilot", "PreCompact")
    assert view() == ["- Be brief", "- Annotate types", "- Log each call"]


@pytest.mark.parametrize("agent", ["codex", "copilot"])
def test_odd_input_is_survived(send, agent):
    for odd in (
        None,
        3,
        [],
        "[1",
        "\0\ud800",
        {"command": 1, "path": [], "input": "*** Begin Patch\n*** Add File: \0"},
    ):
        fields = dict.fromkeys(("tool_input", "tool_result", "tool_response", "transcript_path", "tool_use_id"), odd)
        for event in ("PreToolUse", "PostToolUse", "Stop"):
            assert not any(send(agent, event, tool_name=tool, **fields) for tool in ("Bash", "apply_patch", "Edit"))


def test_the_start_has_a_parent_folders_rules_and_no_excluded_one(world, repo, send):
    write_files(world.base, {".claude/rules/above.md": "- Sign every commit.\n"})
    settings = json.dumps({"claudeMdExcludes": ["**/off.md"]})
    write_files(repo, {".claude/rules/off.md": "- Write in Latin.\n", ".claude/settings.json": settings})
    said = send("codex", "SessionStart")
    assert ("Sign every commit" in said, "Latin" in said) == (True, False)
