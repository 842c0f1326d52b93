import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mnemo.relations.claims import read_claim
from mnemo.relations.relation import RELATIONS, judge
from mnemo.relations.vocabulary import ENGLISH_PATH, build_vocabulary

RUNBOOK = """Ledger runbook
The ledger service books every payment twice, once for each account. It runs in two regions behind one gateway.
The settlement export is sent to the bank at 18:00. Failed transfers are parked in a review queue for the finance team.
Reconciliation compares our totals with the statement and opens a ticket for any gap. Dashboards show open balances."""

DUPLICATES = [
    ("The lease lasts 120 seconds.", "The lease lasts two minutes."),
    ("The digest is sent at 14:00.", "The digest is sent at 2 pm."),
    ("A page holds 1,500 rows.", "A page holds fifteen hundred rows."),
    ("The proxy runs Nginx 1.26.", "The proxy runs Nginx 1.26.2."),
    ("The ledger is backed up daily.", "The ledger is backed up every 24 hours."),
    ("The ledger runs on Postgres.", "The ledger runs on Postgres 16 in Frankfurt."),
    ("Editing the lock file is forbidden.", "Never edit the lock file."),
    ("We indent with tabs.", "We indent with tabs, not spaces."),
    ("CI runs on Buildkite", "ci runs on buildkite."),
    ("Кэш живёт 10 минут.", "Кэш живёт десять минут."),
    ("Der Cache gilt 10 Minuten.", "Der Cache gilt zehn Minuten."),
    ("La caché dura 10 minutos.", "La caché dura diez minutos."),
    ("缓存保留25分钟。", "缓存保留二十五分钟。"),
    (RUNBOOK, RUNBOOK + " Ask finance first."),
]
CONFLICTS = [
    ("The lease lasts 30 seconds.", "The lease lasts 30 minutes."),
    ("The linter needs Python 3.1.", "The linter needs Python 3.10."),
    ("The digest is sent at 9 am.", "The digest is sent at 9 pm."),
    ("The digest is sent on Mondays.", "The digest is sent on Thursdays."),
    ("Service 12 listens on port 8012.", "Service 12 listens on port 8013."),
    ("The printer is on floor 3.", "The printer is on floor 4."),
    ("Weights are stored in grams.", "Weights are stored in kilograms."),
    ("Old branches are deleted after a merge.", "Old branches are kept after a merge."),
    ("The exporter supports streaming.", "The exporter doesn’t support streaming."),
    ("The exporter supports streaming.", "The exporter does NOT support streaming."),
    ("Compression is enabled for exports.", "Compression is disabled for exports."),
    ("Seed the database before migrating.", "Seed the database after migrating."),
    ("The freezer is kept at -5 degrees.", "The freezer is kept at 5 degrees."),
    ("The engine is written in C++.", "The engine is written in C#."),
    ("We use Redis for locks.", "We used to use Redis for locks."),
    ("Marisol owns the ledger.", "Viktor owns the ledger."),
    ("The gateway calls the ledger.", "The ledger calls the gateway."),
    ("The pool has a minimum of 2 and a maximum of 10.", "The pool has a minimum of 10 and a maximum of 2."),
    ("Кэш живёт 10 минут.", "Кэш живёт два часа."),
    ("Der Export unterstützt Streaming.", "Der Export unterstützt kein Streaming."),
    ("La caché dura 10 minutos.", "La caché dura dos horas."),
    ("导出支持压缩。", "导出不支持压缩。"),
    (RUNBOOK, "The settlement export is sent to the bank at 16:00."),
    (RUNBOOK, RUNBOOK.replace("18:00", "16:00")),
]
DISTINCT = [
    ("Service 12 listens on port 8012.", "Service 13 listens on port 8013."),
    ("The freezer in room 3 holds 20 samples.", "The freezer in room 4 holds 30 samples."),
    ("Viktor is working on ticket 12.", "Viktor is working on ticket 13."),
    ("Marisol admires Viktor's patience.", "Viktor admires Marisol for her patience."),
    ("Shard 1 holds archived orders.", "Shard 2 holds archived orders."),
    ("node-a1 has 8 GB of memory.", "node-b2 has 16 GB of memory."),
    ("Staging keeps logs for 3 days.", "Production keeps logs for 30 days."),
    ("The ledger service retries twice.", "The mailer service retries five times."),
    ("Marisol owns the ledger.", "Marisol owns the mailer."),
    ("Marisol likes sailing.", "Viktor likes sailing."),
    ("Viktor went to a concert on Monday.", "Viktor went to a concert on Saturday."),
    ("The ledger supports JSON.", "The ledger supports XML."),
    ("We use Redis for locks.", "We might use Redis for locks."),
    ("Plan A costs 10 euros.", "Plan B costs 20 euros."),
    ("На проде три реплики.", "На стейджинге две реплики."),
    ("生产环境有三个副本。", "测试环境有两个副本。"),
    (RUNBOOK, "The ledger service does not run on weekends."),
    (RUNBOOK, "The payroll export is sent to the accountant at 16:00."),
    (RUNBOOK, RUNBOOK.replace("Ledger", "Wallet").replace("ledger", "wallet").replace("18:00", "16:00")),
    (RUNBOOK * 10 + "The limit is 5.", RUNBOOK * 10 + "The limit is 6."),
    ("", ""),
    ("!!!", "???"),
]


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        (*pair, relation)
        for pairs, relation in zip((DUPLICATES, CONFLICTS, DISTINCT), RELATIONS, strict=True)
        for pair in pairs
    ],
    ids=lambda value: value[-40:],
)
def test_relation_either_way_round(old, new, relation):
    assert (judge(old, new)[0], judge(new, old)[0]) == (relation, relation)


