import json
import subprocess
import sys
from datetime import date

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from mnemo.errors import MnemoError
from mnemo.markdown.frontmatter import as_list, get, render, set_properties, split, take_properties

TRICKY = ["yes", "No", "null", "~", "2027-01-09", "1e3", "0o7", "12:30", "@home", "[x]", "a: b", "a #b", "-----", ""]
TEXT = st.sampled_from(TRICKY) | st.text("a1e0x.:-_#,[]{}'\"\\ \n\t?") | st.text()
SCALARS = TEXT | st.booleans() | st.integers(-(10**20), 10**20) | st.floats(allow_nan=False, allow_infinity=False)
VALUES = SCALARS | st.lists(SCALARS, max_size=3) | st.dictionaries(TEXT, SCALARS, max_size=2)


def note(raw):
    return f"---\n{raw}\n---\nbody\n"


def test_split_gives_json_safe_properties_and_the_body():
    parts = split(note("due: 2027-01-09\nbad: 2027-13-45\n1: .nan\nat: 2027-01-09 08:00:00\nm: {a: [1.5, true]}"))
    assert json.loads(json.dumps(parts.properties, allow_nan=False)) == {
        "due": "2027-01-09",
        "bad": "2027-13-45",
        "1": ".nan",
        "at": "2027-01-09T08:00:00",
        "m": {"a": [1.5, True]},
    }
    assert (parts.body, parts.problem) == ("body\n", None)


def test_text_that_yaml_1_1_garbles_stays_text():
    properties = split(note("time: 12:30\ncommit: 0123456\naliases: [Yes, 0x1F]\nprivate: yes")).properties
    assert properties == {"time": "12:30", "commit": "0123456", "aliases": ["Yes", "0x1F"], "private": True}


@pytest.mark.parametrize("text", ["", "text\n---\na: 1\n---\n", "--- a --- b", "---\njust a rule above"])
def test_no_frontmatter(text):
    assert split(text) == ({}, text, "", None)


def test_broken_frontmatter_is_read_line_by_line():
    parts = split(note('type: atom\nauthor: @name\ntags:\n  - db\naliases: [a, "b, c"]\ncreated: {{date}}'))
    assert parts.problem.line == 3
    assert parts.properties == {
        "type": "atom",
        "author": "@name",
        "tags": ["db"],
        "aliases": ["a", "b, c"],
        "created": "{{date}}",
    }


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (note("a: 1\nb: {{date}}"), 3, "as a key"),
        (note('a: 1\nb: "open\nc: 2'), 3, "quoted"),
        (note("a: 1\nb: \x01"), 3, "control"),
        (note("- a\n- b"), 2, "key: value"),
        ("---\na: 1\n", 1, "closing"),
        (note("a: " + "x" * 70_000), 1, "64 KB"),
        (note("a: " + "[" * 30_000 + "]" * 30_000), 2, "20 levels"),
        (note("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(30))), 21, "20 levels"),
        (note(f"a: &a [{'x' * 1000}]\nb: [{'*a, ' * 100}]"), 3, "64 KB"),
        (note("a: &a [*a]"), 2, "alias"),
        (note("a: 1\nb: *.py"), 3, "alias"),
        (note("a: 1\nb: {{date}} {{time}}"), 3, "as a key"),
        (note("a: 1\n--- b"), 3, "second YAML document"),
    ],
    ids=range(13),
)
def test_problem_names_line_and_cause(text, line, cause):
    problem = split(text).problem
    assert problem.line == line
    assert cause in problem.message


def test_agrees_with_pyyaml_on_aliases_merges_and_block_text():
    raw = "a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  y: 3\nc: |\n  one\n  two\nd: !!str 5\ne: 'it''s'\n"
    assert split(f"---\n{raw}---").properties == yaml.safe_load(raw)


