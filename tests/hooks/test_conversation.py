"""How much one conversation is shown, and what is kept about it."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import mnemo
from mnemo.config import load_config
from mnemo.hooks import conversation, post_tool_use
from mnemo.hooks.call import Call
from tests.support.world import snapshot

SIGN = "src/billing/sign.py"
TOPICS = ("headers", "clocks", "padding", "unicode", "retries")


@pytest.fixture(autouse=True)
def notes(world, repo):
    world.make_vault(hooks={"user_prompt_submit": True})
    return [mnemo.save(f"sign.py is picky about {each}", kind="fact", on_duplicate="create") for each in TOPICS]


def test_three_at_a_time_each_once_and_again_after_compaction(answer, opening):
    assert [len(opening(SIGN, session_id="a")) for _ in range(3)] == [3, 2, 0]
    assert answer("UserPromptSubmit", session_id="a", prompt="why is sign.py picky about clocks?") == ""
    answer("SessionStart", session_id="a", source="resume")
    assert opening(SIGN, session_id="a") == []
    answer("SessionStart", session_id="a", source="compact")
    assert len(opening(SIGN, session_id="a")) == 3


def test_another_conversation_and_a_subagent_start_afresh(answer, opening):
    first = opening(SIGN, session_id="a")
    assert opening(SIGN, session_id="b") == opening(SIGN, session_id="a", agent_id="x") == first
    assert "picky about clocks" in answer("SubagentStart", session_id="a", agent_id="y")


@pytest.mark.parametrize(("budget", "notes_shown"), [(0, 0), (300, 2), (450, 3), (6000, 5)])
def test_the_budget_holds(world, repo, answer, budget, notes_shown):
    world.make_vault(hooks={"budget": budget})
    given = {"file_path": str(repo / SIGN)}
    said = "".join(answer("PostToolUse", session_id="a", tool_name="Read", tool_input=given) for _ in range(5))
    assert len(said) <= budget and said.count("picky") == notes_shown


def test_parallel_calls_do_not_repeat_a_note(hook, repo):
    def read(_):
        return hook("PostToolUse", session_id="a", tool_name="Read", tool_input={"file_path": str(repo / SIGN)})

    with ThreadPoolExecutor(4) as pool:
        said = "".join(pool.map(read, range(4)))
    assert max(said.count(each) for each in TOPICS) == 1


def test_being_shown_is_no_use_and_leaves_no_words_behind(world, opening, notes):
    before = snapshot(world.vault)
    assert opening(SIGN, session_id="a")
    assert snapshot(world.vault) == before and not (world.mnemo_home / "uses").exists()
    assert b"picky" not in b"".join(snapshot(world.mnemo_home / "conversations").values())


def test_records_are_few_and_cleared_away(world, opening, monkeypatch):
    monkeypatch.setattr(conversation, "MAX_CONVERSATIONS", 4)
    folder = world.mnemo_home / "conversations"
    for number in range(7):
        opening(SIGN, session_id=str(number))
    assert len(list(folder.iterdir())) == 4
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    opening(SIGN, session_id="new")
    assert len(list(folder.iterdir())) == 1


@pytest.mark.parametrize("damage", [b"{", b'{"version": 1, "notes": 3}'])
def test_a_damaged_record_starts_afresh(world, opening, damage):
    opening(SIGN, session_id="a")
    next((world.mnemo_home / "conversations").iterdir()).write_bytes(damage)
    assert len(opening(SIGN, session_id="a")) == 3


def test_an_answer_that_comes_too_late_uses_nothing_up(repo, opening):
    fields = {"session_id": "a", "tool_name": "Read", "tool_input": {"file_path": str(repo / SIGN)}}
    late = Call(load_config(), fields)
    late.deadline = 0
    with pytest.raises(mnemo.MnemoError, match="too long"):
        post_tool_use.respond(late)
    assert [len(opening(SIGN, session_id="a")) for _ in "ab"] == [3, 2]
