import json
from pathlib import Path

import pytest

from mnemo.classify.decisions import find_decisions

# Model-written and model-labelled. Tune to the `tuning` part only.
MESSAGES = [json.loads(line) for line in Path(__file__).with_name("agent-messages.jsonl").read_bytes().splitlines()]


def test_precision_and_recall_on_held_out_messages():
    held_out = [each for each in MESSAGES if each["part"] == "held-out"]
    spotted = [each["decision"] for each in held_out if find_decisions(each["message"])]
    assert sum(spotted) / len(spotted) >= 0.85
    assert sum(spotted) / sum(each["decision"] for each in held_out) >= 0.75


def test_no_known_false_alarm_returns():
    plain = [each["message"] for each in MESSAGES if each["part"] == "tuning" and not each["decision"]]
    assert [message for message in plain if find_decisions(message)] == []


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ("I'll use Zod rather than Joi, since it infers types", ("Zod", ["Joi"], "it infers types")),
        ("Done.\r\n- I’ll use `Zod` instead of Joi or Yup.\r\n", ("Zod", ["Joi", "Yup"], None)),
        ("I switched from moment to date-fns because it is smaller.", ("date-fns", ["moment"], "it is smaller")),
        ("Instead of polling, I used a websocket.", ("a websocket", ["polling"], None)),
        ("The driver blocks, so I went with a thread pool.", ("a thread pool", [], "The driver blocks")),
        ("I settled on cursors. They survive inserts.", ("cursors", [], "They survive inserts")),
        ("I chose JSON over HTTP rather than gRPC.", ("JSON over HTTP", ["gRPC"], None)),
    ],
)
def test_choice_alternatives_and_reason(message, parts):
    assert [decision[1:] for decision in find_decisions(message)] == [parts]


def test_one_message_gives_a_few_short_decisions_at_most():
    assert len(find_decisions("".join(f"I chose plan {n} over none.\n" for n in range(50)))) == 5
    assert find_decisions("I chose " + "a rather than " * 10_000) == []
