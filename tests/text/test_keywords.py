import pytest

from mnemo.text.keywords import is_ordinary, name_key, telling_stems
from mnemo.text.words import content_words


def test_content_words():
    assert content_words("The vendor’s key isn't [REDACTED], и Кэш für die Straße") == [
        "vendor",
        "key",
        "кэш",
        "strasse",
    ]


def test_telling_words_leave_out_what_any_text_might_say():
    text = "Use the helper in src/ledger.py to add 3 invoices, e.g. on Monday; see https://example.com"
    assert telling_stems(text) == {"ledger", "invoic"}


def test_ordinary_words():
    assert all(map(is_ordinary, ["forbidden", "counters", "administration", "spanish", "bool"]))
    assert not any(map(is_ordinary, ["marisol", "reqnroll", "redsys"]))


@pytest.mark.parametrize(
    ("one", "other"),
    [("retry-policies", "Retry Policy"), ("Café", "cafes"), ("The Build Process", "build_processes"), ("API", "api")],
)
def test_spellings_of_one_name(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize(("one", "other"), [("v1.2", "v12"), ("C", "C++"), ("C#", "C"), ("ข้าว", "ข่าว"), ("iOS", "IO")])
def test_different_names(one, other):
    assert name_key(one) != name_key(other)
