"""Nothing is retired unread unless its conflict is sure."""

import pytest

import mnemo
from mnemo.relations.relation import is_sure_conflict, judge
from tests.relations.test_relation import DISTINCT, DUPLICATES, RUNBOOK
from tests.support.mcp_client import connected
from tests.support.world import CHECKOUT, note_of, properties_of

SURE = ("Session cookies expire after 14 days.", "Session cookies expire after 30 days.")
UNSURE = ("the admin ui uses bootstrap", "the admin ui uses sso now")
OTHER_NEWS = [
    ("Platform owns the release process, ping them first", "releases moved to thursdays"),
    ("SRE runs the incident reviews, talk to Noor before scheduling one", "incident reviews moved to fridays"),
    ("Mobile maintains the push gateway, check with them first", "push gateway switched to http2"),
]
REVERSALS = [
    (
        "we're sticking w/ curl crate instead of reqwest bc of system proxy + NTLM support on windows",
        "actually we switched to reqwest last week, curl is gone",
    ),
    ("kept moment rather than dayjs cos the timezone plugin was flaky on safari", "we ditched moment for dayjs"),
    ("using celery not rq for the mail queue, rq kept dropping jobs", "mail queue runs on rq now, celery is gone"),
]


def is_superseded(receipt):
    return "superseded_by" in properties_of(note_of(receipt))


def test_most_informal_conflicts_are_sure_and_nothing_else_is():
    lines = (CHECKOUT / "scripts/training/relation_data/informal.txt").read_text(encoding="utf-8").splitlines()[1:]
    rows = [line.split(" | ") for line in lines]
    assert sum(is_sure_conflict(old, conflict) for old, conflict, _ in rows) >= 0.6 * len(rows)
    others = [*((old, other) for old, _, other in rows), *DUPLICATES, *DISTINCT]
    assert [pair for pair in others if is_sure_conflict(*pair)] == []


def test_the_same_sentence_with_another_amount_is_a_sure_conflict():
    assert is_sure_conflict(*(f"Ephemeral nodes are deleted after {n} minutes of inactivity." for n in (30, 5)))


def test_one_sentence_is_no_sure_ground_to_retire_a_long_note():
    sentence = "The settlement export is sent to the bank at 16:00."
    assert (judge(RUNBOOK, sentence)[0], is_sure_conflict(RUNBOOK, sentence)) == ("conflict", False)
    assert is_sure_conflict(RUNBOOK, RUNBOOK.replace("18:00", "16:00"))


@pytest.mark.parametrize(("old", "new"), OTHER_NEWS)
def test_news_of_something_that_a_note_only_mentions_is_no_conflict(world, old, new):
    mnemo.save(old, kind="fact")
    mnemo.save(new, kind="fact")
    assert world.json("resolve", "--auto") == {"settled": [], "conflicts": [], "left": []}


@pytest.mark.parametrize(("old", "new"), REVERSALS)
def test_a_reversed_choice_is_superseded_or_flagged(world, old, new):
    first, second = mnemo.save(old, kind="decision"), mnemo.save(new, kind="correction")
    assert is_superseded(first) or properties_of(note_of(second))["conflicts_with"] == [first.id]


def test_auto_settles_what_is_sure_and_names_the_rest(world):
    sure, _, old, new = (mnemo.save(text, kind="fact") for text in (*SURE, *UNSURE))
    with connected() as agent:
        assert [pair["sure"] for pair in agent("resolve")["conflicts"]] == [True, False]
    result = world.json("resolve", "--auto")
    assert [is_superseded(each) for each in (sure, old, new)] == [True, False, False]
    reason = "it is not sure that they disagree"
    assert result["left"] == [{"new": note_of(new).name, "old": note_of(old).name, "reason": reason}]
    assert (len(result["settled"]), len(result["conflicts"])) == (1, 1)
    assert f"{note_of(old).name}: {reason}." in world.run("resolve", "--auto").stdout
    world.run("resolve", "--keep", new.id)
    assert is_superseded(old)


def test_auto_goes_by_what_the_notes_say_now(world):
    old, _ = (mnemo.save(text, kind="fact") for text in SURE)
    note_of(old).write_text(note_of(old).read_text().replace(SURE[0], "Session cookies are signed."))
    assert world.json("resolve", "--auto")["settled"] == []


@pytest.mark.parametrize("options", [{"kind": "correction"}, {"kind": "fact", "on_conflict": "auto"}])
def test_a_save_flags_a_conflict_that_is_not_sure(world, options):
    old, new = mnemo.save(UNSURE[0], kind="fact"), mnemo.save(UNSURE[1], **options)
    assert not is_superseded(old) and properties_of(note_of(new))["conflicts_with"] == [old.id]


def test_a_correction_does_not_retire_a_note_for_being_alike(world):
    old = mnemo.save("Staging keeps logs for 3 days.", kind="fact")
    mnemo.save("Production keeps logs for 30 days.", kind="correction")
    assert not is_superseded(old)


@pytest.mark.parametrize("options", [{}, {"on_conflict": "auto"}])
def test_a_long_new_note_does_not_lose_to_one_more_confident_sentence(world, options):
    old = mnemo.save("The settlement export is sent to the bank at 16:00.", kind="fact", confidence=1.0)
    new = mnemo.save(RUNBOOK, kind="fact", confidence=0.6, **options)
    world.run("resolve", "--auto")
    assert not is_superseded(new) and properties_of(note_of(new))["conflicts_with"] == [old.id]
