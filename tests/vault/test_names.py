import unicodedata
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mnemo.textfile import fold
from mnemo.vault.links import scan
from mnemo.vault.names import clean_tags, name_problem, note_name, obsidian_url, safe_name, sync_conflict_original

AWKWARD_TEXT = st.text('aC1 .:/\\|#^[]*?"<>%`-=\n\u202e\u200de\u0301缓') | st.text()


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Node 20.1", "Node 20·1"),
        ("C# and F# on .NET", "C sharp and F sharp on dotNET"),
        ("Redis: eviction", "Redis - eviction"),
        ("The key is [REDACTED].", "The key is REDACTED"),
        ("Keep `.env` out of /src/api", "Keep env out of src-api"),
        ("Is p99 < 200 ms? See PR #12", "Is p99 under 200 ms See PR 12"),
        ("a -> b, e.g. this", "a → b, eg this"),
        ("../../x", "x"),
        ("CON", "CON note"),
        ("a\u202eb\x00\nc", "ab c"),
        ("Cafe\u0301 清理缓存", "Café 清理缓存"),
        ("???", "Untitled"),
        ("a\u1fefb", "ab"),  # a backtick, once normalised
        ("word " * 100, ("word " * 40).strip()),
        ("缓" * 100, "缓" * 66),
    ],
)
def test_safe_name_is_readable(title, name):
    assert safe_name(title) == name


@settings(max_examples=400)
@given(AWKWARD_TEXT, st.sampled_from([1, 30]))
def test_safe_name_is_a_stable_portable_link(title, repeats):
    name = safe_name(title * repeats)
    assert safe_name(name) == name == unicodedata.normalize("NFC", name)
    assert 0 < len(name.encode()) <= 200
    assert "." not in name
    assert name_problem(name + ".md") is None
    assert [link.target for link in scan(f"[[{name}]]").links] == [name]


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Redis: eviction is off.", "Redis - eviction is off"),
        ("Uploads fail ~1/10 on I/O, see #42", "Uploads fail ~1∕10 on I∕O, see ＃42"),
        ("x != 0.5", "x != 0·5"),
        ("`a || b` is not `a ?? b` in C#", "a ∣∣ b is not a ？？ b in C sharp"),
        ("Api::current() reads .env", "Api∶∶current() reads ·env"),
        ("Set `strict: true` and offset: -1", "Set strict∶ true and offset∶ -1"),
        ("2*3 is not 2^3, nor a[0]", "2∗3 is not 2ˆ3, nor a［0］"),
        ("p99 < 200 ms?", "p99 under 200 ms？"),
        ("--force needs git checkout --", "−−force needs git checkout −−"),
        ("git add .", "git add ·"),
        ("The key is [REDACTED]", "The key is REDACTED"),
        ("word " * 100, ("word " * 39).strip() + "…"),
    ],
)
def test_a_note_name_keeps_the_meaning(title, name):
    assert note_name(title) == name


@settings(max_examples=400)
@given(AWKWARD_TEXT, st.sampled_from([1, 30]), st.sampled_from(["", "Atom — ", "é" * 40]))
def test_a_note_name_is_a_portable_link(title, repeats, prefix):
    name = note_name(title * repeats, prefix)
    assert "." not in name
    assert name_problem(f"{name} (0123456789ab).md") is name_problem(f"{name}.md") is None
    assert [link.target for link in scan(f"[[{name}]]").links] == [name]


def test_fold_ignores_case_and_unicode_form():
    assert fold("CAFE\u0301 Straße") == fold("café STRASSE")
    assert fold("Cafe") != fold("Café")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("C# tips.md", "#"),
        ("a%%b.md", "%%"),
        ("Why?.md", "?"),
        ("nul.md", "NUL"),
        (".hidden.md", "starts with a dot"),
        ("end .md", "space"),
        ("a\tb.md", "control"),
        ("é" * 130 + ".md", "255"),
    ],
)
def test_name_problem_names_the_cause(name, cause):
    assert cause in name_problem(name)


@pytest.mark.parametrize("name", ["Node 20.1.md", "100%.md", "🗂️ hub.md", "Console.md", "Wait....md"])
def test_good_names_have_no_problem(name):
    assert name_problem(name) is None


@pytest.mark.parametrize(
    ("name", "original"),
    [
        ("N (Conflicted copy Mac (2) 202701090800).md", "N.md"),
        ("N.sync-conflict-20270109-080000-ABC1234.md", "N.md"),
        ("N (v2) (Ann's conflicted copy 2027-01-09).md", "N (v2).md"),
        ("Merge conflict (notes).md", None),
    ],
)
def test_sync_conflict_original(name, original):
    assert sync_conflict_original(name) == original


@pytest.mark.parametrize(
    ("given_tags", "tags"),
    [
        ('["db","ci"]', ["db", "ci"]),
        ("db, ci", ["db", "ci"]),
        ("#db #ci", ["db", "ci"]),
        ("Two Words", ["two-words"]),
        (["DB", "#db", None, 2027, "2027", "", ["a/B/"]], ["db", "a/b"]),
        (["C++", "C#", "node.js", "Кэш", "🌱", "snake_case"], ["cpp", "csharp", "node-js", "кэш", "🌱", "snake_case"]),
    ],
)
def test_clean_tags(given_tags, tags):
    assert clean_tags(given_tags) == tags


@given(AWKWARD_TEXT)
def test_clean_tags_are_found_as_tags(text):
    tags = clean_tags(text)
    assert scan(" ".join(f"#{tag}" for tag in tags)).tags == tags


def test_obsidian_url_encodes_the_whole_path(tmp_path):
    path = tmp_path / "A & b — c.md"
    scheme, _, encoded = obsidian_url(path).partition("=")
    assert scheme == "obsidian://open?path"
    assert unquote(encoded) == str(path)
    assert not set(encoded) & set("/& —")
