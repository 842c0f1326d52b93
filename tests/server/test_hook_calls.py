"""The hooks, as the plugin calls them on its server."""

import json
from concurrent.futures import ThreadPoolExecutor

import mnemo
from mnemo.changes.locks import write_lock
from tests.support.mcp_client import connected
from tests.support.model import sentence_model
from tests.support.waiting import eventually
from tests.support.world import note_of


def hook(agent, event, **fields):
    result = agent.raw("hook", hook_event_name=event, agent_id="", **fields)
    assert not result.is_error
    return json.loads(result.content[0].text).get("hookSpecificOutput", {})


def read(agent, repo):
    given = json.dumps({"file_path": str(repo / "src/billing/sign.py")})
    return hook(agent, "PostToolUse", cwd=str(repo), tool_name="Read", tool_input=given).get("additionalContext", "")


def test_the_model_is_not_offered_it(agent):
    assert "hook" not in agent.tools()


def test_it_does_not_wait_behind_a_tool(world, repo, agent):
    agent("save", text="sign.py is not thread safe", kind="gotcha")
    with ThreadPoolExecutor(1) as pool, write_lock():
        waiting = pool.submit(agent, "save", text="Builds need network access", kind="fact")
        eventually(lambda: len(list((world.mnemo_home / "locks").glob("parcel-*"))) > 1 or waiting.done())
        assert "thread safe" in read(agent, repo) and not waiting.done()


def test_a_note_that_was_just_made_private_is_not_shown(repo, agent):
    note = note_of(mnemo.save("sign.py is not thread safe", kind="fact"))
    eventually(lambda: "thread safe" in read(agent, repo))
    note.write_text(note.read_text().replace("\nkind:", "\nprivate: true\nkind:"))
    assert read(agent, repo) == ""


def test_whatever_fails_the_call_goes_on(world, repo, agent):
    assert hook(agent, "Nope") == hook(agent, "PreToolUse", tool_name="Write", tool_input="{", cwd="\0") == {}
    (world.mnemo_home / "config.json").write_text("{")
    assert hook(agent, "PreToolUse", tool_name="Bash", tool_input='{"command": "ls"}') == {}


def test_a_prompt_is_matched_by_meaning_once_the_model_is_warm(world, repo):
    world.make_vault(hooks={"user_prompt_submit": True}, semantic={"model": str(sentence_model())})
    mnemo.save("Our releases are cut every second Tuesday, from the main branch.", kind="fact")
    mnemo.save("The formatter is oxfmt, not Prettier any more.", kind="fact")
    prompt = {"cwd": str(repo), "prompt": "On which weekday is a release?"}
    assert world.run("hook", "UserPromptSubmit", stdin=json.dumps(prompt)).stdout == ""
    with connected(cwd=repo) as agent:
        eventually(lambda: "Tuesday" in str(hook(agent, "UserPromptSubmit", **prompt)))
        assert hook(agent, "UserPromptSubmit", cwd=str(repo), prompt="How do I center a div vertically?") == {}
        assert "oxfmt" in str(hook(agent, "UserPromptSubmit", cwd=str(repo), prompt="Do we still use Prettier here?"))