def test_the_library_is_loaded_only_to_read_a_header():
    script = (
        "import sys; from mnemo.markdown.frontmatter import *; note = render({'tags': ['a']});"
        "body_start(note), split('No header'); print('yaml' in sys.modules);"
        "split(note); print('frontmatter' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\nTrue\n"


def test_twenty_levels_are_read_and_no_more():
    assert split(note("a: " + "[" * 19 + "x" + "]" * 19)).problem is None
    assert "20 levels" in split(note("a: " + "[" * 20 + "]" * 20)).problem.message
    assert "20 levels" in split(note("a:\n" + "- " * 30_000)).problem.message


def test_get_ignores_case():
    assert (get({"Tags": 1}, "tags"), get({"Tags": 1, "tags": 2}, "tags"), get({}, "tags")) == (1, 2, None)


@pytest.mark.parametrize(
    ("value", "items"),
    [(None, []), ("a, b", ["a, b"]), ([None, "a", 2, " "], ["a", "2"]), ([["N"]], ["[[N]]"]), ([[["N"]]], ["[[N]]"])],
)
def test_as_list(value, items):
    assert as_list(value) == items


def test_render():
    properties = {"tags": ["a", "b c"], "date": date(2027, 1, 9), "source": "cli, shop@3f", "t": "yes", "m": {"a": 1}}
    assert render({**properties, "unset": None}) == (
        '---\ntags: [a, b c]\ndate: 2027-01-09\nsource: cli, shop@3f\nt: "yes"\nm:\n  a: 1\n---\n'
    )


@settings(max_examples=300)
@given(st.dictionaries(TEXT, VALUES, min_size=1, max_size=3))
def test_what_is_rendered_reads_back(properties):
    text = render(properties)
    assert "---" not in text[4:-4]
    assert yaml.safe_load(text[4:-4]) == split(text).properties == properties


@pytest.mark.parametrize(
    ("raw", "changes", "result"),
    [
        ("z: 1 # why\n# note\na:  'x'\ndue: 2027-01-09", {"Z": 2}, "z: 2 # why\n# note\na:  'x'\ndue: 2027-01-09"),
        ("a: 1", {"on": date(2027, 1, 9)}, 'a: 1\n"on": 2027-01-09'),
        ("a:\n- x\n- y\n\n# about b\nb: 1", {"a": None}, "\n# about b\nb: 1"),
        ("a: |\n  x\n\n  # y\nb: 1", {"a": "z"}, "a: z\nb: 1"),
        ('a: "x # y"  # z', {"a": 1}, "a: 1  # z"),
        ("a:\n  # first\n  - 'x' # c\n  - w", {"a": ["x", "z"]}, "a:\n  # first\n  - 'x' # c\n  - z"),
        ("a:   [ 'x' ]", {"a": ["x"], "b": None}, "a:   [ 'x' ]"),
        ("m:\n  a: 1", {"a": 2}, "m:\n  a: 1\na: 2"),
        ("  a: 1", {"b": 2}, "  a: 1\n  b: 2"),
        ("a: @x\nb: 1", {"a": "@y"}, 'a: "@y"\nb: 1'),
        ("a: @x\nb: 1", {"a": "@x"}, 'a: "@x"\nb: 1'),
    ],
)
def test_set_properties_keeps_every_other_byte(raw, changes, result):
    assert set_properties(note(raw), changes) == note(result)


def test_set_properties_makes_the_block_only_when_needed():
    assert set_properties("# T\n", {"a": 1}) == "---\na: 1\n---\n# T\n"
    assert set_properties("# T\n", {"a": None}) == "# T\n"
    assert set_properties("---\n---", {"a": 1}) == "---\na: 1\n---"


@pytest.mark.parametrize(
    ("text", "cause"),
    [(note("b: @x"), "line 2"), ("---\nb: 1\n", "closing"), (note("a: &x 1\nb: *x"), "hand"), (note("{b: 1}"), "hand")],
)
def test_set_properties_refuses_what_would_not_read_back(text, cause):
    with pytest.raises(MnemoError, match=cause):
        set_properties(text, {"a": 2})


@given(st.dictionaries(st.sampled_from("abc"), VALUES, min_size=1), st.sampled_from("abcd"), VALUES | st.none())
def test_set_properties_edits_what_pyyaml_wrote(properties, key, value):
    text = f"---\n{yaml.safe_dump(properties)}---\n"
    expected = {name: item for name, item in {**split(text).properties, key: value}.items() if item is not None}
    assert split(set_properties(text, {key: value})).properties == expected


def test_take_properties():
    assert take_properties("---\ntags: [a]\n---\n\nText") == ({"tags": ["a"]}, "Text")


@pytest.mark.parametrize("text", ["--- a --- b", "a\n---\nb: 1\n---\n", "---\nprose\n---\nmore", "---\n# T\n---\nx"])
def test_take_properties_leaves_other_text_alone(text):
    assert take_properties(text) == ({}, text)