@pytest.mark.parametrize(("old", "new"), CONFLICTS + DISTINCT, ids=lambda value: value[-40:])
def test_likeness_alone_makes_no_duplicate(old, new):
    assert judge(old, new, likeness=1.0)[0] != "duplicate"


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("half an hour", "time:1800"),
        ("twenty five percent", "share:25"),
        ("1,5 GB", "size:1500000000"),
        ("12k", "number:12000"),
        ("12 am", "clock:0"),
        ("9:30pm", "clock:1290"),
        ("v2.10", "number:2.10"),
        ("三百二十秒", "time:320"),
    ],
)
def test_amounts(text, amount):
    assert [term.key for term in read_claim(text).terms] == [amount]


def test_study_pairs_by_words():
    lines = Path(__file__).with_name("study-pairs.txt").read_text(encoding="utf-8").splitlines()[1:]
    verdicts = Counter(
        (relation, judge(old, new)[0])
        for old, *news in (line.split(" | ") for line in lines)
        for new, relation in zip(news, RELATIONS, strict=True)
    )
    assert sum(verdicts[relation, relation] for relation in RELATIONS) / verdicts.total() >= 0.85
    assert verdicts["conflict", "duplicate"] + verdicts["related", "duplicate"] == 0


def test_the_ready_english_lists_match_their_source():
    ready = json.loads(Path(ENGLISH_PATH).read_text(encoding="utf-8"))
    assert ready == list(build_vocabulary("en")), "run scripts/training/train_relations.py"


@pytest.mark.parametrize(("new", "loads"), [("Lunch is at noon.", False), ("The lease lasts an hour.", True)])
def test_claims_are_read_only_for_close_texts(new, loads):
    code = f"from mnemo.relations.relation import judge; judge('The lease lasts a minute.', {new!r})"
    code += "; import sys; print('mnemo.relations.claims' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == str(loads)


WORDS = "not no a every 5 -5 1.2.3 9:99 1,2 ٣ ² half hundred pm # , . prefer to with is Ana 不 十 点 не der 😀 \n -"
TEXTS = st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=4), max_size=30).map(" ".join)


@settings(max_examples=200)
@given(TEXTS, TEXTS, st.none() | st.floats(-0.2, 1))
def test_any_texts_get_a_verdict(old, new, likeness):
    relation, score = judge(old, new, likeness)
    assert relation in RELATIONS
    assert 0 <= score <= 1


@pytest.mark.parametrize("unit", ["9", "1.", "a-", "not ", "十", "hundred ", "a. "])
@pytest.mark.parametrize("count", [70, 200_000])
def test_runs_of_one_thing_are_no_duplicates_of_a_fact(unit, count):
    assert judge(unit * count, "The limit is 9 hundred.")[0] == "related"
