import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mnemo.routing.titles import make_title, one_line, slugify
from mnemo.vault.names import safe_name


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Redis: eviction is off in prod", "Redis: eviction is off in prod"),
        ("Redis. Eviction is off in prod.", "Redis — Eviction is off in prod"),
        ("Remember that the cache is per tenant. It was shared once.", "The cache is per tenant"),
        ("TIL: `git stash` leaves untracked files", "git stash leaves untracked files"),
        ("The essay (https://example.com/a/) argues for small teams.", "The essay argues for small teams"),
        ("# Redis\r\n\r\n- **Eviction** is off in [prod](https://example.com).", "Eviction is off in prod"),
        ("```sh\nmake all\n```\nThe build needs [[Tools|GNU make]] #ci", "The build needs GNU make"),
        ("The importer skips rows\nwith no date. It logs them.", "The importer skips rows with no date"),
        ("Dr. Okafor signs off every release. Ask early.", "Dr. Okafor signs off every release"),
        ("Why is the build slow? The cache is cold.", "Why is the build slow — The cache is cold"),
        ("记住：缓存目录每天清理一次。其他的不用管。", "缓存目录每天清理一次"),
        (
            "We chose Postgres over MongoDB for the audit log because we need transactions and already run it.",
            "We chose Postgres over MongoDB for the audit log",
        ),
        ("Remember to tag the release first.", "tag the release first"),
        ("yes", "yes"),
        ("?!", "Untitled"),
    ],
)
def test_a_title_states_the_claim(text, claim):
    assert make_title(text) == safe_name(claim)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        (
            "The nightly reconciliation job that copies invoices from the billing database to the warehouse "
            "must not run during the backup window.",
            "must not run during the backup",
        ),
        (
            "When you deploy the payments service to the production cluster in Frankfurt on a Friday, drain the queue.",
            "drain the queue",
        ),
        (
            "Kleppmann, Designing Data-Intensive Applications, Chapter 7: snapshot isolation allows write skew.",
            "snapshot isolation allows write skew",
        ),
        (
            "负责把账单数据库里的发票同步到数据仓库并且生成每日对账报表再发送给财务团队和审计团队的那个夜间批处理任务在备份窗口期间不能运行",
            "不能运行",
        ),
    ],
)
def test_a_late_point_survives_the_cut(text, point):
    assert point in make_title(text)


def test_a_cut_does_not_end_on_a_stop_word():
    text = "Invoices from every regional warehouse get copied each night into one of the ledgers of the parent company"
    for padding in range(30):
        assert make_title("A" * padding + text).split()[-1] not in {"of", "the", "into", "each"}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*"#./:[]()*`,—\n ", "not ", "when ", "слово ", "缓存", "word ", "😀"]) | st.text()))
def test_any_text_gives_a_short_safe_title(parts):
    title = make_title("".join(parts) * 3)
    assert 0 < len(title) <= 80
    assert len(title.encode()) <= 180
    assert not set(title) & set("#./:[]\n")


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Don't use ../Redis: eviction", "dont-use-redis-eviction"),
        ("Кэш живёт час", "кэш-живёт-час"),
        ("清理缓存", "清理缓存"),
        ("हिन्दी नोट", "हिन्दी-नोट"),
        ("???", "note"),
        ("CON", "con-note"),
        ("lpt1", "lpt1-note"),
    ],
)
def test_slugify(title, slug):
    assert slugify(title) == slug


def test_a_slug_is_cut_between_words():
    assert slugify("alpha beta gamma", limit=13) == "alpha-beta"
    assert slugify("alpha beta gamma", limit=10) == "alpha-beta"


def test_one_line():
    assert one_line(" a\n\tb ", 10) == "a b"
    assert one_line("alpha beta, gamma delta", 14) == "alpha beta…"
    assert one_line("清理缓存目录", 4) == "清理缓…"
