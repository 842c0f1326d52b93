import pytest

import mnemo
from mnemo.config import load_config
from mnemo.hooks.call import Call
from mnemo.hooks.user_prompt_submit import respond
from tests.support.world import note_of, write_files

LOG = "".join(f"worker {n} finished batch alpha{n} in queue beta{n}\n" for n in range(2000))


@pytest.fixture(autouse=True)
def gotcha(world, repo):
    world.make_vault(hooks={"user_prompt_submit": True})
    mnemo.save("The audit log lives in Postgres because we query its JSON.", kind="decision")
    return mnemo.save("Stripe webhook signatures fail unless the raw body is verified.", kind="gotcha")


def ask(prompt):
    return [line for line in respond(Call(load_config(), {"prompt": prompt})).splitlines() if line.startswith("- ")]


@pytest.mark.parametrize(
    "prompt",
    [
        "stripe webhook",
        "Why is the Stripe webhook signature failing?",
        f"{LOG}That is the output. Could the Stripe webhook signature be why it broke yesterday?",
    ],
    ids=["words", "question", "long"],
)
def test_a_strong_match_is_given_once(hook, prompt):
    answer = hook("UserPromptSubmit", prompt=prompt)
    assert answer.count("raw body") == 1 and "audit" not in answer and answer.startswith("<mnemo-notes>")


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "yes, go on",
        "Add a log line to the parser",
        "Make the body text of the landing page larger",
        "The tests fail. Stripe the table rows in grey. Log each query time. My email signature is too long.",
        '"NEAR( * OR title: \ud800',
        "<task-notification>Stripe webhook signatures fail</task-notification>",
        "/mnemo:save Stripe webhook signatures fail",
        pytest.param(LOG, id="log"),
    ],
)
def test_otherwise_it_is_silent(prompt):
    assert ask(prompt) == []


def test_it_is_off_unless_asked_for(world):
    world.make_vault()
    assert ask("stripe webhook") == []


def test_three_at_most(world):
    write_files(world.vault, {f"Kafka consumer lag {n}.md": f"Cause {n}, password=Xk29fj20dLq" for n in range(6)})
    lines = ask("kafka consumer lag")
    assert len(lines) == 3 and all("[REDACTED]" in line for line in lines)


def test_a_private_note_stays_out_with_its_copies(world, gotcha):
    path = note_of(gotcha)
    path.write_text(path.read_text(encoding="utf-8").replace("---\n", "---\nprivate: true\n", 1), encoding="utf-8")
    write_files(world.vault, {"Stripe webhook keys.md": "---\nprivate: true\nThe frontmatter is not closed."})
    assert ask("stripe webhook") == []


def test_a_corrected_note_gives_way_to_its_successor(world, gotcha):
    new, path = mnemo.save("Payments now arrive by polling.", kind="fact"), note_of(gotcha)
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace("---\n", f"---\nsuperseded_by: {new.id}\n", 1), encoding="utf-8")
    assert [line.partition(" (")[0] for line in ask("stripe webhook")] == ["- Payments now arrive by polling."]


def test_another_projects_note_stays_out(world):
    mnemo.save("Kafka consumers rebalance on every deploy.", kind="fact", cwd=world.make_repo("blog", {"a": "b"}))
    assert ask("why do kafka consumers rebalance?") == []


def test_a_question_about_a_choice_finds_it_under_another_verb():
    mnemo.save("We chose River over Redis queues because jobs commit with their data.", kind="decision")
    assert len(ask("why did we pick River?")) == 1
