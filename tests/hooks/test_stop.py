import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

ZOD = "I'll use Zod rather than Joi, since it infers types."


def captured(world):
    return [json.loads(line) for line in (world.mnemo_home / "decisions.jsonl").read_bytes().splitlines()]


def test_a_decision_is_captured_once_and_silently(world, hook):
    for message in (f"Done. {ZOD} Tests pass.", ZOD, "I chose `zod` over Joi.", "All tests pass."):
        assert hook("Stop", last_assistant_message=message, session_id="c-1") == ""
    [draft] = captured(world)
    expected = {"version": 1, "choice": "Zod", "alternatives": ["Joi"], "reason": "it infers types", "text": ZOD}
    expected |= {"author": "claude", "conversation_id": "c-1", "weight": 0.6, "confidence": 0.4, "project": "shop"}
    expected |= {"anchored": False, "supersedes": None, "superseded_by": None}
    assert draft.items() >= expected.items() and draft["id"] and draft["date"]
    if os.name == "posix":
        assert (world.mnemo_home / "decisions.jsonl").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("secret", ["password=Xk29fj20dLq", "postgres://app:Xk29fj20dLq@db/shop"])
def test_secrets_are_masked(world, hook, secret):
    hook("Stop", last_assistant_message=f"I went with {secret} instead of a socket.")
    assert "[REDACTED]" in captured(world)[0]["choice"] and "Xk29" not in str(captured(world))


def test_hooks_at_once_lose_and_repeat_nothing(world, hook):
    messages = [f"I chose plan {n % 4} over none." for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda message: hook("Stop", last_assistant_message=message), messages))
    assert sorted(draft["choice"] for draft in captured(world)) == [f"plan {n}" for n in range(4)]


def test_recall_marks_a_draft_and_keeps_it_to_its_project(world, hook):
    namesake = world.make_repo("other/shop", {"other": "x"})
    hook("Stop", last_assistant_message=ZOD)
    [hit] = world.json("recall", "zod")["results"]
    assert (hit["draft"], hit["weight"], hit["kind"], hit["project"]) == (True, 0.6, "decision", "shop")
    assert "[draft]" in world.run("recall", "zod").stdout
    assert world.json("recall", "zod", cwd=namesake)["results"] == []
