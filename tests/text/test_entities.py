import pytest

from mnemo.text.entities import entities


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Priya Nair owns billing and is away on Fridays; see ADR-007. Ask Priya.", ["Priya Nair", "ADR-007"]),
        ("Mark Osei owns the ledger.", ["Mark Osei"]),
        ("Use Redis for sessions. Small batches are cheaper.", ["Redis"]),
        ("we moved from mysql to postgres in March", ["MySQL", "Postgres"]),
        ("The worker is written in Go and built by GitHub Actions.", ["Go", "GitHub Actions"]),
        (
            "It is a Python FastAPI service on k8s, with Redis/Kafka.",
            ["Python", "FastAPI", "Kubernetes", "Redis", "Kafka"],
        ),
        ("Card payments in Spain go through Redsys.", ["Spain", "Redsys"]),
        ("Die Datenbank für das Lager läuft auf Postgres, weil der Kunde es will.", ["Postgres"]),
        ("我们用Kafka传输订单", ["Kafka"]),
        ("\x1b[31mNginx\x1b[0m drops the header.", ["nginx"]),
        ("We run Redis, Kafka, Postgres, Docker, Vite and Sentry.", ["Redis", "Kafka", "Postgres", "Docker", "Vite"]),
    ],
)
def test_names(text, names):
    assert entities(text) == names


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("we're on node 22 now", "Node.js"),
        ("go 1.22 changed loop variables", "Go"),
        ("Go has no sum types.", "Go"),
        ("the helm chart pins the image", "Helm"),
        ("Stripe sends each event twice.", "Stripe"),
        ("rewrote the importer in rust", "Rust"),
        ("The shop runs on Next 15.1.", "Next.js"),
        ("The gateway uses Spring Boot.", "Spring Boot"),
        ("The firmware is built with Make.", "Make"),
        ("Go to the page and react quickly.", None),
        ("React to alerts within the hour.", None),
        ("Make sure the next 20 rows go first. Next, spring the trap.", None),
        ("Click Next, then wait until Spring.", None),
        ("Sales peak on Black Friday.", None),
        ("Drain node 3 first; there is slack in the two windows.", None),
        ("Linear scans are fine, and swift.", None),
        ("The SDK is under Apache 2.0.", None),
    ],
)
def test_a_word_is_a_product_only_where_it_is_used_as_one(text, name):
    assert entities(text) == ([name] if name else [])


@pytest.mark.parametrize(
    "text",
    [
        "Call `Stripe.charge` in src/Billing/Api.py or get a KeyError, in UTF-8 with SHA-256.",
        "The token is [REDACTED] now.",
        "The call returns 403 Forbidden for an Int or a Bool.",
        "Move the checks into Account Use Cases, next to the CartViewModel.",
        "Write to customers in Spanish or Brazilian Portuguese.",
        "**Graceful Degradation:** it works offline.\n- **Redis Hygiene** — keys expire.",
        "## Zorblat Rollout Checklist\n\nkeys expire.",
        "Notes On The Kafka Rollout\n\nkeys expire.",
        "This is REALLY BAD, so DO NOT GO there. MAKE SURE of it.",
        'The talk "Taming Gnarly Monoliths" and [Gnarly Zorblats](https://example.com) say so.',
        "The seed has Ulrike, Tobiah, Oriel, Dashiell and Ximena in it.",
        "Meine Chefin verschiebt den Passwortwechsel.",
        "Schönes Wochenende!",
    ],
)
def test_capitals_that_name_nothing(text):
    assert entities(text) == []
