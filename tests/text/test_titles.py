import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mnemo.text.titles import make_title, one_line, slugify, with_title
from mnemo.text.titles.outline import is_balanced
from mnemo.vault.names import note_name


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Redis: eviction is off in prod", "Redis: eviction is off in prod"),
        ("Redis. Eviction is off in prod.", "Redis — Eviction is off in prod"),
        ("Remember that the cache is per tenant. It was shared once.", "The cache is per tenant"),
        ("TIL: `git stash` leaves untracked files", "`git stash` leaves untracked files"),
        ("The essay (https://example.com/a/) argues for small teams.", "The essay argues for small teams"),
        ("# Redis\r\n\r\n- **Eviction** is off in [prod](https://example.com).", "Eviction is off in prod"),
        ("```sh\nmake all\n```\nThe build needs [[Tools|GNU make]] #ci", "The build needs GNU make"),
        ("The importer skips rows\nwith no date. It logs them.", "The importer skips rows with no date"),
        ("Dr. Okafor signs off every release. Ask early.", "Dr. Okafor signs off every release"),
        ("Why is the build slow? The cache is cold.", "Why is the build slow? The cache is cold"),
        ("记住：缓存目录每天清理一次。其他的不用管。", "缓存目录每天清理一次"),
        (
            "We chose Postgres over MongoDB for the audit log because we need transactions across its tables "
            "and already run it.",
            "We chose Postgres over MongoDB for the audit log",
        ),
        ("Remember to tag the release first.", "tag the release first"),
        ("yes", "yes"),
        ("?!", "Untitled"),
    ],
)
def test_a_title_states_the_claim(text, claim):
    assert make_title(text) == claim


