import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mnemo.markdown.sections import add_to_list, append_to_section, section, without_section
from mnemo.vault.links import scan

NOTE = "---\n## Links\na: 1\n---\n```\n## Links\n```\n## LINKS ##\n- a\n### Sub\nb\n\n## Next\nc"
LINES = ["", "text", "# T", "## Links", "## History", "- [[a]]", "  - [[b]]", "1. [[c]]", "```", "<!--", "-->", "> q"]
NOTES = st.lists(st.sampled_from(LINES), max_size=8).map("\n".join)


def test_section_skips_code_and_frontmatter_and_keeps_subsections():
    assert section(NOTE, "## Links") == section(NOTE, "links") == "- a\n### Sub\nb\n\n"
    assert section(NOTE, "## Next") == "c"
    assert section(NOTE, "## Sub") is None
    assert section("## Links", "## Links") == ""


def test_without_section():
    assert without_section("a\n## Links\n- b\n# C\n", "## Links") == "a\n# C\n"
    assert without_section("a", "## Links") == "a"


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("", "## History\n- new\n"),
        ("a", "a\n\n## History\n- new\n"),
        ("a\n\n## Links\n", "a\n\n## History\n- new\n\n## Links\n"),
        ("## History\n- old  \n\n## Links\n", "## History\n- old  \n- new\n\n## Links\n"),
        ("## history", "## history\n- new\n"),
        ("````\n## History", "````\n## History\n````\n\n## History\n- new\n"),
        ("## History\n~~~\nx\n", "## History\n~~~\nx\n~~~\n\n- new\n"),
    ],
)
def test_append_to_section(text, result):
    assert append_to_section(text, "## History", "- new", before="## Links") == result


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("# M", "# M\n\n- [[n]]\n"),
        ("# M\n\n## Links\n", "# M\n\n- [[n]]\n\n## Links\n"),
        ("* [[a]]\n\t* [[b]]\n\ntext\n", "* [[a]]\n\t* [[b]]\n* [[n]]\n\ntext\n"),
        ("1. [[a]]\n2. [[b]]", "1. [[a]]\n2. [[b]]\n3. [[n]]\n"),
        ("%% a %%\n-  [[a]]\n%% b %%\n", "%% a %%\n-  [[a]]\n-  [[n]]\n%% b %%\n"),
        ("- [[a]] is\nwrapped\n", "- [[a]] is\nwrapped\n- [[n]]\n"),
        ("- [[a]]\n## B\n- [[b]]\n- [[c]]\n## C\n", "- [[a]]\n## B\n- [[b]]\n- [[c]]\n- [[n]]\n## C\n"),
        ("- [[a]]\n## Links\n- [[b]]\n- [[c]]\n", "- [[a]]\n- [[n]]\n## Links\n- [[b]]\n- [[c]]\n"),
        ("- plain\n## Links\n- [[b]]\n", "- plain\n## Links\n- [[b]]\n- [[n]]\n"),
        ('---\nup:\n- "[[a]]"\n---\n```\n- [[b]]\n```\n', '---\nup:\n- "[[a]]"\n---\n```\n- [[b]]\n```\n\n- [[n]]\n'),
        (
            "- [[a]]\n## B\n- [[b]]\n- [[c]]\n## C\n- [[d]] with a long account of what it is\n",
            "- [[a]]\n## B\n- [[b]]\n- [[c]]\n- [[n]]\n## C\n- [[d]] with a long account of what it is\n",
        ),
    ],
)
def test_add_to_list(text, result):
    assert add_to_list(text, "[[n]]", skip_section="## Links") == result


@settings(max_examples=500)
@given(NOTES)
def test_an_added_link_is_live_and_no_line_is_lost(text):
    for result in (
        add_to_list(text, "[[new]]", skip_section="## Links"),
        append_to_section(text, "## History", "- [[new]]", before="## Links"),
    ):
        targets = [link.target for link in scan(result).links]
        targets.remove("new")
        assert targets == [link.target for link in scan(text).links]
        remaining = iter(result.split("\n"))
        assert all(line in remaining for line in text.splitlines())
