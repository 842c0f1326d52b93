import pytest

from mnemo.text.triggers import triggers


def test_triggers_lead_with_identifiers():
    text = "Stripe webhooks arrive late, so `handle()` in src/hooks.py raises StaleEventError. MAX_AGE is [REDACTED]."
    found = triggers(text, "Stripe webhooks arrive late")
    assert found == ["handle()", "src/hooks.py", "StaleEventError", "MAX_AGE", "Stripe", "webhooks"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It was `x, 0, 5` and then `300`, `<<` or `main`.", []),
        ("Wrong since `np.clip(x, 0, 5)` came in.", ["np.clip"]),
        ("Names start with `I` and say what they do (`IClock`, `ITimeSource`).", ["IClock", "ITimeSource"]),
        ("Run `uv run pytest -k slow --maxfail=2` first.", ["uv run pytest", "--maxfail"]),
        ('It fails with "too many open files" or EMFILE.', ["too many open files", "EMFILE"]),
        ("EVERYTHING here is IMPORTANT, so NEVER skip it; ENSURE that.", []),
        ("Keep read/write and/or input/output apart, e.g. by hand.", []),
        ("**`lib/clock.rb`** — wraps time. **Known Limits:** none.", ["lib/clock.rb"]),
        ("Cache eviction is off for the OIDC client.", ["OIDC", "cache eviction"]),
        ("```\nvalue = rows[i]\nKeyError: 3\n```", ["KeyError"]),
        ("缓存放在数据库里", ["缓存", "数据库"]),
    ],
)
def test_a_trigger_is_something_to_look_up(text, found):
    assert triggers(text, "") == found


def test_a_given_title_adds_its_identifiers():
    assert triggers("It is slow.", "About load_rows") == ["load_rows"]