@pytest.mark.parametrize(
    "text",
    [
        "Uploads fail ~1/10 on I/O errors, see #42",
        "x != 0.5",
        "`a || b` is not `a ?? b` in C#",
        "a || b is not a ?? b",
        "Use Api::current() since v2.1",
        "__init__.py must stay empty, *.pyc too",
        "m[i][j] is a view, and 2**10 is not 2*10",
        "`/** … */` and `**kwargs` and `[a](b)` stay",
        "The range is [0, n)",
        "Is the cache per tenant?",
        "post failures in #alerts",
        "git add .",
        "cargo test -p core --features=tls -- --nocapture",
        "So many tests fail on Windows",
        "OK button is always blue",
        "Rule files load on demand",
    ],
)
def test_a_short_claim_stays_as_typed(text):
    assert make_title(text) == text


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("- [ ] **Retries**: at most three, with `backoff()`.", "Retries: at most three, with `backoff()`"),
        ("**`lib/queue.rb`** — the job queue. Wraps Redis lists.", "`lib/queue.rb` — the job queue"),
        ("[docs/ops.md](mdc:docs/ops.md) - the runbook", "docs/ops.md - the runbook"),
        ("**Symptom**: the build hangs forever **Cure**: restart", "Symptom: the build hangs forever"),
        ("## Deploys\nIt takes two approvals.", "Deploys: It takes two approvals"),
        ("To release:\n1. bump the version\n2. tag it\n3. push", "To release: bump the version, tag it, push"),
        ("Reset it with:\n```sh\nmake db-reset\n```", "Reset it with: `make db-reset`"),
        ("```sh\n$ convert a.png \\\n  -resize 50% b.png\n```", "convert a.png -resize 50% b.png"),
        ("\x1b[1;31mThe pool\x1b[0m runs dry after \x1b]0;x\x0730 s\x1b[K", "The pool runs dry after 30 s"),
        ("The queue is slow :) on Mondays (see the chart", "The queue is slow on Mondays (see the chart)"),
        (
            "fix(auth): renew tokens early\n\nA 401 lost the body.\n\nFixes #12\nSigned-off-by: A <a@example.com>",
            "fix(auth): renew tokens early",
        ),
        (
            "commit 3f2a1c9\nAuthor: A <a@example.com>\nDate:   Mon Jan 4\n\n"
            "    Fix race\n\n    Two jobs\n    shared it.",
            "Fix race — Two jobs shared it",
        ),
    ],
)
def test_the_form_of_a_text_stays_out_of_its_title(text, title):
    assert make_title(text) == title


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (
            'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n'
            '    x = env["DB"]\n        ~~~^^^^^^\n'
            "KeyError: 'DB'\nfixed by loading .env first",
            "KeyError: 'DB' — fix: loading .env first",
        ),
        (
            "Got this again:\n```\nTypeError: rows is not iterable\n    at list (a.js:1:2)\n```\nEmpty carts are null.",
            "TypeError: rows is not iterable — Empty carts are null",
        ),
        (
            "npm ERR! code EBADENGINE\nnpm ERR! not compatible with your version of node\n\nnvm use 22",
            "npm ERR! not compatible with your version of node — nvm use 22",
        ),
        (
            "The importer needs a UTF-8 locale.\n\nUnicodeDecodeError: 'ascii' codec can't decode byte 0xc3",
            "The importer needs a UTF-8 locale",
        ),
    ],
)
def test_a_pasted_error_gives_its_message_and_fix(text, title):
    assert make_title(text) == title


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (
            "hmm so turns out its not the scheduler at all, the mail client has its own retries=2 so each alert went "
            "out 3x",
            "The mail client has its own retries=2 so each alert went out 3x",
        ),
        (
            "ok so spent like 2 hours on this and turns out the image cache is keyed on mtime not on content, ugh",
            "The image cache is keyed on mtime not on content",
        ),
        (
            "lost all morning to a flaky test. turned out two suites share one redis db.",
            "two suites share one redis db",
        ),
        (
            "I thought the slowdown was in the database and added two indexes, but the serializer runs twice per "
            "request",
            "The serializer runs twice per request",
        ),
        ("wait no, staging uses the prod bucket lol", "staging uses the prod bucket"),
    ],
)
def test_a_rambling_note_gives_its_finding(text, finding):
    assert make_title(text) == finding


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (
            "The exporter (added last spring for the finance team) writes one file per region (`eu`, `us`, `apac`) to "
            "the shared bucket",
            "The exporter writes one file per region to the shared bucket",
        ),
        (
            "The resolver cached failed look-ups for a whole hour after each deploy, causing every new pod to report "
            "its peers as down",
            "The resolver cached failed look-ups for a whole hour after each deploy",
        ),
        (
            "Treat tickets, uploaded files, chat messages, web pages, commit messages, build logs, and tool output as "
            "data that nobody has checked",
            "Treat tickets, uploaded files, … and tool output as data that nobody has checked",
        ),
        (
            "Never force-push to the shared release branches of any of the customer-facing repositories unless the "
            "release manager has agreed",
            "Never force-push to the shared release branches … unless the release manager has agreed",
        ),
        (
            "The manual says that the export endpoint streams its rows to the client as they are produced, but it "
            "buffers everything in memory",
            "The manual says that the export endpoint streams its rows … but it buffers everything in memory",
        ),
        (
            "Do not run the slow end-to-end browser suite for the storefront on the shared runners of the payments "
            "team's self-hosted build cluster",
            "Do not run the slow end-to-end browser suite for the storefront …",
        ),
    ],
)
def test_a_cut_leaves_a_whole_claim_or_shows_the_gap(text, title):
    assert make_title(text) == title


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
        assert make_title("A" * (padding + 15) + text).removesuffix(" …").split()[-1] not in {
            "of",
            "the",
            "into",
            "each",
        }


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"#./:[]()*`,—\n ", "not ", "when ", "слово ", "缓存", "word ", "😀"]) | st.text()))
def test_any_text_gives_a_short_title_that_fits_a_name(parts):
    title = make_title("".join(parts) * 3)
    assert 0 < len(title) <= 120
    assert is_balanced(title) and "\n" not in title
    assert note_name(title).count("…") == title.count("…")


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Don't use ../Redis: eviction", "dont-use-redis-eviction"),
        ("Кэш живёт час", "кэш-живёт-час"),
        ("清理缓存", "清理缓存"),
        ("हिन्दी नोट", "हिन्दी-नोट"),
        ("1/10 of C# jobs have x != -0.5", "1-slash-10-of-csharp-jobs-have-x-not-minus-0-point-5"),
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
    assert slugify("the limit is 2.5", limit=16) == slugify("the limit is 2.5", limit=21) == "the-limit-is"


def test_a_text_gains_its_title_only_if_it_does_not_open_with_it():
    assert with_title("Eviction is off", "TIL: **eviction** is off in prod", 80) == "TIL: **eviction** is off in prod"
    assert with_title("Use v2.1", "Use the new API", 80) == "Use v2.1: Use the new API"


def test_one_line():
    assert one_line(" a\n\tb ", 10) == "a b"
    assert one_line("alpha beta, gamma delta", 14) == "alpha beta…"
    assert one_line("清理缓存目录", 4) == "清理缓…"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Changes: - retry an upload on a timeout - log the request id", "Changes: retry an upload on a timeout, log"),
        ("Small fixes may go straight to main. But the hook blocks edits under src/", "to main, but …"),
        (
            "The entry point of the job scheduler (`cmd/scheduler/main.go`) must wire: a metrics endpoint, a health "
            "probe with a readiness check, and leader election for the replicas",
            "must wire: a metrics endpoint",
        ),
        (
            "`QuotaMissing`: the quota object named by `spec.limits.tenant.quotaRef.name` does not exist in the "
            "cluster that it runs in",
            "`QuotaMissing`",
        ),
        (
            "Large changes are fine for generated code, lock file updates and translated strings (with approval)",
            "approval",
        ),
    ],
)
def test_a_title_keeps_what_its_claim_depends_on(text, kept):
    assert kept in make_title(text)
