import pytest

from mnemo.routing.keywords import content_words, entities, suggest_tags, triggers


def vault_with(**counts):
    tags = {tag.replace("_", "-"): count for tag, count in counts.items()}
    return lambda candidates: {tag: tags[tag] for tag in candidates if tag in tags}


def test_content_words():
    assert content_words("The vendor’s key isn't [REDACTED], и Кэш für die Straße") == [
        "vendor",
        "key",
        "кэш",
        "strasse",
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Priya Nair owns billing and is away on Fridays; see ADR-007.", ["Priya Nair", "ADR-007"]),
        ("Use Redis for sessions. Small batches are cheaper.", ["Redis"]),
        ("we moved from mysql to postgres in March", ["MySQL", "Postgres"]),
        ("Go to the page and react quickly.", []),
        ("The worker is written in Go and built by GitHub Actions.", ["Go", "GitHub Actions"]),
        ("Call `Stripe.charge` in src/Billing/Api.py or get a KeyError, in UTF-8.", []),
        ("Die Datenbank für das Lager läuft auf Postgres, weil der Kunde es will.", ["Postgres"]),
        ("我们用Kafka传输订单", ["Kafka"]),
        ("The token is [REDACTED] now.", []),
    ],
)
def test_entities(text, names):
    assert entities(text) == names


def test_there_are_at_most_five_entities():
    assert len(entities("We run Redis, Kafka, Postgres, Docker, Vite, Django and Sentry.")) == 5


def test_tags_prefer_the_vaults_own_spelling():
    text = "The audit log keeps every webhook and all retries in Postgres."
    tags = suggest_tags(text, vault_with(audit_log=2, webhooks=9, retry=1, cooking=50))
    assert tags == ["audit-log", "webhooks", "retry"]


def test_tags_in_a_new_vault_are_topics():
    assert suggest_tags("We quickly decided to use Redis for sessions.", vault_with()) == ["redis", "session"]
    assert suggest_tags("缓存放在数据库里", vault_with()) == ["缓存", "数据库"]


def test_inline_tags_come_first_but_colours_and_issue_numbers_are_not_tags():
    assert suggest_tags("Buttons are #ff00aa since #123 in `#main` #design/ui", vault_with())[0] == "design/ui"


def test_triggers_lead_with_identifiers():
    text = "Stripe webhooks arrive late, so `handle()` in src/hooks.py raises StaleEventError. MAX_AGE is [REDACTED]."
    found = triggers(text, "Stripe webhooks arrive late")
    assert found == ["handle()", "src/hooks.py", "StaleEventError", "MAX_AGE", "Stripe", "webhook"]
