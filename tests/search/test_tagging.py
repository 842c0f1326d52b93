import datetime
import json

import pytest

import mnemo
from mnemo.search.tagging import suggest_tags
from mnemo.workspace import Workspace
from tests.support.world import note_of, properties_of


def tags_in(world, text, tags, body=""):
    world.make_vault({f"Note {n}.md": f"---\ntags: [{tag}]\n---\n{body}" for n, tag in enumerate(tags.split())})
    return suggest_tags(text, Workspace().index())


def test_a_new_vault_gets_only_products():
    assert suggest_tags("We quickly decided to use Redis for sessions.", None) == ["redis"]
    assert suggest_tags("Marisol moved PostgreSQL and the C# client to k8s.", None) == [
        "postgres",
        "csharp",
        "kubernetes",
    ]
    assert suggest_tags("The nightly export skips empty invoices.", None) == []


def test_every_written_tag_is_kept():
    assert suggest_tags("On Redis. #design/ui #E2E #db #кэш #plan-2027", None) == [
        "design/ui",
        "e2e",
        "db",
        "кэш",
        "plan-2027",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Broken since #3301, #12b and #SHOP-12, at #L40 of commit #a1b2c3d.",
        "Buttons are #fff, #eee, #f0a or #ff00aa.",
        "#include <stdio.h>\n#ifdef DEBUG\n#error no\n#endif\n#pragma once",
        "Ask in #deploys, or the #support channel.",
        "Mount it on the #root div; #sidebar { top: 0 } hides it.",
        "See `#main`, page.html#intro and\n```\n#comment\n```",
    ],
)
def test_what_only_looks_like_a_tag(text):
    assert suggest_tags(text, None) == []


@pytest.mark.parametrize(
    ("text", "used", "tags"),
    [
        (
            "The audit log keeps every webhook and all retries.",
            "audit-log webhooks retry cooking",
            "audit-log webhooks retry",
        ),
        ("Postgres vacuums at night.", "postgresql", "postgresql"),
        ("Postgres vacuums at night.", "tech/postgres", "tech/postgres"),
        ("Sourdough needs a warm shelf.", "sourdough", "sourdough"),
        ("缓存放在数据库里", "缓存", "缓存"),
        ("The banner is too wide on phones. It was seen during billing work.", "billing", ""),
        ("Totals are off by a cent. Billing rounds twice, and billing owns the fix.", "billing", "billing"),
        ("Note that click events fire in two places, says the journal.", "note events places journal", ""),
        ("The health check reads the daily books.", "health daily books", ""),
        ("We go live next spring.", "go spring next", ""),
        ("Each atom has a source and a MOC.", "atom source moc", ""),
    ],
)
def test_a_vaults_tag_is_taken_when_the_text_is_about_it(world, text, used, tags):
    assert tags_in(world, text, used) == tags.split()


def test_an_everyday_word_is_taken_where_its_notes_use_it_alike(world):
    body = "Tickets for the jazz festival go on sale in May."
    assert tags_in(world, "Festival events need tickets.", "events", body) == ["events"]
    assert tags_in(world, "Keyboard events bubble.", "events", body) == []


def test_an_everyday_word_is_taken_within_the_project_that_uses_it(world):
    mnemo.save("Consumers must tolerate replays.", kind="fact", tags=["events"], project="shop")
    saved = (mnemo.save(f"Events carry {n} ids.", kind="fact", project=name) for n, name in enumerate(["blog", "shop"]))
    assert [properties_of(note_of(receipt))["tags"] for receipt in saved] == [["atom"], ["atom", "events"]]


def test_a_ghost_link_keeps_a_products_spelling(world):
    note = note_of(mnemo.save("The C# client talks to node 22.", kind="fact")).read_text()
    assert note.endswith("- [[C sharp]]\n- [[Node.js]]\n")


MONTH = """\
Redis evicts sessions when memory runs short.
The nightly export skips invoices with no lines.
we're on node 22 now
Marisol owns the tax tables.
Links turn #fff on hover since #3301.
Put #include <time.h> before the config header.
Stripe sends refund webhooks out of order.
Deploy questions go in #platform-help.
Terraform state lives in S3, one bucket per region.
Customers in Spain pay through Redsys.
**Root Cause:** the clock on the runner drifts.
NEVER restart the broker during a rebalance.
The C# client retries twice by default.
Safari drops the cookie after seven days.
Thumbnails are made lazily, on first view.
Postgres chooses a sequential scan under 200 rows.
The staging data is reset on Sundays.
GitHub Actions caches expire after a week.
Die Rechnungen werden nachts verschickt.
Сборка падает без переменной окружения.
缓存放在数据库里
Search ignores words shorter than three letters.
The helm chart pins the proxy image.
Coupons cannot be combined with gift cards.
pytest collects nothing if the folder has a dot.
Uploads over 20 MB time out behind nginx.
The audit trail is kept for six years.
Docker Compose starts the mail catcher too.
Phone numbers are stored without spaces.
The importer was rewritten in Go.
""".splitlines()


def test_a_month_of_saves_leaves_no_rare_tag_of_mnemos_own(world):
    days = (datetime.date.today() - datetime.timedelta(days) for days in range(len(MONTH)))
    batch = [{"text": text, "kind": "fact", "date": str(day)} for text, day in zip(MONTH, days, strict=True)]
    world.run("save", "--batch", "-", stdin="".join(json.dumps(each) + "\n" for each in batch))

    def rare_tags():
        return [each["target"] for each in world.json("health", "--check", "rare_tag")["findings"]]

    assert len(world.notes()) > len(MONTH)
    assert world.json("recall", "evicts", "--tag", "redis")["results"]
    assert rare_tags() == []
    world.run("save", "Parcels ship daily. #logistcs", "--kind", "fact")
    world.run("save", "Labels print twice.", "--kind", "fact", "--tag", "printers")
    assert sorted(rare_tags()) == ["logistcs", "printers"]
