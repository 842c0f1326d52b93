import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

from mnemo.classify import classifier
from mnemo.classify.classifier import KINDS, RECALL_KINDS, Verdict, classify, decide
from mnemo.errors import MnemoError

HELD_OUT = [json.loads(line) for line in Path(__file__).with_name("held-out.jsonl").read_bytes().splitlines()]


def scores(**chances):
    return [math.log(chances.get(kind, 1e-9)) for kind in KINDS]


def test_accuracy_on_held_out_texts():
    pairs = [(row, classify(row["text"])) for row in HELD_OUT]
    # An unsure rule is kept as a note, unless someone is there to ask.
    taken = ["recall" if verdict.unsure else verdict.route for _, verdict in pairs]
    route = sum(route == row["route"] for row, route in zip(HELD_OUT, taken, strict=True)) / len(pairs)
    kind = sum(verdict.kind == row["kind"] for row, verdict in pairs) / len(pairs)
    dropped = [verdict.route == "noop" for row, verdict in pairs if row["route"] != "noop"]
    unsure = [verdict.route == "rule" and verdict.unsure for row, verdict in pairs if row["route"] == "rule"]
    print(f"route {route:.3f}, kind {kind:.3f}, memories dropped {sum(dropped)} of {len(dropped)}")
    print(f"rules unsure {sum(unsure)} of {len(unsure)}")
    assert route >= 0.95
    assert kind >= 0.85
    assert sum(dropped) / len(dropped) < 0.01
    assert sum(unsure) / len(unsure) < 0.1


@pytest.mark.parametrize(
    ("chances", "verdict"),
    [
        ({"noop": 0.9, "gotcha": 0.1}, Verdict("noop", "noop", 0.9, False, "gotcha")),
        ({"noop": 0.6, "fact": 0.4}, Verdict("recall", "fact", 0.4, True, "fact")),
        ({"noop": 0.7, "fact": 0.3}, Verdict("recall", "fact", 0.3, True, "fact")),
        ({"rule": 0.9, "decision": 0.1}, Verdict("rule", "rule", 0.9, False, "decision")),
        ({"rule": 0.55, "fact": 0.45}, Verdict("rule", "rule", 0.55, True, "fact")),
        ({"rule": 0.4, "fact": 0.35, "gotcha": 0.25}, Verdict("recall", "fact", 0.35, True, "fact")),
        ({"fact": 0.36, "gotcha": 0.32, "insight": 0.32}, Verdict("recall", "fact", 0.36, True, "fact")),
        ({"source": 0.95, "fact": 0.05}, Verdict("recall", "source", 0.95, False, "source")),
    ],
)
def test_doubt_keeps_the_memory(chances, verdict):
    assert decide(scores(**chances)) == verdict


COMMIT_MESSAGE = """Retry refunds that the gateway times out on

The gateway answers 504 after 30 seconds, though it often completes the refund.
We took that for a failure, and support refunded the customer a second time.

- Look the refund up by its idempotency key before retrying
- Back off for up to five minutes
- Add a metric for refunds in doubt
- Remove the old polling job
- Update the runbook

Tested against the sandbox with a delayed response.
Refunds in doubt now show on the dashboard.

Fixes #412"""


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("remove dead code", "noop"),
        ("fix: handle empty config", "noop"),
        ("Initial commit", "noop"),
        ("`src/cli.ts` - CLI entry point", "recall"),
        ("uv run pytest tests/unit -x -q", "recall"),
        (COMMIT_MESSAGE, "recall"),
        ("Retries fail ~1/10 on I/O errors, see #3301", "recall"),
        ("login flakes on safari, see #88", "recall"),
        ("TODO: ask whether we can drop the old importer in Q3", "recall"),
        ("Use tabs", "rule"),
        ("we're on node 22 now", "recall"),
        ("api v1 is deprecated now", "recall"),
        ("Backends must be idempotent: delivering twice adds nothing", "rule"),
        ("tests must use a temp HOME", "rule"),
        ("When you touch Courier, rerun the fault harness", "rule"),
        ("Never log tokens; use the helper in src/utils/redact.rs", "rule"),
    ],
)
def test_the_registers_of_real_text(text, route):
    verdict = classify(text)
    assert verdict.route == route
    assert not (route == "rule" and verdict.unsure)


@pytest.mark.parametrize(
    "text",
    [
        "sqlite3.OperationalError: database is locked when running mnemo index. fix is to stop the watcher first",
        "Traceback (most recent call last):\n  File \"app.py\", line 3\nKeyError: 'TZ'\nFix: export TZ before starting",
    ],
)
def test_an_error_with_its_fix_is_a_gotcha(text):
    assert classify(text).kind == "gotcha"


def test_a_long_text_is_never_dropped():
    chatter = "ok thanks, running the tests again now. "
    assert classify(chatter).route == "noop"
    assert (classify(chatter * 10).route, classify(chatter * 10).unsure) == ("recall", True)


@pytest.mark.parametrize("variant", ["\ufeff{}.\r\n", "  {}  ", "{}."])
def test_the_way_a_text_was_saved_does_not_matter(variant):
    text = "Never write to the ledger table outside a transaction"
    assert classify(variant.format(text)) == classify(text.lower())
    assert classify(text).route == "rule"


@pytest.mark.parametrize("text", ["", "👍", "x", "\ud800 a", "a" * 64_000, "缓" * 21_000, "` " * 32_000], ids=len)
def test_any_text_gets_a_verdict(text):
    verdict = classify(text)
    assert verdict.kind in KINDS
    assert verdict.recall_kind in RECALL_KINDS
    assert 0 <= verdict.certainty <= 1


@pytest.mark.parametrize("content", [None, b"", classifier.WEIGHTS_TAG + b"cut short"])
def test_missing_or_damaged_weights_name_the_remedy(content, tmp_path, monkeypatch):
    path = tmp_path / "router.weights"
    if content is not None:
        path.write_bytes(content)
    monkeypatch.setattr(classifier, "WEIGHTS_PATH", str(path))
    classifier._weights.cache_clear()
    with pytest.raises(MnemoError, match="Reinstall mnemo"):
        classify("The cache is per tenant")


def test_classifying_needs_no_numpy():
    code = "import sys, mnemo.classify.classifier as c; c.classify('a b'); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
